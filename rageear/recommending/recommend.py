"""Run ``sparql/recommend.rq``, the one read path of every interface.

Its scope's sub-select is evaluated first, on its own: a filter's scope cannot change within a
version, and a student's has to yield the obstacles too. The chunks' excerpts come from the index's
copy. The answer shows the query whole.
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
from rageear.rdf.vocabulary import RG
from rageear.recommending import blocked
from rageear.recommending.answer import Answer, Evidence, Recommendation
from rageear.recommending.constraints import Constraints, Names
from rageear.recommending.details import details_of
from rageear.retrieval import excerpts
from rageear.retrieval.index import Scope
from rageear.retrieval.search import DEFAULT_METHOD, Search, check_method, check_question
from rageear.retrieval.threads import side_by_side
from rageear.snapshot import Snapshot
from rageear.store.dataset import Row

_OPEN = ("MINUS { SERVICE rgq:obstacles { } }",)
_KNOWN = {"scope": "SELECT ?scope WHERE { VALUES ?scope { } }", "excerpt": ""}
"""The parts of the query that are had otherwise."""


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
    rows = snapshot.select(library.bind(_recommend_with(**_KNOWN), known), functions=functions)
    (search,) = functions.searches.values()
    whole = _constrained("scope", constraints.lines + (_OPEN if constraints.personal else ()))
    by_rank = groupby(rows, key=operator.itemgetter("rank"))
    answer = Answer(
        question=question,
        method=method,
        recommendations=[_recommendation(snapshot, search, list(own)) for _, own in by_rank],
        weak_match=not rows or rows[0]["weakMatch"].value == "true",
        blocked=[],
        unstated=constraints.unstated,
        query=library.bind(_recommend_with(scope=whole), values),
        search=search,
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
def _recommend_with(**parts: str) -> str:
    return library.expand(library.named("recommend").body, parts)


def _one_to(count: int, name: str, *, least: int) -> list[Literal]:
    if count < least:
        raise InputError(f"{name} must be {least} or more, not {count}.")
    settings.check("max_top", count, f'"{name}"')
    return _integers(count)


@cache
def _integers(count: int) -> list[Literal]:
    return [Literal(number) for number in range(1, count + 1)]


def _recommendation(snapshot: Snapshot, search: Search, rows: Sequence[Row]) -> Recommendation:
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
        evidence=[_evidence(snapshot, search, row) for row in rows if row["chunk"] is not None],
    )


def _evidence(snapshot: Snapshot, search: Search, row: Row) -> Evidence:
    chunk, dataset = row["chunk"], snapshot.dataset
    excerpt = snapshot.index.excerpt(search.rows[str(chunk)]) or next(
        excerpts.from_graph(dataset, dataset.subjects(RG.hasChunk, chunk)[0], [chunk])
    )
    return Evidence(
        text=excerpt.text,
        start=excerpt.start,
        end=excerpt.end,
        url=video_link(excerpt.video, excerpt.start),
        similarity=float(row["similarity"].value),
        lesson=excerpt.lesson,
        lesson_iri=excerpt.lesson_iri,
        iri=chunk.value,
    )
