"""Score and rank the courses in a scope, by one of the methods."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

import numpy as np

from rageear import suggestions
from rageear.errors import QueryError
from rageear.ranking import aggregate, hybrid
from rageear.ranking.aggregate import Factors, Floats, Indices
from rageear.retrieval.hits import Hits

DEFAULT_METHOD = "hybrid"
"""What ``recommend`` uses. ``rgf:search`` uses the paper's method unless told otherwise."""

METHODS: dict[str, Callable[[Ranking], Floats]] = {
    "hybrid": lambda ranking: ranking.hybrid_scores(hybrid.Weights()),
    "ragear": lambda ranking: ranking.factors.product(),
    "sump": lambda ranking: ranking.factors.global_evidence,
    "metadata": lambda ranking: ranking.hits.question.descriptions,
}


def check_method(method: str) -> None:
    if method not in METHODS:
        raise QueryError(f'There is no method "{method}".{suggestions.near(method, METHODS)}')


class Ranking:
    """The courses' scores and order. A course is given by its number in the index."""

    def __init__(self, hits: Hits, method: str, smoothing: float) -> None:
        self.hits: Hits = hits
        self.method = method
        self._index = hits.index
        self._smoothing = smoothing

    @cached_property
    def scores(self) -> Floats:
        """The score of each course. A course is ranked if its score is above 0."""
        in_scope = self.hits.scope.courses
        if not in_scope.any():
            return np.zeros(len(self._index.courses))
        # A lesson shared with a course out of scope gives that course evidence too.
        return np.where(in_scope, METHODS[self.method](self), 0)

    @cached_property
    def order(self) -> Indices:
        """The ranked courses, best first."""
        return aggregate.best_first(self.scores)

    @cached_property
    def ranks(self) -> Indices:
        """The rank of each course, from 1. A course that is not ranked has 0."""
        ranks = np.zeros(len(self.scores), np.intp)
        ranks[self.order] = np.arange(1, len(self.order) + 1)
        return ranks

    @cached_property
    def factors(self) -> Factors:
        hits, membership = self.hits, self._index.membership
        return aggregate.factors(hits.similarities, hits.lessons, membership, self._smoothing)

    def hybrid_scores(self, weights: hybrid.Weights) -> Floats:
        """A course is ranked if it has a retrieved chunk, a word in common or no transcript."""
        signals, transcribed = self._signals, self._index.transcribed
        ranked = self.hits.scope.courses & ((signals.passages + signals.words > 0) | ~transcribed)
        return hybrid.shares(
            signals.weighted(weights), ranked.nonzero()[0], (ranked & transcribed).nonzero()[0]
        )

    def explain(self, course: int) -> dict[str, float]:
        """The parts of a course's ``hybrid`` score: logarithms, whose sum orders the courses."""
        parts = vars(self._signals.weighted(hybrid.Weights()))
        names = parts if self._index.transcribed[course] else ["description"]
        return {name: float(parts[name][course]) for name in names}

    @cached_property
    def _signals(self) -> hybrid.Signals:
        hits, index = self.hits, self._index
        spread, descriptions = index.calibration.spread, hits.question.descriptions
        return hybrid.Signals(
            hybrid.passage_signal(hits.similarities / spread, hits.lessons, index.membership),
            hits.question.word_signal,
            (descriptions - descriptions.mean()) / spread,
            index.length_signal,
        )
