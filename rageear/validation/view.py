"""The data graph as shapes see it, and the part of it that some focus nodes need."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from pyoxigraph import Literal, Quad, Triple

from rageear.store.dataset import Changes, Dataset
from rageear.validation.reach import State, Step
from rageear.validation.shapes import Shapes, Target
from rageear.vocabulary import INFERRED, PRIVATE, RDF, SH, SHAPES, Node, Term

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

    def targets(self, target: Target, among: Term | None = None) -> Iterator[Any]:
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
        changed = self._by_predicate(changes)
        frontier: Nodes = defaultdict(set)
        arrivals: defaultdict[State, list[tuple[State, Step]]] = defaultdict(list)
        for state, steps in self._shapes.reach.steps.items():
            for step in steps:
                arrivals[step.to].append((state, step))
                for predicate in [step.predicate] if step.predicate else list(changed):
                    frontier[state] |= _starts(changed[predicate], step.inverse, step.only)
        reached: Nodes = defaultdict(set)
        for state, nodes in _unvisited(frontier, reached):
            for source, step in arrivals[state]:
                for node in nodes:
                    triples = self._follow(node, step.predicate, not step.inverse)
                    frontier[source].update(
                        t.object if step.inverse else t.subject for t in triples
                    )
        for shape, targets in self._shapes.targets.items():
            for kind, term in targets:
                if kind == SH.targetClass:
                    reached[shape] |= _starts(changed[RDF.type], False, term)
                elif kind != SH.targetNode:
                    reached[shape] |= _starts(changed[term], kind == SH.targetObjectsOf, None)
        return reached

    def neighbourhood(self, focus: Mapping[Node, Iterable[Term]]) -> list[Triple]:
        """Every triple that the shapes can read from their focus nodes."""
        found: list[Triple] = []
        frontier: Nodes = defaultdict(set, {shape: set(nodes) for shape, nodes in focus.items()})
        for state, nodes in _unvisited(frontier, defaultdict(set)):
            steps = self._shapes.reach.steps[state]
            for kind in {step.only for step in steps if step.only}:
                found += (Triple(n, RDF.type, kind) for n in nodes if self._is_a(n, kind))
            for inverse in (False, True):
                taken = [step for step in steps if step.inverse == inverse and not step.only]
                triples = self._read(nodes, {step.predicate for step in taken}, inverse)
                found += triples
                for step in taken:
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

    def _is_a(self, node: Any, kind: Node) -> bool:
        return not isinstance(node, Literal) and (
            self._stated(node, kind) or kind in self._types(node)
        )

    def _types(self, node: Any) -> set[Any]:
        kinds = (quad.object for quad in self._match(node, RDF.type, None))
        stated = {kind for kind in kinds if self._stated(node, kind)}
        return stated.union(*(self._superclasses[kind] for kind in stated))

    def _stated(self, node: Node, kind: Any) -> bool:
        """Whether the type is asserted, by point look-ups, which cost far less than a scan."""
        store = self._dataset.store
        if (
            Quad(node, RDF.type, kind) in store
            and Quad(node, RDF.type, kind, INFERRED) not in store
        ):
            return True
        return Quad(node, RDF.type, kind, PRIVATE) in store

    def _by_predicate(self, changes: Changes) -> defaultdict[Any, list[Quad]]:
        changed = defaultdict(list)
        for quad in changes:
            changed[quad.predicate].append(quad)
        changed[RDF.type] += [
            Quad(quad.subject, RDF.type, wide)
            for quad in changed[RDF.type]
            for wide in self._superclasses[quad.object]
        ]
        return changed

    def _match(self, subject: Any, predicate: Any, value: Any) -> Iterable[Quad]:
        if isinstance(subject, Literal):
            return ()
        return self._dataset.match(subject, predicate, value, private=self._private)


def _starts(quads: list[Quad], inverse: bool, only: Node | None) -> set[Any]:
    """The nodes from which a step reads one of ``quads``."""
    return {q.object if inverse else q.subject for q in quads if only is None or q.object == only}


def _unvisited(frontier: Nodes, visited: Nodes) -> Iterator[tuple[State, set[Any]]]:
    """Drain ``frontier``, which the caller refills, giving each node once in each state."""
    while frontier:
        state, nodes = frontier.popitem()
        if nodes := nodes - visited[state]:
            visited[state] |= nodes
            yield state, nodes
