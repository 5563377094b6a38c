"""A segment's HNSW graph, in hnswlib.

One search cannot use two cores, so the even and the odd rows have a graph each. Both graphs cover
the same topics, so searching each with half the beam finds as much in half the time.
"""

from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from rageear import settings
from rageear.errors import StoreError
from rageear.progress import track
from rageear.ranking.aggregate import Indices
from rageear.retrieval.arrays import Vectors, damaged
from rageear.retrieval.threads import side_by_side

_SHARDS = 2
_LINKS = 32
_BUILD_BEAM = 200


class HnswGraph:
    """The graphs of one segment. Each node is labelled with its row in the segment."""

    def __init__(self, folder: Path, rows: int, dimensions: int) -> None:
        self._shards = [_load(path, dimensions) for path in sorted(folder.glob("graph*.hnsw"))]
        if sum(shard.element_count for shard in self._shards) != rows:
            raise damaged(folder, ValueError("its graph lacks rows"))

    @staticmethod
    def open(folder: Path, rows: int, dimensions: int) -> HnswGraph:
        """A process loads each graph once. Its versions and forked children share that copy."""
        graph = _open.get(folder.name) or HnswGraph(folder, rows, dimensions)
        return _open.setdefault(folder.name, graph)

    def nearest(self, vector: Vectors, beam: int) -> Indices:
        """The ``beam`` nearest rows, unordered. The result is empty if fewer can be reached."""
        count = -(-beam // len(self._shards))
        try:
            found = side_by_side(lambda s: s.knn_query(vector, count, num_threads=1), self._shards)
        except RuntimeError:
            return np.empty(0, np.intp)
        return np.concatenate([rows[0] for rows, _ in found]).astype(np.intp)


_open: WeakValueDictionary[str, HnswGraph] = WeakValueDictionary()


def write_hnsw(folder: Path, vectors: Vectors) -> None:
    for shard in range(_SHARDS):
        # Neighbouring rows are alike, and a graph grown from them in order links up badly.
        rows = np.random.default_rng(0).permutation(np.arange(shard, len(vectors), _SHARDS))
        index = _empty(vectors.shape[1])
        index.init_index(len(rows), M=_LINKS, ef_construction=_BUILD_BEAM)
        label = f"Indexing, part {shard + 1} of {_SHARDS}, per cent"
        for batch in track(np.array_split(rows, 100), 100, label):
            index.add_items(vectors[batch], batch, num_threads=settings.cores())
        path = folder / f"graph-{shard}.hnsw"
        index.save_index(str(path))
        if path.stat().st_size != index.index_file_size():  # hnswlib ignores write errors
            raise StoreError("The search index could not be written in full. Is the disk full?")


def _empty(dimensions: int) -> Any:
    import hnswlib

    return hnswlib.Index(space="ip", dim=dimensions)


def _load(path: Path, dimensions: int) -> Any:
    index = _empty(dimensions)
    try:
        index.load_index(str(path))
    except RuntimeError as error:
        raise damaged(path, error) from error
    return index
