"""Score and rank the courses in a scope, by one of the methods."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from rageear import suggestions
from rageear.errors import QueryError
from rageear.messages import joined, message
from rageear.ranking import aggregate
from rageear.ranking.aggregate import Factors, Floats, Indices
from rageear.ranking.hybrid import Signals
from rageear.retrieval.hits import Hits
from rageear.retrieval.matches import Matches

DEFAULT_METHOD = "hybrid"
"""What ``recommend`` uses. ``rgf:search`` uses the paper's method unless told otherwise."""

METHODS: dict[str, Callable[[Ranking], Floats]] = {
    "hybrid": lambda ranking: ranking.matches.scores(ranking.hits),
    "ragear": lambda ranking: ranking.factors.product(),
    "sump": lambda ranking: ranking.factors.global_evidence,
    "metadata": lambda ranking: ranking.hits.question.descriptions,
}


def check_method(method: str) -> None:
    if method not in METHODS:
        unknown = message('There is no method "%(method)s".', method=method)
        raise QueryError(joined("", [unknown, suggestions.near(method, METHODS)]))


class Ranking:
    """The courses' scores and order. A course is given by its number in the index."""

    def __init__(self, matches: Matches, hits: Hits, method: str, smoothing: float) -> None:
        self.matches: Matches = matches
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
        """The ranked courses, best first. Of those that share a place, only the best."""
        order = aggregate.best_first(self.scores)
        return order[np.sort(np.unique(self._places[order], return_index=True)[1])]

    @cached_property
    def ranks(self) -> Indices:
        """The rank of each course, from 1. A course that is not ranked has 0."""
        ranks = np.zeros(len(self.scores), np.intp)
        ranks[self._places[self.order]] = np.arange(1, len(self.order) + 1)
        return np.asarray(ranks[self._places] * (self.scores > 0))

    @cached_property
    def factors(self) -> Factors:
        hits, membership = self.hits, self._index.membership
        return aggregate.factors(hits.similarities, hits.lessons, membership, self._smoothing)

    def equivalents(self, course: int) -> list[int]:
        """The other courses in scope that share its place."""
        same = (self._places == self._places.item(course)).nonzero()[0].tolist()
        return [other for other in same if other != course and self.scores.item(other) > 0]

    def explain(self, course: int) -> dict[str, float]:
        """The parts of a course's ``hybrid`` score, as logarithms."""
        parts = zip(Signals._fields, self.matches.parts(self.hits)[:, course].tolist(), strict=True)
        shown = Signals._fields if self._index.transcribed[course] else ("description", "catalogue")
        return {name: value for name, value in parts if name in shown}

    @cached_property
    def _places(self) -> Indices:
        """Courses with the same number here share a place."""
        index = self._index
        return index.directory.groups if self.method == "hybrid" else np.arange(len(index.courses))
