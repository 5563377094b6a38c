"""The commands that look after a store."""

from dataclasses import asdict
from pathlib import Path

import click

import rageear
from rageear import settings
from rageear.cli.options import cluster_option, model_option, store_option, text_or_json_option
from rageear.cli.output import say, say_json, say_table
from rageear.text import counted

_LISTED = 3
_STATUS = ("number", "created", "format", "base_iri", "model", "demo", "role", "counts")


@click.command()
@store_option
@text_or_json_option
def status(store: Path | None, format: str) -> None:
    """Show what the store holds."""
    from rageear.store.versions import Versions

    versions = Versions(settings.store_folder(store))
    manifest = versions.current().manifest
    if format == "json":
        say_json({name: value for name, value in asdict(manifest).items() if name in _STATUS})
        return
    holds = ", ".join(counted(count, kind[:-1]) for kind, count in manifest.counts.items())
    kind = " (the demo)" * manifest.demo + f" (a {manifest.role})" * (manifest.role != "primary")
    say(f"Store     {versions.root}{kind}")
    say(f"Version   {manifest.number}, of {manifest.created} (format {manifest.format})")
    say(f"Holds     {holds}")
    say(f"Model     {manifest.model or 'none yet'}")
    say(f"Base IRI  {manifest.base_iri}")


@click.command()
@store_option
@click.option("--format", type=click.Choice(["text", "turtle"]), default="text", show_default=True)
@click.pass_context
def validate(context: click.Context, store: Path | None, format: str) -> None:
    """Check the whole store against the shapes. The exit code is 1 if it does not conform."""
    from rageear.writing.problems import explain

    university = rageear.open(store)
    dataset, report = university.snapshot().dataset, university.validate()
    if format == "turtle":
        click.echo(report.turtle())
    else:
        for result in report.results:
            say(f"{result.severity}: {explain(result, [dataset], {})}")
        say("The store conforms." if report.conforms else "The store does not conform.")
    context.exit(0 if report.conforms else 1)


@click.command()
@store_option
@model_option
@cluster_option
def reindex(store: Path | None, model: str | None, cluster: str | None) -> None:
    """Rebuild the search index, with the newest revision of the model or with another model."""
    outcome = rageear.open(store).reindex(model, cluster=cluster)
    say(f"Embedded {counted(outcome.embedded, 'text')}. The store is at version {outcome.version}.")


@click.command()
@click.argument("student", metavar="ID")
@store_option
@click.option("--deleted", is_flag=True, help="Erase the traces of a record deleted earlier.")
def forget(student: str, store: Path | None, deleted: bool) -> None:
    """Erase a student from the store's disk. This also deletes its earlier versions."""
    rageear.open(store).forget(student, deleted=deleted)
    say("The student is erased from this store, and its earlier versions are deleted.")
    say("Backups and exports are yours to clear. Replicas follow at `replicate`.")


@click.command()
@store_option
@click.option("--student", metavar="ID", help="Only the entries that name this student.")
@text_or_json_option
def log(store: Path | None, student: str | None, format: str) -> None:
    """Show who read students' records over HTTP, and who wrote to the store."""
    entries = rageear.open(store).log(student)
    if format == "json":
        say_json([entry._asdict() for entry in entries])
        return

    def listed(students: list[str]) -> str:
        shown = [student] if student else students[:_LISTED]
        more = len(students) - len(shown)
        return ", ".join(shown) + f" and {more:,} more" * (more > 0)

    rows = [(*entry[:4], listed(entry.students), entry.detail) for entry in entries]
    say_table(("Time", "User", "Role", "Action", "Students", "Detail"), rows)
