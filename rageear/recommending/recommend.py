"""Run ``sparql/recommend.rq``, the one read path of every interface.

It runs in two steps, which is faster than one. Its scope's sub-select is evaluated first: a
filter's scope cannot change within a version, and a student's has to yield the obstacles too. The
rest then runs with that scope as a value, and its search gives the passages from the index's copy.
The answer carries the query in one piece, which gives the same result.
"""

from collections.abc import Callable
from functools import cache
from itertools import compress
from typing import Any

from pyoxigraph import Literal

from rageear import settings
from rageear.catalogue.courses import Course
from rageear.catalogue.model import catalogue_of
from rageear.errors import InputError
from rageear.functions import Functions
from rageear.querying import library
from rageear.rdf.vocabulary import node_named
from rageear.recommending.answer import Answer
from rageear.recommending.constraints import Constraints
from rageear.recommending.left_out import add_missed
from rageear.recommending.presenting import Presenter
from rageear.recommending.request import Request
from rageear.recommending.scope import Blocks, filtered_scope, scope_query, student_scope
from rageear.retrieval.index import Scope
from rageear.retrieval.search import DEFAULT_METHOD, check_method, check_question
from rageear.snapshot import Snapshot

_HEADING = "# One query that gives the same ranking and passages. RAGEAR runs it in two steps.\n"


def recommend(snapshot: Snapshot, request: Request) -> Answer:
    """The best courses for the question, among those that meet every constraint.

    For a student, or someone who claims passes, only what they may take is recommended. Good
    matches that are blocked or left out are listed apart. Private data is read only for a student.

    Raises :class:`InputError` for an unknown method, filter, value, student or code.
    """
    question, method = request.question, request.method or DEFAULT_METHOD
    check_question(question)
    check_method(method)
    constraints = Constraints.of(catalogue_of(snapshot), request)
    values = {
        "question": [Literal(question)],
        "method": [Literal(method)],
        "rank": _one_to(request.top, "top", least=1),
    }
    passages = _one_to(request.passages, "passages", least=0)

    scope, obstacles = _scope(
        snapshot, constraints, meanwhile=lambda: snapshot.search(question, method=method).vector
    )
    functions = Functions(snapshot)
    known = f"SELECT ?scope WHERE {{ VALUES ?scope {{ {functions.handle_for(scope)} }} }}"
    rest = library.fill("recommend", {"scope": known, "passages": ""}, **values)
    rows = snapshot.select(rest, functions=functions)
    (search,) = functions.searches.values()
    presenter = Presenter(snapshot, search)
    answer = Answer(
        question=question,
        searched_for=search.question.text,
        method=method,
        recommendations=[presenter.recommendation(row, request.passages) for row in rows],
        weak_match=not rows or rows[0]["weakMatch"].value == "true",
        blocked=[],
        left_out=[],
        unstated=constraints.unstated,
        query=_HEADING
        + library.fill("recommend", {"scope": scope_query(constraints)}, n=passages, **values),
        search=search,
    )
    add_missed(snapshot, answer, search, request, constraints, obstacles)
    return answer


def courses_in_scope(snapshot: Snapshot, request: Request) -> list[Course]:
    """All those that meet the request's constraints, whatever its question."""
    catalogue = catalogue_of(snapshot)
    scope, _ = _scope(snapshot, Constraints.of(catalogue, request))
    return catalogue.courses.among(map(node_named, compress(snapshot.index.courses, scope.courses)))


def _scope(
    snapshot: Snapshot, constraints: Constraints, meanwhile: Callable[[], Any] = object
) -> tuple[Scope, Blocks]:
    if constraints.person:
        return student_scope(snapshot, constraints, meanwhile)
    return filtered_scope(snapshot, constraints), {}


def _one_to(count: int, name: str, *, least: int) -> list[Literal]:
    if count < least:
        raise InputError(f"{name} must be {least} or more, not {count}.")
    settings.check("max_top", count, f'"{name}"')
    return _integers(count)


@cache
def _integers(count: int) -> list[Literal]:
    return [Literal(number) for number in range(1, count + 1)]
