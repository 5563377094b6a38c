"""The chunks in a scope that lie nearest to a vector."""

from __future__ import annotations

import math

import numpy as np

from rageear.ranking.aggregate import Floats, Indices
from rageear.retrieval import codes
from rageear.retrieval.index import Part, Scope
from rageear.retrieval.segment import Vectors

_BEAM = 4.5
"""Candidates in scope that the graph search must see for each result. It sets the recall."""
_LEAST_RESULTS = 100
_ROWS_PER_CANDIDATE = 40
"""Scanning this many rows costs as much as one more candidate in the graph search."""
_SHORTLIST = 1.5
"""Rows for each result that a scan of the codes passes on to the exact vectors."""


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


def _by_scan(part: Part, vector: Vectors, count: int) -> tuple[Indices, Vectors]:
    segment, runs = part.segment, part.runs.tolist()
    if segment.codes is None:
        scores = np.concatenate([segment.vectors[start:stop] @ vector for start, stop in runs])
        best = _highest(scores, count)
        return part.rows(best), scores[best]
    rough = codes.rough_scores(*segment.codes, runs, vector)
    rows = part.rows(_highest(rough, math.ceil(_SHORTLIST * max(count, _LEAST_RESULTS))))
    return rows, segment.vectors[rows] @ vector


def _highest(scores: Vectors, count: int) -> Indices:
    """The positions of the ``count`` highest, and of any that tie with the last of them."""
    least = np.partition(scores, -count)[-count] if len(scores) > count else -np.inf
    return np.flatnonzero(scores >= least)


def _by_graph(part: Part, vector: Vectors, count: int) -> tuple[Indices, Vectors] | None:
    """Search the graph, or return None once a scan would be cheaper.

    hnswlib's own filter calls back into Python for every node. Widening the beam until it holds
    enough rows of the scope has the same effect: the scope never costs a result.
    """
    needed = int(_BEAM * max(count, _LEAST_RESULTS))
    beam = needed * len(part.segment) // part.size
    while beam * _ROWS_PER_CANDIDATE < part.size:
        graph = part.segment.graph
        found = graph.nearest(vector, beam) if graph else None
        if found is None:
            break
        inside = np.flatnonzero(part.holds(found[0]))
        if len(inside) >= 0.75 * needed:
            return found[0][inside[:count]], found[1][inside[:count]]
        beam = beam * needed // max(len(inside), 1)
    return None
