"""Keep every triple that mentions a student or a result in the private graph."""

from __future__ import annotations

from collections.abc import Iterator

from pyoxigraph import BlankNode, NamedNode, Quad

from rageear.errors import InvalidData, Problem
from rageear.rdf.iris import PRIVATE_KINDS
from rageear.rdf.vocabulary import (
    INFERRED,
    MANAGED_GRAPHS,
    PRIVATE,
    PRIVATE_GRAPHS,
    RDF,
    RG,
    Graph,
    Node,
    short,
)
from rageear.store.dataset import in_graph
from rageear.store.editing import Changes, EditableDataset

_CLASSES = {RG.Student, RG.Result}
_PROPERTIES = {RG.studentId, RG.followsPlan, RG.hasResult, RG.resultCourse, RG.status, RG.grade}


def move_private(dataset: EditableDataset, changes: Changes, base_iri: str) -> None:
    """Move what ``changes`` have made private out of the public graphs."""
    waiting = _newly_private(dataset, changes, base_iri)
    seen = set(waiting)
    moved: set[Quad] = set()
    while waiting:
        for quad in _public_mentions(dataset, waiting.pop()):
            moved.add(quad)
            attached = {node for node in _nodes(quad) if isinstance(node, BlankNode)} - seen
            seen |= attached
            waiting |= attached
    dataset.remove(moved)
    dataset.add(in_graph(quad, PRIVATE) for quad in moved)


def check_graph_name(dataset: EditableDataset, graph: Graph, base_iri: str) -> None:
    """For a graph that is about to be created, and so is in no changed quad."""
    if isinstance(graph, Node) and (
        graph.value.startswith(_prefixes(base_iri)) or _is_private(dataset, graph)
    ):
        raise _public_name(graph)


def _public_name(graph: Node) -> InvalidData:
    message = "A graph's name is public, so it cannot be a student or a result."
    return InvalidData([Problem(short(graph), message)])


def _prefixes(base_iri: str) -> tuple[str, ...]:
    return tuple(f"{base_iri}{kind}/" for kind in PRIVATE_KINDS)


def _newly_private(dataset: EditableDataset, changes: Changes, base_iri: str) -> set[Node]:
    """The private nodes that a public triple may now mention."""
    private: set[Node] = set()
    mentioned: set[Node] = set()
    for quad in changes.added:
        predicate = quad.predicate
        if predicate in _PROPERTIES or (predicate == RDF.type and quad.object in _CLASSES):
            private.add(quad.subject)  # type: ignore[arg-type]
        if quad.graph_name in PRIVATE_GRAPHS:
            private.update(node for node in _nodes(quad) if isinstance(node, BlankNode))
        else:
            mentioned.update(_nodes(quad))
    prefixes = _prefixes(base_iri)
    private.update(node for node in mentioned if node.value.startswith(prefixes))
    if _in_private_graph(dataset, None, None):
        private.update(node for node in mentioned - private if _is_private(dataset, node))
    return private


def _is_private(dataset: EditableDataset, node: Node) -> bool:
    if isinstance(node, BlankNode):
        return _in_private_graph(dataset, node, None) or _in_private_graph(dataset, None, node)
    return any(dataset.holds(node, RDF.type, kind, *PRIVATE_GRAPHS) for kind in _CLASSES)


def _in_private_graph(dataset: EditableDataset, subject: Node | None, value: Node | None) -> bool:
    return next(dataset.store.quads_for_pattern(subject, None, value, PRIVATE), None) is not None


def _public_mentions(dataset: EditableDataset, node: Node) -> Iterator[Quad]:
    if dataset.store.contains_named_graph(node):
        raise _public_name(node)
    mentions = [*dataset.match(node), *dataset.match(value=node)]
    if isinstance(node, NamedNode):
        mentions += dataset.match(predicate=node)
    for mention in mentions:
        for graph in dataset.holders(mention.triple) - PRIVATE_GRAPHS - {INFERRED}:
            if graph in MANAGED_GRAPHS:
                message = "The ontology and the shapes are public, so they cannot name a student."
                raise InvalidData([Problem(short(node), message)])
            yield in_graph(mention, graph)


def _nodes(quad: Quad) -> list[Node]:
    terms = quad.subject, quad.predicate, quad.object, quad.graph_name
    return [term for term in terms if isinstance(term, Node)]
