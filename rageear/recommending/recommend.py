"""Run ``sparql/recommend.rq``, the one read path of every interface.

Its scope's sub-select is evaluated first, on its own: a filter's scope cannot change within a
version, and a student's has to yield the obstacles too. The answer shows the query whole.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import cache
from itertools import groupby
from typing import Any

from pyoxigraph import Literal

from rageear import settings
from rageear.errors import InputError
from rageear.functions import Functions
from rageear.links import video_link
from rageear.querying import library
from rageear.recommending import blocked
from rageear.recommending.answer import Answer, Evidence, Recommendation
from rageear.recommending.constraints import Constraints, Names
from rageear.recommending.details import details_of, title_and_video
from rageear.retrieval.index import Scope
from rageear.retrieval.search import DEFAULT_METHOD, check_method, check_question
from rageear.retrieval.threads import side_by_side
from rageear.snapshot import Snapshot
from rageear.store.dataset import Row

_OPEN = ("MINUS { SERVICE rgq:obstacles { } }",)
_KNOWN_SCOPE = "SELECT ?scope WHERE { VALUES ?scope { } }"


def recommend(
    snapshot: Snapshot,
    question: str,
    *,
    method: str | None = None,
    top: int = 5,
    passages: int = 3,
    min_credits: float | None = None,
    max_credits: float | None = None,
    discipline: Names = None,
    level: Names = None,
    language: Names = None,
    term: Names = None,
    student: str | None = None,
    passed: Names = None,
    outside_plan: bool = False,
) -> Answer:
    """The ``top`` courses for ``question`` among those that meet every constraint.

    ``discipline``, ``level``, ``language`` and ``term`` each take a name or several, of which a
    course needs one. With ``student`` (an id) or ``passed`` (codes; empty for a beginner), only
    what that person may take is recommended, and good matches that are blocked are listed apart.
    Private data is read only for ``student``: the caller must be allowed to see it.

    Raises :class:`InputError` for an unknown method, filter value, student or code.
    """
    method = method or DEFAULT_METHOD
    question = question.encode(errors="replace").decode()
    check_question(question)
    check_method(method)
    constraints = Constraints()
    constraints.by_credits(snapshot, min_credits, max_credits)
    filters = {"discipline": discipline, "level": level, "language": language, "term": term}
    for name, wanted in filters.items():
        constraints.by(snapshot, name, wanted)
    constraints.for_student(snapshot, student, passed, outside_plan=outside_plan)
    values = constraints.values | {
        "question": [Literal(question)],
        "method": [Literal(method)],
        "rank": _one_to(top, "top", least=1),
        "n": _one_to(passages, "passages", least=0),
    }

    if constraints.personal:
        courses = _open_and_blocked(snapshot, constraints, question)
        open_ = frozenset(name for name, rows in courses.items() if not rows[0]["obstacle"])
        scope = snapshot.index.scope(open_)
    else:
        key = tuple((name, *terms) for name, terms in constraints.values.items())
        scope = snapshot.remember(("scope", key), lambda: _scope(snapshot, constraints))
    functions = Functions(snapshot)
    known = {**values, "scope": [functions.handle_for(scope)]}
    rows = snapshot.select(library.bind(_recommend_in(_KNOWN_SCOPE), known), functions=functions)
    whole = _constrained("scope", constraints.lines + (_OPEN if constraints.personal else ()))
    answer = Answer(
        question=question,
        method=method,
        recommendations=[
            _recommendation(snapshot, list(own)) for _, own in groupby(rows, key=lambda row: row[0])
        ],
        weak_match=not rows or rows[0]["weakMatch"].value == "true",
        blocked=[],
        unstated=constraints.unstated,
        query=library.bind(_recommend_in(whole), values),
        search=next(iter(functions.searches.values()), None),
    )
    if constraints.personal:
        blocked.explain(snapshot, answer, courses, constraints, top)
    return answer


def _scope(snapshot: Snapshot, constraints: Constraints) -> Scope:
    functions = Functions(snapshot)
    query = library.bind(_constrained("scope", constraints.lines), constraints.values)
    ((handle,),) = snapshot.select(query, functions=functions)
    return functions.scopes[handle]


def _open_and_blocked(
    snapshot: Snapshot, constraints: Constraints, question: str
) -> dict[str, list[Row]]:
    """The rows of each course. Meanwhile another thread embeds the question, for the search."""
    query = _constrained("open-and-blocked", constraints.lines)
    search = snapshot.search(question)
    tasks: list[Callable[[], Any]] = [
        lambda: constraints.rows(snapshot, query),
        lambda: search.vector,
    ]
    courses: dict[str, list[Row]] = {}
    for row in side_by_side(operator.call, tasks)[0]:
        courses.setdefault(str(row[0]), []).append(row)
    return courses


@cache
def _constrained(name: str, lines: tuple[str, ...]) -> str:
    """The named query, with a line for each constraint where it has the first alone."""
    return library.expand(library.named(name).body.replace(lines[0], "\n  ".join(lines)))


@cache
def _recommend_in(scope: str) -> str:
    return library.expand(library.named("recommend").body, {"scope": scope})


def _one_to(count: int, name: str, *, least: int) -> list[Literal]:
    if count < least:
        raise InputError(f"{name} must be {least} or more, not {count}.")
    settings.check("max_top", count, f'"{name}"')
    return _integers(count)


@cache
def _integers(count: int) -> list[Literal]:
    return [Literal(number) for number in range(1, count + 1)]


def _recommendation(snapshot: Snapshot, rows: Sequence[Row]) -> Recommendation:
    rank, course, code, score, global_evidence, ranked_evidence, coverage, unsupported, *_ = rows[0]
    details = details_of(snapshot, course)
    return Recommendation(
        rank=int(rank.value),
        code=code.value,
        title=details.title,
        score=float(score.value),
        iri=course.value,
        global_evidence=float(global_evidence.value),
        ranked_evidence=float(ranked_evidence.value),
        lesson_coverage=float(coverage.value),
        credits=details.credits,
        disciplines=details.disciplines.copy(),
        levels=details.levels.copy(),
        languages=details.languages.copy(),
        url=details.url,
        prerequisites=details.prerequisites,
        corequisites=details.corequisites.copy(),
        to_check=details.to_check.copy(),
        from_description=unsupported.value == "true",
        evidence=[_evidence(snapshot, row) for row in rows if row["chunk"] is not None],
    )


def _evidence(snapshot: Snapshot, row: Row) -> Evidence:
    *_, chunk, similarity, text, start, end, lesson = row
    title, video = title_and_video(snapshot, lesson)
    seconds = start and float(start.value)
    return Evidence(
        text=text.value,
        start=seconds,
        end=end and float(end.value),
        url=video_link(video, seconds),
        similarity=float(similarity.value),
        lesson=title,
        lesson_iri=lesson.value,
        iri=chunk.value,
    )
