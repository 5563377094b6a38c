"""What a source says about one node, field by field."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from pyoxigraph import NamedNode, Quad, Triple

from rageear.ingest.readers.parts import Row
from rageear.ingest.report import ImportReport
from rageear.rdf.vocabulary import DEFAULT, RDF, Graph, Node, Term
from rageear.store.claims import Slot
from rageear.writing.problems import Origin

Support = Mapping[Node, Sequence[Triple | Quad]]
"""Shared nodes that a field refers to, such as a discipline. Each is added if it is missing."""

Values = Term | Sequence[Term]
Cells = Mapping[str, tuple[NamedNode, Callable[[str], Values]]]
"""For each column, the property that it gives and the function that reads it."""


@dataclass(slots=True)
class Stated:
    quads: list[Quad]
    """An empty list says "none", which outranks what another source said earlier."""
    support: Support | None = None
    is_implied: bool = False
    """A "none" that only follows from another cell, and is claimed only against another source."""
    is_additive: bool = False
    """These blank nodes stand beside those of other sources, and do not replace them."""


@dataclass(slots=True)
class Costly:
    """A field whose quads are made only if ``digest`` is new. None stands for "nothing given"."""

    digest: str
    make: Callable[[], list[Quad] | None]


@dataclass(slots=True)
class Record:
    node: Node
    kind: str
    name: str
    origin: Origin
    graph: Graph = DEFAULT
    fields: dict[Slot, Stated | Costly | None] = field(default_factory=dict)
    """None stands for an empty cell, which withdraws the source's claim."""
    guesses: dict[Slot, list[Quad] | Callable[[], list[Quad]]] = field(default_factory=dict)
    """Each fills a gap, such as a missing title. A function is called only if there is one."""

    def typed(self, kind: NamedNode) -> Record:
        self.fields[_slot(RDF.type, f"={kind}")] = Stated(self._quads(RDF.type, kind))
        return self

    def part_of(self, whole: Node, predicate: NamedNode) -> None:
        quad = Quad(whole, predicate, self.node, self.graph)
        self.fields[Slot.of(predicate, f"^{whole}")] = Stated([quad])

    def set(
        self, predicate: NamedNode, values: Values | None, support: Support | None = None
    ) -> None:
        """Give the property these values. None says nothing of it; an empty list says "none"."""
        if values is not None:
            self.fields[_slot(predicate)] = Stated(self._quads(predicate, values), support)

    def states(self, predicate: NamedNode) -> bool:
        return self.fields.get(_slot(predicate)) is not None

    def imply_none(self, predicate: NamedNode) -> None:
        self.fields[_slot(predicate)] = Stated([], is_implied=True)

    def leave_empty(self, predicate: NamedNode, selector: str = "@") -> None:
        self.fields[_slot(predicate, selector)] = None

    def guess(self, predicate: NamedNode, values: Values | Callable[[], Values]) -> None:
        self.guesses[_slot(predicate)] = (
            (lambda: self._quads(predicate, values()))
            if callable(values)
            else self._quads(predicate, values)
        )

    def read(self, row: Row, cells: Cells, report: ImportReport) -> None:
        for column, (predicate, parse) in cells.items():
            if row.is_empty(column):
                self.leave_empty(predicate)
            else:
                self.set(predicate, row.read(column, parse, report))

    def _quads(self, predicate: NamedNode, values: Values) -> list[Quad]:
        listed = [values] if isinstance(values, Term) else values
        return [Quad(self.node, predicate, value, self.graph) for value in listed]


_slot = cache(Slot.of)
