"""Compare a vector with many. Memory speed is the limit, so large segments scan smaller copies."""

from collections.abc import Sequence
from typing import NamedTuple

import numkong
import numpy as np
from numpy.typing import NDArray

from rageear import settings
from rageear.ranking.aggregate import Floats, Indices
from rageear.retrieval.arrays import Vectors
from rageear.retrieval.threads import side_by_side

_BLOCK = 16_384
_ROWS_PER_THREAD = 10_000
"""Scanning fewer rows takes less time than waking another thread."""
_SAMPLE_STEP = 16
_MOST_LOST = 1 / 3
"""The share of the variance that a projection may lose."""


def highest(scores: Floats | Vectors, count: int) -> Indices:
    """The positions of the ``count`` highest, and of any that tie with the last of them."""
    least = np.partition(scores, -count)[-count] if len(scores) > count else -np.inf
    return np.flatnonzero(scores >= least)


def about_the_highest(scores: Floats, count: int) -> Indices:
    """The positions of roughly the ``count`` highest. A sample gives the threshold, for speed."""
    sample = scores[::_SAMPLE_STEP]
    found = np.flatnonzero(scores >= sample[highest(sample, count // _SAMPLE_STEP)].min())
    # A sample misleads if the scores are few, or rise and fall in step with it.
    return found if 2 * len(found) >= count else highest(scores, count)


def principal_axes(vectors: Vectors) -> Vectors | None:
    """The axes that project the vectors to half their dimensions; None if that loses too much.

    The vectors are not centred first. Questions also lie mostly along the mean, so that direction
    matters most.
    """
    sample = vectors[:: max(1, len(vectors) // _BLOCK)].astype(np.float64)
    lost, kept = np.array_split(np.linalg.eigh(sample.T @ sample).eigenvectors.T, 2)
    if (sample @ lost.T).var(axis=0).sum() > _MOST_LOST * sample.var(axis=0).sum():
        return None
    return np.ascontiguousarray(kept, dtype=np.float32)


class QuantizedVectors(NamedTuple):
    """Vectors in 8 bits. Their scores order rows as similarity does, but on a different scale."""

    values: NDArray[np.int8]
    steps: Vectors

    @classmethod
    def of(cls, vectors: Vectors) -> QuantizedVectors:
        """Each dimension is centred, which shifts all similarities alike and keeps their order."""
        low, high = vectors.min(axis=0), vectors.max(axis=0)
        middle, steps = (low + high) / 2, np.maximum((high - low) / 254, np.float32(1e-9))
        values = np.empty(vectors.shape, dtype=np.int8)
        for start in range(0, len(vectors), _BLOCK):
            block = slice(start, start + _BLOCK)
            values[block] = np.rint((vectors[block] - middle) / steps)
        return cls(values, steps)

    def scores(self, rows: Indices, vector: Vectors) -> Floats:
        return np.asarray(numkong.cdist(self.values.take(rows, 0), self._quantize(vector), "dot"))[
            :, 0
        ]

    def scan(self, runs: Sequence[Sequence[int]], vector: Vectors) -> Floats:
        """The score of each row of the runs."""
        query, blocks, size = self._quantize(vector), [], 0
        for first, stop in runs:
            for start in range(first, stop, _BLOCK):
                blocks.append((size, block := self.values[start : min(start + _BLOCK, stop)]))
                size += len(block)
        scores = np.empty((size, 1))
        waiting = iter(blocks)

        def work(_: int) -> None:
            for place, block in waiting:
                numkong.cdist(block, query, "dot", out=scores[place : place + len(block)])

        side_by_side(work, range(min(settings.threads(), size // _ROWS_PER_THREAD) or 1))
        return scores[:, 0]

    def _quantize(self, vector: Vectors) -> NDArray[np.int8]:
        weights = vector * self.steps
        query = np.rint(weights * (127 / np.abs(weights).max(initial=1e-30)))
        return query.astype(np.int8)[None]
