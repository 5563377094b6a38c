"""The Python API. Each method does what the command of the same name does."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from rageear import settings
from rageear.errors import InputError
from rageear.maintenance import copies
from rageear.store.audit_log import AuditLog, Entry
from rageear.store.versions import Manifest, Versions

if TYPE_CHECKING:
    from pyoxigraph import Triple

    from rageear.catalogue.model import Catalogue
    from rageear.ingest.report import ImportReport
    from rageear.ingest.rules.sheet import Line
    from rageear.ingest.sources import Source, Value
    from rageear.maintenance.check import Findings
    from rageear.querying.results import Solutions
    from rageear.recommending.answer import Answer
    from rageear.snapshot import Snapshot
    from rageear.validation import Report
    from rageear.writing.draft import Draft
    from rageear.writing.write import Outcome

PathLike = str | os.PathLike[str]


class University:
    """A store. Every read sees the latest version, whoever wrote it; threads may share one object.

    Errors that the user can put right are subclasses of :class:`rageear.RageearError`.
    Each method imports what it needs, which keeps a command's start short.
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
            from rageear.snapshot import Snapshot

            snapshot = self._snapshot = Snapshot(self.versions.current())
        return snapshot

    def status(self) -> Manifest:
        return self.snapshot().manifest

    def recommend(self, question: str, **options: Any) -> Answer:
        """The options are the fields of :class:`~rageear.recommending.request.Request`.

        A filter may also be a keyword: ``level="Master"`` is ``filters={"level": "Master"}``.
        """
        from rageear.recommending.recommend import recommend
        from rageear.recommending.request import Request

        return recommend(self.snapshot(), Request.of(question, **options))

    def catalogue(self) -> Catalogue:
        """The latest version's fields, courses and plans, and each student's standing."""
        from rageear.catalogue.model import catalogue_of

        return catalogue_of(self.snapshot())

    def query(self, sparql: str, /, **arguments: str) -> Solutions | bool | list[Triple]:
        """Run a query, or a query of the library by its name. Student records are visible."""
        from rageear.querying.results import in_memory

        snapshot = self.snapshot()
        with snapshot.query(self.query_text(sparql, **arguments), private=True) as found:
            return in_memory(found)

    def query_text(self, sparql: str, /, **arguments: str) -> str:
        """What :meth:`query` runs for these arguments."""
        if re.fullmatch(r"[\w-]+", sparql):
            from rageear.querying.named import named_query

            return named_query(self.snapshot().dataset, sparql, arguments)
        if arguments:
            raise InputError("Only a query of the library takes parameters.")
        return sparql

    def validate(self) -> Report:
        """Check the whole graph against the shapes."""
        from rageear.validation import validate

        snapshot = self.snapshot()
        return validate(snapshot.dataset, snapshot.schema)

    def export(
        self,
        output: IO[bytes],
        *,
        format: str = "trig",
        students: bool = False,
        members: bool = False,
    ) -> None:
        """Write the public data and the extensions as RDF.

        ``students`` adds their records, and ``members`` the words and videos that are for members.
        """
        from rageear.export import export
        from rageear.querying.results import RDF_FORMATS

        if format not in RDF_FORMATS:
            raise InputError(f'The formats are {", ".join(RDF_FORMATS)}, not "{format}".')
        export(self.snapshot(), output, RDF_FORMATS[format], students=students, members=members)

    def write(
        self,
        summary: str,
        edit: Callable[[Draft], None],
        *,
        dry_run: bool = False,
        cluster: str | None = None,
    ) -> Outcome:
        """Let ``edit`` change a draft, which is then published whole or refused whole.

        ``cluster`` is the address of a Dask scheduler whose workers do the embedding.
        """
        from rageear.writing.write import write

        def whole_edit(draft: Draft) -> None:
            edit(draft)
            if draft.has_unread_interpretations:
                from rageear.ingest.rules.rereading import after_an_edit

                after_an_edit(draft)
            if cluster:
                draft.embed = lambda texts: workers.passages(draft.encoder(), texts)

        self.close()
        with ExitStack() as stack:
            if cluster:
                from rageear.encoding.cluster import connect

                workers = stack.enter_context(connect(cluster))
            outcome = write(self.versions, summary, whole_edit, dry_run=dry_run)
        copies.clear_audit_log(self.versions)  # also after a `forget` that was killed at its end
        return outcome

    def update(self, sparql: str, *, dry_run: bool = False) -> Outcome:
        """Run a SPARQL Update. Raises :class:`~rageear.errors.InvalidData` if it breaks a rule."""
        from rageear.writing.update import run_update

        return self.write("update", lambda draft: run_update(draft, sparql), dry_run=dry_run)

    def import_files(
        self, paths: PathLike | Iterable[PathLike], *, cluster: str | None = None, **options: Any
    ) -> ImportReport:
        """Import folders, tables and RDF files, with the fields of :class:`ImportOptions`."""
        from rageear.ingest.importer import import_files
        from rageear.ingest.report import ImportOptions

        listed = [paths] if isinstance(paths, str | os.PathLike) else paths
        write = partial(self.write, cluster=cluster)
        return import_files(self.versions, write, map(Path, listed), ImportOptions(**options))

    def import_demo(self, **options: Any) -> ImportReport:
        """Import the demo university. It never enters a store that holds other data."""
        return self.import_files(Path(__file__).parent / "demo" / "catalogue", demo=True, **options)

    def rules(self) -> list[Line]:
        """The review sheet: each wording beside how it was read, the doubtful ones first."""
        from rageear.ingest.rules.sheet import review

        return review(self.snapshot())

    def sources(self) -> list[Source]:
        """The sources that have claims in the store."""
        from rageear.ingest.sources import list_sources

        return list_sources(self.snapshot())

    def sources_of(self, record: str) -> list[Value]:
        """Who gave each value of the course, plan or student with this key, or of this IRI."""
        from rageear.ingest.sources import values_of

        return values_of(self.snapshot(), record)

    def rename_source(self, old: str, new: str) -> Outcome:
        """Its claims stay as they are. If there is a source called ``new``, the two become one."""
        from rageear.ingest.sources import rename

        self.status()
        return self.write("rename of a source", lambda draft: rename(draft, old, new))

    def withdraw_source(
        self, name: str, *, overwrite: bool = False, dry_run: bool = False
    ) -> ImportReport:
        """Withdraw all of a source's claims. The records that no other source claims go."""
        from rageear.ingest.report import ImportOptions, ImportReport
        from rageear.ingest.sources import withdraw

        self.status()
        options, report = ImportOptions(replace=True, overwrite=overwrite), ImportReport()
        edit = partial(withdraw, name=name, options=options, report=report)
        outcome = self.write("withdrawal of a source", edit, dry_run=dry_run)
        report.version, report.embedded = outcome.version, outcome.embedded
        return report

    def reindex(self, model: str | None = None, *, cluster: str | None = None) -> Outcome:
        """Rebuild the index from the graph; with another model, embed everything anew."""
        from rageear.maintenance.reindex import reindex

        self.status()  # raises if there is no store
        return self.write("reindex", lambda draft: reindex(draft, model), cluster=cluster)

    def rebase(self, base_iri: str) -> Outcome:
        """Move the store's IRIs to another base, such as its public address."""
        from rageear.maintenance.rebase import rebase

        self.status()
        return self.write("rebase", lambda draft: rebase(draft, base_iri))

    def forget(self, student: str, *, deleted: bool = False) -> Outcome:
        """Erase a student from this store's disk, which ends all of its earlier versions.

        ``deleted`` accepts an id that the store no longer has, and erases what is left of it.
        """
        from rageear.maintenance.forget import erase

        self.status()
        outcome = self.write(
            "forget", lambda draft: erase(draft, self.versions, student, deleted=deleted)
        )
        copies.end_forgotten_versions(self.versions)
        return outcome

    def log(self, student: str | None = None) -> Iterator[Entry]:
        """The audit log, oldest first; or its entries that name ``student``."""
        self.status()
        entries = AuditLog(self.versions.root).entries()
        return (entry for entry in entries if student is None or student in entry.students)

    def history(self) -> list[Manifest]:
        """The versions that can be rolled back to, newest first."""
        return copies.history(self.versions)

    def rollback(self, version: int | None = None) -> Manifest:
        """Publish an earlier version again, by default the one before the current one."""
        return copies.rollback(self.versions, version)

    def backup(self, folder: PathLike) -> Manifest:
        """Copy the current version, verified, to a new folder. Writers are not held up."""
        return copies.backup(self.versions, Versions(Path(folder)))

    def restore(self, backup: PathLike, *, replace: bool = False) -> Manifest:
        """Publish a backup or a replica here. ``replace`` allows it on top of existing versions."""
        return copies.restore(Versions(Path(backup)), self.versions, replace_current=replace)

    def replicate(self, folder: PathLike) -> copies.Replicated:
        """Make ``folder`` a read-only replica of the current version, or move it on to that."""
        return copies.replicate(self.versions, Versions(Path(folder)))

    def check(self, *, repair: bool = False) -> Findings:
        """Verify the current version's files, and that its graph and its vectors agree.

        With ``repair``, a faulty index is rebuilt, and the findings are of the new version.
        """
        from rageear.maintenance import check
        from rageear.snapshot import Snapshot

        findings = check.check(Snapshot(self.versions.current()))
        if not (repair and findings.problems and findings.repairable):
            return findings
        outcome = self.write("repair", check.repair)
        return replace(self.check(), repaired=findings.problems, embedded=outcome.embedded)
