import math

import numpy as np
import pytest
from scipy import stats

from rageear.evaluation import measures


def test_measures_match_a_worked_example():
    grades = {"q": {"A": 3, "B": 1, "C": 2, "D": 2}}
    found = measures.per_question({"q": ["B", "A", "X", "C"]}, grades, relevant=2)
    ideal = 3 + 2 / math.log2(3) + 2 / 2
    assert found["P@1"] == [0]
    assert found["P@5"] == pytest.approx([2 / 5])
    assert found["nDCG@3"] == pytest.approx([(1 + 3 / math.log2(3)) / ideal])
    assert found["MAP@5"] == pytest.approx([(1 / 2 + 2 / 4) / 3])


def test_a_question_with_no_answer_scores_zero_and_still_counts():
    grades = {"a": {"A": 1}, "b": {"A": 1}}
    assert measures.per_question({"a": [], "b": ["A"]}, grades, 1)["P@1"].tolist() == [0, 1]


def compared(method, baseline):
    values = {"a": method, "b": baseline}
    by_measure = {k: dict.fromkeys(measures.MEASURES, np.array(v)) for k, v in values.items()}
    return measures.compare(by_measure, [("a", "b")])[0]


def test_gains_intervals_and_tests_are_paired():
    random = np.random.default_rng(0)
    baseline = random.random(40)
    method = baseline + random.normal(0.02, 0.02, 40)
    found, expected = compared(method, baseline), stats.ttest_rel(method, baseline)
    assert found.gain == pytest.approx(method.mean() / baseline.mean() - 1)
    assert found.p == pytest.approx(expected.pvalue)
    interval = found.difference.low, found.difference.high
    assert interval == pytest.approx(tuple(expected.confidence_interval()))


def test_samples_without_variance_claim_no_more_than_they_show():
    assert compared([0.5, 1], [0.5, 1]).p == 1
    assert compared([1.0, 1], [0.0, 0]).p == 0.5
    single = compared([1.0], [0.0])
    assert (single.p, single.gain, single.difference.low) == (1, None, None)


def test_holm_corrects_in_order_of_significance():
    assert measures.holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])


def labels(*grades):
    return {"q": {f"C{number}": grade for number, grade in enumerate(grades)}}


def test_kappa_keeps_the_distance_across_a_grade_that_nobody_gave():
    found = measures.agreement(labels(0, 1, 3, 3), labels(0, 3, 3, 1), unlisted_is_zero=False)
    # Squared differences average 2; between independent labels they would average 27/8.
    assert found.kappa == pytest.approx(1 - 2 / (27 / 8))
    assert found.spearman == pytest.approx(0.5)


def test_agreement_is_over_shared_pairs_and_may_be_undefined():
    ours, theirs = labels(2, 2, 0), labels(2, 2)
    assert measures.agreement(ours, theirs, unlisted_is_zero=False) == measures.Agreement(
        2, None, None
    )
    assert measures.agreement(ours, theirs, unlisted_is_zero=True).kappa == 1
    assert measures.agreement(ours, {"other": {"C0": 1}}, unlisted_is_zero=True).pairs == 0
