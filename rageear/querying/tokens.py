"""Split SPARQL into tokens, to find its clauses. Oxigraph remains the judge of its syntax."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from rageear.errors import QueryError

# Names may hold anything beyond ASCII. As a range that takes 15 ms to compile, hence the negations.
_TOKEN = re.compile(
    r'''(?P<comment>\#[^\r\n]*)
      | (?P<iri><[^<>"{}|^`\x00-\x20]*+>)
      | (?P<string>"""(?:[^"\\]++|\\.|"(?!""))*+""" | \'\'\'(?:[^'\\]++|\\.|'(?!''))*+\'\'\'
                 | "(?:[^"\\\r\n]++|\\.)*+" | '(?:[^'\\\r\n]++|\\.)*+')
      | (?P<variable>[?$](?:\w++|[^\0-\x7f])++)
      | (?P<language>@[A-Za-z]++(?:-{1,2}[A-Za-z0-9]++)*+)
      | (?P<name>(?:(?:[A-Za-z_]|[^\0-\x7f])[^\0-,/:-@\[-^`{-\x7f]{0,200}+)?:
                 (?:(?![.-])(?:[\w:%-]++|[^\0-\x7f]|\\.|\.++(?=[\w:%\\-]|[^\0-\x7f]))*+)?)
      | (?P<word>\w++)
      | (?P<sign>\S)''',
    re.VERBOSE | re.DOTALL,
)


Edit = tuple[int, int, str]
"""Where a part of a text starts and ends, and what takes its place."""


class Token(NamedTuple):
    kind: str
    text: str
    """As written, except that a keyword is in capitals."""
    start: int
    end: int


def tokenize(sparql: str) -> Iterator[Token]:
    for match in _TOKEN.finditer(sparql):
        kind = str(match.lastgroup)
        if kind != "comment":
            yield Token(kind, match[0].upper() if kind == "word" else match[0], *match.span())


def closing(tokens: Sequence[Token], opening: int) -> int:
    """The index of the bracket that closes the brace or parenthesis at index ``opening``."""
    steps = {"{": 1, "}": -1} if tokens[opening].text == "{" else {"(": 1, ")": -1}
    depth = 0
    for index in range(opening, len(tokens)):
        depth += steps.get(tokens[index].text, 0)
        if depth == 0:
            return index
    raise QueryError(f'A "{tokens[opening].text}" is never closed.')


def declarations(tokens: Iterable[Token]) -> Iterator[list[Token]]:
    """Each of the PREFIX, BASE and VERSION declarations that ``tokens`` begin with."""
    rest = iter(tokens)
    for keyword in rest:
        if keyword.text not in {"PREFIX", "BASE", "VERSION"}:
            return
        yield [keyword, *islice(rest, 2 if keyword.text == "PREFIX" else 1)]


def prologue_length(tokens: Iterable[Token]) -> int:
    """How many of the first tokens are declarations."""
    return sum(map(len, declarations(tokens)))


def edited(text: str, edits: Iterable[Edit]) -> str:
    pieces, done = [], 0
    for start, end, new in sorted(edits):
        pieces += [text[done:start], new]
        done = end
    return "".join([*pieces, text[done:]])
