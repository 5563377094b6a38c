"""Exact words: which lessons use each term, and how well each lesson matches a question."""

from __future__ import annotations

import math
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
"""BM25's k1. It is high because a lecture is long and repeats its main terms."""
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

    def of(self, terms: np.ndarray) -> list[np.ndarray]:
        """For each of ``terms``, a row of lessons and a row of counts."""
        starts = self._ends[self._terms.searchsorted(terms)].tolist()
        stops = self._ends[self._terms.searchsorted(terms, "right")].tolist()
        return [self._postings[:, start:stop] for start, stop in zip(starts, stops, strict=True)]


class Lexicon:
    """BM25 over a version's lessons. Its statistics leave out the dead lessons of the segments.

    ``slots`` gives the place of each live lesson among all those of the segments.
    """

    def __init__(self, segments: Sequence[Segment], slots: Indices) -> None:
        self._postings = [_Postings(segment.folder) for segment in segments]
        self._offsets = [0, *accumulate(len(postings.lengths) for postings in self._postings)]
        self._slots = slots
        lengths = np.concatenate([[], *(postings.lengths for postings in self._postings)])[slots]
        relative = lengths * len(slots) / max(lengths.sum(), 1)
        self._damping = np.full(self._offsets[-1], np.inf)  # so a dead lesson scores 0
        self._damping[slots] = _SATURATION * (1 + _LENGTH_NORMALISATION * (relative - 1))

    def matches(self, terms: Sequence[str]) -> Floats:
        """The score of each lesson that has chunks."""
        wanted, scores = np.array(terms, dtype=_TERM), np.zeros(len(self._damping))
        for uses in zip(*(postings.of(wanted) for postings in self._postings), strict=True):
            moved = [own[0] + offset for own, offset in zip(uses, self._offsets, strict=False)]
            slots = np.concatenate(moved, dtype=np.intp)
            counts = np.concatenate([own[1] for own in uses], dtype=np.float64)
            weights = counts / (counts + self._damping.take(slots))
            idf = math.log((len(self._slots) + 1) / (np.count_nonzero(weights) + 0.5))
            np.add.at(scores, slots, idf * weights)
        return scores.take(self._slots)
