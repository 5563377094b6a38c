"""Read the cells of an Excel or OpenDocument workbook."""

import datetime
import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from rageear import settings
from rageear.errors import InputError, LimitError

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook

SUFFIXES = frozenset({".xlsx", ".xlsm", ".xls", ".ods"})

_MOST_CELLS = 10_000_000
_PACKING = 8
"""How many times larger than the limit on files a workbook may be when it is unpacked."""
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Za-z]++)(\d++)["'][^<>]*(?<!/)>""")
_FAILED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,7})"[^<>]*? t="e"')

FAILED = object()
"""Stands for a cell whose formula has failed, which the reader gives as an empty one."""


def read_sheets(data: bytes, suffix: str) -> dict[str, list[list[object]]]:
    """The rows of each visible sheet that has any, from row 1."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        failed = _failed_cells(data)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [s.name for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        merges = suffix != ".ods"  # the reader cannot find them there
        sheets = {
            name: _rows(workbook, name, failed.get(name, ()), merges=merges) for name in names
        }
    except BaseException as error:
        damage = CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError
        # A panic in the reader's Rust code has no class that could be imported.
        if (
            isinstance(error, (*damage, ValueError, KeyError, SyntaxError))
            or type(error).__name__ == "PanicException"
        ):
            raise InputError(f"this workbook cannot be read: {error}") from None
        raise
    return {name: rows for name, rows in sheets.items() if rows}


def is_date(value: object) -> bool:
    return isinstance(value, datetime.date | datetime.time | datetime.timedelta)


def as_text(value: object) -> str:
    """A cell that is not text, as the spreadsheet would show it in its general format."""
    if value is FAILED:
        return ""
    return f"{value:.15G}" if isinstance(value, float) else str(value)


def _failed_cells(data: bytes) -> dict[str, list[tuple[int, int]]]:
    """Check a packed workbook's size, and give each sheet's failed cells by row and column."""
    if not zipfile.is_zipfile(io.BytesIO(data)):
        return {}
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        megabytes = sum(entry.file_size for entry in archive.infolist()) / 2**20
        subject = f"The workbook's unpacked size in MB, over {_PACKING},"
        settings.check("max_file_megabytes", megabytes / _PACKING, subject)
        failed = {}
        for entry in archive.infolist():
            _check_extent(xml := archive.read(entry))
            if cells := [(int(r) - 1, _number(c) - 1) for c, r in _FAILED_CELL.findall(xml)]:
                failed[PurePosixPath(entry.filename).name] = cells
        return (
            {name: failed.get(file, []) for name, file in _sheet_files(archive)} if failed else {}
        )


def _sheet_files(archive: zipfile.ZipFile) -> Iterator[tuple[str, str]]:
    """Each sheet's name, with that of the file in an ``.xlsx`` workbook that holds it."""
    from xml.etree.ElementTree import fromstring

    links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    files = {link.get("Id"): PurePosixPath(link.get("Target", "")).name for link in links}
    for sheet in fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        yield from ((sheet.attrib["name"], files[v]) for k, v in sheet.items() if k.endswith("}id"))


def _number(column: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(column[:20])))


def _check_extent(xml: bytes) -> None:
    """The reader allocates a sheet's whole rectangle, and ends the process if it cannot."""
    column, row = b"A", 1
    for cell in _FILLED_CELL.finditer(xml):
        column = max(column, cell[1].upper(), key=lambda letters: (len(letters), letters))
        row = max(row, int(cell[2][:20]))
    if _number(column) * row > _MOST_CELLS:
        raise LimitError(
            f"a sheet reaches column {column[:20].decode()} and row {row:,}, past the limit of "
            f"{_MOST_CELLS:,} cells. Delete what lies outside the table; Ctrl+End finds it"
        )


def _rows(
    workbook: CalamineWorkbook, name: str, failed: Iterable[tuple[int, int]], *, merges: bool
) -> list[list[object]]:
    """A cell that is merged down over several rows, such as a plan's name, is in each of them."""
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=merges)
    rows: list[list[object]] = sheet.to_python(skip_empty_area=False)  # type: ignore[assignment]
    for number, column in failed:
        if 0 <= number < len(rows) and column < len(rows[number]):
            rows[number][column] = FAILED
    for (top, left), (bottom, _) in (merges and sheet.merged_cell_ranges) or ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return rows
