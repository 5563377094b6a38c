"""The Python API. Each method does what the command of the same name does."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from rageear import settings
from rageear.errors import InputError
from rageear.export import export
from rageear.querying import results
from rageear.querying.named import named_query
from rageear.recommending.recommend import recommend
from rageear.store.snapshot import Snapshot
from rageear.store.versions import Manifest, Versions

if TYPE_CHECKING:
    from pyoxigraph import Triple

    from rageear.ingest.report import ImportReport
    from rageear.recommending.answer import Answer
    from rageear.store.draft import Draft
    from rageear.store.write import Outcome
    from rageear.validation import Report

PathLike = str | os.PathLike[str]


class University:
    """A store. Every read sees the latest version, whoever wrote it; threads may share one object.

    Errors that the user can put right are subclasses of :class:`rageear.RageearError`.
    What only writing needs is imported by the first write, which keeps a reader's start short.
    """

    def __init__(self, path: PathLike | None = None) -> None:
        self.versions = Versions(settings.store_folder(path))
        self._snapshot: Snapshot | None = None

    def __enter__(self) -> University:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of the open version, so that it can be pruned. The next read opens the latest."""
        self._snapshot = None

    def snapshot(self) -> Snapshot:
        """The latest version, for several reads that must agree."""
        snapshot = self._snapshot
        if snapshot is None or not self.versions.is_current(snapshot.version):
            snapshot = self._snapshot = Snapshot(self.versions.current())
        return snapshot

    def status(self) -> Manifest:
        return self.snapshot().manifest

    def recommend(self, question: str, **options: Any) -> Answer:
        """See :func:`rageear.recommending.recommend.recommend` for the options."""
        return recommend(self.snapshot(), question, **options)

    def query(self, sparql: str, /, **arguments: str) -> results.Solutions | bool | list[Triple]:
        """Run a query, or a query of the library by its name. Student records are visible."""
        snapshot = self.snapshot()
        with snapshot.query(self.query_text(sparql, **arguments), private=True) as found:
            return results.in_memory(found)

    def query_text(self, sparql: str, /, **arguments: str) -> str:
        """What :meth:`query` runs for these arguments."""
        if re.fullmatch(r"[\w-]+", sparql):
            return named_query(self.snapshot().dataset, sparql, arguments)
        if arguments:
            raise InputError("Only a query of the library takes parameters.")
        return sparql

    def validate(self) -> Report:
        """Check the whole graph against the shapes."""
        from rageear.validation import validate

        snapshot = self.snapshot()
        return validate(snapshot.dataset, snapshot.schema)

    def export(self, output: IO[bytes], *, format: str = "trig", students: bool = False) -> None:
        if format not in results.RDF_FORMATS:
            raise InputError(f'The formats are {", ".join(results.RDF_FORMATS)}, not "{format}".')
        export(self.snapshot(), output, results.RDF_FORMATS[format], students=students)

    def write(
        self, summary: str, edit: Callable[[Draft], None], *, dry_run: bool = False
    ) -> Outcome:
        """Let ``edit`` change a draft, which is then published whole or refused whole."""
        from rageear.store.write import write

        try:
            return write(self.versions, summary, edit, dry_run=dry_run)
        finally:
            self.close()

    def update(self, sparql: str, *, dry_run: bool = False) -> Outcome:
        """Run a SPARQL Update. Raises :class:`~rageear.errors.InvalidData` if it breaks a rule."""
        from rageear.store.update import run_update

        return self.write("update", lambda draft: run_update(draft, sparql), dry_run=dry_run)

    def import_files(self, paths: PathLike | Iterable[PathLike], **options: Any) -> ImportReport:
        """Import folders, tables and RDF files. The options are those of :class:`ImportOptions`."""
        return self._import(paths, options, demo=False)

    def import_demo(self, **options: Any) -> ImportReport:
        """Import the demo university. It never enters a store that holds other data."""
        return self._import(Path(__file__).parent / "demo" / "catalogue", options, demo=True)

    def reindex(self, model: str | None = None) -> Outcome:
        from rageear.store.reindex import reindex

        return self.write("reindex", lambda draft: reindex(draft, model))

    def forget(self, student: str) -> Outcome:
        """Erase a student from this store's disk, which ends all of its earlier versions."""
        from rageear.store import forget

        self.snapshot()  # raises if there is no store
        outcome = self.write("forget a student", lambda draft: forget.erase(draft, student))
        forget.end_earlier_versions(self.versions)
        return outcome

    def _import(
        self, paths: PathLike | Iterable[PathLike], given: dict[str, Any], *, demo: bool
    ) -> ImportReport:
        from rageear.ingest.importer import import_into
        from rageear.ingest.report import ImportOptions, ImportReport

        options, report = ImportOptions(**given), ImportReport()
        listed = [paths] if isinstance(paths, str | os.PathLike) else paths

        def edit(draft: Draft) -> None:
            if demo and not draft.manifest.demo:
                if draft.holds_data():
                    raise InputError(
                        f"The store at {self.versions.root} holds other data, so the demo stays "
                        "out of it. Give it a store of its own: rageear demo --store demo-store"
                    )
                draft.manifest = replace(draft.manifest, demo=True)
            elif draft.manifest.demo and not demo:
                report.note("", "This store also holds the demo. --store names another.")
            import_into(draft, map(Path, listed), options, report)

        outcome = self.write("demo" if demo else "import", edit, dry_run=options.dry_run)
        report.version, report.embedded = outcome.version, outcome.embedded
        return report
