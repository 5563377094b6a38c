"""Exact words: which lessons use each term, and how well each lesson matches a question."""

from __future__ import annotations

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate, count
from pathlib import Path

import numpy as np

from rageear.ranking import words
from rageear.ranking.aggregate import Floats, Indices
from rageear.retrieval.arrays import load_array
from rageear.retrieval.segment import Segment

_TITLE_WEIGHT = 10
"""A word of a lesson's title counts as this many spoken ones."""
_SATURATION = 6
"""BM25's k1. A lecture is long, and repeats what it is really about."""
_LENGTH_NORMALISATION = 0.75
_TERM = f"<U{words.TERM_LETTERS}"


def write_postings(folder: Path, lessons: Iterable[tuple[str, str]]) -> None:
    """Index the title and the transcript of each lesson of the segment in ``folder``."""
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    terms, counts, sizes, lengths = array("i"), array("i"), [], []
    for title, transcript in lessons:
        found = words.count_terms(transcript)
        found.update({term: _TITLE_WEIGHT * n for term, n in words.count_terms(title).items()})
        terms.extend(map(numbers.__getitem__, found))
        counts.extend(found.values())
        sizes.append(len(found))
        lengths.append(found.total())
    vocabulary, places = np.unique(np.array(list(numbers), dtype=_TERM), return_inverse=True)
    sorted_terms = places[np.asarray(terms)]
    owners = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    order = np.argsort(sorted_terms, kind="stable")
    np.save(folder / "terms.npy", vocabulary)
    np.save(folder / "term-ends.npy", np.append(0, np.cumsum(np.bincount(sorted_terms))))
    np.save(folder / "postings.npy", np.stack([owners[order], np.asarray(counts)[order]]))
    np.save(folder / "lesson-lengths.npy", np.array(lengths))


class _Postings:
    """A segment's terms in order, each with the lessons that use it and how often."""

    def __init__(self, folder: Path) -> None:
        self._terms = load_array(folder / "terms.npy")
        self._ends = load_array(folder / "term-ends.npy")
        self._postings = load_array(folder / "postings.npy")
        self.lengths = load_array(folder / "lesson-lengths.npy")

    def of(self, terms: np.ndarray) -> tuple[Indices, Indices, Indices]:
        """For each use of one of ``terms``: the term's position, the lesson, and the count."""
        starts = self._ends[self._terms.searchsorted(terms)]
        stops = self._ends[self._terms.searchsorted(terms, "right")]
        spans = zip(starts.tolist(), stops.tolist(), strict=True)
        found = np.concatenate([self._postings[:, a:b] for a, b in spans], axis=1, dtype=np.intp)
        return np.arange(len(terms)).repeat(stops - starts), found[0], found[1]


class Lexicon:
    """BM25 over a version's lessons. Its statistics leave out the dead lessons of the segments.

    ``slots`` gives the place of each live lesson among all those of the segments.
    """

    def __init__(self, segments: Sequence[Segment], slots: Indices) -> None:
        self._postings = [_Postings(segment.folder) for segment in segments]
        self._offsets = [0, *accumulate(len(postings.lengths) for postings in self._postings)]
        self._slots = slots
        lengths = np.concatenate([[], *(postings.lengths for postings in self._postings)])
        relative = lengths * len(slots) / max(lengths[slots].sum(), 1)
        self._damping = _SATURATION * (1 + _LENGTH_NORMALISATION * (relative - 1))
        self._alive = np.zeros(len(lengths))
        self._alive[slots] = 1

    def matches(self, terms: Sequence[str]) -> Floats:
        """The score of each lesson that has chunks."""
        if not (terms and len(self._slots)):
            return np.zeros(len(self._slots))
        wanted = np.array(terms, dtype=_TERM)
        found = [postings.of(wanted) for postings in self._postings]
        for (_, lessons, _), offset in zip(found[1:], self._offsets[1:], strict=False):
            lessons += offset
        term, slot, counts = found[0] if len(found) == 1 else np.concatenate(found, axis=1)
        users = np.bincount(term, self._alive[slot], len(terms))
        rarity = np.log((len(self._slots) + 1) / (users + 0.5))
        weights = rarity[term] * counts / (counts + self._damping[slot])
        scores = np.bincount(slot, weights, len(self._alive))[self._slots]
        return scores.astype(np.float64, copy=False)
