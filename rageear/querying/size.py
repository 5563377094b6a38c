"""Measure SPARQL before Oxigraph sees it.

Oxigraph recurses over nested brackets and over flat chains alike, until its stack ends and the
process with it. Where a text can be read in two ways, the larger measure counts.
"""

import re
from collections.abc import Iterator
from itertools import accumulate

from rageear import settings
from rageear.errors import QueryError
from rageear.querying.rereading import check_rereading
from rageear.querying.tokens import Token, tokenize

_OPENING = {")": "(", "]": "["}
_TERMS = {"iri", "name", "string", "variable", "language"}
_ITEM = 4
"""What an item of a collection or of DESCRIBE counts as: each becomes several patterns."""
_CERTAIN_IRI = re.compile(r"<[A-Za-z]{1,20}://")
_SIGNS = re.compile(r"[-+*/!(\[,&]")
_GLUED = re.compile(r"true|false|-", re.IGNORECASE)


def check_size(text: str) -> list[Token]:
    """Raise unless ``text`` is within the limits; return its tokens."""
    settings.check("max_sparql_characters", len(text), "The length of the SPARQL text")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise QueryError("The SPARQL text is not valid Unicode.") from None
    deepest, longest = settings.get("max_nesting"), settings.get("max_sparql_tokens")
    gauge = _Gauge()
    for token in tokenize(text):
        gauge.read(token)
        if gauge.depth > deepest or gauge.size > longest:
            settings.check("max_nesting", gauge.depth, "The nesting of the SPARQL text")
            settings.check("max_sparql_tokens", gauge.size, "The count of words and signs in it")
    check_rereading(gauge.structure)
    return gauge.tokens


def structure(text: str) -> list[Token]:
    """The tokens outside data, with what only looks like an IRI taken apart."""
    gauge = _Gauge()
    for token in tokenize(text):
        gauge.read(token)
    return gauge.structure


class _Gauge:
    def __init__(self) -> None:
        self.tokens: list[Token] = []
        self.structure: list[Token] = []
        self.depth = 0
        self.size = 0
        self._open: list[str] = []
        self._data_from: int | None = None
        """VALUES and DATA blocks are read in a loop, so they may be long."""
        self._describing = False

    def read(self, token: Token) -> None:
        if self._data_from is None:
            self.size += self._weight(token)
            self.structure.append(token)
        if token.kind == "sign":
            self._read_sign(token.text)
        elif token.kind == "word" and self._data_from is None:
            self._describing |= token.text == "DESCRIBE"
            if token.text in {"VALUES", "DATA"}:
                self._data_from = len(self._open)
        elif token.kind == "iri" and self._may_be_comparison(token):
            self._read_comparison(token.text)
            self.structure[-1:] = _parts(token)
        self.tokens.append(token)

    def _weight(self, token: Token) -> int:
        weight = 1
        if token.kind in {"word", "name"}:  # "true-1-1-a:b" is a sum if there is no such prefix
            weight += _ITEM * len(_GLUED.findall(token.text.partition(":")[0], 1))
        if not self._open:
            return weight + (_ITEM - 1) * self._describing
        if self._open[-1] == "(" and (_is_term(token) or token.text in {"(", "["}):
            before = self.tokens[-1]
            if _ends_operand(before) or before.text == token.text == "(":
                weight += _ITEM - 1
        return weight

    def _read_sign(self, sign: str) -> None:
        if sign in "{([":
            self._open.append(sign)
            self.depth = max(self.depth, len(self._open))
        elif sign == "}":
            while self._open and self._open.pop() != "{":
                pass
            if self._data_from is not None and len(self._open) <= self._data_from:
                self._data_from = None
        elif sign == "<":  # "<<" nests too, in data as well
            self.size += 1
        elif self._open and self._open[-1] == _OPENING.get(sign):
            self._open.pop()

    def _may_be_comparison(self, iri: Token) -> bool:
        """To Oxigraph, what looks like an IRI in ``?a<(1+1)&&?b>2`` is part of an expression."""
        if self._data_from is not None or self._open[-1:] != ["("]:
            return False
        return _ends_operand(self.tokens[-1]) and not _CERTAIN_IRI.match(iri.text)

    def _read_comparison(self, text: str) -> None:
        if "'" in text or "#" in text:  # either could hide what follows from us
            raise QueryError(
                f'"{text[:40]}" can be read in two ways. Put a space after the "<" of a '
                "comparison, or give the IRI a prefix."
            )
        depths = list(accumulate((sign == "(") - (sign == ")") for sign in text))
        self.depth = max(self.depth, len(self._open) + max(depths))
        self._open += "(" * depths[-1]
        self.size += 2 * len(_SIGNS.findall(text))


def _parts(iri: Token) -> Iterator[Token]:
    """A word keeps the "<" before it, as if glued to it, since it may yet be part of an IRI."""
    for kind, text, start, end in tokenize(iri.text[1:]):
        word = f"<{text}" if kind == "word" else text
        yield Token(kind, word, iri.start + 1 + start, iri.start + 1 + end)


def _is_term(token: Token) -> bool:
    return token.kind in _TERMS or token.text[0].isdigit() or token.text in {"TRUE", "FALSE"}


def _ends_operand(token: Token) -> bool:
    return _is_term(token) or token.text in {")", "]", "}"}
