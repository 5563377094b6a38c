"""Find the courses that a wording names by their titles."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property

from rageear.wording.expression import Pass, codes_in, one_of
from rageear.wording.phrases import Atoms, Phrases, key
from rageear.wording.tokens import Token

_MOST_NAMESAKES = 8
_NUMERALS = {"I": "1", "II": "2", "III": "3", "IV": "4"}
_NUMERALS |= {digit: numeral for numeral, digit in _NUMERALS.items()}
_BREAKS = {"stop", "semicolon"}
_JOINTS = {"and", "or", "comma", "slash", "open", "close", "colon"}


class Titles:
    """``titles`` are by the courses' codes."""

    def __init__(self, titles: Mapping[str, str]) -> None:
        self._titles = titles

    def absorb(self, tokens: list[Token], atoms: Atoms) -> list[Token]:
        """Make a title part of the code that it stands beside: "BIO 103 (Genetics)"."""
        for token in [token for token in tokens if token.kind == "course"]:
            title = self._titles.get(next(iter(codes_in(token.value)), ""), "")
            if len(title) < 4 or title.casefold() not in atoms.text.casefold():
                continue
            code, own = re.escape(atoms.text[token.start : token.end]), re.escape(title)
            forms = rf"{code}(?: ?\({own}\)|[ :-]+{own}\b)|\b{own} ?\({code}\)"
            for match in re.finditer(forms, atoms.text, re.IGNORECASE):
                if match.start() <= token.start < match.end():
                    tokens = _replaced(tokens, Token("course", *match.span(), token.value))
        return tokens

    def find(self, tokens: list[Token], atoms: Atoms, own: str) -> list[Token]:
        """Titles count only in a clause that they explain whole.

        Otherwise "open to History or Law students" would need the course called History.
        """
        for clause in _clauses(tokens):
            found, done, is_waiver = [], 0, False
            for token in clause:
                if token.start < done or token.kind == "course":
                    continue
                is_waiver = token.kind == "consent" or (is_waiver and token.kind not in _JOINTS)
                if title := self._title_at(token, atoms, own):
                    found.append(title)
                    done = title.end
                elif token.kind in {"word", "score"} and not is_waiver:
                    break
            else:
                for title in found:
                    tokens = _replaced(tokens, title)
        return tokens

    def _title_at(self, token: Token, atoms: Atoms, own: str) -> Token | None:
        first = atoms.place_of(token.start) + (token.kind == "quoted")
        if not (found := self._phrases.longest(atoms, first)):
            return None
        stop, codes = found
        end, codes = atoms.ends[stop - 1], [code for code in codes if code != own]
        is_more_than_a_word = token.kind == "word" or end > token.end
        if token.kind == "quoted":
            is_more_than_a_word, end = atoms[stop] == '"', token.end
        if is_more_than_a_word and 0 < len(codes) <= _MOST_NAMESAKES:
            return Token("course", token.start, end, one_of(map(Pass, codes)))
        return None

    @cached_property
    def _phrases(self) -> Phrases[list[str]]:
        codes = defaultdict(list)
        for code, title in sorted(self._titles.items()):
            start, _, last = title.rpartition(" ")
            for spelt in {key(title), key(start + _NUMERALS.get(last, last))} - {""}:
                codes[spelt].append(code)
        return Phrases(codes)


def _clauses(tokens: list[Token]) -> Iterator[list[Token]]:
    """Those that have a word which no vocabulary knows."""
    clause: list[Token] = []
    for token in [*tokens, Token("stop", 0, 0)]:
        if token.kind not in _BREAKS:
            clause.append(token)
            continue
        if any(own.kind in {"word", "quoted"} for own in clause):
            yield clause
        clause = []


def _replaced(tokens: list[Token], new: Token) -> list[Token]:
    before = (token for token in tokens if token.end <= new.start)
    return [*before, new, *(token for token in tokens if token.start >= new.end)]
