"""The names, values and order of public nodes, as a reader sees them."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from pyoxigraph import BlankNode, Literal, NamedNode

from rageear.rdf.triples import closure
from rageear.rdf.vocabulary import RDFS, RG, SKOS, Node, preferred, short
from rageear.store.dataset import Dataset
from rageear.text import natural_order


class Link(NamedTuple):
    iri: str
    title: str


def node_of(iri: str) -> Node:
    """The catalogue names a node by its ``value``. Only a blank node's has no colon."""
    return NamedNode(iri) if ":" in iri else BlankNode(iri)


def text(dataset: Dataset, node: Node, predicate: NamedNode) -> str:
    """One value in words. A video may be given as an IRI."""
    values = dataset.objects(node, predicate)
    return preferred([v if isinstance(v, Literal) else Literal(v.value) for v in values])


def number(dataset: Dataset, node: Node, predicate: NamedNode) -> float | None:
    return next((float(term.value) for term in dataset.objects(node, predicate)), None)


def link(dataset: Dataset, node: Node) -> Link:
    names = (text(dataset, node, predicate) for predicate in (RDFS.label, SKOS.prefLabel, RG.code))
    return Link(node.value, next(filter(None, names), short(node).strip("<>")))


def links(dataset: Dataset, nodes: Iterable[Node]) -> list[Link]:
    return sorted((link(dataset, node) for node in nodes), key=lambda found: found.title)


def labels(dataset: Dataset, concept: Node) -> list[Literal]:
    """In every language."""
    found = [*dataset.objects(concept, RDFS.label), *dataset.objects(concept, SKOS.prefLabel)]
    return [label for label in found if isinstance(label, Literal)]


def with_broader(dataset: Dataset, concept: Node) -> set[Node]:
    def broader(narrower: Node) -> list[Node]:
        return [node for node in dataset.objects(narrower, SKOS.broader) if isinstance(node, Node)]

    return closure([concept], broader)


def lineage(dataset: Dataset, concept: Node) -> tuple[Link, ...]:
    """From the widest concept down to this one."""
    chain = [concept]
    while broader := set(dataset.objects(chain[-1], SKOS.broader)) - set(chain):
        chain.append(min(broader, key=str))
    return tuple(link(dataset, node) for node in reversed(chain))


def in_order(dataset: Dataset, nodes: list[Node]) -> list[Node]:
    """Lessons or chunks by their number, else by their time, else by name."""

    def place(node: Node) -> tuple[float, float, object]:
        stated = number(dataset, node, RG.number)
        start = number(dataset, node, RG.start) or 0
        return math.inf if stated is None else stated, start, natural_order(node.value)

    return sorted(nodes, key=place)
