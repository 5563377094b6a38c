"""The exact words of the lessons."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from rageear.ranking import words
from rageear.ranking.aggregate import Floats, Indices
from rageear.retrieval.postings import Postings
from rageear.retrieval.segment import Segment

_TITLE_WEIGHT = 10
"""A word of a lesson's title counts as this many spoken ones."""
_FILES = ("terms.npy", "term-ends.npy", "postings.npy", "lesson-lengths.npy")


def write_postings(folder: Path, lessons: Iterable[tuple[str, str]]) -> None:
    """Index the title and the transcript of each lesson of the segment in ``folder``."""

    def terms(title: str, transcript: str) -> Counter[str]:
        found = words.count_terms(transcript)
        found.update({term: _TITLE_WEIGHT * n for term, n in words.count_terms(title).items()})
        return found

    Postings.of(terms(*lesson) for lesson in lessons).save(folder / name for name in _FILES)


class Lexicon:
    """Of a version's lessons that have chunks.

    ``slots`` gives the place of each among the live and dead lessons of the segments.
    """

    def __init__(self, segments: Sequence[Segment], slots: Indices) -> None:
        self.postings = [Postings.load(s.folder / name for name in _FILES) for s in segments]
        self._slots = slots
        self.lengths: Floats = np.concatenate([[], *(p.lengths for p in self.postings)])[slots]

    def counts(self, terms: Sequence[str]) -> Floats:
        """A row for each term, with its count in each lesson."""
        of_segments = (postings.counts(terms) for postings in self.postings)
        return np.hstack([np.empty((len(terms), 0)), *of_segments]).take(self._slots, axis=1)
