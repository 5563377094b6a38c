"""From runs and grades to the results of a study."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from rageear.errors import InputError
from rageear.evaluation import measures
from rageear.evaluation.measures import Comparison, Estimate
from rageear.evaluation.runs import Runs
from rageear.evaluation.trec import Grades, Qrels, Run
from rageear.ranking.aggregate import Floats

Estimates = dict[str, dict[str, Estimate]]
"""By method, then by measure."""


@dataclass(frozen=True)
class Kind:
    questions: int
    methods: Estimates


@dataclass(frozen=True)
class Study:
    questions: int
    """Those that have grades. Every mean is over them."""
    relevant: int
    """The lowest grade that P and MAP count."""
    model_labelled: bool
    methods: Estimates
    comparisons: list[Comparison]
    """Each method against each one named before it."""
    ablation: Estimates
    kinds: dict[str, Kind]
    """Questions are of one kind if their ids are the same up to the last hyphen."""
    unjudged: dict[str, float]
    """For each method, the share of its top courses that have no grade, and so count as 0."""
    unknown_courses: list[str]
    """Graded, but not in the store."""


def check_overlap(questions: Collection[str], qrels: Qrels, courses: Collection[str]) -> None:
    """Refuse, before any question is asked, grades under which every method would score 0."""
    graded = [qrels.grades[name] for name in questions if name in qrels.grades]
    if not graded:
        raise InputError("The qrels grade none of the questions. Do the two files share their ids?")
    if set().union(*graded).isdisjoint(courses):
        raise InputError("The qrels name no course of this store. Their third column is its code.")


def analyse(runs: Runs, qrels: Qrels, courses: Collection[str], relevant: int | None) -> Study:
    """By default a course is relevant if it has more than half of the highest grade."""
    asked = next(iter(runs.methods.values()))
    grades = {name: qrels.grades[name] for name in asked if name in qrels.grades}
    highest = max(max(graded.values()) for graded in qrels.grades.values())
    relevant = relevant or highest // 2 + 1
    values, ablation = (
        {name: measures.per_question(run, grades, relevant) for name, run in group.items()}
        for group in (runs.methods, runs.ablation)
    )
    kind_of = np.array([name.rpartition("-")[0] for name in grades])
    kinds = {
        kind: Kind(int(np.sum(kind_of == kind)), _estimates(values, kind_of == kind))
        for kind in dict.fromkeys(kind_of.tolist())
    }
    return Study(
        questions=len(grades),
        relevant=relevant,
        model_labelled=qrels.model_labelled,
        methods=_estimates(values),
        comparisons=measures.compare(values, [(b, a) for a, b in combinations(values, 2)]),
        ablation=_estimates(ablation),
        kinds=kinds if 1 < len(kinds) < len(grades) else {},
        unjudged={name: _unjudged(run, grades) for name, run in runs.methods.items()},
        unknown_courses=sorted(set().union(*grades.values()).difference(courses)),
    )


def _estimates(
    values: Mapping[str, Mapping[str, Floats]], chosen: np.ndarray | slice | None = None
) -> Estimates:
    chosen = slice(None) if chosen is None else chosen
    return {
        method: {name: measures.estimate(each[chosen]) for name, each in by_measure.items()}
        for method, by_measure in values.items()
    }


def _unjudged(run: Run, grades: Grades) -> float:
    top = max(measures.CUTOFFS)
    missing = [course not in grades[name] for name in grades for course in run[name][:top]]
    return sum(missing) / max(len(missing), 1)
