"""Read the catalogue's tables from CSV, TSV, JSON or a workbook, as people save them."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path

from rageear.errors import InputError
from rageear.ingest.readers import files, json_tables, workbooks
from rageear.ingest.readers.kinds import (
    COURSES,
    KINDS,
    NAMED_KINDS,
    RULES,
    STUDENTS,
    TERMS,
    Kind,
    kind_named,
)
from rageear.ingest.readers.parts import Row, Table, Unread
from rageear.ingest.readers.separated import DELIMITERS, Separated
from rageear.ingest.report import ImportOptions, ImportReport
from rageear.text import spelling

Grid = Iterable[Sequence[object]]

TABLE_SUFFIXES = workbooks.SUFFIXES | {".csv", ".tsv"}

_HEADER_WITHIN = 30
_WIDEST_HEADER = 1_000
_IDENTIFIERS = {
    *("code", "course", "plan", "id", "student"),
    *("prerequisites", "corequisites", "excludes", "equivalent"),
}
_MAY_BE_DATES = {"term", "title"}
_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u2060\ufeff\ud800-\udfff]")
_TEXT_FORMULA = re.compile(r'^="([^"]*)"$')  # how exports keep Excel from reading 007 as 7
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?E\+\d\d")
_FAILED_FORMULAS = {"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"}


class NoHeader(InputError):
    """A file has the required columns of no table."""


@dataclass(frozen=True)
class _Header:
    kind: Kind
    grid: Grid
    number: int
    cells: list[str]
    positions: dict[str, list[int]]


def is_table(path: Path) -> bool:
    """Excel saves tab-separated values as ``.txt``."""
    suffix = path.suffix.lower()
    if suffix in json_tables.SUFFIXES:
        return not json_tables.is_linked_data(path)
    return suffix in TABLE_SUFFIXES or (suffix == ".txt" and bool(kind_named(path.stem)))


def read_tables(path: Path, options: ImportOptions, report: ImportReport) -> list[Table]:
    """The tables in one file, whose kinds their names or else their headers tell."""
    if not (data := files.read_bytes(path)).strip():
        raise NoHeader("it is empty")
    sheets = _sheets(data, path.suffix.lower(), options.encoding)
    tables = []
    for sheet, grids in sheets.items():
        part = "list" if path.suffix.lower() in json_tables.SUFFIXES else "sheet"
        name = f'{path.name}, {part} "{sheet}"' if sheet else path.name
        named = kind_named(sheet) or (kind_named(path.stem) if len(sheets) == 1 else None)
        if header := _find_header(grids, named, options.columns):
            read = partial(_read_table, header, name, path.parent, options.columns)
            if header.kind is COURSES:  # its problems are reported when all its columns are read
                tables.append(replace(read(COURSES, ImportReport()), unread=Unread(data, read)))
            else:
                tables.append(read(header.kind, report))
        elif len(sheets) == 1:
            raise _no_header(named)
        elif named and sheet.strip().lower() == named.name:
            report.refuse(name, str(_no_header(named)))
        else:
            report.note(name, f"Left out: {_no_header(named)}.")
    if not tables:
        raise _no_header(None)
    return tables


def _read_table(
    header: _Header,
    name: str,
    folder: Path,
    mapped: Mapping[str, str],
    kind: Kind,
    report: ImportReport,
) -> Table:
    header = replace(header, positions=kind.positions(header.cells, mapped))
    table = Table(header.kind, name, folder, header.positions.keys())
    _check_header(header, name, report)
    _read_rows(table, header, report)
    return table


def _sheets(data: bytes, suffix: str, encoding: str) -> dict[str, Sequence[Grid]]:
    """The ways to read each sheet: one for a workbook's, and one for each delimiter for a text."""
    if suffix in workbooks.SUFFIXES:
        return {name: [rows] for name, rows in workbooks.read_sheets(data, suffix).items()}
    if suffix in json_tables.SUFFIXES:
        lists = json_tables.read_lists(files.decode(data, "utf-8"), suffix)
        return {name: [records] for name, records in lists.items()}
    text = files.decode(data, encoding)
    return {"": [Separated(text, delimiter) for delimiter in DELIMITERS]}


def _find_header(
    grids: Sequence[Grid], named: Kind | None, mapped: Mapping[str, str]
) -> _Header | None:
    """The row, under any delimiter, that has a kind's required columns and most of its others."""
    found, faults = [], []
    for grid in grids:
        try:
            for number, row in enumerate(islice(grid, _HEADER_WITHIN), 1):
                cells = [_text(cell) for cell in row[:_WIDEST_HEADER]]
                for kind in [named, RULES, TERMS] if named else reversed(KINDS):
                    positions = kind.positions(cells, mapped)
                    if kind.is_met_by(positions) and (
                        kind is named or _is_surely(kind, cells, positions)
                    ):
                        found.append(_Header(kind, grid, number, cells, positions))
        except InputError as fault:
            faults.append(fault)  # the wrong delimiter, unless every one fails
    if not found and len(faults) == len(grids):
        raise faults[0]
    return max(found, key=lambda header: len(header.positions), default=None)


def _is_surely(kind: Kind, header: list[str], positions: Mapping[str, list[int]]) -> bool:
    """Any table may have an "id" and a "name", or a "term" and an "order", among others."""
    if kind is not STUDENTS:
        return kind is not TERMS or not any(
            k.is_met_by(k.positions(header, {})) for k in NAMED_KINDS
        )
    is_named = spelling(header[positions["id"][0]]) != "id"
    return positions.keys() == {*STUDENTS.columns} or (
        is_named and len(positions) == sum(map(bool, header))
    )


def _check_header(header: _Header, name: str, report: ImportReport) -> None:
    for column, positions in header.positions.items():
        if len(positions) > 1:
            report.refuse(name, f'row {header.number} has more than one "{column}" column')
    used = {positions[0] for positions in header.positions.values()}
    if unused := [cell for index, cell in enumerate(header.cells) if cell and index not in used]:
        more = ", and the ontology can add a field" * (header.kind.name == COURSES.name)
        report.note(name, f"Columns left out: {', '.join(unused)}. --column maps one{more}.")


def _read_rows(table: Table, header: _Header, report: ImportReport) -> None:
    grid, width = header.grid, len(header.cells)
    positions = {column: places[0] for column, places in header.positions.items()}
    needed = {*table.kind.required} - {*table.kind.may_be_empty}
    padded: list[Row] = []
    for number, values in islice(enumerate(grid, 1), header.number, None):
        texts = list(map(_text, values))
        cells = {c: texts[at] for c, at in positions.items() if at < len(texts) and texts[at]}
        if not cells or texts == header.cells:
            continue
        place = f"record {number - 1}" if isinstance(grid, json_tables.Records) else f"row {number}"
        row = Row(table, f"{table.name}, {place}", cells)
        if workbooks.FAILED in values:
            _note_failed(
                row, {c for c, at in positions.items() if values[at] is workbooks.FAILED}, report
            )
        for column in sorted(needed - cells.keys()):
            report.refuse(row.at(column), "this cell must not be empty")
        for column, text in list(cells.items()):
            if text[0] == "#" or "E+" in text or not isinstance(values[positions[column]], str):
                _check_cell(row, column, values[positions[column]], report)
        if isinstance(grid, Separated):
            if any(texts[width:]):
                report.refuse(row.place, _too_long(grid))
                row.cells = {c: cells[c] for c in needed if c in cells}  # the rest may be shifted
            elif len(texts) > width:
                padded.append(row)
            if grid.holds_rows(values):
                report.note(row.place, "A cell seems to hold further rows. Check its quotes.")
        table.rows.append(row)
    # An unquoted "7,5" shifts the cells after it, even where the last one is empty.
    if isinstance(grid, Separated) and len(padded) < len(table.rows):
        for row in padded:
            report.refuse(row.place, _too_long(grid))


def _note_failed(row: Row, columns: set[str], report: ImportReport) -> None:
    row.unknown = columns
    for column in sorted(columns):
        message = "A formula has failed in this cell, so it is left out and changes nothing."
        report.note_once((row.table.name, column, message), row.at(column), message)


def _too_long(grid: Separated) -> str:
    delimiter = "tab" if grid.delimiter == "\t" else f'"{grid.delimiter}"'
    return f"it has more cells than the header. A cell that holds a {delimiter} needs quotes"


def _check_cell(row: Row, column: str, value: object, report: ImportReport) -> None:
    """Say so where a spreadsheet may have changed what someone typed."""
    text = row[column]
    if text in _FAILED_FORMULAS:
        report.refuse(row.at(column), f"the spreadsheet's formula failed here, with {text}")
        del row.cells[column]
    elif value is json_tables.NESTED:
        report.refuse(row.at(column), "this must be text, a number or a list of them")
        del row.cells[column]
    elif column in _IDENTIFIERS and _ROUNDED.fullmatch(text):
        report.refuse(row.at(column), f"a spreadsheet rounded this to {text}. Format it as text")
    elif isinstance(value, str):
        pass
    elif workbooks.is_date(value) and column not in _MAY_BE_DATES:
        report.refuse(
            row.at(column), f"the spreadsheet made this a date, {text}. Format it as text"
        )
    elif column in _IDENTIFIERS:
        report.note_once(
            (row.table.name, column),
            row.at(column),
            f"The spreadsheet holds {text} as a number, which drops zeros: 6.00 becomes 6 and 007 "
            "becomes 7. If that has changed a code, format the column as text and type it again.",
        )


@lru_cache(maxsize=4096, typed=True)
def _text(value: object) -> str:
    text = value if isinstance(value, str) else workbooks.as_text(value)
    text = " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())
    return _TEXT_FORMULA.sub(r"\1", text).strip()


def _no_header(kind: Kind | None) -> NoHeader:
    needs = "; ".join(f"{k.name} needs {k.needs}" for k in ([kind] if kind else NAMED_KINDS))
    return NoHeader(
        f"none of its first {_HEADER_WITHIN} rows is a header with the required columns ({needs}). "
        + 'A table of students needs "students" in its name, or the header "student id". '
        * (not kind)
        + 'Map other names with, for example, --column code="Course ID"'
    )
