"""Vectors at one byte a dimension. A scan waits on memory, so a quarter of it goes far faster."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numkong
import numpy as np
from numpy.typing import NDArray

_BLOCK = 16_384


def encode(vectors: NDArray[np.float32]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """The codes, and the step of each dimension.

    Each dimension is centred, which shifts every similarity alike and so keeps their order.
    """
    low, high = vectors.min(axis=0), vectors.max(axis=0)
    middle, steps = (low + high) / 2, np.maximum((high - low) / 254, np.float32(1e-9))
    codes = np.empty(vectors.shape, dtype=np.int8)
    for start in range(0, len(vectors), _BLOCK):
        codes[start : start + _BLOCK] = np.rint((vectors[start : start + _BLOCK] - middle) / steps)
    return codes, steps


def rough_scores(
    codes: NDArray[np.int8],
    steps: NDArray[np.float32],
    runs: Iterable[Sequence[int]],
    vector: NDArray[np.float32],
) -> NDArray[np.float32]:
    """For each row of the runs, a number that rises and falls with its similarity to ``vector``."""
    weights = vector * steps
    question = np.rint(weights * (127 / max(np.abs(weights).max(), 1e-30))).astype(np.int8)[None]
    blocks = (numkong.cdist(question, codes[start:stop], "dot") for start, stop in runs)
    return np.concatenate([np.asarray(block)[0] for block in blocks], dtype=np.float32)
