"""Run ``sparql/recommend.rq``, the one read path of every interface.

It runs in two steps, which is faster than one. Its scope's sub-select is evaluated first: a
filter's scope cannot change within a version, and a student's has to yield the obstacles too. The
rest then runs with that scope as a value, and the chunks' excerpts come from the index's copy.
The answer carries the query in one piece, which gives the same result.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import cache
from itertools import groupby
from typing import Any

from pyoxigraph import Literal

from rageear import settings
from rageear.catalogue.courses import Course
from rageear.catalogue.model import catalogue_of
from rageear.errors import InputError
from rageear.functions import Functions
from rageear.links import video_link
from rageear.querying import library
from rageear.rdf.vocabulary import RG
from rageear.recommending.answer import Answer, Evidence, Recommendation
from rageear.recommending.constraints import Constraints
from rageear.recommending.request import Request
from rageear.recommending.scope import about_student, filtered_scope, scope_query
from rageear.retrieval import excerpts
from rageear.retrieval.search import DEFAULT_METHOD, Search, check_method, check_question
from rageear.retrieval.threads import side_by_side
from rageear.snapshot import Snapshot
from rageear.store.dataset import Row

_HEADING = "# One query that gives the same ranking and passages. RAGEAR runs it in two steps.\n"


def recommend(snapshot: Snapshot, request: Request) -> Answer:
    """The best courses for the question, among those that meet every constraint.

    For a student, or someone who claims passes, only what they may take is recommended, and good
    matches that are blocked are listed apart. Private data is read only for a student.

    Raises :class:`InputError` for an unknown method, filter, value, student or code.
    """
    question, method = request.question, request.method or DEFAULT_METHOD
    check_question(question)
    check_method(method)
    catalogue = catalogue_of(snapshot)
    constraints = Constraints.of(catalogue, request)
    values = {
        "question": [Literal(question)],
        "method": [Literal(method)],
        "rank": _one_to(request.top, "top", least=1),
        "n": _one_to(request.passages, "passages", least=0),
    }

    if constraints.person:
        courses = _open_and_blocked(snapshot, constraints, question)
        open_ = frozenset(name for name, rows in courses.items() if not rows[0]["obstacle"])
        scope = snapshot.index.scope(open_)
    else:
        scope = filtered_scope(snapshot, constraints)
    functions = Functions(snapshot)
    known = f"SELECT ?scope WHERE {{ VALUES ?scope {{ {functions.handle_for(scope)} }} }}"
    rest = library.fill("recommend", {"scope": known, "excerpt": ""}, **values)
    rows = snapshot.select(rest, functions=functions)
    (search,) = functions.searches.values()
    by_course = groupby(rows, key=operator.itemgetter("course"))
    answer = Answer(
        question=question,
        method=method,
        recommendations=[
            _recommendation(snapshot, search, catalogue.courses[node], list(own))
            for node, own in by_course
        ],
        weak_match=not rows or rows[0]["weakMatch"].value == "true",
        blocked=[],
        unstated=constraints.unstated,
        query=_HEADING + library.fill("recommend", {"scope": scope_query(constraints)}, **values),
        search=search,
    )
    if constraints.person:
        from rageear.recommending import blocked  # the route planner is slow to import

        blocked.explain(snapshot, answer, courses, constraints, request.top)
    return answer


def _open_and_blocked(
    snapshot: Snapshot, constraints: Constraints, question: str
) -> dict[str, list[Row]]:
    """The rows of each course. Meanwhile another thread embeds the question, for the search."""
    search, parts = snapshot.search(question), {"constraints": constraints.pattern}
    tasks: list[Callable[[], Any]] = [
        lambda: about_student(snapshot, constraints, "open-and-blocked", parts),
        lambda: search.vector,
    ]
    courses: dict[str, list[Row]] = {}
    for row in side_by_side(operator.call, tasks)[0]:
        courses.setdefault(str(row[0]), []).append(row)
    return courses


def _one_to(count: int, name: str, *, least: int) -> list[Literal]:
    if count < least:
        raise InputError(f"{name} must be {least} or more, not {count}.")
    settings.check("max_top", count, f'"{name}"')
    return _integers(count)


@cache
def _integers(count: int) -> list[Literal]:
    return [Literal(number) for number in range(1, count + 1)]


def _recommendation(
    snapshot: Snapshot, search: Search, course: Course, rows: Sequence[Row]
) -> Recommendation:
    rank, _, _, score, global_evidence, ranked_evidence, coverage, unsupported, *_ = rows[0]
    return Recommendation(
        course=course,
        rank=int(rank.value),
        score=float(score.value),
        global_evidence=float(global_evidence.value),
        ranked_evidence=float(ranked_evidence.value),
        lesson_coverage=float(coverage.value),
        to_check=list(course.conditions),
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
