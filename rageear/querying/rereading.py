"""Count what nesting makes Oxigraph read again, before it does.

Its parser reads some calls once for each form that they may have, and its planner copies or
revisits others, so each level of these doubles the time.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from rageear import settings
from rageear.errors import LimitError
from rageear.querying.tokens import Token

# Keywords need no space before them, so a word that ends in one counts.
_TWO_FORMS = ("REPLACE", "SUBSTR", "REGEX", "GROUP_CONCAT")
_GROUPING = ("GROUP", "GROUPBY", "GROUP_CONCAT", "COUNT", "SUM", "MIN", "MAX", "AVG", "SAMPLE")
_IN_PROPORTION = 8
"""So many readings of the whole text are free, or long VALUES could not stand in a sub-select."""
_CHARACTERS_IN_A_WORD = 16
"""Long strings, comments and data count by their length."""


@dataclass
class _Bracket:
    sign: str
    times: int = 1
    """How often its content is read."""
    work: int = 0
    operand: int = 0
    """The part of the work that an IN would compare with each of its items."""
    compared: int = 0
    """That of the operand whose items these are."""
    negated: bool = False
    selects: bool = False

    def add(self, work: int) -> None:
        self.work += work
        self.operand += work


def check_rereading(tokens: Iterable[Token]) -> None:
    brackets, before, once = [_Bracket("")], Token("sign", "", 0, 0), 0
    for token in tokens:
        weight = 1 + (token.end - before.end) // _CHARACTERS_IN_A_WORD
        once += weight
        brackets[-1].add(weight)
        if token.kind in {"sign", "word"}:
            _read(brackets, token.text, before)
        before = token
    while len(brackets) > 1:
        _close(brackets)
    if brackets[0].work - _IN_PROPORTION * once > (most := settings.get("max_sparql_rereads")):
        raise LimitError(
            "Each level of SUBSTR, REGEX, GROUP_CONCAT, !, IN, an rgf: function or a "
            "grouped sub-select doubles the time to prepare a query. This one nests so many that "
            f"it is past the limit of {most:,} words and signs read again "
            f"({settings.variable('max_sparql_rereads')}). Split it into steps, as with BIND."
        )


def _read(brackets: list[_Bracket], text: str, before: Token) -> None:
    inner = brackets[-1]
    if text in {"(", "{"}:
        twice = text == "(" and _is_read_twice(before, inner)
        if twice and before.kind != "word":  # it may be an aggregate
            _group(brackets)
        times = 2 ** (inner.negated + twice)
        compared = inner.operand if before.kind == "word" and before.text.endswith("IN") else 0
        inner.negated = False
        brackets.append(_Bracket(text, times, compared=compared))
    elif text == "}":
        while len(brackets) > 1 and _close(brackets) != "{":
            pass
    elif text == ")" and inner.sign == "(":
        _close(brackets)
    elif text in {",", "&", "|"}:
        inner.work += inner.compared
        inner.operand, inner.negated = 0, False
    elif text in {"!", "="}:  # "!=" negates nothing
        inner.negated = text == "!"
    elif text.startswith("SELECT"):
        inner.selects = True
    if text.endswith(_GROUPING):
        _group(brackets)


def _is_read_twice(function: Token, around: _Bracket) -> bool:
    """Inside an expression a cast has one form, and :mod:`.replace` leaves REPLACE with one."""
    if around.sign == "(" and (function.text == "REPLACE" or function.text.startswith("xsd:")):
        return False
    keyword = function.kind == "word" and function.text.endswith(_TWO_FORMS)
    return keyword or function.kind in {"iri", "name"}


def _group(brackets: list[_Bracket]) -> None:
    braces = next((bracket for bracket in reversed(brackets) if bracket.sign == "{"), None)
    if braces and braces.selects:
        braces.times = 2


def _close(brackets: list[_Bracket]) -> str:
    closed = brackets.pop()
    brackets[-1].add(closed.times * closed.work)
    return closed.sign
