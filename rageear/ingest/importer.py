"""An import from start to end: read its files and, unless they are a repeat, write them."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from rageear.errors import InputError
from rageear.ingest.readers.inputs import Inputs
from rageear.ingest.repeats import Repeats, fingerprint
from rageear.ingest.report import ImportOptions, ImportReport
from rageear.store.versions import Versions

if TYPE_CHECKING:
    from rageear.writing.draft import Draft
    from rageear.writing.write import Outcome


def import_files(
    versions: Versions,
    write: Callable[..., Outcome],
    paths: Iterable[Path],
    options: ImportOptions,
) -> ImportReport:
    """``write`` is :meth:`rageear.api.University.write` for the store of ``versions``."""
    report, repeats = ImportReport(), Repeats(versions)
    inputs = Inputs(paths, options, report)
    key = None if report.problems else fingerprint(inputs, options)
    if key and (records := repeats.find(key)) is not None:
        report.unchanged = records
        return report

    from rageear.ingest.apply import apply_inputs  # takes longer than all of a repeat

    base = 0

    def edit(draft: Draft) -> None:
        nonlocal base
        base = draft.manifest.number
        _keep_demo_apart(draft, versions.root, options, report)
        apply_inputs(draft, inputs, options, report)

    outcome = write("demo" if options.demo else "import", edit, dry_run=options.dry_run)
    report.version, report.embedded = outcome.version, outcome.embedded
    # A conflict must be reported each time, so an import that has one is never skipped.
    if key and not (report.conflicts or options.dry_run):
        records = report.added + report.updated + report.unchanged
        repeats.remember(key, outcome.version or base, records)
    return report


def _keep_demo_apart(
    draft: Draft, store: Path, options: ImportOptions, report: ImportReport
) -> None:
    if options.demo and not draft.manifest.demo:
        if draft.holds_data():
            raise InputError(
                f"The store at {store} holds other data, so the demo stays out of it. "
                "Give it a store of its own: rageear demo --store demo-store"
            )
        draft.manifest = replace(draft.manifest, demo=True)
    elif draft.manifest.demo and not options.demo:
        report.note("", "This store also holds the demo. --store names another.")
        draft.manifest = replace(draft.manifest, has_own_data=True)
