"""What a catalogue means by its notation, learnt from the rows that leave no doubt."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations, pairwise

from rageear.wording.expression import Expression, codes_in

_ENOUGH = 20
"""Fewer examples show no habit."""
_LONGEST_LIST = 12
_USUAL = {"comma": "and", "slash": "or"}


class Usage:
    """Empty, it knows nothing, and each sign has its usual meaning."""

    def __init__(self) -> None:
        self._stated = Counter[tuple[str, frozenset[str]]]()
        self._signs = {sign: list[tuple[Expression, Expression]]() for sign in _USUAL}
        self._meanings: dict[str, str] = {}
        self._lists = Counter[bool]()

    def record(self, joint: str, parts: Sequence[Expression]) -> None:
        """These were joined by "and" or "or", or only by a "comma" or a "slash"."""
        parts = [part for part in parts[:_LONGEST_LIST] if codes_in(part)]
        if joint in self._signs:
            self._signs[joint] += pairwise(parts)
        else:
            for left, right in combinations(parts, 2):
                self._stated.update((joint, pair) for pair in _pairs(left, right))

    def record_list(self, *, is_closed: bool) -> None:
        """A list of courses with commas did or did not end with "and" or "or"."""
        self._lists[is_closed] += 1

    def joint(self, left: Expression, right: Expression) -> str | None:
        """Whether other rows say "and" or "or" between these courses."""
        pairs = _pairs(left, right)
        both, either = (sum(self._stated[joint, p] for p in pairs) for joint in ("and", "or"))
        return "and" if both > either else "or" if either > both else None

    def meaning(self, sign: str) -> str:
        """The usual one, unless nearly all the courses that it joins are joined otherwise too.

        Those must be a fair share of all: a catalogue that never writes "and" has no other votes.
        """
        if sign not in self._meanings:
            pairs = set(self._signs[sign])
            votes = [joint for pair in pairs if (joint := self.joint(*pair))]
            against = [vote for vote in votes if vote != _USUAL[sign]]
            is_other = len(against) >= max(_ENOUGH / 4, 0.8 * len(votes), len(pairs) / 4)
            self._meanings[sign] = against[0] if is_other else _USUAL[sign]
        return self._meanings[sign]

    def closes_lists(self) -> bool | None:
        """Whether a comma only ever stands for the word that ends its list. None if unknown."""
        lists = self._lists.total()
        if lists < _ENOUGH:
            return None
        return self._lists[False] < 0.1 * lists or self.meaning("comma") == "or"


def _pairs(left: Expression, right: Expression) -> set[frozenset[str]]:
    return {frozenset([a, b]) for a in codes_in(left)[:4] for b in codes_in(right)[:4] if a != b}
