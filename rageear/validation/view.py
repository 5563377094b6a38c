"""The data graph as shapes see it, and the part of it that some focus nodes need."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from pyoxigraph import Literal, Quad, Triple

from rageear.store.dataset import Changes, Dataset
from rageear.validation.reach import State, Step
from rageear.validation.shapes import Shapes, Target
from rageear.vocabulary import PRIVATE, RDF, SH, SHAPES, Node, Term

# From this many predicates on, one scan of a node's triples beats a look-up for each.
_SCAN = 3

Nodes = dict[Any, set[Any]]
"""Nodes by the shape or state that they are in."""


class View:
    """Public and private triples, asserted and inferred, except for some types.

    Every inferred type makes a node a target. But to a constraint a node has only its asserted
    types and their superclasses: a range axiom would otherwise satisfy any ``sh:class``.
    """

    def __init__(self, dataset: Dataset, shapes: Shapes, subclasses: Iterable[tuple[Any, Any]]):
        self._dataset = dataset
        self._shapes = shapes
        self._private = next(dataset.graph(PRIVATE), None) is not None
        self._superclasses: defaultdict[Any, set[Any]] = defaultdict(set)
        for narrow, wide in subclasses:
            self._superclasses[narrow].add(wide)

    def targets(self, target: Target, among: Term | None = None) -> Iterator[Term]:
        """The nodes that ``target`` selects, of all nodes or of the one given."""
        kind, term = target
        if kind == SH.targetNode:
            yield from [term] if among in (None, term) else []
            return
        of_objects = kind == SH.targetObjectsOf
        pattern = (among, RDF.type, term) if kind == SH.targetClass else (among, term, None)
        for quad in self._match(*(pattern[::-1] if of_objects else pattern)):
            subject = quad.subject
            # The ontology's own terms are in the store, but they are not data.
            if not self._shapes.graph.about(subject) or any(self._dataset.asserted(*quad.triple)):
                yield quad.object if of_objects else subject

    def affected(self, changes: Changes) -> Nodes:
        """For each shape, the nodes whose verdict ``changes`` can have altered, targets or not.

        The first changed triple along any path has only unchanged ones before it, so it is enough
        to walk back through the data as it is now.
        """
        readers: defaultdict[Any, list[tuple[State, Step]]] = defaultdict(list)
        arrivals: defaultdict[State, list[tuple[State, Step]]] = defaultdict(list)
        for state, steps in self._shapes.reach.steps.items():
            for step in steps:
                readers[step.predicate].append((state, step))
                arrivals[step.to].append((state, step))
        frontier: Nodes = defaultdict(set)
        newcomers: Nodes = defaultdict(set)
        for subject, predicate, value in self._changed(changes):
            for state, step in (*readers[predicate], *readers[None]):
                if step.only is None or step.only == value:
                    frontier[state].add(value if step.inverse else subject)
            newcomers[SH.targetSubjectsOf, predicate].add(subject)
            newcomers[SH.targetObjectsOf, predicate].add(value)
            if predicate == RDF.type:
                newcomers[SH.targetClass, value].add(subject)
        reached: Nodes = defaultdict(set)
        for state, nodes in _unvisited(frontier, reached):
            for source, step in arrivals[state]:
                for node in nodes:
                    triples = self._follow(node, step.predicate, not step.inverse)
                    frontier[source].update(
                        t.object if step.inverse else t.subject for t in triples
                    )
        return {
            shape: reached[shape].union(*(newcomers[target] for target in targets))
            for shape, targets in self._shapes.targets.items()
        }

    def neighbourhood(self, focus: Mapping[Node, Iterable[Term]]) -> list[Triple]:
        """Every triple that the shapes can read from their focus nodes."""
        found: list[Triple] = []
        frontier: Nodes = defaultdict(set, {shape: set(nodes) for shape, nodes in focus.items()})
        for state, nodes in _unvisited(frontier, defaultdict(set)):
            for inverse in (False, True):
                steps = [s for s in self._shapes.reach.steps[state] if s.inverse == inverse]
                triples = self._read(nodes, {step.predicate for step in steps}, inverse)
                found += triples
                for step in steps:
                    if self._shapes.reach.steps[step.to]:
                        followed = (t for t in triples if t.predicate == step.predicate)
                        frontier[step.to].update(
                            t.subject if inverse else t.object for t in followed
                        )
        return found

    def everything(self) -> Iterator[Triple]:
        """The whole data graph, with the ontology."""
        shapes = {quad.triple for quad in self._dataset.graph(SHAPES)}
        typed = set()
        for quad in self._match(None, None, None):
            if quad.predicate == RDF.type:
                typed.add(quad.subject)
            elif quad.triple not in shapes:
                yield quad.triple
        for node in typed:
            yield from self._follow(node, RDF.type, False)

    def _read(self, nodes: set[Any], predicates: set[Any], inverse: bool) -> list[Triple]:
        anything = None in predicates
        if inverse or (len(predicates) < _SCAN and not anything):
            return [t for p in predicates for node in nodes for t in self._follow(node, p, inverse)]
        plain = predicates - {RDF.type}
        triples = [
            quad.triple
            for node in nodes
            for quad in self._match(node, None, None)
            if quad.predicate in plain or (anything and quad.predicate != RDF.type)
        ]
        if anything or RDF.type in predicates:
            triples += self._read(nodes, {RDF.type}, False)
        return triples

    def _follow(self, node: Any, predicate: Any, inverse: bool) -> list[Triple]:
        if predicate == RDF.type and not inverse:
            return [Triple(node, predicate, kind) for kind in self._types(node)]
        quads = (
            self._match(None, predicate, node) if inverse else self._match(node, predicate, None)
        )
        if predicate == RDF.type:
            return [quad.triple for quad in quads if node in self._types(quad.subject)]
        return [quad.triple for quad in quads]

    def _types(self, node: Any) -> set[Any]:
        if isinstance(node, Literal):
            return set()
        stated = {quad.object for quad in self._dataset.asserted(node, RDF.type)}
        stated.update(self._shapes.ontology.objects(node, RDF.type))
        return stated.union(*(self._superclasses[kind] for kind in stated))

    def _changed(self, changes: Changes) -> Iterator[tuple[Any, Any, Any]]:
        for subject, predicate, value, _ in changes:
            yield subject, predicate, value
            if predicate == RDF.type:
                yield from ((subject, predicate, wide) for wide in self._superclasses[value])

    def _match(self, subject: Any, predicate: Any, value: Any) -> Iterable[Quad]:
        if isinstance(subject, Literal):
            return ()
        return self._dataset.match(subject, predicate, value, private=self._private)


def _unvisited(frontier: Nodes, visited: Nodes) -> Iterator[tuple[State, set[Any]]]:
    """Drain ``frontier``, which the caller refills, giving each node once in each state."""
    while frontier:
        state, nodes = frontier.popitem()
        if nodes := nodes - visited[state]:
            visited[state] |= nodes
            yield state, nodes
