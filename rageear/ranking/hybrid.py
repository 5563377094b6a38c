"""The method ``hybrid``, which scores a course by five signals.

Similar passages, exact words in its lessons, a similar description and exact words in its
catalogue entry raise the score. The course's length lowers it. Similarities are in a unit that is
measured for each model, so the constants suit any. ``benchmarks/fit.py`` fits the weights.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from rageear.ranking.aggregate import Floats, Indices, Mask, Membership

_SHARPNESS = 8.0
"""A passage's weight grows by a factor of exp(_SHARPNESS) for each unit of similarity."""
_LEAST_WORD_SPREAD = 0.04
"""Added to the spread of the lessons' scores, so that one stray mention does not stand out."""
_LEAST_LENGTH = 0.1
"""This share of the mean length is added to each course's, so a very short course gains little."""
_LARGEST_EXPONENT = 600.0


class Signals(NamedTuple):
    """Each has a value for every course."""

    passages: Floats
    words: Floats
    description: Floats
    catalogue: Floats
    length: Floats
    """Negative: the longer a course, the more evidence it collects by chance."""


class Weights(NamedTuple):
    """Of the signals, for courses with transcripts and for those without."""

    recorded: tuple[float, ...] = (0.61, 0.3, 0.86, 0.01, 0.48)
    unrecorded: tuple[float, ...] = (0, 0, 5.54, 0.6, 0)
    between: tuple[float, ...] = (0.65, 0.61, -0.8)
    """How far each of the two kinds moves with the judgement of its best course, and the head
    start of the first kind."""


def passage_signal(similarities: Floats, lessons: Indices, membership: Membership) -> Floats:
    """``similarities`` are those of the retrieved chunks, best first, in the model's unit."""
    margin = _SHARPNESS * (similarities - similarities[-1:])
    return np.log1p(membership.total(lessons, np.exp(np.minimum(margin, _LARGEST_EXPONENT))))


def word_signal(scores: Floats, membership: Membership) -> Floats:
    """``scores`` are those of the lessons with chunks."""
    margin = scores / (scores.std() + _LEAST_WORD_SPREAD) if len(scores) else scores
    return np.log1p(membership.total_of_all(np.expm1(np.minimum(margin, _LARGEST_EXPONENT))))


def length_signal(chunks: Floats) -> Floats:
    """``chunks`` is the number of chunks in each course."""
    if not chunks.any():
        return np.zeros(len(chunks))
    mean = float(chunks[chunks > 0].mean())
    return -np.log(chunks / mean + _LEAST_LENGTH)


def parts(signals: Signals, recorded: Mask, weights: Weights) -> Floats:
    """A row for each signal, with its weighted value for each course."""
    chosen = np.where(recorded[:, None], weights.recorded, weights.unrecorded)
    return np.asarray(np.array(signals) * chosen.T)


def leaders(sums: Floats, recorded: Mask, ranked: Mask) -> list[int]:
    """The best ranked course with transcripts and the best without, where there is one."""
    kinds = ranked & recorded, ranked & ~recorded
    return [int(np.where(kind, sums, -np.inf).argmax()) for kind in kinds if kind.any()]


def merged(sums: Floats, recorded: Mask, ranked: Mask, odds: Floats, weights: Weights) -> Floats:
    """The logarithms of the scores; minus infinity for a course that is not ``ranked``.

    The ``sums`` of the parts compare only courses of one kind, with transcripts or without. So each
    kind is placed by the ``odds`` that its best course is a good match.
    """
    logarithms = np.where(ranked, sums, -np.inf)
    for leader in leaders(sums, recorded, ranked):
        with_transcripts, without, head_start = weights.between
        level = (
            with_transcripts * odds[leader] + head_start
            if recorded[leader]
            else without * odds[leader]
        )
        logarithms[recorded == recorded[leader]] += level - sums[leader]
    return logarithms


def shares(logarithms: Floats, ahead: Iterable[Mask] = ()) -> Floats:
    """Share a score of 1 among the ranked courses. Each of ``ahead`` in turn moves to the front."""
    if not (ranked := logarithms > -np.inf).any():
        return np.zeros(len(logarithms))
    for chosen in ahead:
        behind = logarithms.max(where=~chosen, initial=-np.inf)
        last = logarithms.min(where=chosen & ranked, initial=np.inf)
        logarithms = logarithms + chosen * max(behind - last + 0.01, 0)
    odds = ranked * np.exp(np.maximum(logarithms - logarithms.max(), -_LARGEST_EXPONENT))
    return np.asarray(odds / odds.sum())
