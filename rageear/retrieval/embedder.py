"""Get the vectors for a write: reuse those that the store has, and save each new one at once."""

import hashlib
import logging
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from rageear.errors import StoreError
from rageear.progress import track
from rageear.ranking.aggregate import Indices
from rageear.retrieval.arrays import TextKeys, Vectors
from rageear.retrieval.segment import text_keys

log = logging.getLogger(__name__)

Embed = Callable[[Sequence[str]], Iterator[Vectors]]
Known = tuple[TextKeys, Vectors]
"""Vectors, and the key of each one's text."""

_DAMAGE = {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR}


def is_sound(vectors: Vectors) -> Any:
    """Whether each vector has unit length. A damaged vector seldom does."""
    with np.errstate(all="ignore"):
        return np.abs(np.einsum("...i,...i", vectors, vectors) - 1) < 1e-3


def _possible_matches(wanted: TextKeys, keys: TextKeys) -> Indices:
    """The positions of the ``keys`` whose low 16 bits match one of ``wanted``.

    This is faster than ``np.isin``, which would sort all the keys.
    """
    marked = np.zeros(2**16, dtype=bool)
    marked[wanted.astype(np.uint16)] = True
    return np.flatnonzero(marked[keys.astype(np.uint16)])


class Embedder:
    """Embeds texts, and keeps the new vectors in a pending file until they are published.

    An interrupted write therefore embeds nothing twice when it is run again.
    """

    def __init__(
        self, root: Path, fingerprint: Sequence[float], embed: Embed, known: Iterable[Known]
    ) -> None:
        model = hashlib.sha256(np.array(fingerprint, dtype="<f4").tobytes()).hexdigest()[:12]
        self.pending = root / "pending" / f"{model}.sqlite"
        self.embedded = 0
        self._dimensions = len(fingerprint)
        self._embed = embed
        self._known = list(known)
        self._used: set[bytes] = set()
        self._database: sqlite3.Connection | None = None

    def vectors(self, texts: Sequence[str]) -> Vectors:
        keys = text_keys(texts)
        vectors = np.empty((len(texts), self._dimensions), dtype=np.float32)
        missing = np.arange(len(texts))
        for known_keys, known_vectors in self._known:
            rows = _possible_matches(keys[missing], known_keys)
            row_of = dict(zip(known_keys[rows].tolist(), rows.tolist(), strict=True))
            found = np.array([row_of.get(key, -1) for key in keys[missing].tolist()], dtype=np.intp)
            filled = missing[found >= 0]
            vectors[filled] = copied = known_vectors[found[found >= 0]]
            missing = np.setdiff1d(missing, filled[is_sound(copied)], assume_unique=True)
        places: dict[bytes, list[int]] = {}
        for place in missing.tolist():
            places.setdefault(keys[place].tobytes(), []).append(place)
        if places:
            for key, vector in self._new({key: texts[same[0]] for key, same in places.items()}):
                vectors[places[key]] = vector
        return vectors

    def published(self) -> None:
        """Delete the pending vectors that a version now holds. A failure only wastes space."""
        if not self._used:
            return
        with suppress(StoreError, OSError):
            if self._sql("SELECT count(*) FROM vectors")[0] <= len(self._used):
                self._discard()
                return
            self._sql("BEGIN")  # the other vectors belong to an interrupted write
            for key in self._used:
                self._sql("DELETE FROM vectors WHERE key = ?", key)
            self._sql("COMMIT")

    def close(self) -> None:
        if self._database:
            self._database.close()
            self._database = None

    def _new(self, texts: dict[bytes, str]) -> Iterator[tuple[bytes, Vectors]]:
        self._used.update(texts)
        absent = []
        for key in texts:
            if (vector := self._pending_vector(key)) is None:
                absent.append(key)
            else:
                yield key, vector
        if not absent:
            return
        vectors = track(self._embed([texts[key] for key in absent]), len(absent), "Embedding")
        for key, vector in zip(absent, vectors, strict=True):
            self._sql("REPLACE INTO vectors VALUES (?, ?)", key, vector.astype("<f4").tobytes())
            self.embedded += 1
            yield key, vector

    def _pending_vector(self, key: bytes) -> Vectors | None:
        row = self._sql("SELECT CAST(vector AS BLOB) FROM vectors WHERE key = ?", key)
        if not row or len(row[0] or b"") != 4 * self._dimensions:
            return None
        vector = np.frombuffer(row[0], dtype="<f4")
        return vector if is_sound(vector) else None

    def _sql(self, statement: str, *values: bytes, again: bool = True) -> Any:
        """Run a statement and return its first row. A damaged file is only a cache: discard it."""
        try:
            self._database = self._database or self._connect()
            return self._database.execute(statement, values).fetchone()
        except sqlite3.Error as error:
            if not again or error.sqlite_errorcode & 0xFF not in _DAMAGE:
                raise StoreError(
                    f"{self.pending} cannot be written: {error}. Nothing was changed."
                ) from error
            log.info("%s is damaged (%s), so its texts are embedded again.", self.pending, error)
            self._discard()
            return self._sql(statement, *values, again=False)

    def _discard(self) -> None:
        self.close()
        for path in self.pending.parent.glob(f"{self.pending.name}*"):
            path.unlink()

    def _connect(self) -> sqlite3.Connection:
        self.pending.parent.mkdir(exist_ok=True)
        database = self._database = sqlite3.connect(self.pending, isolation_level=None)
        database.executescript(
            "PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = NORMAL;"
            "PRAGMA journal_mode = WAL;"
            "CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB NOT NULL)"
        )
        return database
