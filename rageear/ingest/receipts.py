"""Recognise, without opening the graph, an import that the current version already holds."""

from __future__ import annotations

import hashlib
import json
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from rageear import __version__
from rageear.errors import InputError
from rageear.ingest import files, transcripts
from rageear.ingest.kinds import LESSONS
from rageear.ingest.report import ImportOptions
from rageear.ingest.sources import Sources
from rageear.store.versions import Versions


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


def _parts(sources: Sources) -> Iterator[bytes]:
    for path in sources.rdf_files:
        yield from (bytes(path.resolve()), files.read_bytes(path, "max_rdf_megabytes"))
    for table in sources.tables:
        yield bytes(table.source.resolve())
        yield ascii([table.kind.name, [*table.columns], [row.cells for row in table.rows]]).encode()
        for row in table.rows if table.kind is LESSONS else ():
            if row["transcript"]:
                yield files.read_bytes(transcripts.named(table.folder, row["transcript"]))


class Receipts:
    """For each import that would change nothing in the current version, its records by kind.

    They only save time, so a file that is lost, damaged or cannot be written is no error.
    """

    def __init__(self, versions: Versions) -> None:
        self._versions = versions
        self._path = versions.root / "receipts.json"

    def find(self, key: str) -> Counter[str] | None:
        if not self._versions.numbers():
            return None
        receipts = self._of(self._versions.current().manifest.id)
        return Counter(receipts[key]) if key in receipts else None

    def leave(self, key: str, version: int, records: Counter[str]) -> None:
        """Nothing is left if another write has followed ``version`` meanwhile."""
        current = self._versions.current().manifest
        if current.number == version:
            with suppress(OSError):
                self._path.touch(0o600)
                receipts = {current.id: self._of(current.id) | {key: records}}
                self._path.write_text(json.dumps(receipts), encoding="ascii")

    def _of(self, version_id: str) -> dict[str, dict[str, int]]:
        try:
            return dict(json.loads(self._path.read_bytes())[version_id])
        except (OSError, ValueError, LookupError, TypeError):
            return {}
