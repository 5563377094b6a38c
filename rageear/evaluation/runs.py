"""Put every question to every method, through the same query as any other recommendation."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from rageear.evaluation.matching import Matching, Trials, summarise
from rageear.evaluation.trec import Grades, Run, document_id
from rageear.progress import track
from rageear.ranking.aggregate import best_first
from rageear.rdf.vocabulary import RG
from rageear.recommending.recommend import recommend
from rageear.recommending.request import Request
from rageear.retrieval.search import Search, check_method
from rageear.snapshot import Snapshot

_FACTORS = {"GE": "global_evidence", "RE": "ranked_evidence", "LC": "lesson_coverage"}


@dataclass(frozen=True)
class Runs:
    methods: dict[str, Run]
    ablation: dict[str, Run]
    """The products of the paper's factors, such as ``GE-LC``, if ``ragear`` was run."""
    weak: list[str]
    """The questions that were flagged as matching nothing well."""
    matching: Matching | None
    """Needs grades and the method ``hybrid``."""


def course_ids(snapshot: Snapshot) -> dict[str, str]:
    """The id in TREC files of each course, by its name in the index."""
    codes: Any = snapshot.dataset.match(None, RG.code)
    return {str(quad.subject): document_id(quad.object.value) for quad in codes}


def run_methods(
    snapshot: Snapshot,
    questions: Mapping[str, str],
    methods: Sequence[str],
    depth: int,
    filters: Mapping[str, Any],
    grades: Grades | None = None,
) -> Runs:
    """``filters`` are those of :meth:`Request.of`."""
    for method in methods:
        check_method(method)
    ids = course_ids(snapshot)
    runs: dict[str, Run] = {method: {} for method in methods}
    ablation: defaultdict[str, Run] = defaultdict(dict)
    weak, outcomes, trials = [], {}, None
    for name, question in track(questions.items(), len(questions), "Asking"):
        for method in runs:  # the inner loop, so that a question is embedded once
            answer = recommend(
                snapshot,
                Request.of(question, method=method, top=depth, passages=0, filters=filters),
            )
            runs[method][name] = [
                document_id(c.code) for own in answer for c in (own, *own.equivalents)
            ]
            if method == "ragear" and answer.search:
                for product, courses in _by_products(answer.search, depth).items():
                    ablation[product][name] = [ids[course] for course in courses]
            if method == "hybrid" and answer.search and grades:
                trials = trials or Trials(snapshot.index, answer.search.scope, ids)
                outcomes[name] = trials.outcome(answer.search.matches, grades.get(name, {}))
        if answer.weak_match:
            weak.append(name)
    return Runs(runs, dict(ablation), weak, summarise(outcomes, grades or {}) if outcomes else None)


def _by_products(search: Search, depth: int) -> dict[str, list[str]]:
    rankings = {}
    for size in (1, 2, 3):
        for names in combinations(_FACTORS, size):
            product = np.prod([getattr(search.factors, _FACTORS[name]) for name in names], axis=0)
            best = best_first(product * search.scope.courses)[:depth]
            rankings["-".join(names)] = [search.index.courses[number] for number in best]
    return rankings
