"""Measure how well ``hybrid`` tells good matches from courses that are merely the nearest."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rageear.evaluation import measures
from rageear.evaluation.trec import Grades, Run
from rageear.retrieval.index import Index, Scope
from rageear.retrieval.matches import Matches
from rageear.retrieval.question import Question
from rageear.retrieval.search import Search

LOOKUP = "lookup"
"""The id of a question that asks for a course by a name, code or title starts with this."""
_SHOWN = 5
_PARTS = 4


class Outcome(NamedTuple):
    """What came of one question. Courses are given by their ids in TREC files."""

    shown: list[list[str]]
    """The courses in each of the first places."""
    good: list[bool]
    weak: bool
    weak_without_relevant: bool
    by_description: list[str]
    """The first courses under ``metadata``."""
    partly_recorded: list[list[str]]
    """The first courses if only one in four has transcripts, for each of the four."""


@dataclass(frozen=True)
class Share:
    count: int
    of: int


@dataclass(frozen=True)
class Matching:
    """A *real* question has a relevant course, and is no look-up."""

    uncovered_flagged: Share
    flagged_without_relevant: Share
    real_not_flagged: Share
    relevant_among_good: Share
    best_kept: Share
    """Of the courses with the highest grade in the first places, those that are called good."""
    lookups_first: Share
    ndcg: float | None
    ndcg_gain_partly_recorded: float | None
    """Over ``metadata``. None if fewer than four courses in scope have transcripts."""


class Trials:
    """Puts questions to the courses of a scope. ``ids`` has their ids by their names."""

    def __init__(self, index: Index, scope: Scope, ids: Mapping[str, str]) -> None:
        self._ids = ids
        self._courses = frozenset(np.array(index.courses)[scope.courses].tolist())
        recorded = [name for n, name in enumerate(index.courses) if index.transcribed[n]]
        recorded = [name for name in recorded if name in self._courses]
        quarters = [recorded[n::_PARTS] for n in range(_PARTS * (len(recorded) >= _PARTS))]
        self.partly_recorded = [
            index.with_lessons({lesson for name in own for lesson in index.layout.courses[name]})
            for own in quarters
        ]

    def outcome(self, matches: Matches, grades: Mapping[str, int]) -> Outcome:
        search, asked = self._search(matches), matches.asked
        irrelevant = frozenset(name for name in self._courses if not grades.get(self._ids[name]))
        without_relevant = Search(matches, matches.index.scope(irrelevant), method="hybrid")
        elsewhere = (
            Matches(Question(asked.text, index, asked.encoder), matches.weights, matches.judge)
            for index in (self.partly_recorded if any(grades.values()) else ())
        )
        return Outcome(
            shown=self._places(search),
            good=list(map(search.good_match, _first(search))),
            weak=search.weak_match(),
            weak_without_relevant=without_relevant.weak_match(),
            by_description=_flat(self._places(self._search(matches, "metadata"))),
            partly_recorded=[_flat(self._places(self._search(other))) for other in elsewhere],
        )

    def _search(self, matches: Matches, method: str = "hybrid") -> Search:
        return Search(matches, matches.index.scope(self._courses), method=method)

    def _places(self, search: Search) -> list[list[str]]:
        places = ([name, *search.equivalents(name)] for name in _first(search))
        return [[self._ids[name] for name in place] for place in places]


def summarise(outcomes: Mapping[str, Outcome], grades: Grades) -> Matching:
    covered = {name: grades[name] for name in outcomes if any(grades.get(name, {}).values())}
    real = {name: graded for name, graded in covered.items() if not name.startswith(LOOKUP)}

    def places(name: str) -> list[tuple[int, bool]]:
        """The grade of each place, and whether it is called good."""
        found = outcomes[name]
        graded = (max(covered[name].get(course, 0) for course in own) for own in found.shown)
        return list(zip(graded, found.good, strict=True))

    def ndcg(run: Run) -> float:
        return float(measures.per_question(run, real, relevant=1)["nDCG@5"].mean())

    shown = [place for name in real for place in places(name)]
    highest = max((max(graded.values()) for graded in covered.values()), default=0)
    quarters = zip(*(outcomes[name].partly_recorded for name in real), strict=True)
    partly = [ndcg(dict(zip(real, rankings, strict=True))) for rankings in quarters]
    return Matching(
        uncovered_flagged=_share(outcomes[name].weak for name in outcomes.keys() - covered.keys()),
        flagged_without_relevant=_share(outcomes[name].weak_without_relevant for name in real),
        real_not_flagged=_share(not outcomes[name].weak for name in real),
        relevant_among_good=_share(grade > 0 for grade, good in shown if good),
        best_kept=_share(good for grade, good in shown if grade == highest),
        lookups_first=_share(
            places(name)[:1] == [(max(covered[name].values()), True)]
            for name in covered.keys() - real.keys()
        ),
        ndcg=ndcg({name: _flat(outcomes[name].shown) for name in real}) if real else None,
        ndcg_gain_partly_recorded=(
            float(np.mean(partly)) - ndcg({name: outcomes[name].by_description for name in real})
            if partly
            else None
        ),
    )


def _first(search: Search) -> list[str]:
    return [name for place in range(1, _SHOWN + 1) if (name := search.course(place))]


def _flat(places: Sequence[Sequence[str]]) -> list[str]:
    return [course for place in places for course in place]


def _share(cases: Iterable[bool]) -> Share:
    listed = list(cases)
    return Share(sum(listed), len(listed))
