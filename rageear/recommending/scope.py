"""Evaluate a recommendation's scope by itself, and keep the latest ones."""

import operator
from collections import OrderedDict
from collections.abc import Callable, Hashable, Set
from functools import cache, partial
from threading import Lock
from typing import Any, cast

from pyoxigraph import NamedNode

from rageear.functions import Functions
from rageear.querying import library
from rageear.rdf.vocabulary import RG, Node
from rageear.recommending.constraints import Constraints
from rageear.retrieval.index import Scope
from rageear.retrieval.threads import side_by_side
from rageear.snapshot import Snapshot, per_version
from rageear.store.dataset import Row
from rageear.terms import Terms

Blocks = dict[Node, list[Row]]
"""The obstacles of each course."""

_LOOKUP_COST = 8
"""Looking up one course's requirements takes as long as reading those of this many in a scan."""
_SMALL_CATALOGUE = 400
"""Up to here, one scan that is kept costs less than planning a second query."""
_NEEDED_BY = {
    "earned": (RG.metByCredits, RG.requiresCredits),
    "taken": (RG.excludes, RG.notAfter),
    "group-credits": (RG.maxCredits,),
}
"""The parts of ``own-obstacles.rq`` that are joined only with these properties."""


class _Recent:
    """What was computed for the last few keys."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._kept: OrderedDict[Hashable, Any] = OrderedDict()
        self._lock = Lock()

    def get[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        with self._lock:
            if key in self._kept:
                self._kept.move_to_end(key)
                return cast(T, self._kept[key])
        value = compute()
        with self._lock:
            self._kept[key] = value
            if len(self._kept) > self._size:
                self._kept.popitem(last=False)
        return value


@per_version
def _scopes(_: Snapshot) -> _Recent:
    return _Recent(256)


@per_version
def _students(_: Snapshot) -> _Recent:
    """A recommendation runs up to eight queries about its student."""
    return _Recent(32)


def scope_query(constraints: Constraints) -> str:
    pattern = constraints.pattern
    if constraints.person:
        pattern += f"\nMINUS {library.group('obstacles', **constraints.person)}"
    return library.fill("scope", {"constraints": pattern})


def filtered_scope(snapshot: Snapshot, constraints: Constraints) -> Scope:
    """That of filters alone, which cannot change within a version."""

    def evaluate() -> Scope:
        functions = Functions(snapshot)
        ((handle,),) = snapshot.select(scope_query(constraints), functions=functions)
        return functions.scopes[handle]

    return _scopes(snapshot).get(constraints.pattern, evaluate)


def student_scope(
    snapshot: Snapshot, constraints: Constraints, meanwhile: Callable[[], object]
) -> tuple[Scope, Blocks]:
    """The scope, and the obstacles of each course that only they keep out of it.

    The two sides of the scope's ``MINUS`` run apart, so that the obstacles also give the reasons.
    The rules leave a core free for ``meanwhile``.
    """

    @cache
    def allowed() -> set[Node]:
        query = f"SELECT ?course WHERE {{ {constraints.pattern} }}"
        return {course for (course,) in _rows(snapshot, constraints, query)}

    tasks: list[Callable[[], Any]] = [
        lambda: _obstacle_rows(snapshot, constraints, allowed()),
        meanwhile,
    ]
    if not constraints.keeps_to_plan:  # the rules are read whole, so they need not wait
        tasks = [partial(_obstacle_rows, snapshot, constraints), lambda: (meanwhile(), allowed())]
    obstacles = _by_course(side_by_side(operator.call, tasks)[0], allowed())
    return snapshot.index.scope(frozenset(map(str, allowed() - obstacles.keys()))), obstacles


def obstacles_of(snapshot: Snapshot, constraints: Constraints, courses: Set[Node]) -> Blocks:
    """The rows of ``obstacles.rq`` for each of these courses that has some."""
    among = courses if constraints.keeps_to_plan else None
    return _by_course(_obstacle_rows(snapshot, constraints, among), courses)


def _by_course(rows: list[Row], courses: Set[Node]) -> Blocks:
    obstacles = Blocks()
    for row in rows:
        if (course := row[0]) in courses:
            obstacles.setdefault(course, []).append(row)
    return obstacles


def _obstacle_rows(
    snapshot: Snapshot, constraints: Constraints, among: Set[Node] | None = None
) -> list[Row]:
    """They are complete for the courses ``among``, or else for all."""
    parts, size = dict(_unused_rules(snapshot)), len(snapshot.index.courses)
    if among is not None and size > max(_SMALL_CATALOGUE, _LOOKUP_COST * len(among)):
        named = sorted((course for course in among if isinstance(course, NamedNode)), key=str)
        if len(named) == len(among):
            parts["requirements"] = library.fill("requirements-of", among=named)
    return about_student(snapshot, constraints, "obstacles", parts)


@per_version
def _unused_rules(snapshot: Snapshot) -> dict[str, str]:
    """An empty part for each that no rule of this version needs: each is slow to plan."""
    return {
        name: "VALUES ?none { }"
        for name, properties in _NEEDED_BY.items()
        if not any(snapshot.dataset.has(None, each, private=True) for each in properties)
    }


def about_student(
    snapshot: Snapshot, constraints: Constraints, name: str, parts: dict[str, str] | None = None
) -> list[Row]:
    """The rows of a query in ``sparql/student``, which the student's next question finds kept."""
    taken = constraints.person.keys() & library.parameters(name)
    query = library.fill(name, parts, **{key: constraints.person[key] for key in taken})
    return _rows(snapshot, constraints, query)


def _rows(snapshot: Snapshot, constraints: Constraints, query: str) -> list[Row]:
    dataset, private = snapshot.dataset, bool(constraints.person["student"])
    return _students(snapshot).get(
        query, lambda: list(dataset.select(query, Terms(dataset).functions(), private=private))
    )
