"""Prerequisites in a form that one SPARQL query can evaluate, however they are nested.

The normal form is a list of groups, all of which must be met, each by at least k of its options.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations, product
from math import comb, prod
from typing import TypeVar

from rageear.errors import InputError

T = TypeVar("T")

_MOST_GROUPS = 256


@dataclass(frozen=True, order=True)
class Pass:
    """A pass in a course, with ``grade`` or better if that is not empty."""

    code: str
    grade: str = ""


@dataclass(frozen=True)
class AtLeast:
    count: int
    of: tuple[Expression, ...]


Expression = Pass | AtLeast | str
"""A string is a condition that no rule can decide."""


@dataclass(frozen=True, order=True)
class Group:
    needed: int
    options: tuple[Pass, ...]
    waived_by: tuple[str, ...] = ()
    """Conditions, any of which stands in for the options."""
    credits: str = ""
    """Earned credits that do so too."""


@dataclass
class Prerequisites:
    groups: list[Group] = field(default_factory=list)
    to_check: list[str] = field(default_factory=list)
    credits: str | None = None


_Members = frozenset[Pass | str]
_Clause = tuple[int, _Members]


def normal_form(expression: Expression) -> Prerequisites:
    """Raises :class:`InputError` if it takes too many groups."""
    result = Prerequisites()
    for needed, members in _clauses(expression):
        options = tuple(sorted(member for member in members if isinstance(member, Pass)))
        conditions = tuple(sorted(member for member in members if isinstance(member, str)))
        if options:
            result.groups.append(Group(needed, options, conditions))
        else:
            result.to_check.append(" or ".join(conditions))
    result.groups.sort()
    result.to_check.sort()
    return result


def _clauses(expression: Expression) -> list[_Clause]:
    if not isinstance(expression, AtLeast):
        return [(1, frozenset([expression]))]
    count, parts = expression.count, expression.of
    if count == len(parts):
        return list(dict.fromkeys(clause for part in parts for clause in _clauses(part)))
    if len(passes := frozenset(part for part in parts if isinstance(part, Pass))) == len(parts):
        return [(count, passes)]
    # At least k of n hold exactly when, among any n - k + 1 of them, one does.
    alternatives = [_one_of_each(_clauses(part)) for part in parts]
    found: set[_Members] = set()
    for chosen in _subsets(alternatives, count):
        _check_size(len(found) + prod(map(len, chosen)))
        found.update(frozenset().union(*members) for members in product(*chosen))
    return [(1, members) for members in found if not any(other < members for other in found)]


def _one_of_each(clauses: Iterable[_Clause]) -> list[_Members]:
    """Clauses that say the same, and each need only one of their members."""
    return [frozenset(some) for count, members in clauses for some in _subsets([*members], count)]


def _subsets(items: Sequence[T], count: int) -> Iterable[tuple[T, ...]]:
    _check_size(comb(len(items), count - 1))
    return combinations(items, len(items) - count + 1)


def _check_size(groups: int) -> None:
    if groups > _MOST_GROUPS:
        raise InputError(f"this rule unfolds into more than the limit of {_MOST_GROUPS} groups")
