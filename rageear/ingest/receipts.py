"""Recognise an import that only repeats the one that made the current version."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from rageear import __version__
from rageear.errors import InputError
from rageear.ingest import files, transcripts
from rageear.ingest.folders import Sources
from rageear.ingest.kinds import LESSONS
from rageear.ingest.ledger import Ledger
from rageear.ingest.report import ImportOptions, ImportReport
from rageear.store.draft import Draft


def fingerprint(sources: Sources, options: ImportOptions) -> str | None:
    """A digest of all that the import would read. None if some of it cannot be read."""
    digest = hashlib.sha256(f"{__version__} {replace(options, dry_run=False)}".encode())
    try:
        for part in _parts(sources):
            digest.update(b"%d " % len(part))
            digest.update(part)
    except InputError:
        return None
    return digest.hexdigest()


def is_repeat(draft: Draft, fingerprint: str | None, report: ImportReport) -> bool:
    """If so, the report counts every record as unchanged."""
    receipt = Ledger(draft).recall("receipt")
    if not receipt or receipt["made"] != [draft.manifest.number, fingerprint]:
        return False
    report.unchanged.update(receipt["records"])
    return True


def leave(draft: Draft, fingerprint: str | None, report: ImportReport) -> None:
    """A conflict must be reported each time, so an import that has one is never skipped."""
    if fingerprint and not report.conflicts:
        made = [draft.manifest.number + 1, fingerprint]
        records = report.added + report.updated + report.unchanged
        Ledger(draft).remember("receipt", {"made": made, "records": records})


def _parts(sources: Sources) -> Iterator[bytes]:
    for path in sources.rdf_files:
        yield from (_name(path), files.read_bytes(path, "max_rdf_megabytes"))
    for table in sources.tables:
        yield _name(table.source)
        yield ascii([table.kind.name, [*table.columns], [row.cells for row in table.rows]]).encode()
        for row in table.rows if table.kind is LESSONS else ():
            if row["transcript"]:
                yield files.read_bytes(transcripts.named(table.folder, row["transcript"]))


def _name(path: Path) -> bytes:
    return bytes(path.resolve())
