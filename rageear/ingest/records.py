"""What a source says about one node, field by field, and what the store says of the same."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import NamedTuple

from pyoxigraph import BlankNode, Literal, NamedNode, Quad, Triple

from rageear.ingest.report import ImportReport
from rageear.ingest.tables import Row
from rageear.rdf.vocabulary import DEFAULT, PRIVATE, RDF, RG, Graph, Node, Term, node_named
from rageear.store.dataset import Dataset
from rageear.writing.problems import Origin

_OWNING = {RG.hasChunk, RG.requires, RG.option}
"""The objects of these exist only as parts of their subject."""

Support = Mapping[Node, list[Triple]]
"""Shared nodes that a field refers to, such as a discipline. Each is added if it is missing."""

Cells = Mapping[str, tuple[NamedNode, Callable[[str], Term | Sequence[Term]]]]
"""For each column, the property that it gives and the function that reads it."""


class Slot(NamedTuple):
    """The triples about a node that one field governs. All three parts are text, to be stored.

    ========= ==================================================
    ``@tag``  the values in a language, or with none
    ``~tag``  the same, as an RDF file gave them
    ``=term`` one value among others
    ``^node`` the link from that node to this one
    ``_``     the blank nodes, with their triples
    ``*``     all values, with the parts that they own
    ========= ==================================================
    """

    graph: str
    predicate: str
    selector: str

    @staticmethod
    def of(predicate: NamedNode, selector: str = "@", graph: Graph = DEFAULT) -> Slot:
        """The write path decides between the default and the private graph, so they are one."""
        return Slot("" if graph in (DEFAULT, PRIVATE) else str(graph), str(predicate), selector)

    @property
    def term(self) -> NamedNode:
        return NamedNode(self.predicate[1:-1])

    def as_in_tables(self) -> Slot:
        if self.selector[0] != "~":
            return self
        return self._replace(selector="@" + self.selector[1:])


def language(value: object) -> str:
    return value.language or "" if isinstance(value, Literal) else ""


@dataclass(slots=True)
class Field:
    slot: Slot
    quads: list[Quad]
    support: Support | None = None
    is_guess: bool = False
    """It fills a gap, such as a missing title, and gives way to any value that is stated."""


@dataclass(slots=True)
class CostlyField:
    """A field whose quads are made only if ``digest`` is new. None stands for "nothing given"."""

    slot: Slot
    digest: str
    make: Callable[[], list[Quad] | None]


@dataclass(slots=True)
class Record:
    node: Node
    kind: str
    name: str
    origin: Origin
    graph: Graph = DEFAULT
    fields: list[Field | CostlyField] = field(default_factory=list)

    def typed(self, kind: NamedNode) -> Record:
        quad = Quad(self.node, RDF.type, kind, self.graph)
        self.fields.append(Field(_slot(RDF.type, f"={kind}"), [quad]))
        return self

    def part_of(self, whole: Node, predicate: NamedNode) -> None:
        quad = Quad(whole, predicate, self.node, self.graph)
        self.fields.append(Field(Slot.of(predicate, f"^{whole}"), [quad]))

    def set(
        self,
        predicate: NamedNode,
        values: Term | Sequence[Term] | None,
        support: Support | None = None,
    ) -> None:
        """Give the property these values. None says nothing of it; an empty list says "none"."""
        if values is not None:
            self.fields.append(Field(_slot(predicate), self._quads(predicate, values), support))

    def guess(self, predicate: NamedNode, values: Term | Sequence[Term]) -> None:
        self.fields.append(Field(_slot(predicate), self._quads(predicate, values), is_guess=True))

    def read(self, row: Row, cells: Cells, report: ImportReport) -> None:
        for column, (predicate, parse) in cells.items():
            self.set(predicate, row.read(column, parse, report))

    def _quads(self, predicate: NamedNode, values: Term | Sequence[Term]) -> list[Quad]:
        listed = [values] if isinstance(values, Term) else values
        return [Quad(self.node, predicate, value, self.graph) for value in listed]


_slot = cache(Slot.of)


class Facts:
    """What is asserted about one node, by slot. The store is read on first use."""

    def __init__(self, dataset: Dataset, node: Node) -> None:
        self._dataset = dataset
        self._node = node

    @cached_property
    def quads(self) -> list[Quad]:
        return list(self._dataset.asserted(self._node))

    def in_slot(self, slot: Slot) -> set[Quad]:
        if slot.selector[0] == "^":
            whole = node_named(slot.selector[1:])
            return set(self._dataset.asserted(whole, slot.term, self._node))
        quads = self._by_slot.get(slot.as_in_tables(), [])
        if slot.selector in {"*", "_"}:
            return self.with_parts(quads, named=slot.selector == "*")
        return set(quads)

    def other_wholes(self, slots: Iterable[Slot]) -> set[Quad]:
        """The links that make the node a part of other wholes than those that ``slots`` name."""
        named = [slot for slot in slots if slot.selector[0] == "^"]
        wholes = {node_named(slot.selector[1:]) for slot in named}
        predicates = {slot.term for slot in named}
        links = (link for p in predicates for link in self._dataset.asserted(None, p, self._node))
        return {link for link in links if link.subject not in wholes}

    def with_parts(self, quads: Iterable[Quad], *, named: bool = True) -> set[Quad]:
        waiting = list(quads)
        found = set(waiting)
        while waiting:
            quad = waiting.pop()
            part = quad.object
            if isinstance(part, BlankNode) or (
                named and isinstance(part, NamedNode) and quad.predicate in _OWNING
            ):
                new = set(self._dataset.asserted(part)) - found
                found |= new
                waiting += new
        return found

    @cached_property
    def _by_slot(self) -> dict[Slot, list[Quad]]:
        slots = defaultdict(list)
        for quad in self.quads:
            value = quad.object
            exact = "_" if isinstance(value, BlankNode) else f"={value}"
            for selector in ("*", exact, f"@{language(value)}"):
                slots[Slot.of(quad.predicate, selector, quad.graph_name)].append(quad)
        return slots
