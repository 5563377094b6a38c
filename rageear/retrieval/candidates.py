"""The candidate index of a large segment, which finds the rows that are worth an exact comparison.

A projected vector is a vector along the segment's principal axes, with half the dimensions. If
projection would lose too much, the whole vector is used in its place. The index holds an HNSW graph
of the projected vectors, and 8-bit copies of both the projected and the whole vectors.
"""

from functools import cached_property
from pathlib import Path

import numpy as np

from rageear.retrieval.arrays import Vectors, load_array
from rageear.retrieval.hnsw import HnswGraph, write_hnsw
from rageear.retrieval.scanning import QuantizedVectors, principal_axes

# These start the names of files in existing stores, so they cannot change.
_WHOLE, _PROJECTED = "code", "sketch-code"


class CandidateIndex:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.whole = self.projected = _load_quantized(folder, _WHOLE)
        self._axes: Vectors | None = None
        if (folder / "axes.npy").exists():
            self._axes = load_array(folder / "axes.npy")
            self.projected = _load_quantized(folder, _PROJECTED)

    def project(self, vector: Vectors) -> Vectors:
        return vector if self._axes is None else np.vecdot(self._axes, vector)

    @cached_property
    def hnsw(self) -> HnswGraph:
        return HnswGraph.open(self._folder, *self.projected.values.shape)


def write_candidate_index(folder: Path, vectors: Vectors) -> None:
    _save_quantized(folder, _WHOLE, vectors)
    projected = vectors
    if (axes := principal_axes(vectors)) is not None:
        projected = vectors @ axes.T
        np.save(folder / "axes.npy", axes)
        _save_quantized(folder, _PROJECTED, projected)
    write_hnsw(folder, projected)


def _save_quantized(folder: Path, name: str, vectors: Vectors) -> None:
    values, steps = QuantizedVectors.of(vectors)
    np.save(folder / f"{name}s.npy", values)
    np.save(folder / f"{name}-steps.npy", steps)


def _load_quantized(folder: Path, name: str) -> QuantizedVectors:
    values, steps = load_array(folder / f"{name}s.npy"), load_array(folder / f"{name}-steps.npy")
    return QuantizedVectors(values, steps)
