"""The command that writes the review sheet."""

import sys
from pathlib import Path

import click

import rageear
from rageear.cli.options import store_option
from rageear.cli.output import say
from rageear.errors import InputError
from rageear.text import counted


@click.command()
@click.argument("file", required=False, type=click.Path(dir_okay=False, path_type=Path))
@store_option
def rules(file: Path | None, store: Path | None) -> None:
    """Write each course's wording beside how it was read, as CSV, to FILE or to standard output.

    Fill in the column "correction" where a reading is wrong, and import the file.
    """
    from rageear.ingest.rules.sheet import write_sheet

    if file and file.suffix.lower() != ".csv":
        raise InputError(f"The sheet is CSV, so name it {file.stem}.csv.")
    if file and file.exists():
        raise InputError(
            f"{file} may hold corrections. Import and remove it, or name another file."
        )
    lines = rageear.open(store).rules()
    if not file:
        write_sheet(lines, sys.stdout)
        return
    with file.open("x", encoding="utf-8-sig", newline="") as sheet:  # Excel needs the mark
        write_sheet(lines, sheet)
    courses, doubtful = sum(bool(x.course) for x in lines), sum(bool(x.doubt) for x in lines)
    names = counted(sum(line.times is not None for line in lines), "undefined name")
    say(f"Wrote {file}: {counted(courses, 'course')}, of which {doubtful:,} in doubt, and {names}.")
