"""Run ``sparql/recommend.rq``, the one read path of every interface."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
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
from rageear.recommending.details import details_of
from rageear.retrieval.search import DEFAULT_METHOD, check_method, check_question
from rageear.store.dataset import Row
from rageear.store.snapshot import Snapshot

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

    functions = Functions(snapshot)
    query = library.bind(_template("recommend", _scope(constraints)), values)
    rows = _run(snapshot, functions, query, constraints, values)
    courses = [list(group) for _, group in groupby(rows, key=lambda row: row[0])]
    answer = Answer(
        question=question,
        method=method,
        recommendations=[_recommendation(snapshot, course) for course in courses],
        weak_match=not rows or rows[0]["weakMatch"].value == "true",
        blocked=[],
        unstated=constraints.unstated,
        query=query,
        search=next(iter(functions.searches.values()), None),
    )
    if constraints.personal:
        constraints.without.remove("obstacles")
        wider = library.bind(_template("blocked", _scope(constraints)), values)
        blocked.explain(snapshot, answer, wider, constraints)
    return answer


def _run(
    snapshot: Snapshot,
    functions: Functions,
    query: str,
    constraints: Constraints,
    values: Mapping[str, list[Literal]],
) -> list[Row]:
    """A filter's scope cannot change within a version, so its sub-select runs only once."""
    if constraints.personal:
        return snapshot.select(query, private=constraints.private, functions=functions)
    key = tuple((name, *terms) for name, terms in constraints.values.items())
    known: list[Any] = snapshot.remember(("scope", key), list)
    if known:
        handle = functions.handle_for(known[0])
        query = library.bind(_template("recommend", _KNOWN_SCOPE), {**values, "scope": [handle]})
    rows = snapshot.select(query, functions=functions)
    known[:] = functions.scopes.values()
    return rows


def _scope(constraints: Constraints) -> str:
    lines = [f"SERVICE rgq:{name} {{ }}" for name in constraints.within]
    lines += [f"MINUS {{ SERVICE rgq:{name} {{ }} }}" for name in constraints.without]
    return library.named("scope").body.replace(lines[0], "\n  ".join(lines))


@cache
def _template(name: str, scope: str) -> str:
    return library.expand(library.named(name).body, {"scope": library.expand(scope)})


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
    # A lesson with titles in several languages repeats its passages.
    passages = {row["chunk"]: row for row in rows}
    passages.pop(None, None)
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
        evidence=[_evidence(row) for row in passages.values()],
    )


def _evidence(row: Row) -> Evidence:
    *_, chunk, similarity, text, start, end, lesson, title, video = row
    seconds = start and float(start.value)
    return Evidence(
        text=text.value,
        start=seconds,
        end=end and float(end.value),
        url=video and video_link(video.value, seconds),
        similarity=float(similarity.value),
        lesson=title.value,
        lesson_iri=lesson.value,
        iri=chunk.value,
    )
