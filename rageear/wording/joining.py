"""Work out how the items of a list group, from the words and signs between them.

From the tightest to the loosest: a slash, "and" and "or", a comma, a semicolon, a full stop.
Where that leaves several readings, the catalogue's usage decides. If it cannot, the reading that
lets in every student whom any reading does is taken, and the doubt is recorded.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from rageear.wording.expression import Expression, all_of, codes_in, one_of
from rageear.wording.normal_form import normal_form
from rageear.wording.usage import Usage

JOIN: dict[str, Callable[[Iterable[Expression]], Expression]] = {"and": all_of, "or": one_of}
COMMAS = {"comma": "", "comma_and": "and", "comma_or": "or"}
_MIXED = 'It mixes "and" with "or", and has no brackets to say which comes first.'
_UNCLEAR_COMMAS = 'Its commas could mean "and" or "or".'


class Item(NamedTuple):
    joint: str
    """The kind of the token before it. That of a list's first item means nothing."""
    expression: Expression
    inner: str = ""
    """The last "and" or "or" within it, if it is not in brackets."""


_Meaning = Callable[[list[Item], Item | None], str]
"""Of the signs in a run, given the item that follows it."""


class Joiner:
    """It tells ``seen`` what it reads without doubt, and calls ``usage`` only when in doubt."""

    def __init__(self, usage: Callable[[], Usage], seen: Usage | None) -> None:
        self.doubts: list[str] = []
        self._usage = usage
        self._seen = seen

    @property
    def doubts_grouping(self) -> bool:
        return not {_MIXED, _UNCLEAR_COMMAS}.isdisjoint(self.doubts)

    def record(self, joint: str, parts: Sequence[Expression]) -> None:
        if self._seen and len(parts) > 1:
            self._seen.record(joint, parts)

    def slashes(self, parts: list[Expression]) -> Expression:
        self.record("slash", parts)
        named = [codes for part in parts if (codes := codes_in(part))]
        if len(named) < len(parts) or len(parts) == 1:
            return one_of(parts)
        if len(named) == 2 and _are_halves(named[0][0], named[1][0]):
            return all_of(parts)
        # "BIO 101/101L" may be a course with its laboratory.
        is_pair = len(named) == 2 and named[1][0].startswith(named[0][0])
        usage = self._usage()
        return JOIN[(is_pair and usage.joint(*parts)) or usage.meaning("slash")](parts)

    def commas(self, items: list[Item]) -> Expression:
        runs = _runs(items, COMMAS)
        if _may_be_pairs(items):
            self.doubts.append('Either its commas or its "or" could bind more tightly.')
            return one_of([_all_of_choices(items, COMMAS), _one_of_sets(items)])
        inner = map(_last_joint, runs)
        segments = [
            Item(COMMAS.get(run[0].joint, ""), self.words(run), last)
            for run, last in zip(runs, inner, strict=True)
        ]
        return self._signs(segments, self._comma)

    def semicolons(self, items: list[Item]) -> Expression:
        """The joint of an item is "and", "or" or, after a bare semicolon, empty."""
        for run in _runs(items, JOIN) if all(item.joint != "or" for item in items) else ():
            self.record("and", [item.expression for item in run])
        return self._signs(items, self._semicolon)

    def words(self, items: list[Item]) -> Expression:
        """Of items with only "and" and "or" between them."""
        waivers: list[Expression] = []
        while len(items) > 1 and items[-1].joint == "or" and not codes_in(items[-1].expression):
            *items, last = items
            waivers.insert(0, last.expression)
        parts, joints = [item.expression for item in items], {item.joint for item in items[1:]}
        if len(joints) > 1:
            return one_of([self._mixed(items), *waivers])
        joint = min(joints, default="and")
        self.record(joint, parts)
        return one_of([JOIN[joint](parts), *waivers]) if waivers else JOIN[joint](parts)

    def _mixed(self, items: list[Item]) -> Expression:
        """Whoever meets "A and (B or C)" also meets "(A and B) or C"."""
        strict, lenient = _all_of_choices(items, ["and"]), _one_of_sets(items)
        if _demands(strict) == _demands(lenient):
            return strict
        joints = [
            (right.joint, self._usage().joint(left.expression, right.expression))
            for left, right in pairwise(items)
            if codes_in(left.expression) and codes_in(right.expression)
        ]
        elsewhere = [usual for joint, usual in joints if joint == "or"]
        lead = 2 * elsewhere.count("or") - len(elsewhere)
        is_undisputed = lead == 0 and "or" in elsewhere and "and" not in elsewhere
        if (lead > 0 or is_undisputed) and ("and", "or") not in joints:
            return strict
        self.doubts.append(_MIXED)
        return lenient

    def _signs(self, items: list[Item], meaning: _Meaning) -> Expression:
        """Make one item of each run of bare signs, and of the item that closes it."""
        runs, resolved = _runs(items, JOIN), list[Item]()
        while runs:
            run = runs.pop(0)
            joint = meaning(run, runs[0][0] if runs else None) if len(run) > 1 else "and"
            parts = [item.expression for item in run]
            if len(run) > 1 and runs and [item.joint for item in runs[0]] == [joint]:
                parts.append(runs.pop(0)[0].expression)
                self.record(joint, parts if codes_in(parts[-1]) else [])
            resolved.append(Item(run[0].joint, JOIN[joint](parts)))
        return self.words(resolved)

    def _comma(self, run: list[Item], closing: Item | None) -> str:
        named = [item.expression for item in run if codes_in(item.expression)]
        is_simple = not any(item.inner for item in run[:-1] if codes_in(item.expression))
        last = run[-1].inner if is_simple else ""
        if self._seen and len(named) > 1 and is_simple:
            self._seen.record_list(is_closed=bool(last or closing))
        if not (last or closing):
            self.record("comma", named)
            return self._usage().meaning("comma") if len(named) > 1 else "and"
        if closing and not last and (closing.joint == "and" or codes_in(closing.expression)):
            return closing.joint
        if last == "and":
            is_choice = closing and closing.joint == "or" and self._elsewhere(named) == "or"
            return "or" if is_choice else "and"
        if closing and closing.joint == "and" and len(codes_in(run[-1].expression)) < 2:
            return "and"  # "A, B or equivalent, and C"
        return self._comma_before_or(named, is_closed=bool(closing))

    def _comma_before_or(self, named: list[Expression], *, is_closed: bool) -> str:
        """That of "A, B or C", and of "A, B, or consent"."""
        if len(named) < 2:  # both meanings let in the same students
            return "or" if is_closed and self._usage().closes_lists() is not False else "and"
        closes, elsewhere = self._usage().closes_lists(), self._elsewhere(named)
        if closes is False and elsewhere == "and":
            return "and"
        if not closes and elsewhere != "or":
            self.doubts.append(_UNCLEAR_COMMAS)
        return "or"

    def _semicolon(self, run: list[Item], closing: Item | None) -> str:
        """In "A; B; or C" it means "or". In "A; B; or consent" it does not."""
        named = [item.expression for item in run if codes_in(item.expression)]
        if (
            not (closing and closing.joint == "or" and codes_in(closing.expression))
            or len(named) < 2
        ):
            return "and"
        if self._elsewhere(named) != "or":
            self.doubts.append('Its semicolons could mean "and" or "or".')
        return "or"

    def _elsewhere(self, parts: list[Expression]) -> str | None:
        """The word that other rows mostly have between these."""
        joints = [self._usage().joint(*pair) for pair in pairwise(parts)]
        both, either = joints.count("and"), joints.count("or")
        return "and" if both > either else "or" if either > both else None


def _all_of_choices(items: list[Item], breaks: Iterable[str]) -> Expression:
    """The reading in which "or" binds more tightly than the joints in ``breaks``."""
    return all_of(one_of(item.expression for item in run) for run in _runs(items, breaks))


def _one_of_sets(items: list[Item]) -> Expression:
    """The reading in which "or" binds least tightly."""
    return one_of(all_of(item.expression for item in run) for run in _runs(items, ["or"]))


def _may_be_pairs(items: list[Item]) -> bool:
    """Such as "BIO 1, BIO 1L or BIO 2, BIO 2L", with all courses in one subject."""
    joints = "".join(f"{item.joint} " for item in items[1:])
    codes = [codes_in(item.expression) for item in items]
    subjects = {re.split(r"\d", own[0])[0] if len(own) == 1 else None for own in codes}
    return (
        len(subjects) == 1
        and None not in subjects
        and bool(re.fullmatch("(comma or )+comma ", joints))
    )


def _are_halves(first: str, second: str) -> bool:
    """As "BIO 101D1" and "BIO 101D2" are of one course."""
    return bool(re.search(r"\d[A-Z]1$", first)) and second == first[:-1] + "2"


def _last_joint(run: list[Item]) -> str:
    """In "A and B or consent" it is the "and", which may close a list of commas before it."""
    joints = [item.joint for item in run[1:] if codes_in(item.expression)]
    return joints[-1] if joints else run[-1].joint if len(run) > 1 else run[0].inner


def _runs(items: list[Item], breaks: Iterable[str]) -> list[list[Item]]:
    """A run starts at each item whose joint is one of ``breaks``."""
    runs: list[list[Item]] = []
    for item in items:
        if not runs or item.joint in breaks:
            runs.append([])
        runs[-1].append(item)
    return runs


def _demands(expression: Expression) -> object:
    """What decides who is let in."""
    rules = normal_form(expression)
    groups = {(group.needed, group.options) for group in rules.groups}
    return groups, rules.credits, rules.corequisites
