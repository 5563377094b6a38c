"""From the normal form back to the nesting that a person would write."""

from collections.abc import Callable, Iterable
from functools import reduce
from math import comb, prod

from rageear.text import natural_order
from rageear.wording.expression import AtLeast, Expression, Pass, all_of, leaves, one_of, worded
from rageear.wording.normal_form import Group

_Members = frozenset[Expression]


def nested(groups: Iterable[Group]) -> Expression:
    """The four groups "A or C", "A or D", "B or C" and "B or D" are "(A and B) or (C and D)"."""
    expressions = (group.expression for group in groups)
    clauses = {
        frozenset(e.of if isinstance(e, AtLeast) and e.count == 1 else [e]) for e in expressions
    }
    return _factored({c for c in clauses if not any(other < c for other in clauses)})


def _factored(clauses: set[_Members]) -> Expression:
    if len(clauses) <= 1:
        return all_of(one_of(_ordered(clause)) for clause in clauses)
    if shared := reduce(frozenset.intersection, clauses):
        return one_of(_ordered([*shared, _factored({clause - shared for clause in clauses})]))
    members = frozenset().union(*clauses)
    beside = {m: frozenset().union(*(c for c in clauses if m in c)) for m in members}
    if len(parts := _connected(members, beside.__getitem__)) > 1:
        return all_of(_ordered(_factored({c for c in clauses if c <= part}) for part in parts))
    # The members of one alternative are those that no clause has together.
    parts = _connected(members, lambda member: members - beside[member])
    alternatives = [{clause & part for clause in clauses} for part in parts]
    if len(parts) > 1 and prod(map(len, alternatives)) == len(clauses):
        return one_of(_ordered(map(_factored, alternatives)))
    size, *other_sizes = set(map(len, clauses))
    if not other_sizes and len(clauses) == comb(len(members), size):
        return AtLeast(len(members) - size + 1, tuple(_ordered(members)))
    return _split(clauses, members)


def _split(clauses: set[_Members], members: _Members) -> Expression:
    """Where a course must be named twice, start with the one that most clauses have."""
    commonest = max(_ordered(members), key=lambda member: sum(member in c for c in clauses))
    having = {clause for clause in clauses if commonest in clause}
    return all_of(_ordered(map(_factored, (having, clauses - having))))


def _connected(members: _Members, neighbours: Callable[[Expression], _Members]) -> list[_Members]:
    parts, left = [], set(members)
    while left:
        part = [left.pop()]
        for member in part:
            part += (new := left & neighbours(member))
            left -= new
        parts.append(frozenset(part))
    return parts


def _ordered(parts: Iterable[Expression]) -> list[Expression]:
    """Courses by their codes, then credits, then conditions."""

    def place(part: Expression) -> tuple[object, ...]:
        first = next(leaves(part))
        kind = 0 if isinstance(first, Pass) else 2 if isinstance(first, str) else 1
        return kind, natural_order(worded(first)), worded(part)

    return sorted(parts, key=place)
