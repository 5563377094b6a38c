"""Judge which courses are good matches for a question, and not merely the nearest.

A logistic regression gives the odds that the catalogue teaches what was asked, from its best
course. If it does, the courses that score nearly as well are good too. ``benchmarks/fit.py`` fits
the weights.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from rageear.ranking.aggregate import Floats, Mask, Membership


class Clues(NamedTuple):
    """Each has a value for every course. Similarities are in the model's unit."""

    passage: Floats
    """How similar the course's best passage is, beyond a description of anything."""
    passages: Floats
    """The signal of ``hybrid``, from no more than a tenth of the catalogue's chunks."""
    description: Floats
    """How similar its description is, beyond a description of anything."""
    description_lead: Floats
    """The same, beyond the other descriptions in the catalogue."""
    lessons: Floats
    """What share of the question's words its lessons dwell on, and in how many of them."""
    rare_words: Floats
    """How many rare words of the question its best lesson dwells on."""
    entry: Floats
    """What share of the question's words its catalogue entry has."""
    heading: Floats
    """The same for its title, disciplines and instructors."""
    specific: Floats
    """How far the question reads like the content of a course, and not like asking for one."""
    elsewhere: Floats
    """How similar the nearest reference description is: a subject that the catalogue may lack."""
    terms: Floats
    """The logarithm of the number of the question's terms. Many are seldom all found."""
    courses: Floats
    chunks: Floats
    """The logarithms of their numbers in the catalogue. Among many, one is similar by chance."""
    constant: Floats


WORD_CLUES = ("lessons", "rare_words", "entry", "heading")
"""These mean nothing if the question is in another language than the course."""


WEIGHTS = {
    "passage": (4.01, 0, 4.73, 0),
    "passages": (0.18, 0, 0.45, 0),
    "description": (2.03, 1.31, 3.29, 1.72),
    "description_lead": (0, 4.95, 0, 5.86),
    "lessons": (4.09, 0, 0, 0),
    "rare_words": (2.26, 0, 0, 0),
    "entry": (0, 3.39, 0, 0),
    "heading": (2.66, 0, 0, 0),
    "specific": (8.2, 4.11, 9.64, 4.67),
    "elsewhere": (-2.6, -1.65, -2.08, -1.29),
    "terms": (0, 0.8, 0, 0.53),
    "courses": (0, -0.55, 0, -0.59),
    "chunks": (-0.59, 0, -0.32, 0),
    "constant": (-1.81, -0.26, -3.37, -0.4),
}
"""Of each clue: for a course with transcripts, for one without, and the same two in another
language than the question. With these, log-odds above 0 are good."""


class Judge(NamedTuple):
    weights: Mapping[str, tuple[float, ...]] = WEIGHTS
    margin: float = 1.2
    """A course is as good as the best if the logarithm of its score is at most this much lower."""
    least: float = -1
    """It needs these log-odds too."""
    certain: float = 2
    """With these log-odds, a course is good however far others are ahead."""


_LESSON_SHARPNESS = 6


def lesson_clue(shares: Floats, membership: Membership) -> Floats:
    """About the share of a course's best lesson, and more if it has several like that."""
    mass = membership.total_of_all(np.expm1(_LESSON_SHARPNESS * shares))
    return np.asarray(np.log1p(mass) / _LESSON_SHARPNESS)


def log_odds(clues: Clues, recorded: Mask, foreign: Mask, judge: Judge) -> Floats:
    """``foreign`` are the courses that may be in another language than the question."""
    sums = np.einsum("ck,cn->kn", [judge.weights[name] for name in Clues._fields], np.array(clues))
    with_words, without = np.where(recorded, sums[::2], sums[1::2])
    return np.asarray(np.where(foreign, np.maximum(with_words, without), with_words))


def good(logarithms: Floats, odds: Floats, leaders: list[int], judge: Judge) -> Mask:
    """``logarithms`` are those of the scores, and ``leaders`` the best course of each kind."""
    best = [logarithms[leader] for leader in leaders if odds[leader] > 0]
    is_near = logarithms >= max(best, default=np.inf) - judge.margin
    return np.asarray((is_near & (odds > judge.least)) | (odds > judge.certain))
