from itertools import combinations

import pytest

from rageear.wording.terms import Calendar


@pytest.mark.parametrize(
    "terms",
    [
        ["Fall 2025", "2026 Winter", "2026 Spring", "summer 2026", "2026-fa", "SP27", "Autumn '27"],
        ["2025/26 S2", "2026/27 S1", "2026-2027 Semester 2", "2027/28 first semester"],
        ["2026/27 Autumn", "Spring 2027", "2026/27 Summer", "2027/28 Michaelmas"],
        ["SoSe 2026", "WiSe 2026/27", "SoSe 27"],
        ["2025-2026 Bahar", "2026-2027 Güz", "2026-2027 Bahar"],
        ["2026年度 前期", "2026年度 後期"],
        ["2025", "2026-1", "2026.2", "2027 T1"],
        ["202530", "202610", "202620"],
        ["2026-01-15", "2026-02-03", "2026-11-01"],
        ["2026A", "2026B"],
    ],
)
def test_the_usual_names_are_in_order(terms):
    compare = Calendar({}).compare
    for early, late in combinations(terms, 2):
        assert (compare(early, late), compare(late, early)) == (-1, 1), (early, late)


def test_two_spellings_are_one_term():
    assert Calendar({}).compare("Fall 2026", "2026 autumn") == 0


@pytest.mark.parametrize(
    "pair",
    [("Spring", "Fall"), ("2026", "2026 Spring"), ("2026 S1", "Fall 2026"), ("2026/27 S1", "2027")],
)
def test_an_order_that_the_names_do_not_tell_is_not_guessed(pair):
    assert Calendar({}).compare(*pair) is None


def test_a_stated_calendar_outranks_the_names():
    calendar = Calendar({"Autumn 2026": 1, "Spring 2026": 2, "Monsoon": 3})
    assert calendar.compare("autumn 2026", "Spring 2026") == -1
    assert calendar.compare("Monsoon", "Spring 2026") == 1
