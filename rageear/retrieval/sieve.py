"""What a large segment keeps beside its vectors, to narrow its rows down to a shortlist fast.

*Sketches* are the vectors along the segment's main axes, at half the length; vectors that cannot be
shortened serve as their own. A wide scope goes through a graph of the sketches, and any other scans
them in 8 bits. The whole vectors, in 8 bits too, thin out what either finds.
"""

from __future__ import annotations

from functools import cached_property
from pathlib import Path

import numpy as np

from rageear.retrieval.arrays import Vectors, load_array
from rageear.retrieval.graph import Graph, write_graph
from rageear.retrieval.scanning import Codes, main_axes


class Sieve:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.codes = self.sketches = _load_codes(folder, "code")
        self._axes: Vectors | None = None
        if (folder / "axes.npy").exists():
            self._axes = load_array(folder / "axes.npy")
            self.sketches = _load_codes(folder, "sketch-code")

    def sketch(self, vector: Vectors) -> Vectors:
        return vector if self._axes is None else np.vecdot(self._axes, vector)

    @cached_property
    def graph(self) -> Graph:
        return Graph.open(self._folder, *self.sketches.values.shape)


def write_sieve(folder: Path, vectors: Vectors) -> None:
    _save_codes(folder, "code", vectors)
    sketches = vectors
    if (axes := main_axes(vectors)) is not None:
        sketches = vectors @ axes.T
        np.save(folder / "axes.npy", axes)
        _save_codes(folder, "sketch-code", sketches)
    write_graph(folder, sketches)


def _save_codes(folder: Path, name: str, vectors: Vectors) -> None:
    values, steps = Codes.of(vectors)
    np.save(folder / f"{name}s.npy", values)
    np.save(folder / f"{name}-steps.npy", steps)


def _load_codes(folder: Path, name: str) -> Codes:
    return Codes(load_array(folder / f"{name}s.npy"), load_array(folder / f"{name}-steps.npy"))
