"""How well lessons and catalogue entries match a question's exact words, by variants of BM25."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from rageear.ranking.aggregate import Floats

_WORDS_PER_MENTION = 1_000
"""A lesson gets half a term's weight if it uses the term about once in so many words."""
_HEADING_WEIGHT = 3
"""A word of a title, discipline or instructor counts as this many in a description."""
_UNSEEN = 10
"""So many documents without the term are assumed, or in a tiny catalogue no word would be rare."""
_SATURATION, _LENGTH_NORMALISATION = 1.2, 0.75
"""BM25's usual k1 and b, for the catalogue."""


class Counts(NamedTuple):
    of_terms: Floats
    """A row for each of the question's terms, with its count in each document."""
    lengths: Any
    """The number of words in each document."""


class WordMatch:
    """A *share* is from 0 to 1: a score over the most that the question's terms could give."""

    def __init__(self, lessons: Counts, headings: Counts, descriptions: Counts) -> None:
        self.spoken = lessons.of_terms
        self.headings = headings.of_terms
        self.written = _HEADING_WEIGHT * headings.of_terms + descriptions.of_terms

        rarity = _rarity(self.spoken)
        saturated = self.spoken / (self.spoken + 0.5 + lessons.lengths / _WORDS_PER_MENTION)
        self.lesson_scores: Floats = _weighted(saturated, rarity)
        """About 1 for each rare term that a lesson dwells on."""
        self.lesson_shares: Floats = self.lesson_scores / (rarity.sum() or 1)

        # A few descriptions cannot tell that a word is common, but many hours of speech can.
        self.rarity: Floats = np.minimum(_rarity(self.written), rarity)
        weights = self.rarity / (self.rarity.sum() or 1)
        lengths = headings.lengths + descriptions.lengths
        relative = lengths * len(lengths) / (lengths.sum() or 1)
        damping = _SATURATION * (1 + _LENGTH_NORMALISATION * (relative - 1))
        self.entry_shares: Floats = _weighted(self.written / (self.written + damping), weights)
        """Of each course's title, disciplines, instructors and description together."""
        self.heading_shares: Floats = _weighted(self.headings > 0, weights)


def _rarity(counts: Floats) -> Floats:
    """Each term's inverse document frequency, scaled so that 1 is about that of the rarest."""
    documents, frequencies = counts.shape[1] + _UNSEEN, np.count_nonzero(counts, axis=1)
    return np.asarray(np.log(documents / (frequencies + 0.5)) / np.log(documents))


def _weighted(rows: Any, weights: Floats) -> Floats:
    """Not ``@``, which starts threads that keep spinning on the encoder's cores."""
    return np.asarray(np.einsum("td,t->d", rows, weights))
