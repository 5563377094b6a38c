"""The chunks in a scope that lie nearest to a vector.

Products are taken with ``vecdot``: ``@`` wakes threads that go on spinning on the encoder's cores.
"""

from __future__ import annotations

import math

import numpy as np

from rageear.ranking.aggregate import Floats, Indices
from rageear.retrieval.arrays import Vectors
from rageear.retrieval.index import Part, Scope
from rageear.retrieval.scanning import about_the_highest, highest
from rageear.retrieval.sieve import Sieve

_WIDE = 0.9
"""The share of a segment from which a scope is searched through the graph."""
_BEAM, _AT_ROWS, _GROWTH = 4.5, 50_000, 0.55
"""Candidates for each result that give a recall of 0.98 at this size, and how that grows."""
_FROM_SKETCHES = 2
"""Beams' worth of rows that a scan of the sketches passes on to the codes."""
_FROM_CODES = 1.5
"""Rows for each result that the codes pass on to the exact vectors."""
_LEAST_RESULTS = 100


def nearest(scope: Scope, vector: Vectors, count: int) -> tuple[Indices, Floats]:
    """The best ``count`` rows of the scope with their similarities, best first, ties by row."""
    rows, similarities = [np.empty(0, np.intp)], [np.empty(0, np.float32)]
    for part in scope.parts:
        found, scores = _in_part(part, vector, max(count, _LEAST_RESULTS))
        rows.append(found + part.offset)
        similarities.append(scores)
    all_rows, all_similarities = np.concatenate(rows), np.concatenate(similarities)
    best = np.lexsort((all_rows, -all_similarities))[:count]
    return all_rows[best], all_similarities[best].astype(np.float64)


def _in_part(part: Part, vector: Vectors, count: int) -> tuple[Indices, Vectors]:
    """Some rows that include the best ``count``, with their exact similarities."""
    vectors, sieve = part.segment.vectors, part.segment.sieve
    if sieve is None:
        scores = np.concatenate(
            [np.vecdot(vectors[start:stop], vector) for start, stop in part.pairs]
        )
        best = highest(scores, count)
        return part.rows(best), scores[best]
    rows = _shortlist(part, sieve, sieve.sketch(vector), count)
    rows = rows[highest(sieve.codes.scores(rows, vector), math.ceil(_FROM_CODES * count))]
    return rows, np.vecdot(vectors[rows], vector)


def _shortlist(part: Part, sieve: Sieve, sketch: Vectors, count: int) -> Indices:
    """The rows with the nearest sketches: enough of them to hold the best ``count`` vectors."""
    beam = math.ceil(_BEAM * count * max(1, part.size / _AT_ROWS) ** _GROWTH)
    if (share := part.size / len(part.segment)) >= _WIDE:
        # hnswlib's own filter calls Python for every node. A wider beam has the same effect,
        # unless the scope leaves out the question's neighbourhood; then it is scanned after all.
        rows = sieve.graph.nearest(sketch, int(beam / share))
        if len(inside := rows[part.holds(rows)]) >= 0.75 * beam:
            return inside
    rough = sieve.sketches.scan(part.pairs, sketch)
    return part.rows(about_the_highest(rough, _FROM_SKETCHES * beam))
