"""What a reader gives: tables, and RDF files."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from rageear.errors import InputError
from rageear.ingest.readers.kinds import COURSES, Kind
from rageear.ingest.report import ImportReport


@dataclass(frozen=True)
class RdfFile:
    """It is parsed later, when the store's base IRI is known."""

    path: Path


@dataclass
class Table:
    kind: Kind
    name: str
    folder: Path
    """What the paths in it are relative to."""
    columns: Collection[str]
    rows: list[Row] = field(default_factory=list)
    unread: Unread | None = None
    """Of a table of courses, whose further columns are known only once the ontology is."""


class Unread(NamedTuple):
    content: bytes
    read: Callable[[Kind, ImportReport], Table]
    """Gives the table again, with the columns of that kind, and reports its problems."""


Part = Table | RdfFile


@dataclass(slots=True)
class Row:
    table: Table = field(repr=False)
    place: str
    cells: dict[str, str]
    """By our names for the columns. Empty cells are left out."""
    unknown: Collection[str] = ()
    """The columns whose formulas failed. They are not empty, but say nothing."""

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def is_empty(self, column: str) -> bool:
        """False for a column that the table lacks, of which the row says nothing."""
        return (
            column not in self.cells and column in self.table.columns and column not in self.unknown
        )

    def read[T](self, column: str, parse: Callable[[str], T], report: ImportReport) -> T | None:
        """``parse(cell)``, or None if the cell is empty or bad; a bad one is reported."""
        if column in self.cells:
            try:
                return parse(self.cells[column])
            except InputError as error:
                report.refuse(self.at(column), str(error))
        return None

    def at(self, column: str) -> str:
        course = self.table.kind is COURSES and column != "code" and self["code"]
        return f"{self.place}, course {course}, {column}" if course else f"{self.place}, {column}"
