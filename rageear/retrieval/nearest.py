"""The chunks in a scope that lie nearest to a vector."""

from __future__ import annotations

import math

import numpy as np

from rageear.ranking.aggregate import Floats, Indices
from rageear.retrieval import scanning
from rageear.retrieval.index import Part, Scope
from rageear.retrieval.segment import Vectors

_WIDE = 0.9
"""The share of a segment from which a scope is searched through the graph."""
_BEAM, _AT_ROWS = 4.5, 50_000
"""Candidates for each result that give a recall of 0.98, at this size; more as its square root."""
_SHORTLIST = 1.5
"""Rows for each result that a scan of the codes passes on to the exact vectors."""
_LEAST_RESULTS = 100


def nearest(scope: Scope, vector: Vectors, count: int) -> tuple[Indices, Floats]:
    """The best ``count`` rows of the scope with their similarities, best first, ties by row."""
    rows, similarities = [np.empty(0, np.intp)], [np.empty(0, np.float32)]
    for part in scope.parts:
        found, scores = _by_graph(part, vector, count) or _by_scan(part, vector, count)
        rows.append(found + part.offset)
        similarities.append(scores)
    all_rows, all_similarities = np.concatenate(rows), np.concatenate(similarities)
    best = np.lexsort((all_rows, -all_similarities))[:count]
    return all_rows[best], all_similarities[best].astype(np.float64)


def _by_graph(part: Part, vector: Vectors, count: int) -> tuple[Indices, Vectors] | None:
    """None if the scope is narrow, or leaves out too much of the question's neighbourhood.

    hnswlib's own filter calls back into Python for every node. Taking the whole beam, and falling
    back on a scan, has the same effect: the scope never costs a result.
    """
    size = len(part.segment)
    if part.size < _WIDE * size or not (graph := part.segment.graph):
        return None
    needed = _BEAM * max(count, _LEAST_RESULTS) * math.sqrt(max(1, size / _AT_ROWS))
    if not (found := graph.nearest(vector, int(needed * size / part.size))):
        return None
    inside = np.flatnonzero(part.holds(found[0]))
    if len(inside) < 0.75 * needed:
        return None
    return found[0][inside[:count]], found[1][inside[:count]]


def _by_scan(part: Part, vector: Vectors, count: int) -> tuple[Indices, Vectors]:
    segment, runs = part.segment, part.runs.tolist()
    if segment.codes is None:
        scores = np.concatenate([scanning.dots(segment.vectors[a:b], vector) for a, b in runs])
        best = _highest(scores, count)
        return part.rows(best), scores[best]
    rough = scanning.rough_scores(*segment.codes, runs, vector)
    rows = part.rows(_highest(rough, math.ceil(_SHORTLIST * max(count, _LEAST_RESULTS))))
    return rows, scanning.dots(segment.vectors[rows], vector)


def _highest(scores: Vectors, count: int) -> Indices:
    """The positions of the ``count`` highest, and of any that tie with the last of them."""
    least = np.partition(scores, -count)[-count] if len(scores) > count else -np.inf
    return np.flatnonzero(scores >= least)
