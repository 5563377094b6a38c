"""Read prerequisites as catalogues word them.

A rule that is read wrongly would bar students unseen. So whatever is not plainly a rule is kept
whole, as a condition for a person to check.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from rageear.curriculum.prerequisites import (
    AtLeast,
    Expression,
    Group,
    Pass,
    Prerequisites,
    normal_form,
)
from rageear.errors import InputError
from rageear.ingest.records import cells
from rageear.ingest.records.codes import Codes

_LONGEST = 2_000
_DEEPEST = 12

_COUNTS = {"one": 1, "any": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6}
_UNITS = r"(?:earned )?(?:credits?|ects|cfu|units)\b"
_GRADE = (
    r"(?:with (?:an? )?)?(?:(?:grade ?)?(?:>=|≥) ?|(?:min\.?|minimum)(?: grade)?(?: of|:)? "
    r"|grade (?:of )?(?:at least )?(?!of\b|at\b))"
    rf"(?!\d+ {_UNITS})(\d+(?:[.,]\d+)?|[A-Za-z]{{1,2}}[+-]?(?!\w))(?: or (?:better|higher|above))?"
)
_TOKEN = re.compile(
    rf"""(?P<grade>\( ?{_GRADE} ?\)|(?:(?<= )|(?=[>≥])){_GRADE})"""
    rf"""|(?P<count>(?<![^\s(\[;,|])(?:at least |any )?(?:\d\d?|{"|".join(_COUNTS)}|all) of\b"""
    r"""(?: the following(?: courses)?)?:?)"""
    r"""|(?P<sign>(?:,? |,|(?<=[(\[)\];]))(?:and/or|and|or|[&+])(?=[ (\[]|$)|[()\[\];|]"""
    rf"""|(?<!\d),|,(?!\d{{1,3}} {_UNITS}))""",
    re.IGNORECASE,
)
_SIGNS = {"and/or": "or", "|": "or", "&": "and", "+": "and", "[": "(", "]": ")"}
_LEAD_IN = re.compile(
    r"(?:(?:pre|co)-?requisites?:|requires?:?|either|both|a pass in"
    r"|(?:successful )?completion of)(?: |$)",
    re.IGNORECASE,
)
_HEDGE = re.compile(
    r"\b(?:recommend|advis[ea][db]|helpful|useful|desirable|prefer|suggest|encourag|optional"
    r"|ideally|concurrent|co-?requisite|(?:not|no|cannot|unless|except|if|only|may|can)\b)",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"(?<!\b[Mm]in)(?<!\b\w)(?<!\b[A-Z][a-z])\. (?=[A-Z][a-z]+\b(?! \d))")
_CREDITS = re.compile(
    rf"(?:at least |(?:a )?minimum (?:of )?)?(\d{{1,4}}(?:[.,]\d\d?)?) {_UNITS}(?: earned)?",
    re.IGNORECASE,
)
_NOTHING = {"", "-", "–", "—", "none", "n/a", "no", "nil", "no prerequisites"}


class _Token(NamedTuple):
    kind: str
    """``words``, ``grade``, ``count``, or the sign itself: ``(``, ``;``, ``or``, ``, and``…"""
    text: str
    start: int
    end: int


def parse(text: str, codes: Codes) -> Prerequisites:
    """Raises :class:`InputError` if the text is ambiguous or could never be met."""
    text = " ".join(text.split())
    if len(text) > _LONGEST:
        raise InputError(f"this is longer than the limit of {_LONGEST:,} characters")
    if says_nothing(text):
        return Prerequisites()
    if code := codes.spelling(text):
        return normal_form(Pass(code))
    parser = _Parser(_SENTENCE_END.sub("; ", text), codes)
    rules = normal_form(parser.whole())
    if credits := next(filter(None, map(_CREDITS.fullmatch, rules.to_check)), None):
        rules.credits = credits[1]
        rules.to_check.remove(credits[0])
    rules.groups = [_with_credits(group) for group in rules.groups]
    rules.to_check += parser.remarks
    return rules


def _with_credits(group: Group) -> Group:
    """In "CS101 or 30 credits", the second way needs no person to decide it."""
    numbers = {text: match[1] for text in group.waived_by if (match := _CREDITS.fullmatch(text))}
    least = min(numbers.values(), key=lambda text: float(cells.number(text).value), default="")
    rest = tuple(condition for condition in group.waived_by if condition not in numbers)
    return replace(group, waived_by=rest, credits=least)


def says_nothing(text: str) -> bool:
    return text.casefold().rstrip(".") in _NOTHING


class _Parser:
    def __init__(self, text: str, codes: Codes) -> None:
        self.text = text
        self.codes = codes
        self.remarks: list[str] = []
        """What stands beside a code, such as its title, and does not change the rule."""
        self.tokens = [token for clause in self._split() for token in self._rule_or_prose(clause)]
        self.tokens.reverse()

    def whole(self) -> Expression:
        expression = self._clauses(0)
        if self.tokens:
            raise InputError(f'"{self.tokens[-1].text}" is out of place. Check the brackets')
        return expression

    def _scan(self) -> Iterator[_Token]:
        done = 0
        for match in _TOKEN.finditer(self.text):
            words = self._words(done, match.start())
            if match["sign"]:
                sign = match[0].lstrip(", ").lower()
                kind = (", " if sign and match[0][0] == "," else "") + _SIGNS.get(sign, sign or ",")
                token = _Token(kind, match[0].strip(), *match.span())
            elif match["count"] and not words:
                token = _Token("count", match[0].lower(), *match.span())
            elif match["grade"] and words and self.codes.code(words[0].text):
                token = _Token("grade", (match[2] or match[3]).replace(",", "."), *match.span())
            else:
                continue  # it is part of a phrase, as in "GPA >= 3"
            yield from (*words, token)
            done = match.end()
        yield from self._words(done, len(self.text))

    def _words(self, start: int, end: int) -> list[_Token]:
        words = self.text[start:end].strip()
        while lead_in := _LEAD_IN.match(words):
            words = words[lead_in.end() :]
        words = words.rstrip(". ")
        return [_Token("words", words, start, end)] if words else []

    def _split(self) -> Iterator[list[_Token]]:
        """The clauses between the outermost semicolons and, each alone, the signs between them."""
        clause: list[_Token] = []
        depth = 0
        for token in self._scan():
            depth += (token.kind == "(") - (token.kind == ")")
            if not depth and (token.kind == ";" or (token.kind in {"and", "or"} and not clause)):
                yield from (clause, [token])
                clause = []
            else:
                clause.append(token)
        yield clause

    def _rule_or_prose(self, clause: list[_Token]) -> list[_Token]:
        """In "A or B is recommended" and "not after A or B", the words bear on both courses."""
        phrases = [token.text for token in clause if token.kind == "words"]
        prose = [text for text in phrases if not (self._course(text) or _CREDITS.fullmatch(text))]
        is_rule = len(prose) < len(phrases) and not (
            any(_HEDGE.search(text) for text in phrases if not self.codes.spelling(text))
            or any(map(self.codes.occur_in, prose))
        )
        if is_rule or not phrases:
            return clause
        start, end = clause[0].start, clause[-1].end
        return [_Token("prose", self.text[start:end].strip(" ."), start, end)]

    def _course(self, text: str) -> Expression | None:
        """``CS101``, ``CS101/CS102`` or ``CS101 Introduction to Programming``."""
        known = [self.codes.spelling(part.strip()) for part in text.split("/")]
        if len(known) > 1 and all(known) and not self.codes.spelling(text):
            return AtLeast(1, tuple(Pass(str(code)) for code in known))
        if code := self.codes.code(text):
            return Pass(code)
        if titled := re.fullmatch(r"((?:[A-Z]+ )?\S*\d\S*?)(?::| [-–])? ([A-Z].*)", text):
            code = self.codes.spelling(titled[1])
            if code and not self.codes.occur_in(titled[2]):
                return Pass(code)
        return None

    def _take(self, *kinds: str) -> _Token | None:
        return self.tokens.pop() if self.tokens and self.tokens[-1].kind in kinds else None

    def _clauses(self, depth: int) -> Expression:
        """A semicolon binds loosest of all."""
        clauses, joiners = [_joined(*self._list(depth))], []
        while self._take(";"):
            if self.tokens and self.tokens[-1].kind not in {")", ";"}:
                joiner = self._take("and", "or")
                joiners.append(joiner.kind if joiner else "and")
                clauses.append(_joined(*self._list(depth)))
        return _joined(clauses, joiners)

    def _list(self, depth: int) -> tuple[list[Expression], list[str]]:
        if depth > _DEEPEST:
            raise InputError(f"it is nested more than {_DEEPEST} deep")
        items, joiners = [self._item(depth)], []
        while joiner := self._take(",", "and", "or", ", and", ", or"):
            joiners.append(joiner.kind)
            items.append(self._item(depth))
        return items, joiners

    def _item(self, depth: int) -> Expression:
        if not self.tokens:
            raise InputError("it ends where a course should follow")
        token = self.tokens.pop()
        if token.kind == "prose":
            return token.text
        if token.kind == "count":
            return self._choice(token.text, depth + 1)
        if token.kind == "(":
            inner = self._clauses(depth + 1)
            self._close()
            return inner
        if token.kind != "words":
            raise InputError(f'"{token.text}" stands where a course should')
        item = self._course(token.text) or token.text
        if isinstance(item, Pass) and not self.codes.code(token.text):
            self.remarks.append(token.text)
        if (grade := self._take("grade")) and isinstance(item, Pass):
            item = Pass(item.code, grade.text)
        elif grade:
            raise InputError(f'the grade after "{token.text}" must follow a single course')
        return self._with_aside(item, token, depth) if self._take("(") else item

    def _with_aside(self, item: Expression, token: _Token, depth: int) -> Expression:
        """Either "CS101 (or equivalent)", or a remark, which someone must then read."""
        if self._take("or"):
            other = self._clauses(depth + 1)
            self._close()
            return AtLeast(1, (item, other))
        while self.tokens and self.tokens[-1].kind != ")":
            self.tokens.pop()
        remark = self.text[token.start : self._close().end].strip()
        if isinstance(item, str):
            return remark
        self.remarks.append(remark)
        return item

    def _choice(self, phrase: str, depth: int) -> Expression:
        bracketed = self._take("(")
        items, joiners = self._list(depth)
        while bracketed and not joiners and self._take(";"):  # "2 of (A; B; C)"
            items.append(self._item(depth))
        word = phrase.partition(" of")[0].split()[-1]
        closings = {", and", "and"} if word == "all" else {", and", ", or", "or"}
        if word != "all" and not bracketed and len(joiners) == 1:
            closings.add("and")  # "one of A and B"
        is_list = set(joiners[:-1]) <= {","} and set(joiners[-1:]) <= {",", *closings}
        if not (is_list or set(joiners) == {"and" if word == "all" else "or"}):
            raise InputError(f'the list after "{phrase}" is ambiguous. Use commas, or add brackets')
        items = list(dict.fromkeys(items))
        count = len(items) if word == "all" else _COUNTS.get(word) or int(word)
        if not 1 <= count <= len(items):
            raise InputError(f'nobody could meet "{phrase}" from {len(items)} different options')
        if bracketed:
            self._close()
        return AtLeast(count, tuple(items))

    def _close(self) -> _Token:
        if bracket := self._take(")"):
            return bracket
        raise InputError("a bracket is not closed")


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
