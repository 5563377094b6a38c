"""Read the cells of an Excel or OpenDocument workbook."""

from __future__ import annotations

import datetime
import io
import zipfile
from collections.abc import Sequence

from rageear import settings
from rageear.errors import InputError

SUFFIXES = frozenset({".xlsx", ".xlsm", ".xls", ".ods"})
NUMBER_WARNING = (
    "The spreadsheet holds {} as a number, which drops zeros: 6.00 becomes 6 and 007 becomes 7. "
    "If that has changed a code, format the column as text and type it again."
)


def read_sheets(data: bytes) -> dict[str, list[Sequence[object]]]:
    """The rows of each visible sheet that has any, from row 1."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        if zipfile.is_zipfile(io.BytesIO(data)):
            size = sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(data)).infolist())
            settings.check(
                "max_file_megabytes", size / 2**20 / 8, "An eighth of its unpacked size in MB"
            )
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [s.name for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        sheets = {n: workbook.get_sheet_by_name(n).to_python(skip_empty_area=False) for n in names}
    except (CalamineError, zipfile.BadZipFile, OSError, ValueError) as error:
        raise InputError(f"this workbook cannot be read: {error}") from None
    return {name: [*rows] for name, rows in sheets.items() if rows}


def is_date(value: object) -> bool:
    return isinstance(value, datetime.date | datetime.time | datetime.timedelta)


def as_text(value: object) -> str:
    """A cell that is not text, as the spreadsheet would show it in its general format."""
    return f"{value:.15g}" if isinstance(value, float) else str(value)
