"""Evaluate a recommendation's scope by itself, and keep the latest ones."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from threading import Lock
from typing import Any, cast

from rageear.functions import Functions
from rageear.querying import library
from rageear.recommending.constraints import Constraints
from rageear.retrieval.index import Scope
from rageear.snapshot import Snapshot, per_version
from rageear.store.dataset import Row
from rageear.terms import Terms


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
    """A recommendation runs up to five queries about its student."""
    return _Recent(20)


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


def about_student(
    snapshot: Snapshot, constraints: Constraints, name: str, parts: dict[str, str] | None = None
) -> list[Row]:
    """The rows of a query in ``sparql/student``, which the student's next question finds kept."""
    taken = constraints.person.keys() & library.parameters(name)
    query = library.fill(name, parts, **{key: constraints.person[key] for key in taken})
    dataset, private = snapshot.dataset, bool(constraints.person["student"])
    return _students(snapshot).get(
        query, lambda: list(dataset.select(query, Terms(dataset).functions(), private=private))
    )
