"""Read the catalogue's tables from CSV, TSV or a workbook, as people save them."""

from __future__ import annotations

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import TypeVar

from rageear import suggestions
from rageear.errors import InputError
from rageear.ingest import files, workbooks
from rageear.ingest.report import ImportOptions, ImportReport

T = TypeVar("T")

TABLE_SUFFIXES = workbooks.SUFFIXES | {".csv", ".tsv"}

_HEADER_WITHIN = 30
_TEXT_FORMULA = re.compile(r'^="([^"]*)"$')  # how exports keep Excel from reading 007 as 7


@dataclass(frozen=True)
class Kind:
    name: str
    required: tuple[str, ...]
    optional: tuple[str, ...]

    @property
    def columns(self) -> tuple[str, ...]:
        return self.required + self.optional


KINDS = {
    kind.name: kind
    for kind in (
        Kind(
            "courses",
            ("code", "title"),
            (
                *("description", "credits", "discipline", "level", "language", "url", "provider"),
                *("licence", "terms", "retired", "prerequisites", "corequisites", "excludes"),
                *("equivalent", "min_credits", "grade_scale"),
            ),
        ),
        Kind("lessons", ("course", "transcript"), ("number", "title", "video_url")),
        Kind(
            "plans",
            ("plan", "course"),
            ("title", "group", "min_credits", "max_credits", "year", "term"),
        ),
        Kind("students", ("id",), ("name", "plan")),
        Kind("results", ("student", "course", "status"), ("grade", "term")),
    )
}

_IDENTIFIERS = {"code", "course", "plan", "id", "student"} | {
    *("prerequisites", "corequisites", "excludes", "equivalent")
}
_OTHER_NAMES = {
    "code": ("course code",),
    "course": ("course code",),
    "title": ("course title", "lesson title", "plan title"),
    "number": ("lesson number",),
    "video_url": ("video",),
    "licence": ("license",),
    "terms": ("offered",),
    "id": ("student id",),
    "student": ("student id",),
}


@dataclass
class Table:
    kind: Kind
    name: str
    folder: Path
    """What the paths in it are relative to."""
    source: Path
    """The file or folder that the user named."""
    rows: list[Row] = field(default_factory=list)


@dataclass
class Row:
    table: Table = field(repr=False)
    place: str
    cells: dict[str, str]
    """By our names for the columns. Empty cells are left out."""

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def read(self, column: str, parse: Callable[[str], T], report: ImportReport) -> T | None:
        """``parse(cell)``, or None if the cell is empty or bad; a bad one is reported."""
        if column in self.cells:
            try:
                return parse(self.cells[column])
            except InputError as error:
                report.refuse(self.at(column), str(error))
        return None

    def at(self, column: str) -> str:
        course = self.table.kind.name == "courses" and column != "code" and self["code"]
        return f"{self.place}, course {course}, {column}" if course else f"{self.place}, {column}"


def kind_named(name: str) -> Kind | None:
    """The kind that a file or sheet called, say, "Results 2026" is named for."""
    words = {word.removesuffix("s") + "s" for word in re.findall(r"[a-z]+", name.lower())}
    return next((kind for kind in reversed(KINDS.values()) if kind.name in words), None)


def check_columns(options: ImportOptions) -> None:
    known = {c for k in KINDS.values() for name in k.columns for c in (name, f"{k.name}.{name}")}
    for column in options.columns.keys() - known:
        raise InputError(f'There is no column "{column}" to map.{suggestions.near(column, known)}')


def read_tables(
    path: Path, source: Path, options: ImportOptions, report: ImportReport
) -> list[Table]:
    """The tables in one file, whose kinds their names or else their headers tell."""
    data = files.read_bytes(path)
    if path.suffix.lower() in workbooks.SUFFIXES:
        sheets = {name: [rows] for name, rows in workbooks.read_sheets(data).items()}
    else:
        text = files.decode(data, options.encoding)
        sheets = {"": [_Separated(text, delimiter) for delimiter in ",;\t|"]}  # type: ignore[misc]
    tables = []
    for sheet, readings in sheets.items():
        name = f'{path.name}, sheet "{sheet}"' if sheet else path.name
        named = kind_named(sheet) or (kind_named(path.stem) if len(sheets) == 1 else None)
        with report.reading(name):
            found = _find_header(readings, [named] if named else [*KINDS.values()][::-1], options)
            if found:
                kind, rows, header = found
                tables.append(Table(kind, name, path.parent, source))
                _read_rows(tables[-1], rows, header, report)
            elif named or len(sheets) == 1:
                raise InputError(_no_header(named))
            else:
                report.note(name, "Left out: it has the columns of none of the tables.")
    if not tables and len(sheets) != 1:
        raise InputError(_no_header(None))
    return tables


@dataclass(frozen=True)
class _Separated:
    """The rows of a text, supposing that ``delimiter`` separates them."""

    text: str
    delimiter: str

    def __iter__(self) -> Iterator[Sequence[object]]:
        lines = io.StringIO(self.text, newline="")
        reader = csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True)
        for number in range(1, len(self.text) + 1):
            try:
                row = next(reader)
            except StopIteration:
                return
            except csv.Error as error:
                raise InputError(
                    f"row {number} cannot be read: {error}. Check its quotes"
                ) from None
            # Only a quote that is never closed leaves the last line break inside a cell.
            if row and row[-1].endswith(("\n", "\r")) and self._swallowed(lines, row[-1]):
                raise InputError(f"row {number} has a quotation mark that is never closed")
            yield row

    def _swallowed(self, lines: io.StringIO, cell: str) -> bool:
        return lines.tell() == len(self.text) and self.text.endswith(cell.rpartition('"')[2])


@dataclass(frozen=True)
class _Header:
    number: int
    cells: list[str]
    positions: dict[str, list[int]]


def _find_header(
    readings: Sequence[Iterable[Sequence[object]]], kinds: Sequence[Kind], options: ImportOptions
) -> tuple[Kind, Iterable[Sequence[object]], _Header] | None:
    """The row, under any separator, that has a kind's required columns and most of its others."""
    found = []
    for rows in readings:
        try:
            for number, row in enumerate(islice(rows, _HEADER_WITHIN), 1):
                cells = [_plain(cell) for cell in row[:1000]]
                for kind in kinds:
                    positions = _positions(kind, cells, options)
                    if positions.keys() >= set(kind.required):
                        found.append((kind, rows, _Header(number, cells, positions)))
        except InputError:
            continue  # the wrong separator; or a fault that reading the rows will report
    return max(found, key=lambda option: len(option[2].positions), default=None)


def _positions(kind: Kind, cells: list[str], options: ImportOptions) -> dict[str, list[int]]:
    spelled = [_spelling(cell) for cell in cells]
    positions = {}
    for column in kind.columns:
        mapped = options.columns.get(f"{kind.name}.{column}") or options.columns.get(column)
        for name in filter(None, (mapped, column, *_OTHER_NAMES.get(column, ()))):
            wanted = _spelling(name)
            if matches := [index for index, cell in enumerate(spelled) if cell == wanted]:
                positions[column] = matches
                break
    return positions


def _spelling(header: str) -> str:
    """Without case, spaces and punctuation; singular and plural alike."""
    return re.sub(r"[\W_]", "", header.casefold()).removesuffix("s")


def _read_rows(
    table: Table, rows: Iterable[Sequence[object]], header: _Header, report: ImportReport
) -> None:
    for column, positions in header.positions.items():
        if len(positions) > 1:
            raise InputError(f'row {header.number} has more than one "{column}" column')
    used = {positions[0] for positions in header.positions.values()}
    if unused := [cell for index, cell in enumerate(header.cells) if cell and index not in used]:
        report.note(table.name, f"Columns left out: {', '.join(unused)}. --column maps one.")
    numeric = False
    for number, values in islice(enumerate(rows, 1), header.number, None):
        texts = [_plain(value) for value in values]
        if not any(texts) or texts == header.cells:
            continue
        row = Row(table, f"{table.name}, row {number}", {})
        for column, (position,) in header.positions.items():
            if position < len(texts) and texts[position]:
                row.cells[column] = texts[position]
                if workbooks.is_date(values[position]) and column not in {"term", "title"}:
                    report.refuse(
                        row.at(column), "the spreadsheet made this a date. Format it as text"
                    )
                elif (
                    column in _IDENTIFIERS and not isinstance(values[position], str) and not numeric
                ):
                    numeric = True
                    report.note(row.at(column), workbooks.NUMBER_WARNING.format(texts[position]))
        missing = [c for c in table.kind.required if not row[c] and c != "transcript"]
        if any(texts[len(header.cells) :]):
            report.refuse(row.place, "it has more cells than the header. Is a separator unquoted?")
        elif missing:
            report.refuse(row.at(missing[0]), "this cell must not be empty")
        else:
            table.rows.append(row)


def _plain(value: object) -> str:
    text = value if isinstance(value, str) else workbooks.as_text(value)
    text = " ".join(_INVISIBLE.sub("", text).split())
    return (
        text
        if text.isalnum() and text.isascii()
        else _TEXT_FORMULA.sub(r"\1", unicodedata.normalize("NFC", text))
    )


_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1b\u200b\ufeff\ud800-\udfff]")


def _no_header(kind: Kind | None) -> str:
    kinds = [kind] if kind else KINDS.values()
    needs = "; ".join(f"{kind.name} needs {', '.join(kind.required)}" for kind in kinds)
    return (
        f"none of its first {_HEADER_WITHIN} rows is a header with the required columns ({needs}). "
        'Map other names with, for example, --column code="Course ID"'
    )
