"""Read prerequisites as catalogues word them, into a form that one SPARQL query can evaluate.

The normal form is a list of groups, all of which must be met, each by at least k of its options.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations, product
from math import comb, prod
from typing import TypeVar

from rageear.errors import InputError

T = TypeVar("T")

_LONGEST = 2_000
_DEEPEST = 12
_MOST_GROUPS = 256

_COUNTS = {"one": 1, "any": 1, "two": 2, "three": 3, "four": 4, "five": 5}
_GRADE = r"(\d+(?:[.,]\d+)?|[A-Za-z]{1,2}[+-]?(?!\w))"
_MINIMUM = (
    r"(?:with (?:an? )?)?(?:(?:grade ?)?(?:>=|≥) ?|(?:min\.?|minimum)(?: grade)?(?: of|:)? "
    rf"|grade (?:of )?(?:at least )?(?!of\b|at\b)){_GRADE}(?: or (?:better|higher|above))?"
)
_TOKEN = re.compile(
    rf"""(?P<grade>\( ?{_MINIMUM} ?\)|(?:(?<= )|(?=[>≥])){_MINIMUM})"""
    rf"""|(?P<count>(?<!\S)(?:at least |any )?(?:\d{{1,2}}|{"|".join(_COUNTS)}|all) of\b"""
    r"""(?: the following)?:?)"""
    r"""|(?P<sign>,? (?:and/or|and|or|&)(?= |\()|(?<=[(\[)\];])(?:and|or)(?= |\()|[()\[\];|,])""",
    re.IGNORECASE,
)
_CODE = re.compile(r"(?:[A-Z][A-Z&]{0,7} |[A-Z][a-z]{1,7} (?=\d{3}))?(?=\S*\d)\S+|[A-Z][A-Z_.-]*")
_CREDITS = re.compile(
    r"(?:at least |a minimum of )?(\d+(?:\.\d+)?) "
    r"(?:earned )?(?:credits?|ects|cfu|units)(?: earned)?",
    re.IGNORECASE,
)
_NOTHING = {"", "-", "–", "—", "none", "n/a", "no", "nil", "no prerequisites"}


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


@dataclass
class Prerequisites:
    groups: list[Group] = field(default_factory=list)
    to_check: list[str] = field(default_factory=list)
    credits: str | None = None


def parse(text: str, known: Callable[[str], str | None]) -> Prerequisites:
    """``known(word)`` is the catalogue's spelling of a course's code, or None.

    Raises :class:`InputError` if the text is ambiguous or could never be met.
    """
    text = " ".join(text.split())
    if len(text) > _LONGEST:
        raise InputError(f"this is longer than the limit of {_LONGEST:,} characters")
    if says_nothing(text):
        return Prerequisites()
    if code := known(text):
        return normal_form(Pass(code))
    parser = _Parser(text, known)
    if not parser.names_a_course() and not _CREDITS.search(text):
        return normal_form(text)
    return normal_form(parser.whole())


def says_nothing(text: str) -> bool:
    return text.casefold().rstrip(".") in _NOTHING


class _Parser:
    def __init__(self, text: str, known: Callable[[str], str | None]) -> None:
        self.known = known
        self.tokens: list[tuple[str, str]] = []
        done = 0
        for match in [*_TOKEN.finditer(text), None]:
            if words := text[done : match.start() if match else None].strip():
                self.tokens.append(("words", words))
            if match:
                grade = match[2] or match[3]
                self.tokens.append((str(match.lastgroup), grade or match[0].lower().strip()))
                done = match.end()
        self.tokens.reverse()

    def names_a_course(self) -> bool:
        words = (text for kind, text in self.tokens if kind == "words")
        return any(not isinstance(self._leaf(text), str) for text in words)

    def whole(self) -> Expression:
        expression = self._clauses(0)
        if self.tokens:
            raise InputError(f'"{self.tokens[-1][1]}" is out of place. Check the brackets')
        return expression

    def _next_is(self, *signs: str) -> bool:
        return bool(self.tokens) and self.tokens[-1][0] == "sign" and self.tokens[-1][1] in signs

    def _clauses(self, depth: int) -> Expression:
        """A semicolon binds loosest of all."""
        if depth > _DEEPEST:
            raise InputError(f"the brackets are nested more than {_DEEPEST} deep")
        clauses, joiners = [_joined(*self._list(depth))], []
        while self._next_is(";"):
            self.tokens.pop()
            if self.tokens and not self._next_is(")", "]"):
                joiners.append(self.tokens.pop()[1] if self._next_is("and", "or") else "and")
                clauses.append(_joined(*self._list(depth)))
        return _joined(clauses, joiners)

    def _list(self, depth: int) -> tuple[list[Expression], list[str]]:
        items, joiners = [self._item(depth)], []
        while self.tokens and self.tokens[-1][0] == "sign" and not self._next_is(*"()[];"):
            joiner = self.tokens.pop()[1]
            joiners.append(joiner.replace("and/or", "or").replace("|", "or").replace("&", "and"))
            items.append(self._item(depth))
        return items, joiners

    def _item(self, depth: int) -> Expression:
        if not self.tokens:
            raise InputError("it ends where a course should follow")
        kind, text = self.tokens.pop()
        if kind == "count":
            return self._choice(text, depth + 1)
        if kind == "sign" and text in "([":
            return self._closed(self._clauses(depth + 1))
        if kind != "words":
            raise InputError(f'"{text}" stands where a course should')
        item = self._leaf(text)
        if self.tokens and self.tokens[-1][0] == "grade":
            grade = self.tokens.pop()[1].replace(",", ".")
            item = Pass(item.code, grade) if isinstance(item, Pass) else f"{text} (grade {grade})"
        return self._with_aside(item, text, depth) if self._next_is("(") else item

    def _with_aside(self, item: Expression, text: str, depth: int) -> Expression:
        """Either "CS101 (or equivalent)", or a remark, which someone must then read."""
        self.tokens.pop()
        if self._next_is("or"):
            self.tokens.pop()
            return AtLeast(1, (item, self._closed(self._clauses(depth + 1))))
        words = []
        while self.tokens and not self._next_is(")"):
            words.append(self.tokens.pop()[1])
        remark = self._closed(f"{text} ({' '.join(words)})")
        return remark if isinstance(item, str) else AtLeast(2, (item, remark))

    def _choice(self, phrase: str, depth: int) -> Expression:
        if depth > _DEEPEST:
            raise InputError(f"the choices are nested more than {_DEEPEST} deep")
        bracketed = self._next_is("(", "[") and self.tokens.pop()
        items, joiners = self._list(depth)
        if any("and" in joiner for joiner in joiners[:-1] if bracketed) or (
            joiners[-1:] == ["and"] and (bracketed or len(joiners) > 1)
        ):
            raise InputError(f'"and" in "{phrase} …" is ambiguous. Use commas, or add brackets')
        word = phrase.partition(" of")[0].split()[-1]
        count = len(items) if word == "all" else _COUNTS.get(word) or int(word)
        items = list(dict.fromkeys(items))
        if not 1 <= count <= len(items):
            raise InputError(f'nobody could meet "{phrase}" from {len(items)} different options')
        choice = AtLeast(count, tuple(items))
        return self._closed(choice) if bracketed else choice

    def _closed(self, expression: Expression) -> Expression:
        if not self._next_is(")", "]"):
            raise InputError("a bracket is not closed")
        self.tokens.pop()
        return expression

    def _leaf(self, text: str) -> Expression:
        word = re.sub(r"(?i)^(?:either|both) |\.$", "", text)
        if code := self.known(word):
            return Pass(code)
        if "/" in word and all(codes := [self.known(part.strip()) for part in word.split("/")]):
            return AtLeast(1, tuple(Pass(str(code)) for code in codes))
        if _CODE.fullmatch(word):
            return Pass(word)
        # "CS101 Introduction to Programming" asks for the course. "CS101 recommended" does not.
        first, _, rest = word.partition(" ")
        if (code := self.known(first)) and rest.lstrip("-–: ")[:1].isupper():
            return AtLeast(2, (Pass(code), word))
        return word


def _joined(items: list[Expression], joiners: list[str]) -> Expression:
    """Commas mean "and", unless the list closes with ", or"."""
    kinds = {joiner.removeprefix(", ") for joiner in joiners}
    if joiners[-1:] == [", or"]:
        kinds.discard(",")
    if "or" in kinds and len(kinds) > 1:
        raise InputError(
            'mixing "and" or commas with "or" is ambiguous. '
            'Add brackets, as in "A and (B or C)" or "(A and B) or C"'
        )
    return AtLeast(1 if "or" in kinds else len(items), tuple(items)) if joiners else items[0]


Clause = tuple[int, frozenset[Pass | str]]


def normal_form(expression: Expression) -> Prerequisites:
    result = Prerequisites()
    for needed, members in _clauses(expression):
        options = tuple(sorted(member for member in members if isinstance(member, Pass)))
        conditions = tuple(sorted(member for member in members if isinstance(member, str)))
        if options:
            result.groups.append(Group(needed, options, conditions))
        elif (credits := _CREDITS.fullmatch(" or ".join(conditions))) and not result.credits:
            result.credits = credits[1]
        else:
            result.to_check.append(" or ".join(conditions))
    result.groups.sort()
    return result


def _clauses(expression: Expression) -> list[Clause]:
    if not isinstance(expression, AtLeast):
        return [(1, frozenset([expression]))]
    count, parts = expression.count, expression.of
    if count == len(parts):
        return list(dict.fromkeys(clause for part in parts for clause in _clauses(part)))
    if all(isinstance(part, Pass) for part in parts):
        return [(count, frozenset(part for part in parts if isinstance(part, Pass)))]
    # At least k of n hold exactly when, among any n - k + 1 of them, one does.
    alternatives = [_any_of(_clauses(part)) for part in parts]
    found: set[frozenset[Pass | str]] = set()
    for chosen in _subsets(alternatives, count):
        _check_size(len(found) + prod(map(len, chosen)))
        found.update(frozenset().union(*members) for members in product(*chosen))
    return [(1, members) for members in found if not any(other < members for other in found)]


def _any_of(clauses: Iterable[Clause]) -> list[frozenset[Pass | str]]:
    """The same clauses, each needing only one of its members."""
    return [frozenset(some) for count, members in clauses for some in _subsets([*members], count)]


def _subsets(items: Sequence[T], count: int) -> Iterable[tuple[T, ...]]:
    _check_size(comb(len(items), count - 1))
    return combinations(items, len(items) - count + 1)


def _check_size(groups: int) -> None:
    if groups > _MOST_GROUPS:
        raise InputError(f"this rule unfolds into more than the limit of {_MOST_GROUPS} groups")
