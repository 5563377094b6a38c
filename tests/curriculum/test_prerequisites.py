from itertools import combinations

from hypothesis import assume, given
from hypothesis import strategies as st

from rageear.curriculum.prerequisites import AtLeast, Group, Pass, normal_form
from rageear.errors import InputError
from rageear.ingest.records.codes import Codes
from rageear.ingest.records.wording import parse

CODES = {code: code for code in "ABCD"}
LEAVES = [*map(Pass, CODES), Pass("A", "24"), "consent", "an interview"]
SITUATIONS = [set(true) for n in range(len(LEAVES) + 1) for true in combinations(LEAVES, n)]


def choices(parts):
    lists = st.lists(parts, min_size=2, max_size=4, unique=True).map(tuple)
    return lists.flatmap(lambda of: st.builds(AtLeast, st.integers(1, len(of)), st.just(of)))


expressions = st.recursive(st.sampled_from(LEAVES), choices, max_leaves=10)


def holds(expression, true):
    if isinstance(expression, AtLeast):
        return sum(holds(part, true) for part in expression.of) >= expression.count
    return expression in true


def is_met(rules, true):
    return all(
        len(true.intersection(group.options)) >= group.needed or true.intersection(group.waived_by)
        for group in rules.groups
    ) and all(true.intersection(condition.split(" or ")) for condition in rules.to_check)


def worded(expression):
    if isinstance(expression, Pass):
        return expression.code + (expression.grade and f" (grade >= {expression.grade})")
    if isinstance(expression, str):
        return expression
    parts = [worded(part) for part in expression.of]
    if expression.count in {1, len(parts)}:
        return f"({(' or ' if expression.count == 1 else ' and ').join(parts)})"
    return f"{expression.count} of ({', '.join(parts)})"


def within_limit(expression):
    try:
        return normal_form(expression)
    except InputError:
        assume(False)


@given(expressions)
def test_the_normal_form_means_the_same_as_the_expression(expression):
    rules = within_limit(expression)
    for true in SITUATIONS:
        assert is_met(rules, true) == holds(expression, true)


@given(expressions)
def test_an_expression_in_words_reads_back_as_the_same_rule(expression):
    rules = within_limit(expression)
    assume(any(code in worded(expression) for code in CODES))
    assert parse(worded(expression), Codes(CODES, CODES.get)) == rules


def test_a_choice_among_courses_stays_one_group():
    options = tuple(Pass(f"C{n:02}") for n in range(40))
    assert normal_form(AtLeast(20, options)).groups == [Group(20, options)]
