"""The data graph as shapes see it, and the part of it that some focus nodes need."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import Any

from pyoxigraph import BlankNode, Literal, NamedNode, Quad, QueryTriples, RdfFormat, Triple

from rageear.rdf.triples import to_text
from rageear.rdf.vocabulary import (
    DEFAULT,
    INFERRED,
    PRIVATE,
    PRIVATE_INFERRED,
    RDF,
    SH,
    SHAPES,
    Graph,
    Node,
    Term,
)
from rageear.store.dataset import Dataset
from rageear.store.editing import Changes
from rageear.validation.reach import State, Step
from rageear.validation.shapes import Shapes, Target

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
        self._graphs: dict[object, list[Graph]] = {}
        self._members: dict[object, set[Any]] = {}
        """For each class that has been scanned, nodes that are known to be stated members."""
        self._superclasses: defaultdict[Any, set[Any]] = defaultdict(set)
        for narrow, wide in subclasses:
            self._superclasses[narrow].add(wide)

    def targets(self, target: Target, among: Term | None = None) -> Iterator[Any]:
        """The nodes that ``target`` selects, of all nodes or of the one given."""
        kind, term = target
        if kind == SH.targetNode:
            yield from [term] if among in (None, term) else []
            return
        if kind == SH.targetClass and among is None and isinstance(term, NamedNode):
            yield from (node for node in self._scan(term) if self._is_data(node, RDF.type, term))
            return
        of_objects = kind == SH.targetObjectsOf
        pattern = (among, RDF.type, term) if kind == SH.targetClass else (among, term, None)
        for quad in self._match(*(pattern[::-1] if of_objects else pattern)):
            if self._is_data(*quad.triple):
                yield quad.object if of_objects else quad.subject

    def affected(self, changes: Changes) -> Nodes:
        """For each shape, the nodes whose verdict ``changes`` can have altered, targets or not.

        The first changed triple along any path has only unchanged ones before it, so it is enough
        to walk back through the data as it is now.
        """
        changed = self._by_step(changes)
        frontier: Nodes = defaultdict(set)
        arrivals: defaultdict[State, list[tuple[State, Step]]] = defaultdict(list)
        for state, steps in self._shapes.reach.steps.items():
            for step in steps:
                arrivals[step.to].append((state, step))
                frontier[state] |= _starts(changed[step.predicate, step.only], step.inverse)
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
                    reached[shape] |= _starts(changed[RDF.type, term], False)
                elif kind != SH.targetNode:
                    reached[shape] |= _starts(changed[term, None], kind == SH.targetObjectsOf)
        return reached

    def neighbourhood(self, focus: Mapping[Node, Iterable[Term]]) -> str:
        """As N-Triples, every triple that the shapes can read from their focus nodes."""
        steps = self._shapes.reach.steps
        found: list[str] = []
        frontier: Nodes = defaultdict(set, {shape: set(nodes) for shape, nodes in focus.items()})
        for state, nodes in _unvisited(frontier, defaultdict(set)):
            leaves: dict[bool, set[Any]] = {False: set(), True: set()}
            triples: list[Triple] = []
            for predicate, inverse, to, only in steps[state]:
                if only:
                    triples += (Triple(n, RDF.type, only) for n in nodes if self._is_a(n, only))
                elif predicate and predicate != RDF.type and not steps[to]:
                    leaves[inverse].add(predicate)
                else:
                    read = [t for node in nodes for t in self._follow(node, predicate, inverse)]
                    frontier[to].update(t.subject if inverse else t.object for t in read)
                    triples += read
            found.append(to_text(triples))
            found += (self._copy(nodes, ps, inverse) for inverse, ps in leaves.items() if ps)
        return "".join(found)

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

    def _scan(self, kind: NamedNode) -> list[Any]:
        """All members of a class. Remembering them spares ``sh:class`` a look-up for each."""
        members = f"SELECT ?node {{ ?node a {kind} }}"
        nodes = [row[0] for row in self._dataset.select(members, private=True)]
        inferred = self._dataset.lookup(None, RDF.type, kind, [INFERRED, PRIVATE_INFERRED])
        self._members[kind] = set(nodes).difference(quad.subject for quad in inferred)
        return nodes

    def _is_data(self, subject: Any, predicate: Any, value: Any) -> bool:
        """The ontology's own terms are in the store, but they are not data."""
        is_term = self._shapes.graph.about(subject)
        return not is_term or any(self._dataset.asserted(subject, predicate, value))

    def _copy(self, nodes: set[Any], predicates: set[Any], inverse: bool) -> str:
        """Triples that lead no further. Most are such, so they stay out of Python and its lock."""
        # SPARQL cannot name a blank node.
        blanks = {node for node in nodes if isinstance(node, BlankNode)}
        text = to_text(t for b in blanks for p in predicates for t in self._follow(b, p, inverse))
        if inverse:
            patterns = [(f"?other {p} ?node", "") for p in predicates]
        else:
            patterns = [("?node ?p ?other", f"FILTER(?p IN ({', '.join(map(str, predicates))}))")]
        values = " ".join(map(str, nodes - blanks))
        graphs = list({graph for predicate in predicates for graph in self._holding(predicate)})
        for pattern, test in patterns if graphs else ():
            where = f"VALUES ?node {{ {values} }} LATERAL {{ {pattern} {test} }}"
            query = f"CONSTRUCT {{ {pattern} }} WHERE {{ {where} }}"
            triples = self._dataset.store.query(query, default_graph=graphs)
            assert isinstance(triples, QueryTriples)
            text += (triples.serialize(format=RdfFormat.N_TRIPLES) or b"").decode()
        return text

    def _follow(self, node: Any, predicate: Any, inverse: bool) -> list[Triple]:
        """The triples of ``node``, or those that point to it, with one predicate or with any."""
        if inverse:
            quads = self._match(None, predicate, node)
            return [q.triple for q in quads if predicate != RDF.type or self._is_a(q.subject, node)]
        kinds = self._types(node) if predicate in (None, RDF.type) else ()
        others = () if predicate == RDF.type else self._match(node, predicate, None)
        return [
            *(Triple(node, RDF.type, kind) for kind in kinds),
            *(quad.triple for quad in others if quad.predicate != RDF.type),
        ]

    def _is_a(self, node: Any, kind: Node) -> bool:
        return not isinstance(node, Literal) and (
            node in self._members.get(kind, ())
            or self._stated(node, kind)
            or kind in self._types(node)
        )

    def _types(self, node: Any) -> set[Any]:
        kinds = (quad.object for quad in self._match(node, RDF.type, None))
        stated = {kind for kind in kinds if self._stated(node, kind)}
        return stated.union(*(self._superclasses[kind] for kind in stated))

    def _stated(self, node: Node, kind: Any) -> bool:
        held = partial(self._dataset.holds, node, RDF.type, kind)
        return (held(DEFAULT) and not held(INFERRED)) or held(PRIVATE)

    def _by_step(self, changes: Changes) -> defaultdict[tuple[Any, Any], list[Quad]]:
        """The changed quads under each predicate and class that reads them; None stands for any."""
        changed: defaultdict[tuple[Any, Any], list[Quad]] = defaultdict(list)
        for quad in changes:
            changed[quad.predicate, None].append(quad)
        for quad in list(types := changed[RDF.type, None]):
            changed[RDF.type, quad.object].append(quad)
            for wide in self._superclasses[quad.object]:
                types.append(implied := Quad(quad.subject, RDF.type, wide))
                changed[RDF.type, wide].append(implied)
        changed[None, None] = list(changes)
        return changed

    def _match(self, subject: Any, predicate: Any, value: Any) -> Iterable[Quad]:
        if isinstance(subject, Literal):
            return ()
        return self._dataset.lookup(subject, predicate, value, self._holding(predicate))

    def _holding(self, predicate: Any) -> list[Graph]:
        """The graphs that use ``predicate``. Most are in one only, and each graph costs a seek."""
        if predicate not in self._graphs:
            self._graphs[predicate] = [
                graph
                for graph in self._dataset.union(private=True)
                if any(self._dataset.lookup(None, predicate, None, [graph]))
            ]
        return self._graphs[predicate]


def _starts(quads: list[Quad], inverse: bool) -> set[Any]:
    """The nodes from which a step reads one of ``quads``."""
    return {quad.object if inverse else quad.subject for quad in quads}


def _unvisited(frontier: Nodes, visited: Nodes) -> Iterator[tuple[State, set[Any]]]:
    """Drain ``frontier``, which the caller refills, giving each node once in each state."""
    while frontier:
        state, nodes = frontier.popitem()
        if nodes := nodes - visited[state]:
            visited[state] |= nodes
            yield state, nodes
