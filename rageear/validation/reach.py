"""Which triples a shape can read, starting from a focus node.

Shapes and their paths become one automaton whose steps follow triples. Walked forwards, it gathers
the data that some focus nodes need. Walked backwards from a changed triple, it finds the focus
nodes whose verdict may have changed. Recursive shapes and repeated paths are just cycles in it.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator
from itertools import count
from typing import Any, NamedTuple

from pyoxigraph import NamedNode

from rageear.errors import InputError
from rageear.rdf.triples import TripleIndex
from rageear.rdf.vocabulary import RDF, SH, Node

State = Hashable
"""A shape, whose state holds its focus nodes, or a number for a place along a path."""

_DEEPEST = 50
_COMPARISONS = (SH.equals, SH.disjoint, SH.lessThan, SH.lessThanOrEquals)
_END = -1


class Step(NamedTuple):
    """Reads the triples of a node, or with ``inverse`` those that point to it."""

    predicate: NamedNode | None
    """None reads every predicate."""
    inverse: bool
    to: State
    only: Node | None = None
    """The one object that matters, if there is one."""


class Reach:
    def __init__(self, shapes: TripleIndex, roots: Collection[Node]) -> None:
        self._shapes = shapes
        self._numbers = count()
        self._steps: defaultdict[State, list[Step]] = defaultdict(list)
        self._jumps: defaultdict[State, list[State]] = defaultdict(list)
        self._nested: dict[Node, list[Node]] = {}
        self.steps: dict[State, list[Step]] = {}
        """What is read from a node in each state."""
        for root in roots:
            self._add_shape(root, 0)
        pending: list[State] = [*roots]
        for state in pending:
            if state not in self.steps:
                sources = _reachable([state], self._jumps)
                self.steps[state] = [step for source in sources for step in self._steps[source]]
                pending += (step.to for step in self.steps[state])

    def nested(self, *shapes: Node) -> list[Node]:
        """``shapes`` and those that they refer to, however indirectly."""
        return _reachable(shapes, self._nested)

    def _add_shape(self, shape: Node, depth: int) -> None:
        if shape in self._nested:
            return
        _check_depth(depth)
        objects = self._shapes.objects
        self._nested[shape] = nested = list(self._value_shapes(shape))
        values: State = shape
        for path in objects(shape, SH.path):
            values = next(self._numbers)
            self._add_path(path, shape, values, False, 0)
        self._steps[shape] += (Step(other, False, _END) for other in objects(shape, *_COMPARISONS))
        self._steps[values] += (Step(RDF.type, False, _END, c) for c in objects(shape, SH["class"]))
        if objects(shape, SH.closed):
            self._steps[values].append(Step(None, False, _END))
        self._jumps[values] += nested
        for other in nested:
            self._add_shape(other, depth + 1)

    def _value_shapes(self, shape: Node) -> Iterator[Node]:
        """The shapes that the value nodes of ``shape`` are checked against."""
        objects = self._shapes.objects
        yield from objects(shape, SH.property, SH.node, SH["not"], SH.qualifiedValueShape)
        for head in objects(shape, SH["and"], SH["or"], SH.xone):
            yield from self._shapes.items(head)
        if objects(shape, SH.qualifiedValueShapesDisjoint):
            for parent, child in self._shapes.pairs(SH.property):
                for sibling in objects(parent, SH.property) if child == shape else ():
                    yield from objects(sibling, SH.qualifiedValueShape)

    def _add_path(self, path: Node, start: State, end: State, inverse: bool, depth: int) -> None:
        _check_depth(depth)
        if isinstance(path, NamedNode):
            self._steps[start].append(Step(path, inverse, end))
            return
        if self._shapes.objects(path, RDF.first):
            parts = self._shapes.items(path)[:: -1 if inverse else 1]
            stops = [start, *(next(self._numbers) for _ in parts[1:]), end]
            for part, here, there in zip(parts, stops, stops[1:], strict=False):
                self._add_path(part, here, there, inverse, depth + 1)
            return
        for _, kind, inner in self._shapes.about(path):
            if kind == SH.inversePath:
                self._add_path(inner, start, end, not inverse, depth + 1)
            elif kind == SH.alternativePath:
                for option in self._shapes.items(inner):
                    self._add_path(option, start, end, inverse, depth + 1)
            elif kind in (SH.zeroOrMorePath, SH.oneOrMorePath, SH.zeroOrOnePath):
                before, after = next(self._numbers), next(self._numbers)
                self._add_path(inner, before, after, inverse, depth + 1)
                self._jumps[start] += [before] if kind == SH.oneOrMorePath else [before, end]
                self._jumps[after] += [end] if kind == SH.zeroOrOnePath else [before, end]


def _check_depth(depth: int) -> None:
    if depth > _DEEPEST:
        raise InputError(f"A shape or a path is nested more than {_DEEPEST} deep.")


def _reachable(starts: Iterable[Any], edges: dict[Any, list[Any]]) -> list[Any]:
    found = list(dict.fromkeys(starts))
    seen = set(found)
    for node in found:
        fresh = [other for other in dict.fromkeys(edges.get(node, ())) if other not in seen]
        seen.update(fresh)
        found += fresh
    return found
