"""Recognise, without opening the graph, an import that the current version already holds."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from rageear._version import VERSION
from rageear.errors import InputError
from rageear.ingest.readers import files, transcripts
from rageear.ingest.readers.inputs import Inputs
from rageear.ingest.readers.kinds import LESSONS
from rageear.ingest.report import ImportOptions
from rageear.store.versions import Versions


def fingerprint(inputs: Inputs, options: ImportOptions) -> str | None:
    """A digest of all that the import would read. None if some of it cannot be read."""
    digest = hashlib.sha256(f"{VERSION} {replace(options, dry_run=False)!a}".encode())
    try:
        for part in _parts(inputs):
            digest.update(b"%d " % len(part))
            digest.update(part)
    except InputError:
        return None
    return digest.hexdigest()


def _parts(inputs: Inputs) -> Iterator[bytes]:
    for source, file in inputs.rdf_files():
        yield ascii([source, file.path.name]).encode()
        yield files.read_bytes(file.path, "max_rdf_megabytes")
    for source, table in inputs.tables():
        rows = [[row.cells, *sorted(row.unknown)] for row in table.rows]
        yield ascii([source, table.kind.name, [*table.columns], rows]).encode()
        yield table.unread.content if table.unread else b""
        for row in table.rows if table.kind is LESSONS else ():
            if row["transcript"]:
                yield files.read_bytes(transcripts.named(table.folder, row["transcript"]))


class Repeats:
    """For each import that would change nothing in the current version, its records by kind.

    They only save time, so a file that is lost, damaged or cannot be written is no error.
    """

    def __init__(self, versions: Versions) -> None:
        self._versions = versions
        self._path = versions.root / "repeats.json"

    def find(self, key: str) -> Counter[str] | None:
        if not self._versions.numbers():
            return None
        repeats = self._of(self._versions.current().manifest.id)
        return Counter(repeats[key]) if key in repeats else None

    def remember(self, key: str, version: int, records: Counter[str]) -> None:
        """Nothing is remembered if another write has followed ``version`` meanwhile."""
        current = self._versions.current().manifest
        if current.number == version:
            with suppress(OSError):
                self._path.touch(0o600)
                repeats = {current.id: self._of(current.id) | {key: records}}
                self._path.write_text(json.dumps(repeats), encoding="ascii")

    def _of(self, version_id: str) -> dict[str, dict[str, int]]:
        try:
            return dict(json.loads(self._path.read_bytes())[version_id])
        except OSError, ValueError, LookupError, TypeError:
            return {}
