"""How well lessons and catalogue entries match a question's exact words, by variants of BM25."""

from typing import Any, NamedTuple

import numpy as np

from rageear.ranking.aggregate import Floats

_WORDS_PER_MENTION = 1_000
"""A lesson gets half a term's weight if it uses the term about once in so many words."""
_OTHER_FORM = 0.4
"""What another word with the same stem counts for."""
_HEADING_WEIGHT = 3
"""A word of a title, discipline or instructor counts as this many in a description."""
_UNSEEN = 10
"""So many documents without the term are assumed, or in a tiny catalogue no word would be rare."""
_SATURATION, _LENGTH_NORMALISATION = 1.2, 0.75
"""BM25's usual k1 and b, for the catalogue."""


class Counts(NamedTuple):
    of_stems: Floats
    """A row for each of the question's words, with the count of its stem in each document."""
    of_forms: Floats
    """The same for the word itself, singular or plural."""
    lengths: Any
    """The number of words in each document."""

    def weighted(self) -> Floats:
        return self.of_forms + _OTHER_FORM * (self.of_stems - self.of_forms)


class WordMatch:
    """A *share* is from 0 to 1: a score over the most that the question's terms could give."""

    def __init__(self, lessons: Counts, headings: Counts, descriptions: Counts) -> None:
        self.spoken: Floats = lessons.of_forms
        self.written: Floats = headings.of_forms + descriptions.of_forms
        """How often each word itself is in each lesson, and in each course's entry."""
        spoken, headed = lessons.weighted(), headings.weighted()
        written = _HEADING_WEIGHT * headed + descriptions.weighted()

        rarity = _rarity(spoken)
        saturated = spoken / (spoken + 0.5 + lessons.lengths / _WORDS_PER_MENTION)
        self.lesson_scores: Floats = _weighted(saturated, rarity)
        """About 1 for each rare term that a lesson dwells on."""
        self.lesson_shares: Floats = self.lesson_scores / (rarity.sum() or 1)

        # A few descriptions cannot tell that a word is common, but many hours of speech can.
        self.rarity: Floats = np.minimum(_rarity(written), rarity)
        weights = self.rarity / (self.rarity.sum() or 1)
        lengths = headings.lengths + descriptions.lengths
        relative = lengths * len(lengths) / (lengths.sum() or 1)
        damping = _SATURATION * (1 + _LENGTH_NORMALISATION * (relative - 1))
        self.entry_shares: Floats = _weighted(written / (written + damping), weights)
        """Of each course's title, disciplines, instructors and description together."""
        self.heading_shares: Floats = _weighted(np.minimum(headed, 1), weights)


def _rarity(counts: Floats) -> Floats:
    """Each term's inverse document frequency, scaled so that 1 is about that of the rarest."""
    documents, frequencies = counts.shape[1] + _UNSEEN, np.count_nonzero(counts, axis=1)
    return np.asarray(np.log(documents / (frequencies + 0.5)) / np.log(documents))


def _weighted(rows: Any, weights: Floats) -> Floats:
    """Not ``@``, which starts threads that keep spinning on the encoder's cores."""
    return np.asarray(np.einsum("td,t->d", rows, weights))
