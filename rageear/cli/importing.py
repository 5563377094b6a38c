"""The commands that bring data in and out."""

import shlex
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import rageear
from rageear import settings
from rageear.cli import recommending
from rageear.cli.options import cluster_option, dry_run_option, model_option, pairs, store_option
from rageear.cli.output import say
from rageear.errors import InputError
from rageear.text import counted

if TYPE_CHECKING:
    from rageear.ingest.report import ImportReport

_FORMATS = {
    ".trig": "trig",
    ".ttl": "turtle",
    ".nq": "nquads",
    ".nt": "ntriples",
    ".jsonld": "jsonld",
    ".json": "jsonld",
    ".rdf": "rdfxml",
    ".xml": "rdfxml",
    ".owl": "rdfxml",
}
_TABLES = {".csv", ".tsv", ".xlsx", ".xls", ".ods"}
_DEMO_QUESTION = "how do computers learn from examples?"


@click.command("import")
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path))
@store_option
@model_option
@click.option(
    "--base-iri", help="Where a new store's IRIs start, such as https://courses.example.edu/."
)
@click.option("--source", metavar="NAME", help="Whose data this is. By default its path.")
@click.option("--replace", is_flag=True, help="Also withdraw what the source no longer gives.")
@click.option("--overwrite", is_flag=True, help="Take the source's values over stewards' edits.")
@dry_run_option
@click.option("--encoding", default="utf-8", show_default=True, help="Of tables and transcripts.")
@click.option(
    "--column", multiple=True, metavar="NAME=HEADER", help="The file's own header for a column."
)
@cluster_option
def import_(
    paths: tuple[Path, ...], store: Path | None, column: tuple[str, ...], **options: Any
) -> None:
    """Import catalogue folders, tables, RDF files or an ontology extension.

    Importing again keeps stewards' edits and other sources' claims, and embeds only new text.
    """
    columns = pairs(column, 'code="Course ID"')
    report = rageear.open(store).import_files(paths, columns=columns, **options)
    say_report(report, dry_run=options["dry_run"])


@click.command()
@store_option
@model_option
def demo(store: Path | None, model: str | None) -> None:
    """Load a small fictional university, and recommend from it."""
    university = rageear.open(store)
    say_report(university.import_demo(model=model), dry_run=False)
    # RAGEEAR_STORE may have been set for this one command, so the next ones name the store too.
    named = store or settings.text("store")
    program, where = _as_started(), f" --store {shlex.quote(str(named))}" if named else ""
    say(f'\n$ {program} recommend "{_DEMO_QUESTION}" --top 3{where}\n', bold=True)
    recommending.say_answer(university.recommend(_DEMO_QUESTION, top=3, passages=1))
    say("The university is fictional, and its lectures are model-written. Now try:", dim=True)
    say(f'  {program} recommend "neural networks" --student S2{where}\n  {program} serve{where}')


def _as_started() -> str:
    """What to type to start this program again, in the shell that started it."""
    is_script = Path(sys.argv[0]).name == "rageear" and shutil.which(sys.argv[0])
    program, *rest = [sys.argv[0]] if is_script else [sys.executable, "-m", "rageear"]
    # Links are not followed: an environment's Python is a link to one that lacks the package.
    on_path = shutil.which(Path(program).name)
    if on_path and Path(on_path).absolute() == Path(program).absolute():
        program = Path(program).name
    return shlex.join([program, *rest])


@click.command()
@click.argument("file", required=False, type=click.Path(dir_okay=False, path_type=Path))
@store_option
@click.option(
    "-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="The same as FILE."
)
@click.option(
    "--format",
    type=click.Choice(list(dict.fromkeys(_FORMATS.values()))),
    help="By default the file's, or trig.",
)
@click.option("--students", is_flag=True, help="Include the student records.")
@click.option("--members", is_flag=True, help="Include the words and videos that are for members.")
def export(
    file: Path | None,
    store: Path | None,
    output: Path | None,
    format: str | None,
    students: bool,
    members: bool,
) -> None:
    """Write the data and the ontology's extensions as RDF, to FILE or to standard output."""
    university, file = rageear.open(store), file or output
    write = partial(university.export, students=students, members=members)
    if not members and university.snapshot().dataset.has_members_text:
        say("Note: The lectures for members are left out. --members includes them.", err=True)
    if file is None or str(file) == "-":
        write(sys.stdout.buffer, format=format or "trig")
        return
    if not format and file.suffix.lower() in _TABLES:
        raise InputError(
            f"An export is RDF, so name it {file.stem}.trig. For a table, run `rageear query` "
            "with --format csv."
        )
    format = format or _FORMATS.get(file.suffix.lower(), "trig")
    if file.exists() and not file.is_file():  # a pipe or a device
        with file.open("wb") as stream:
            write(stream, format=format)
        return
    # A failed export must not cost the previous one.
    with tempfile.TemporaryDirectory(dir=file.parent) as scratch:
        draft = Path(scratch) / file.name
        draft.touch(0o600 if students or members else 0o666)
        with draft.open("wb") as stream:
            write(stream, format=format)
        draft.replace(file)


def say_report(report: ImportReport, *, dry_run: bool) -> None:
    for note in report.notes:
        say(f"Note: {note}", err=True)
    for conflict in report.conflicts:
        say(f"Conflict: {conflict}", err=True)
    if dry_run:
        for change in report.changes:
            say(f"Would {change}")
    for label in ("added", "updated", "removed", "unchanged"):
        if counts := getattr(report, label):
            heading = f"Would be {label}" if dry_run else label.capitalize()
            say(f"{heading}: {', '.join(counted(n, k) for k, n in counts.items())}.")
    if dry_run:
        say("This was a dry run. Nothing was changed.")
    elif report.version is None:
        say("Nothing was changed.")
    elif not (report.changes or report.embedded):
        say(f"No value changed, but the source's claims did. This is version {report.version}.")
    else:
        say(f"Embedded {counted(report.embedded, 'new text')}. This is version {report.version}.")
