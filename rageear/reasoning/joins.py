"""Applies rules to many facts at once, so that a conclusion reached in many ways is drawn once.

Among n equivalent courses each of the n² links follows in n ways. Here those ways meet in unions
of sets, and the store is asked once for each course.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from pyoxigraph import Variable

from rageear.reasoning.rules import Atom, Binding, Rule

Solver = Callable[[Rule, Sequence[Atom], Binding], Iterator[Binding]]
Start = tuple[Rule, Binding, tuple[Atom, ...]]
"""A rule, what one fact binds in it, and the atoms that remain to be matched."""
_Values = tuple[Any, ...]


def conclusions(starts: Iterable[Start], solve: Solver) -> set[Atom]:
    found: set[Atom] = set()
    joins: dict[tuple[int, tuple[Atom, ...]], _Join] = {}
    for rule, binding, rest in starts:
        if not rest:
            found.update(map(rule.conclusion, solve(rule, rest, binding)))
            continue
        if (key := (id(rule), rest)) not in joins:
            joins[key] = _Join(rule, binding, rest)
        joins[key].add(binding)
    for join in joins.values():
        found.update(join.conclusions(solve))
    return found


def links_far_ends(rule: Rule) -> bool:
    """Whether the head joins a node of the first atom to one of a later atom, as in a chain."""
    ends = _variables([rule.head] if rule.head else [])
    return set() < ends & _variables(rule.body[:1]) < ends


class _Join:
    """The facts that match one atom of a rule, grouped by what they put in its head."""

    def __init__(self, rule: Rule, bound: Iterable[Variable], rest: tuple[Atom, ...]) -> None:
        assert rule.head
        self._rule, self._rest = rule, rest
        in_head, in_rest = _variables([rule.head]), _variables([*rest, *rule.tests])
        self._near = list(in_head.intersection(bound))
        self._shared = list(in_rest.intersection(bound))
        self._far = list(in_head.difference(bound))
        self._groups: defaultdict[_Values, set[_Values]] = defaultdict(set)

    def add(self, binding: Binding) -> None:
        self._groups[_values(self._near, binding)].add(_values(self._shared, binding))

    def conclusions(self, solve: Solver) -> Iterator[Atom]:
        known: dict[_Values, _Values] = {}  # sets compare one object with itself far faster
        reached: dict[_Values, set[_Values]] = {}
        for shared in set().union(*self._groups.values()):
            solutions = solve(self._rule, self._rest, dict(zip(self._shared, shared, strict=True)))
            ends = (_values(self._far, solution) for solution in solutions)
            reached[shared] = {known.setdefault(far, far) for far in ends}
        variables = self._near + self._far
        for near, group in self._groups.items():
            for far in set().union(*map(reached.__getitem__, group)):
                yield self._rule.conclusion(dict(zip(variables, near + far, strict=True)))


def _variables(atoms: Iterable[Atom]) -> set[Variable]:
    return {term for atom in atoms for term in atom if isinstance(term, Variable)}


def _values(variables: list[Variable], binding: Binding) -> _Values:
    return tuple(map(binding.__getitem__, variables))
