"""Keep every triple that mentions a student or one of their records in the private graph."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from pyoxigraph import BlankNode, NamedNode, Quad

from rageear.errors import InvalidData, Problem
from rageear.rdf.triples import closure
from rageear.rdf.vocabulary import (
    DEFAULT,
    INFERRED,
    MANAGED_GRAPHS,
    PRIVATE,
    PRIVATE_GRAPHS,
    RDF,
    RG,
    SKOS,
    Graph,
    Node,
    short,
)
from rageear.schema import Schema
from rageear.snapshot import Snapshot
from rageear.store.dataset import Dataset, in_graph
from rageear.store.editing import Changes, EditableDataset
from rageear.store.private_nodes import RECORD, STUDENT, PrivateNodes
from rageear.store.withheld import Homes

_ROLE_OF_CLASS: dict[object, NamedNode] = {RG.Student: STUDENT, RG.Result: RECORD}
_ROLE_OF_SUBJECT = {
    **dict.fromkeys((RG.studentId, RG.followsPlan, RG.hasResult), STUDENT),
    **dict.fromkeys((RG.resultCourse, RG.status, RG.grade, RG.earnedCredits, RG.countsAs), RECORD),
}
_CATALOGUE = {
    *(RG.Course, RG.ExternalCourse, RG.Lesson, RG.Chunk, RG.Discipline),
    *(RG.Requirement, RG.Option, RG.GradeScale, RG.Grade),
    *(RG.StudyPlan, RG.PlanEntry, RG.ElectiveGroup, SKOS.Concept, SKOS.ConceptScheme),
}


class Privacy:
    """Of one write. ``before`` is the version that it started from."""

    def __init__(self, dataset: EditableDataset, before: Snapshot | None, base_iri: str) -> None:
        self.dataset = dataset
        self.base_iri = base_iri
        self.nodes = PrivateNodes(dataset, base_iri)
        self.homes = Homes(dataset, base_iri)
        self._before = before
        self._catalogue: set[object] = {*_CATALOGUE}

    def use(self, schema: Schema) -> None:
        narrower = (narrow for narrow, wide in schema.rules.subclasses if wide in _CATALOGUE)
        self._catalogue = {*_CATALOGUE, *narrower}

    def hide_records(self, changes: Changes, *, is_upload: bool) -> None:
        """Move what ``changes`` have made private out of the public graphs.

        Student records count as part of the default graph only if an upload of it brought them.
        Others are not seen there, and so replacing that graph must not delete them.
        """
        self.homes.clear(quad for quad in changes.removed if quad.graph_name == PRIVATE)
        waiting = self._newly_secret(changes)
        for quad in changes.added:
            if quad.graph_name == PRIVATE and self._makes_a_record(quad):
                waiting.add(self._record(quad.subject))
        moved: set[Quad] = set()
        while waiting:
            node = waiting.pop()
            moved.update(self._public_mentions(node))
            for quad in self.dataset.asserted(value=node):
                if self._makes_a_record(quad):
                    waiting.add(self._record(quad.subject))
        ownerless = {quad for quad in moved if quad.graph_name == DEFAULT and not is_upload}
        self.withhold(moved - ownerless)
        self.withhold(ownerless, home=False)

    def withhold(self, quads: set[Quad], *, home: bool = True) -> None:
        """Move public quads to the private graph, and with ``home`` remember where they were."""
        if home:
            there = (q for q in quads if self.dataset.holds(*q.triple, PRIVATE))
            self.homes.add([in_graph(q, PRIVATE) for q in there if not self.homes.of(q)])
            self.homes.add(quads)
        else:
            self.homes.add_private(quads)
        self.dataset.remove(quads)
        self.dataset.add(in_graph(quad, PRIVATE) for quad in quads)

    def check_graph_name(self, graph: Graph) -> None:
        """For a graph that is about to be created, and so is in no changed quad."""
        if self.nodes.is_secret(graph):
            raise _public_name(graph)

    def has_catalogue_type(self, node: Node) -> bool:
        types = self.dataset.objects(node, RDF.type, private=True)
        return not self._catalogue.isdisjoint(types)

    def is_catalogue(self, node: Node) -> bool:
        """A blank node, such as one student's own plan, must have a key or have been public."""
        return self.has_catalogue_type(node) and (
            isinstance(node, NamedNode)
            or self.was_public(node)
            or any(self.dataset.has(node, key, private=True) for key in (RG.code, RG.planId))
        )

    def was_public(self, node: Node) -> bool:
        return self._before is not None and self._before.dataset.has(node)

    def _newly_secret(self, changes: Changes) -> set[Node]:
        """The students and records that a public triple may now mention."""
        found: dict[NamedNode, set[Any]] = {RECORD: set(), STUDENT: set()}
        ids, mentioned = [], set[object]()
        for quad in changes.added:
            if role := _role_given(quad):
                found[role].add(quad.subject)
                if quad.predicate == RG.studentId:
                    ids.append(quad)
            if quad.graph_name not in PRIVATE_GRAPHS:
                mentioned.update(quad)
        # Under the base IRI's paths for them, nodes are secret from the start.
        new = {n for n in found[RECORD] | found[STUDENT] if not self.nodes.is_secret(n)}
        self.nodes.set_role(found[RECORD] & new, RECORD)
        self.nodes.set_role(found[STUDENT], STUDENT)
        self.nodes.remember_ids(ids)
        return new.union(filter(self.nodes.is_secret, mentioned))  # type: ignore[arg-type]

    def _makes_a_record(self, quad: Quad) -> bool:
        """A blank node that names a student, such as a review, is about them, and so is theirs.

        That does not hold of a part of the catalogue, nor of a node that was public without this.
        """
        blank = quad.subject
        if not isinstance(blank, BlankNode) or self.nodes.is_secret(blank):
            return False
        if not self.nodes.is_secret(quad.object) or self.is_catalogue(blank):
            return False
        if quad.graph_name == PRIVATE:
            return not self.dataset.has(blank)
        if self.has_catalogue_type(blank) and self.dataset.has(value=blank):
            return False
        return not (quad in self.dataset.changes.added and self.was_public(blank))

    def _record(self, blank: Any) -> Node:
        self.nodes.set_role([blank], RECORD)
        node: Node = blank
        return node

    def _public_mentions(self, node: Node) -> Iterator[Quad]:
        dataset = self.dataset
        if dataset.store.contains_named_graph(node):
            raise _public_name(node)
        for mention in mentions(dataset, node):
            for graph in dataset.holders(mention.triple) - PRIVATE_GRAPHS - {INFERRED}:
                if graph in MANAGED_GRAPHS:
                    message = "The ontology and the shapes are public, so cannot name a student."
                    raise InvalidData([Problem(short(node), message)])
                yield in_graph(mention, graph)


def withheld_records(homes: Homes, nodes: PrivateNodes, graph: Graph) -> set[Quad]:
    """The private triples that are read, copied and replaced as part of a public graph.

    A copy of a blank node is a new node. If only a triple elsewhere makes it private, its copy
    would be public. So such a node stays out of the graph, and goes with its student.
    """
    quads, sharing = list(homes.withheld_from(graph)), defaultdict(list)
    for quad in quads:
        for blank in _blanks(quad):
            sharing[blank].append(quad)

    def stays_private(quad: Quad) -> bool:
        return (
            not _blanks(quad)
            or bool(_role_given(quad))
            or (isinstance(quad.subject, NamedNode) and bool(nodes.role(quad.subject)))
            or any(isinstance(term, NamedNode) and nodes.is_secret(term) for term in quad)
        )

    return closure(
        filter(stays_private, quads),
        lambda quad: [other for blank in _blanks(quad) for other in sharing.pop(blank, ())],
    )


def mentions(dataset: Dataset, node: Node, *, private: bool = False) -> list[Quad]:
    found = [*dataset.match(node, private=private), *dataset.match(value=node, private=private)]
    if isinstance(node, NamedNode):
        found += dataset.match(predicate=node, private=private)
    return found


def _blanks(quad: Quad) -> list[BlankNode]:
    return [term for term in (quad.subject, quad.object) if isinstance(term, BlankNode)]


def _role_given(quad: Quad) -> NamedNode | None:
    """The role that a triple gives its subject."""
    if (predicate := quad.predicate) == RDF.type:
        return _ROLE_OF_CLASS.get(quad.object)
    return _ROLE_OF_SUBJECT.get(predicate)


def _public_name(graph: object) -> InvalidData:
    message = "A graph's name is public, so it cannot be a student or a result."
    return InvalidData([Problem(short(graph), message)])
