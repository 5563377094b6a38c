"""Real catalogues, imported whole, against their labels."""

import importlib
from collections import Counter

import pytest


@pytest.fixture
def rules(monkeypatch, pytestconfig):
    monkeypatch.syspath_prepend(pytestconfig.rootpath)
    return importlib.import_module("benchmarks.rules")


@pytest.mark.parametrize("name", ["mit", "unsw"])
def test_a_real_catalogues_rules_are_read_right(rules, shared, name):
    folder = shared / "catalogues" / name
    counts = Counter(kind for kind, *_ in rules.verdicts(folder, rules.imported(folder)[0]))
    assert counts["right"] >= 0.95 * counts.total() > 0
    assert counts["bars"] <= 0.01 * counts.total()


def test_the_verdict_is_by_who_is_let_in(rules):
    either, both = {"or": ["A", "B"]}, {"and": ["A", "B"]}
    assert rules.verdict(either, {"atLeast": 1, "of": ["b", "a"]}) == "right"
    assert (rules.verdict(either, both), rules.verdict(both, either)) == ("bars", "admits")
