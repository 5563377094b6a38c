"""A segment: an immutable block of chunk vectors, which versions share through hard links."""

from __future__ import annotations

import hashlib
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from rageear import settings
from rageear.errors import StoreError
from rageear.progress import track
from rageear.retrieval.scanning import encode

Vectors = NDArray[np.float32]
Keys = NDArray[np.uint64]

GRAPH_ROWS = 8_192
"""A smaller segment is scanned in no time as it is, so it gets no graph and no codes."""

_GRAPH_FILE = "graph.hnsw"
_LINKS = 16
_BUILD_BEAM = 200


def text_keys(texts: Sequence[str]) -> Keys:
    """What a vector is cached by. Within a store there is one model, so the text is enough."""
    digests = (hashlib.blake2b(text.encode(), digest_size=16).digest()[:8] for text in texts)
    return np.frombuffer(b"".join(digests), dtype="<u8")


@dataclass(frozen=True)
class Rows:
    """Chunks on their way into a segment."""

    names: list[str]
    texts: list[str]
    vectors: Vectors
    lesson_starts: list[int]
    """The first row of each lesson."""


class Segment:
    """Its arrays are mapped, not read, so all processes share one copy."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.vectors: Vectors = load_array(folder / "vectors.npy")
        self.keys: Keys = load_array(folder / "keys.npy")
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
    def codes(self) -> tuple[NDArray[np.int8], Vectors] | None:
        if len(self) < GRAPH_ROWS:
            return None
        return load_array(self.folder / "codes.npy"), load_array(self.folder / "code-steps.npy")

    @cached_property
    def graph(self) -> Graph | None:
        """The HNSW graph. It is loaded once in a process, and forked children share it."""
        if len(self) < GRAPH_ROWS:
            return None
        graph = _graphs.get(self.folder.name)
        if graph is None:
            graph = _graphs[self.folder.name] = Graph(self.folder, self.vectors.shape[1])
        return graph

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
        if len(names) >= GRAPH_ROWS:
            encoded, steps = encode(rows.vectors)
            np.save(folder / "codes.npy", encoded)
            np.save(folder / "code-steps.npy", steps)
            _write_graph(folder / _GRAPH_FILE, rows.vectors)
        return cls(folder)


class Graph:
    """An hnswlib index whose labels are a segment's rows."""

    def __init__(self, folder: Path, dimensions: int) -> None:
        import hnswlib

        self._index = hnswlib.Index(space="ip", dim=dimensions)
        try:
            self._index.load_index(str(folder / _GRAPH_FILE))
        except RuntimeError as error:
            raise damaged(folder / _GRAPH_FILE, error) from error

    def nearest(self, vector: Vectors, count: int) -> tuple[NDArray[np.intp], Vectors] | None:
        """The rows in a beam of ``count`` and their similarities; None if too few are reachable."""
        try:
            rows, distances = self._index.knn_query(vector, k=count, num_threads=1)
        except RuntimeError:
            return None
        return rows[0].astype(np.intp), 1 - distances[0]


_graphs: WeakValueDictionary[str, Graph] = WeakValueDictionary()


def _write_graph(path: Path, vectors: Vectors) -> None:
    import hnswlib

    index = hnswlib.Index(space="ip", dim=vectors.shape[1])
    index.init_index(len(vectors), M=_LINKS, ef_construction=_BUILD_BEAM)
    # Neighbouring rows are alike, and a graph grown from them in order links up badly.
    batches = np.array_split(np.random.default_rng(0).permutation(len(vectors)), 100)
    for rows in track(batches, len(batches), "Indexing, per cent"):
        index.add_items(vectors[rows], rows, num_threads=settings.cores())
    index.save_index(str(path))
    if path.stat().st_size != index.index_file_size():  # hnswlib ignores write errors
        raise StoreError("The search index could not be written in full. Is the disk full?")


def load_array(path: Path) -> Any:
    try:
        return np.asarray(np.load(path, mmap_mode="r"))
    except (OSError, ValueError, EOFError) as error:
        raise damaged(path, error) from error


def damaged(path: Path, cause: Exception) -> StoreError:
    return StoreError(f"{path} is damaged or missing ({cause}). Run `rageear check --repair`.")
