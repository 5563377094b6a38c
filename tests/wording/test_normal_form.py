from itertools import combinations

from hypothesis import assume, given
from hypothesis import strategies as st

from rageear.errors import InputError
from rageear.wording.expression import AtLeast, Pass, worded
from rageear.wording.nesting import nested
from rageear.wording.normal_form import Group, normal_form
from rageear.wording.reader import Reader

CODES = ["AB 101", "AB 102", "AB 103", "AB 104"]
PASSES = [*map(Pass, CODES), Pass(CODES[0], "24")]
LEAVES = [*PASSES, "consent"]
SITUATIONS = [set(true) for n in range(len(LEAVES) + 1) for true in combinations(LEAVES, n)]


def choices(parts):
    lists = st.lists(parts, min_size=2, max_size=4, unique=True).map(tuple)
    return lists.flatmap(lambda of: st.builds(AtLeast, st.integers(1, len(of)), st.just(of)))


expressions = st.recursive(st.sampled_from(LEAVES), choices, max_leaves=10)
of_courses = st.recursive(st.sampled_from(PASSES), choices, max_leaves=10)


def holds(expression, true):
    if isinstance(expression, AtLeast):
        return sum(holds(part, true) for part in expression.of) >= expression.count
    return expression in true


def admits(rules, true):
    return all(
        len(true.intersection(group.options)) >= group.needed or true.intersection(group.waived_by)
        for group in rules.groups
    )


def within_limit(expression):
    try:
        return normal_form(expression)
    except InputError:
        assume(False)


@given(of_courses)
def test_the_normal_form_and_its_nesting_mean_the_same_as_the_expression(expression):
    rules = within_limit(expression)
    shown = nested(rules.groups)
    for true in SITUATIONS:
        assert admits(rules, true) == holds(expression, true) == holds(shown, true)


@given(expressions)
def test_a_condition_never_bars_someone_who_meets_the_expression(expression):
    rules = within_limit(expression)
    assert all(admits(rules, true) for true in SITUATIONS if holds(expression, true))


@given(of_courses | of_courses.map(lambda rule: AtLeast(1, (rule, "consent"))))
def test_a_rule_in_words_reads_back_as_the_same_rule(expression):
    rules = within_limit(expression)
    text = worded(nested(rules.groups), quoted=True)
    reading = Reader(dict.fromkeys(CODES, "")).read_strictly(text)
    again = within_limit(reading.rule)
    assert reading.doubts == []
    assert all(admits(again, true) == admits(rules, true) for true in SITUATIONS), text


def test_a_choice_among_courses_stays_one_group():
    options = tuple(Pass(f"C{n:02}") for n in range(40))
    assert normal_form(AtLeast(20, options)).groups == [Group(20, options)]
