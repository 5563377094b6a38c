"""Measures from ir_measures, and the statistics that compare methods and labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import ir_measures
import numpy as np
from scipy import stats

from rageear.evaluation.trec import Grades, Run, scored
from rageear.ranking.aggregate import Floats

CUTOFFS = (1, 3, 5)
MEASURES = [f"{name}@{cutoff}" for name in ("P", "nDCG", "MAP") for cutoff in CUTOFFS]


@dataclass(frozen=True)
class Estimate:
    """A mean over questions with its 95% confidence interval, which one question cannot give."""

    mean: float
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Comparison:
    method: str
    baseline: str
    measure: str
    gain: float | None
    """Relative to the baseline; None if that scored 0."""
    difference: Estimate
    p: float
    """Of a two-sided paired t-test, with Holm's correction over the pairs of methods."""


@dataclass(frozen=True)
class Agreement:
    """A statistic is None where it is undefined, as when a side always gives the same grade."""

    pairs: int
    kappa: float | None
    """Cohen's, with quadratic weights."""
    spearman: float | None


def per_question(run: Run, grades: Grades, relevant: int) -> dict[str, Floats]:
    """Each measure for each question of ``grades``, in order. No answer scores 0."""
    families = (ir_measures.P(rel=relevant), ir_measures.nDCG, ir_measures.AP(rel=relevant))
    measures = (family @ cutoff for family in families for cutoff in CUTOFFS)
    names = dict(zip(measures, MEASURES, strict=True))
    places = {question: place for place, question in enumerate(grades)}
    values = {name: np.zeros(len(grades)) for name in MEASURES}
    answered = {question: scored(run[question]) for question in grades if run.get(question)}
    for found in ir_measures.pytrec_eval.iter_calc(list(names), grades, answered):
        values[names[found.measure]][places[found.query_id]] = found.value
    return values


def estimate(values: Floats) -> Estimate:
    mean = float(values.mean())
    if len(values) < 2:
        return Estimate(mean, None, None)
    margin = float(stats.t.ppf(0.975, len(values) - 1) * values.std(ddof=1) / len(values) ** 0.5)
    return Estimate(mean, mean - margin, mean + margin)


def compare(
    values: dict[str, dict[str, Floats]], pairs: Sequence[tuple[str, str]]
) -> list[Comparison]:
    """Compare each (method, baseline) on each measure. ``values`` is by method and measure."""
    comparisons = []
    for measure in MEASURES:
        differences = [values[a][measure] - values[b][measure] for a, b in pairs]
        corrected = holm([_p_value(difference) for difference in differences])
        for (method, baseline), difference, p in zip(pairs, differences, corrected, strict=True):
            base = float(values[baseline][measure].mean())
            gain = float(difference.mean()) / base if base else None
            comparisons.append(Comparison(method, baseline, measure, gain, estimate(difference), p))
    return comparisons


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values)
    corrected = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return [min(1.0, float(p)) for p in corrected[np.argsort(order)]]


def _p_value(differences: Floats) -> float:
    if np.ptp(differences) < 1e-12:  # with no variance, the statistic is undefined
        # The chance that every question would favour the same method, were the two equal.
        return min(1.0, 2 * 0.5 ** len(differences)) if abs(differences[0]) > 1e-12 else 1.0
    return float(stats.ttest_1samp(differences, 0).pvalue)


def agreement(ours: Grades, theirs: Grades, *, unlisted_is_zero: bool) -> Agreement:
    """Over the pairs of question and course that both have graded."""
    from sklearn.metrics import cohen_kappa_score

    pairs = [
        (grade, theirs[question].get(course, 0))
        for question in ours.keys() & theirs.keys()
        for course, grade in ours[question].items()
        if unlisted_is_zero or course in theirs[question]
    ]
    first, second = np.array(sorted(pairs), dtype=int).reshape(-1, 2).T
    used = {*first.tolist(), *second.tolist()}
    kappa = spearman = None
    if len(used) > 1:
        # Without the whole scale, grades on either side of an unused one would be neighbours.
        scale = np.arange(max(used) + 1)
        kappa = float(cohen_kappa_score(first, second, labels=scale, weights="quadratic"))
    if len(set(first)) > 1 and len(set(second)) > 1:
        spearman = float(stats.spearmanr(first, second).statistic)
    return Agreement(len(pairs), kappa, spearman)
