"""The ``query`` and ``update`` commands."""

import io
import re
import sys
from pathlib import Path

import click

import rageear
from rageear.cli.options import dry_run_option, pairs, store_option
from rageear.cli.output import say, say_table
from rageear.errors import InputError
from rageear.text import counted

_TABLE_FORMATS = ["table", "json", "xml", "csv", "tsv"]
_RDF_FORMATS = ["turtle", "jsonld", "rdfxml", "ntriples", "trig", "nquads"]


@click.command()
@click.argument("sparql", required=False, metavar="[FILE-or-TEXT-or-NAME]")
@click.argument("parameters", nargs=-1, metavar="[NAME=VALUE]...")
@store_option
@click.option(
    "--format",
    type=click.Choice(_TABLE_FORMATS + _RDF_FORMATS),
    help="By default table, or turtle for triples.",
)
@click.option(
    "--show-query", is_flag=True, help="Print the query in plain SPARQL, and do not run it."
)
def query(
    sparql: str | None,
    parameters: tuple[str, ...],
    store: Path | None,
    format: str | None,
    show_query: bool,
) -> None:
    """Run a SPARQL query, or one of the library. With no argument, list the library."""
    from pyoxigraph import QueryTriples

    from rageear.querying import library, results

    if sparql is None:
        rows = [
            (" ".join([named.name, *(f"{name}=…" for name in named.parameters)]), named.summary)
            for named in library.for_stewards()
        ]
        say_table(["query", "answers"], rows)
        return
    university = rageear.open(store)
    text = university.query_text(_file_or_text(sparql), **pairs(parameters, "student=S2"))
    if show_query:
        say(library.expand(text))
        return
    # Nothing is printed until the query has ended well, so no output is ever a partial answer.
    output, table = io.BytesIO(), None
    with university.snapshot().query(text, private=True) as found:
        format = format or ("turtle" if isinstance(found, QueryTriples) else "table")
        if format == "table" and not isinstance(found, QueryTriples):
            table = results.in_memory(found)
        else:
            results.write(found, output, format)
    if isinstance(table, results.Solutions):
        say_table(table.variables, [[results.as_text(term) for term in row] for row in table])
    elif table is not None:
        say(str(table).lower())
    else:
        click.echo(output.getvalue(), nl=not output.getvalue().endswith(b"\n"))


@click.command()
@click.argument("sparql", metavar="FILE-or-TEXT")
@store_option
@dry_run_option
def update(sparql: str, store: Path | None, dry_run: bool) -> None:
    """Run a SPARQL Update. It is validated, and takes effect whole or not at all."""
    university = rageear.open(store)
    outcome = university.update(_file_or_text(sparql), dry_run=dry_run)
    if outcome.version == 1:  # perhaps a mistyped --store
        say(f"There was no store at {university.versions.root}, so this started one.", err=True)
    added, removed = counted(outcome.added, "triple"), f"{outcome.removed:,}"
    if dry_run:
        say(f"Would add {added} and remove {removed}. Nothing was changed.")
    elif outcome.version is None:
        say("Nothing was changed.")
    else:
        say(f"Added {added} and removed {removed}. The store is at version {outcome.version}.")


def _file_or_text(argument: str) -> str:
    """The text itself, or that of the file that it names; ``-`` names standard input."""
    from rageear.ingest.readers import files

    if argument == "-":
        return files.decode(sys.stdin.buffer.read(), "utf-8")
    if not re.search(r"[{<\n]", argument) and len(argument) < 1000:
        path = Path(argument)
        if path.is_file() or path.suffix.lower() in {".rq", ".ru", ".sparql"}:
            try:
                return files.read_bytes(path).decode("utf-8-sig")
            except UnicodeError:
                raise InputError(f"{path} is not UTF-8 text, as SPARQL must be.") from None
    return argument
