"""The method ``hybrid``: near passages, exact words and the description, over the course's length.

Similarities enter only in units of the store's own spread, so no constant belongs to one model.
``benchmarks/tune_hybrid.py`` cross-validates the weights and shows what each part is worth.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from rageear.ranking.aggregate import Floats, Indices, Membership

_SHARPNESS = 2.0
"""A passage that is nearer by one spread counts e to this power times as much."""
_LEAST_WORD_SPREAD = 0.25
"""Without it, one stray mention of the only known word would look like an outstanding match."""
_LEAST_LENGTH = 0.1
"""Added to each course's length, as a share of the mean: a stub gains little by being short."""
_LARGEST_EXPONENT = 600.0


@dataclass(frozen=True)
class Weights:
    passages: float = 0.7
    words: float = 0.35
    description: float = 0.25
    length: float = 1.0


@dataclass(frozen=True)
class Signals:
    """Natural logarithms, each with a value for every course."""

    passages: Floats
    words: Floats
    description: Floats
    length: Floats
    """Negative: the longer a course, the more evidence it collects by chance."""

    def weighted(self, weights: Weights) -> Signals:
        return Signals(**{name: getattr(weights, name) * v for name, v in vars(self).items()})


def passage_signal(nearness: Floats, lessons: Indices, membership: Membership) -> Floats:
    """``nearness`` is the similarity of each retrieved chunk, best first, in spreads."""
    lead = _SHARPNESS * (nearness - nearness[-1:])
    return np.log1p(membership.total(lessons, np.exp(np.minimum(lead, _LARGEST_EXPONENT))))


def word_signal(matches: Floats, membership: Membership) -> Floats:
    """``matches`` is the BM25 score of each lesson with chunks; those are numbered first."""
    lead = np.zeros(membership.lesson_count)
    if len(matches):
        lead[: len(matches)] = matches / (matches.std() + _LEAST_WORD_SPREAD)
    return np.log1p(membership.total_of_all(np.exp(np.minimum(lead, _LARGEST_EXPONENT)) - 1))


def length_signal(chunks: Floats) -> Floats:
    """``chunks`` is how many each course has."""
    if not chunks.any():
        return np.zeros(len(chunks))
    mean = float(chunks[chunks > 0].mean())
    return -np.log(chunks / mean + _LEAST_LENGTH)


def shares(signals: Signals, ranked: Indices, transcribed: Indices) -> Floats:
    """Share a score of 1 among the courses in ``ranked``, given their weighted signals.

    ``transcribed`` are those of them that have chunks.
    """
    heard = signals.passages + signals.words + signals.length
    if 0 < len(transcribed) < len(ranked):
        unheard = np.setdiff1d(ranked, transcribed, assume_unique=True)
        heard[unheard] = _by_description(heard, signals.description, unheard, transcribed)
    scores = np.zeros(len(heard))
    if len(ranked):
        logarithms = (heard + signals.description)[ranked]
        odds = np.exp(np.maximum(logarithms - logarithms.max(), -_LARGEST_EXPONENT))
        scores[ranked] = odds / odds.sum()
    return scores


def _by_description(
    heard: Floats, description: Floats, unheard: Indices, transcribed: Indices
) -> Floats:
    """What the missing transcripts would have shown, were the descriptions a fair guide.

    With n better descriptions among the transcribed courses, a course is put halfway between
    their (n + 1)-th and (n + 2)-th best evidence: where in doubt, real passages come first.
    """
    better = np.searchsorted(np.sort(-description[transcribed]), -description[unheard])
    evidence = np.sort(heard[transcribed])[::-1]
    borrowed: Floats = np.interp(better + 0.5, np.arange(len(evidence)), evidence)
    return borrowed
