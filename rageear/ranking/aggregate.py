"""The RAGEAR aggregator: from ranked chunks to the three factors of each course."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


class Membership:
    """Which courses each lesson belongs to. Courses and lessons are numbered from 0."""

    def __init__(self, lessons_of: Sequence[Sequence[int]], lesson_count: int) -> None:
        self.lesson_count = lesson_count
        self.sizes = np.array([len(lessons) for lessons in lessons_of], dtype=np.intp)
        """L(C), for each course."""
        lessons = np.fromiter(chain.from_iterable(lessons_of), dtype=np.intp)
        order = np.argsort(lessons, kind="stable")
        self.lessons = lessons[order]
        self.courses = np.repeat(np.arange(len(lessons_of)), self.sizes)[order]
        self._starts = np.searchsorted(self.lessons, np.arange(lesson_count + 1))
        self._is_one_to_one = np.array_equal(self.lessons, np.arange(lesson_count))

    def course_pairs(self, lessons: Indices) -> tuple[Indices, Indices]:
        """A pair (position in ``lessons``, course) for every course of each of ``lessons``."""
        if self._is_one_to_one:
            return np.arange(len(lessons)), self.courses[lessons]
        first = self._starts[lessons]
        counts = self._starts[lessons + 1] - first
        positions = np.repeat(np.arange(len(lessons)), counts)
        within = np.arange(len(positions)) - (np.cumsum(counts) - counts)[positions]
        return positions, self.courses[first[positions] + within]

    def total(self, lessons: Indices, values: Floats) -> Floats:
        """For each course, the sum of the ``values`` whose lesson is one of its own."""
        positions, courses = self.course_pairs(lessons)
        totals = np.bincount(courses, weights=values[positions], minlength=len(self.sizes))
        return totals.astype(np.float64, copy=False)

    def total_of_all(self, values: Floats) -> Floats:
        """As :meth:`total`, given the values of the first lessons. The others have 0."""
        count = self._starts[len(values)]
        totals = np.bincount(self.courses[:count], values[self.lessons[:count]], len(self.sizes))
        return totals.astype(np.float64, copy=False)

    def highest_of_all(self, values: Floats) -> Floats:
        """Likewise, the highest value for each course."""
        count, highest = self._starts[len(values)], np.zeros(len(self.sizes))
        np.maximum.at(highest, self.courses[:count], values[self.lessons[:count]])
        return highest


@dataclass(frozen=True)
class Factors:
    """GE, RE and LC, each with a value for every course."""

    global_evidence: Floats
    ranked_evidence: Floats
    lesson_coverage: Floats

    def product(self) -> Floats:
        """RS, the paper's score."""
        return self.global_evidence * self.ranked_evidence * self.lesson_coverage


def factors(
    similarities: Floats, lessons: Indices, membership: Membership, smoothing: float
) -> Factors:
    """Aggregate retrieved chunks, given best first by their similarities and lessons."""
    evidence = np.maximum(similarities, 0)
    weights = 1 / (smoothing + np.arange(1, len(lessons) + 1))
    covered, best = np.unique(lessons, return_index=True)
    return Factors(
        membership.total(lessons, evidence) / (evidence.sum() or 1),
        membership.total(lessons, weights) / (weights.sum() or 1),
        membership.total(covered, weights[best]) / np.maximum(membership.sizes, 1),
    )


def best_first(scores: Floats) -> Indices:
    """The positions of the scores above 0, highest first; equal ones keep their order."""
    positive = np.flatnonzero(scores > 0)
    return positive[np.argsort(-scores[positive], kind="stable")]
