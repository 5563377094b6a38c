"""The method ``hybrid``, which scores a course by four signals.

Similar passages, exact words and a similar description raise the score. The course's length lowers
it. Similarities are divided by their spread (standard deviation) in the store, so the constants
suit any model. ``benchmarks/tune_hybrid.py`` cross-validates the weights and measures each signal.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from rageear.ranking.aggregate import Floats, Indices, Membership

_SHARPNESS = 2.0
"""A passage's weight grows by a factor of exp(_SHARPNESS) for each spread of similarity."""
_LEAST_WORD_SPREAD = 0.25
"""Added to the spread of the BM25 scores, so that one stray mention is not an outstanding match."""
_LEAST_LENGTH = 0.1
"""This share of the mean length is added to each course's, so a very short course gains little."""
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


def passage_signal(similarities: Floats, lessons: Indices, membership: Membership) -> Floats:
    """``similarities`` are those of the retrieved chunks, best first, divided by the spread."""
    margin = _SHARPNESS * (similarities - similarities[-1:])
    return np.log1p(membership.total(lessons, np.exp(np.minimum(margin, _LARGEST_EXPONENT))))


def word_signal(matches: Floats, membership: Membership) -> Floats:
    """``matches`` is the BM25 score of each lesson with chunks; those are numbered first."""
    margin = np.zeros(membership.lesson_count)
    if len(matches):
        margin[: len(matches)] = matches / (matches.std() + _LEAST_WORD_SPREAD)
    return np.log1p(membership.total_of_all(np.exp(np.minimum(margin, _LARGEST_EXPONENT)) - 1))


def length_signal(chunks: Floats) -> Floats:
    """``chunks`` is the number of chunks in each course."""
    if not chunks.any():
        return np.zeros(len(chunks))
    mean = float(chunks[chunks > 0].mean())
    return -np.log(chunks / mean + _LEAST_LENGTH)


def shares(signals: Signals, ranked: Indices, transcribed: Indices) -> Floats:
    """Share a score of 1 among the courses in ``ranked``, given their weighted signals.

    ``transcribed`` are those of them that have chunks.
    """
    evidence = signals.passages + signals.words + signals.length
    if 0 < len(transcribed) < len(ranked):
        untranscribed = np.setdiff1d(ranked, transcribed, assume_unique=True)
        evidence[untranscribed] = _estimated_evidence(
            evidence, signals.description, untranscribed, transcribed
        )
    scores = np.zeros(len(evidence))
    if len(ranked):
        logarithms = (evidence + signals.description)[ranked]
        odds = np.exp(np.maximum(logarithms - logarithms.max(), -_LARGEST_EXPONENT))
        scores[ranked] = odds / odds.sum()
    return scores


def _estimated_evidence(
    evidence: Floats, description: Floats, untranscribed: Indices, transcribed: Indices
) -> Floats:
    """Estimate the evidence of courses without transcripts, from how their descriptions rank.

    If n transcribed courses have a better description, the estimate is halfway between the
    (n + 1)-th and (n + 2)-th best evidence. It errs low, so that real passages come first.
    """
    better = np.searchsorted(np.sort(-description[transcribed]), -description[untranscribed])
    known = np.sort(evidence[transcribed])[::-1]
    estimates: Floats = np.interp(better + 0.5, np.arange(len(known)), known)
    return estimates
