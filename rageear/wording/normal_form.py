"""Prerequisites in a form that one SPARQL query can evaluate, however they are nested.

The normal form is a list of groups, all of which must be met, each by at least k of its options.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import combinations
from math import comb

from rageear.errors import LimitError
from rageear.wording.expression import (
    EVERYONE,
    AtLeast,
    Credits,
    Expression,
    Pass,
    Remark,
    all_of,
    codes_in,
    leaves,
    one_of,
    worded,
)

_MOST_GROUPS = 256
_MOST_CANDIDATES = 4_096


@dataclass(frozen=True, order=True)
class Group:
    needed: int
    options: tuple[Pass, ...]
    waived_by: tuple[str, ...] = ()
    """Conditions, any of which stands in for the options."""
    credits: tuple[Credits, ...] = ()
    """Earned credits that do so too: one amount, or none."""

    @property
    def expression(self) -> Expression:
        options = all_of(self.options) if self.needed == len(self.options) else None
        return one_of(
            [options or AtLeast(self.needed, self.options), *self.credits, *self.waived_by]
        )


@dataclass
class Prerequisites:
    groups: list[Group] = field(default_factory=list)
    credits: float = 0
    corequisites: list[str] = field(default_factory=list)
    to_check: list[str] = field(default_factory=list)


_Members = frozenset[Expression]
_Clause = tuple[int, _Members]
"""Met by that many of its passes, or by any one of its other members."""


def normal_form(expression: Expression) -> Prerequisites:
    """Raises :class:`LimitError` if it takes too many groups."""
    result = Prerequisites()
    for needed, members in _clauses(_decidable(expression, result.to_check)):
        options = tuple(sorted(member for member in members if isinstance(member, Pass)))
        conditions = tuple(sorted(member for member in members if isinstance(member, str)))
        credits = tuple(sorted(member for member in members if isinstance(member, Credits)))[:1]
        group = Group(needed, options, conditions, credits)
        if not options and not conditions:
            result.credits = max(result.credits, credits[0].earned)
        elif not options:
            result.to_check.append(worded(one_of([*credits, *conditions])))
        elif not any(option.concurrent for option in options):
            result.groups.append(group)
        elif len(options) == 1 and not credits:
            result.corequisites.append(options[0].code)
            result.to_check += [worded(group.expression)] * bool(conditions or options[0].grade)
        else:  # which of them a student will take at the same time is not known
            result.to_check.append(worded(group.expression))
    result.groups = sorted(set(result.groups))
    result.corequisites = sorted(set(result.corequisites))
    result.to_check = sorted(set(result.to_check))
    return result


def _decidable(
    expression: Expression, to_check: list[str], *, is_option: bool = False
) -> Expression:
    """Take out what bars nobody.

    In "A or (B and an interview)", a student with B is let in and told of the interview. In "A or
    an interview" the interview stays, as a waiver.
    """
    if isinstance(expression, Remark):
        to_check.append(expression.text)
        return EVERYONE
    if not isinstance(expression, AtLeast) or not expression.of:
        return expression
    if expression.needs_all:
        parts = list(expression.of)
        conditions = [p for p in parts if all(isinstance(leaf, str) for leaf in leaves(p))]
        if is_option and codes_in(expression) and all_of(conditions) != EVERYONE:
            parts = [part for part in parts if part not in conditions]
            to_check.append(f"with {worded(all_of(parts))}: {worded(all_of(conditions))}")
        return all_of(_decidable(part, to_check, is_option=is_option) for part in parts)
    own: list[str] = []
    parts = [_decidable(part, own, is_option=True) for part in expression.of]
    count = expression.count - parts.count(EVERYONE)
    to_check += own if count > 0 else [worded(expression)] * bool(own)
    rest = tuple(part for part in parts if part != EVERYONE)
    return EVERYONE if count <= 0 else one_of(rest) if count == 1 else AtLeast(count, rest)


def _clauses(expression: Expression) -> list[_Clause]:
    if not isinstance(expression, AtLeast):
        return [(1, frozenset([expression]))]
    count, parts = expression.count, expression.of
    if expression.needs_all:
        return list(dict.fromkeys(clause for part in parts for clause in _clauses(part)))
    if len(passes := frozenset(part for part in parts if isinstance(part, Pass))) == len(parts):
        return [(count, passes)]
    waivers = frozenset(part for part in parts if isinstance(part, str | Credits))
    if count == 1 and len(others := [part for part in parts if part not in waivers]) == 1:
        return [(needed, members | waivers) for needed, members in _clauses(others[0])]
    # At least k of n hold exactly when, among any n - k + 1 of them, one does.
    alternatives = [_one_of_each(_clauses(part)) for part in parts]
    found: list[_Members] = []
    for chosen in _subsets(alternatives, count):
        found = _minimal([*found, *reduce(_either, chosen)])
    return [(1, members) for members in found]


def _either(left: list[_Members], right: list[_Members]) -> list[_Members]:
    _check_size(len(left) * len(right), _MOST_CANDIDATES)
    return _minimal(one | other for one in left for other in right)


def _minimal(clauses: Iterable[_Members]) -> list[_Members]:
    """Without those that follow from a shorter one."""
    kept: list[_Members] = []
    for clause in sorted(set(clauses), key=len):
        if not any(shorter < clause for shorter in kept):
            kept.append(clause)
            _check_size(len(kept))
    return kept


def _one_of_each(clauses: Iterable[_Clause]) -> list[_Members]:
    """Clauses that say the same, and each need only one of their members."""
    found = []
    for count, members in clauses:
        passes = [member for member in members if isinstance(member, Pass)]
        waivers = members.difference(passes)
        found += [waivers.union(some) for some in _subsets(passes, count)]
    return found


def _subsets[T](items: Sequence[T], count: int) -> Iterable[tuple[T, ...]]:
    _check_size(comb(len(items), count - 1))
    return combinations(items, len(items) - count + 1)


def _check_size(groups: int, limit: int = _MOST_GROUPS) -> None:
    if groups > limit:
        raise LimitError(f"It unfolds into more than the limit of {_MOST_GROUPS} groups.")
