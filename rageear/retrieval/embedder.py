"""Vectors for a write: reuse every one that the store has, and keep each new one at once."""

from __future__ import annotations

import hashlib
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from rageear.errors import StoreError
from rageear.progress import track
from rageear.retrieval.index import Index
from rageear.retrieval.segment import Keys, Vectors, text_keys

Embed = Callable[[Sequence[str]], Iterator[Vectors]]


class Embedder:
    """New vectors wait in a file beside the versions until a version that holds them is published.

    So a write that is interrupted, or refused, costs no embedding when it is run again.
    """

    def __init__(
        self, root: Path, fingerprint: Sequence[float], embed: Embed, known: Index | None
    ) -> None:
        model = hashlib.sha256(np.array(fingerprint, dtype="<f4").tobytes()).hexdigest()[:12]
        self.pending = root / "pending" / f"{model}.sqlite"
        self.embedded = 0
        self._dimensions = len(fingerprint)
        self._embed = embed
        self._known: list[tuple[Keys, Vectors]] = []
        if known:
            self._known = [(segment.keys, segment.vectors) for segment in known.segments]
            self._known.append((known.course_keys, known.course_vectors))
        self._used: list[bytes] = []

    def vectors(self, texts: Sequence[str]) -> Vectors:
        keys = text_keys(texts)
        vectors = np.empty((len(texts), self._dimensions), dtype=np.float32)
        missing = np.arange(len(texts))
        for known_keys, known_vectors in self._known:
            rows = np.flatnonzero(np.isin(known_keys, keys[missing]))
            row_of = dict(zip(known_keys[rows].tolist(), rows.tolist(), strict=True))
            found = np.array([row_of.get(key, -1) for key in keys[missing].tolist()], dtype=np.intp)
            vectors[missing[found >= 0]] = known_vectors[found[found >= 0]]
            missing = missing[found < 0]
        places: dict[bytes, list[int]] = {}
        for place in missing.tolist():
            places.setdefault(keys[place].tobytes(), []).append(place)
        if places:
            for key, vector in self._new({key: texts[same[0]] for key, same in places.items()}):
                vectors[places[key]] = vector
        return vectors

    def published(self) -> None:
        """Forget the waiting vectors that a version now holds."""
        if not self._used:
            return
        with closing(self._connect()) as database:
            (waiting,) = database.execute("SELECT count(*) FROM vectors").fetchone()
            if waiting > len(set(self._used)):  # the rest await another, interrupted write
                database.execute("BEGIN")
                database.executemany("DELETE FROM vectors WHERE key = ?", zip(self._used))
                database.execute("COMMIT")
                return
        self.pending.unlink()

    def _new(self, texts: dict[bytes, str]) -> Iterator[tuple[bytes, Vectors]]:
        self._used += texts
        try:
            with closing(self._connect()) as database:
                absent = []
                for key in texts:
                    found = database.execute("SELECT vector FROM vectors WHERE key = ?", [key])
                    if row := found.fetchone():
                        yield key, np.frombuffer(row[0], dtype="<f4")
                    else:
                        absent.append(key)
                if not absent:
                    return
                vectors = self._embed([texts[key] for key in absent])
                for key, vector in zip(
                    absent, track(vectors, len(absent), "Embedding"), strict=True
                ):
                    database.execute("INSERT INTO vectors VALUES (?, ?)", [key, vector.tobytes()])
                    self.embedded += 1
                    yield key, vector
        except sqlite3.Error as error:
            raise StoreError(
                f"{self.pending} cannot be used: {error}. Nothing was changed."
            ) from error

    def _connect(self) -> sqlite3.Connection:
        self.pending.parent.mkdir(exist_ok=True)
        database = sqlite3.connect(self.pending, isolation_level=None)
        database.executescript(
            "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL;"
            "PRAGMA synchronous = NORMAL;"
            "CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB NOT NULL)"
        )
        return database
