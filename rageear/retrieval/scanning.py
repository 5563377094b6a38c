"""Compare a vector with many. A scan waits on memory, so large segments also keep 8-bit codes."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numkong
import numpy as np
from numpy.typing import NDArray

from rageear import settings

_BLOCK = 16_384
_ROWS_PER_THREAD = 40_000
"""Fewer are scanned before another thread has started."""


def dots(vectors: NDArray[np.float32], vector: NDArray[np.float32]) -> NDArray[np.float32]:
    """``vectors @ vector``, without BLAS, whose idle threads would spin on the encoder's cores."""
    products: NDArray[np.float32] = np.einsum("ij,j->i", vectors, vector)
    return products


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
    runs: Sequence[Sequence[int]],
    vector: NDArray[np.float32],
) -> NDArray[np.float32]:
    """For each row of the runs, a number that rises and falls with its similarity to ``vector``."""
    weights = vector * steps
    question = np.rint(weights * (127 / max(np.abs(weights).max(), 1e-30))).astype(np.int8)[None]

    def scan(some: list[slice]) -> NDArray[np.float32]:
        products = (np.asarray(numkong.cdist(question, codes[rows], "dot"))[0] for rows in some)
        return np.concatenate(list(products), dtype=np.float32)

    blocks = [
        slice(a, min(a + _BLOCK, stop)) for start, stop in runs for a in range(start, stop, _BLOCK)
    ]
    threads = min(settings.threads(), sum(stop - start for start, stop in runs) // _ROWS_PER_THREAD)
    if threads < 2:
        return scan(blocks)
    share = -(-len(blocks) // threads)
    with ThreadPoolExecutor(threads) as pool:
        shares = (blocks[start : start + share] for start in range(0, len(blocks), share))
        return np.concatenate(list(pool.map(scan, shares)))
