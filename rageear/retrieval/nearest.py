"""Find the chunks in a scope that are nearest to a vector.

A small segment is scanned exactly. A large one is searched in three steps: projected vectors pick
candidates, 8-bit vectors narrow them down, and exact vectors rank them.

Products use ``vecdot``, because ``@`` starts threads that keep spinning on the encoder's cores.
"""

import math

import numpy as np

from rageear.ranking.aggregate import Floats, Indices
from rageear.retrieval.arrays import Vectors
from rageear.retrieval.candidates import CandidateIndex
from rageear.retrieval.index import Part, Scope
from rageear.retrieval.scanning import about_the_highest, highest

_WIDE = 0.9
"""A scope that covers at least this share of a segment is searched with HNSW."""
_BEAM, _AT_ROWS, _GROWTH = 4.5, 50_000, 0.55
"""A recall of 0.98 takes _BEAM candidates for each result at _AT_ROWS rows. In a larger scope,
that number grows with the rows to the power of _GROWTH."""
_SCAN_BEAMS = 2
"""A scan of the projected vectors keeps this many times the beam as candidates."""
_EXACT_PER_RESULT = 1.5
"""The 8-bit vectors keep this many rows for each result, for the exact vectors to rank."""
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
    vectors, index = part.segment.vectors, part.segment.candidate_index
    if index is None:
        scores = np.concatenate(
            [np.vecdot(vectors[start:stop], vector) for start, stop in part.pairs]
        )
        best = highest(scores, count)
        return part.rows(best), scores[best]
    rows = _candidates(part, index, index.project(vector), count)
    rows = rows[highest(index.whole.scores(rows, vector), math.ceil(_EXACT_PER_RESULT * count))]
    return rows, np.vecdot(vectors[rows], vector)


def _candidates(part: Part, index: CandidateIndex, projected: Vectors, count: int) -> Indices:
    """The rows with the nearest projected vectors: enough to include the best ``count`` rows."""
    beam = math.ceil(_BEAM * count * max(1, part.size / _AT_ROWS) ** _GROWTH)
    if (share := part.size / len(part.segment)) >= _WIDE:
        # hnswlib's own filter calls Python for every node. A wider beam has the same effect,
        # unless the scope leaves out the question's neighbourhood; then it is scanned after all.
        rows = index.hnsw.nearest(projected, int(beam / share))
        if len(inside := rows[part.holds(rows)]) >= 0.75 * beam:
            return inside
    rough = index.projected.scan(part.pairs, projected)
    return part.rows(about_the_highest(rough, _SCAN_BEAMS * beam))
