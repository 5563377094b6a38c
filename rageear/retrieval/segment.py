"""A segment: an immutable block of chunk vectors, which versions share through hard links."""

import hashlib
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rageear.retrieval.arrays import TextKeys, Vectors, load_array
from rageear.retrieval.candidates import CandidateIndex, write_candidate_index
from rageear.retrieval.excerpts import Excerpts

CANDIDATE_INDEX_ROWS = 8_192
"""A segment with fewer rows has no candidate index, because an exact scan is fast enough."""


def text_keys(texts: Sequence[str]) -> TextKeys:
    """The cache key of each text's vector. A store has one model, so the key ignores the model."""
    digests = (hashlib.blake2b(text.encode(), digest_size=16).digest()[:8] for text in texts)
    return np.frombuffer(b"".join(digests), dtype="<u8")


@dataclass(frozen=True)
class Rows:
    """The chunks to write to a new segment."""

    names: list[str]
    texts: list[str]
    vectors: Vectors
    lesson_starts: list[int]
    """The first row of each lesson."""


class Segment:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.vectors: Vectors = load_array(folder / "vectors.npy")
        self.keys: TextKeys = load_array(folder / "keys.npy")
        self.lesson_starts: NDArray[np.intp] = load_array(folder / "lesson-starts.npy")
        self._names = load_array(folder / "names.npy")
        self._name_ends = load_array(folder / "name-ends.npy")

    def __len__(self) -> int:
        return len(self.keys)

    def name(self, row: int) -> str:
        """The chunk's IRI or blank node, in N-Triples form."""
        name: bytes = self._names[self._name_ends[row] : self._name_ends[row + 1]].tobytes()
        return name.decode()

    @cached_property
    def excerpts(self) -> Excerpts | None:
        return Excerpts.open(self.folder)

    @cached_property
    def candidate_index(self) -> CandidateIndex | None:
        return CandidateIndex(self.folder) if len(self) >= CANDIDATE_INDEX_ROWS else None

    @classmethod
    def write(cls, parent: Path, rows: Rows) -> Segment:
        folder = parent / f"segment-{uuid.uuid4().hex}"
        folder.mkdir()
        names = [name.encode() for name in rows.names]
        np.save(folder / "vectors.npy", rows.vectors)
        np.save(folder / "keys.npy", text_keys(rows.texts))
        np.save(folder / "lesson-starts.npy", rows.lesson_starts)
        np.save(folder / "names.npy", np.frombuffer(b"".join(names), dtype=np.uint8))
        np.save(folder / "name-ends.npy", np.cumsum([0, *map(len, names)]))
        if len(names) >= CANDIDATE_INDEX_ROWS:
            write_candidate_index(folder, rows.vectors)
        return cls(folder)
