"""The command that shows and manages the sources of imports."""

from dataclasses import asdict
from pathlib import Path
from textwrap import shorten
from typing import TYPE_CHECKING

import click

import rageear
from rageear.cli.importing import say_report
from rageear.cli.options import dry_run_option, store_option, text_or_json_option
from rageear.cli.output import say, say_json, say_table
from rageear.text import counted

if TYPE_CHECKING:
    from rageear.ingest.sources import Value


@click.command()
@click.argument("record", required=False)
@store_option
@text_or_json_option
@click.option("--rename", nargs=2, metavar="OLD NEW", help="Rename a source, or merge it into NEW.")
@click.option("--withdraw", metavar="NAME", help="Withdraw all that a source has claimed.")
@click.option("--overwrite", is_flag=True, help="With --withdraw, remove stewards' edits too.")
@dry_run_option
def sources(
    record: str | None,
    store: Path | None,
    format: str,
    rename: tuple[str, str] | None,
    withdraw: str | None,
    overwrite: bool,
    dry_run: bool,
) -> None:
    """List the sources of imports, or show which gave each value of RECORD.

    RECORD is a course's code, a plan's or a student's id, or an IRI such as lesson/CS101/1.
    """
    if sum(given is not None for given in (record, rename, withdraw)) > 1:
        raise click.UsageError("Give only one of RECORD, --rename and --withdraw.")
    if (overwrite or dry_run) and withdraw is None:
        raise click.UsageError("--overwrite and --dry-run go with --withdraw.")
    if format == "json" and (rename or withdraw is not None):
        raise click.UsageError("--rename and --withdraw have no JSON output.")
    university = rageear.open(store)
    if withdraw is not None:
        report = university.withdraw_source(withdraw, overwrite=overwrite, dry_run=dry_run)
        say_report(report, dry_run=dry_run)
    elif rename:
        university.rename_source(*rename)
        say(f'The source is now called "{rename[1]}".')
    elif format == "json":
        found = university.sources() if record is None else university.sources_of(record)
        say_json(list(map(asdict, found)))
    elif record is None:
        rows = [
            [s.changed or "", ", ".join(counted(n, kind) for kind, n in s.records.items()), s.name]
            for s in university.sources()
        ]
        say_table(["Changed", "Records", "Source"], rows)
    else:
        _say_values(university.sources_of(record))


def _say_values(values: list[Value]) -> None:
    tables: dict[str, list[list[str]]] = {}
    shown = {(value.iri, value.field, value.value) for value in values if value.shown}
    for value in values:
        text = "(unknown until imported again)" if value.value is None else value.value[:200]
        row = [value.field, shorten(text, 56, placeholder="…") if " " in text else text]
        agrees = (value.iri, value.field, value.value) in shown
        state = "shown" if value.shown else "the same" if agrees else "outranked"
        source = (value.source or "a steward") + " (RDF)" * value.from_rdf
        tables.setdefault(value.record, []).append([*row, state, source])
    for number, (name, rows) in enumerate(tables.items()):
        say("\n" * bool(number) + name, bold=True)
        say_table(["Field", "Value", "State", "Source"], rows)
