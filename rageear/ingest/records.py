"""What a source says about one node, field by field, and what the store says of the same."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pyoxigraph import BlankNode, Literal, NamedNode, Quad, Triple

from rageear.ingest.report import ImportReport
from rageear.ingest.tables import Row
from rageear.store.dataset import Dataset, as_stored
from rageear.store.problems import Origin
from rageear.vocabulary import DEFAULT, PRIVATE, RDF, RG, Graph, Node, Term, node_named, short

_OWNING = {RG.hasChunk, RG.requires, RG.option}
"""The objects of these exist only as parts of their subject."""

Support = Mapping[Node, list[Triple]]
"""Shared nodes that a field refers to, such as a discipline. Each is added if it is missing."""

Cells = Mapping[str, tuple[NamedNode, Callable[[str], Any]]]
"""For each column, the property that it gives and the function that reads it."""


class Slot(NamedTuple):
    """The triples about a node that one field governs. All three parts are text, to be stored."""

    graph: str
    predicate: str
    selector: str
    """``@tag``: the values in a language, or with none; ``=term``: one value; ``^node``: the link
    from that node; ``_``: the blank nodes, with their triples; ``*``: all, with their parts."""

    @classmethod
    def of(cls, predicate: NamedNode, selector: str = "@", graph: Graph = DEFAULT) -> Slot:
        return cls(graph_key(graph), predicate.value, selector)

    def __str__(self) -> str:
        return short(NamedNode(self.predicate))


def graph_key(graph: Graph) -> str:
    """The write path decides between the default and the private graph, so they count as one."""
    return "" if graph in {DEFAULT, PRIVATE} else str(graph)


def language_selector(value: object) -> str:
    return "@" + (value.language or "") if isinstance(value, Literal) else "@"


@dataclass
class Field:
    slot: Slot
    triples: set[Triple] | Callable[[], set[Triple] | None]
    """A function is called only if :attr:`digest` is new. It returns None for "nothing given"."""
    digest: str | None = None
    support: Support = field(default_factory=dict)
    graph: Graph | None = None
    """Where its triples go, if not in the record's graph."""


@dataclass
class Record:
    node: Node
    kind: str
    name: str
    origin: Origin
    graph: Graph = DEFAULT
    fields: list[Field] = field(default_factory=list)

    def typed(self, kind: NamedNode) -> Record:
        self.fields.append(
            Field(Slot.of(RDF.type, f"={kind}"), {Triple(self.node, RDF.type, kind)})
        )
        return self

    def set(
        self, predicate: NamedNode, values: Term | list[Term] | None, support: Support | None = None
    ) -> None:
        """Give the property these values. None says nothing of it; an empty list says "none"."""
        if values is not None:
            listed: Iterable[Term] = values if isinstance(values, list) else [values]
            triples = {as_stored(Triple(self.node, predicate, value)) for value in listed}
            self.fields.append(Field(Slot.of(predicate), triples, support=support or {}))

    def read(self, row: Row, cells: Cells, report: ImportReport) -> None:
        for column, (predicate, parse) in cells.items():
            self.set(predicate, row.read(column, parse, report))

    def part_of(self, whole: Node, predicate: NamedNode) -> None:
        triple = Triple(whole, predicate, self.node)
        self.fields.append(Field(Slot.of(predicate, f"^{whole}"), {triple}))


class Facts:
    """What is asserted about one node, by slot."""

    def __init__(self, dataset: Dataset, node: Node) -> None:
        self._dataset = dataset
        self._node = node
        self.quads = list(dataset.asserted(node))
        self._slots: defaultdict[Slot, list[Quad]] = defaultdict(list)
        for quad in self.quads:
            value, graph, predicate = quad.object, graph_key(quad.graph_name), quad.predicate.value
            exact = "_" if isinstance(value, BlankNode) else f"={value}"
            for selector in ("*", exact, language_selector(value)):
                self._slots[Slot(graph, predicate, selector)].append(quad)

    def in_slot(self, slot: Slot) -> set[Quad]:
        if slot.selector.startswith("^"):
            whole = node_named(slot.selector[1:])
            return set(self._dataset.asserted(whole, NamedNode(slot.predicate), self._node))
        quads = self._slots.get(slot, [])
        return self.with_parts(quads) if slot.selector in {"*", "_"} else set(quads)

    def with_parts(self, quads: Iterable[Quad]) -> set[Quad]:
        found, waiting = set(quads), list(quads)
        while waiting:
            quad = waiting.pop()
            part = quad.object
            if isinstance(part, BlankNode) or (
                isinstance(part, NamedNode) and quad.predicate in _OWNING
            ):
                new = set(self._dataset.asserted(part)) - found
                found |= new
                waiting += new
        return found
