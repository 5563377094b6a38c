"""The commands that keep a store safe: its history, its copies and the check of its files."""

from pathlib import Path

import click

import rageear
from rageear.cli.options import store_option, text_or_json_option
from rageear.cli.output import say, say_json, say_table
from rageear.text import counted

_HISTORY = ("number", "created", "summary", "added", "removed", "model", "counts")
_PROBLEMS_SHOWN = 20

folder_argument = click.argument("folder", type=click.Path(file_okay=False, path_type=Path))


@click.command()
@store_option
@text_or_json_option
def history(store: Path | None, format: str) -> None:
    """List the versions that the store keeps, newest first."""
    manifests = rageear.open(store).history()
    if format == "json":
        say_json([{name: getattr(manifest, name) for name in _HISTORY} for manifest in manifests])
        return
    rows = []
    for version in manifests:
        triples = f"+{version.added:,} -{version.removed:,}" * bool(version.added + version.removed)
        counts = (f"{version.counts.get(kind, 0):,}" for kind in ("courses", "lessons"))
        rows.append([str(version.number), version.created, *counts, triples, version.summary])
    say_table(["Version", "Created", "Courses", "Lessons", "Triples", "Change"], rows)


@click.command()
@click.argument("version", type=int, required=False)
@store_option
def rollback(version: int | None, store: Path | None) -> None:
    """Go back to VERSION, or by one. This makes a new version, so it can be undone too."""
    manifest = rageear.open(store).rollback(version)
    say(f"The store is at version {manifest.number}, a {manifest.summary}.")


@click.command()
@folder_argument
@store_option
def backup(folder: Path, store: Path | None) -> None:
    """Copy the current version to a new FOLDER, even while the store is in use."""
    manifest = rageear.open(store).backup(folder)
    say(f"Version {manifest.number} is backed up in {folder}, student records included.")


@click.command()
@folder_argument
@store_option
@click.option("--replace", is_flag=True, help="Make it the next version of an existing store.")
def restore(folder: Path, store: Path | None, replace: bool) -> None:
    """Make a store of the backup or replica in FOLDER."""
    manifest = rageear.open(store).restore(folder, replace=replace)
    say(f"The store is at version {manifest.number}, a {manifest.summary}.")


@click.command()
@folder_argument
@store_option
def replicate(folder: Path, store: Path | None) -> None:
    """Bring the read-only replica in FOLDER up to date, copying only the files that it lacks."""
    result = rageear.open(store).replicate(folder)
    done = (
        f"Copied {result.copied_bytes / 1e6:,.1f} MB" if result.copied_bytes else "Nothing is new"
    )
    say(f"{done}. The replica is at version {result.version}.")


@click.command()
@store_option
@click.option("--repair", is_flag=True, help="Rebuild a damaged index from the graph.")
@click.pass_context
def check(context: click.Context, store: Path | None, repair: bool) -> None:
    """Look for damaged files, and for vectors that disagree with the graph (exit code 1)."""
    from rageear.store.versions import GO_BACK

    university = rageear.open(store)
    findings = university.check(repair=repair)
    for problem in (findings.problems or findings.repaired)[:_PROBLEMS_SHOWN]:
        say(str(problem))
    if findings.repaired:
        say(f"Rebuilt the index, and embedded {counted(findings.embedded, 'text')} again.")
    if not findings.problems:
        say(f"Version {findings.version} is sound.")
        return
    advice = "Run `rageear check --repair`." if findings.repairable else GO_BACK
    if (role := university.status().role) != "primary":
        advice = f"Make the {role} anew."
    say(f"Version {findings.version} has {counted(len(findings.problems), 'fault')}. {advice}")
    context.exit(1)
