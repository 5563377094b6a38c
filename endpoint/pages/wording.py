"""Numbers, orders and excerpts as a reader wants them. Pure functions."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from rageear.chunking import UNSPACED
from rageear.ranking.words import informative_words

_EXCERPT = 280
_MOST_TRIED = 30
_LEAD = 110
"""How far before a matching word an excerpt may begin."""

_UNSPACED = re.compile(f"[{UNSPACED}]")
_SENTENCE_START = re.compile(r"[.?!؟] |[。！？]")
_REST = re.compile(r"\w{0,3}\b")
_ENDING = re.compile(r"(?<=\w{4})(?:ing|ies|ed|es|s|y)$")


class Piece(NamedTuple):
    text: str
    marked: bool


def natural_order(text: str) -> list[tuple[str, int, str]]:
    """A sort key that puts CS2 before CS10, and 6.0002 before 6.001."""
    runs = re.findall(r"([^0-9]*)([0-9]*)", text.casefold())
    return [(rest, 0 if digits.startswith("0") else len(digits), digits) for rest, digits in runs]


def amount(value: float) -> str:
    return f"{value:,.2f}".rstrip("0").rstrip(".")


def counted(count: float, noun: str) -> str:
    return f"{amount(count)} {noun if count == 1 else noun + 's'}"


def share(fraction: float) -> str:
    return "under 1%" if 0 < fraction < 0.005 else f"{fraction:.0%}"


def ordinal(place: int) -> str:
    suffixes = {} if place % 100 in {11, 12, 13} else {1: "st", 2: "nd", 3: "rd"}
    return f"{place}{suffixes.get(place % 10, 'th')}"


@lru_cache(maxsize=256)
def language_name(tag: str) -> str:
    """``pt-BR`` is "Portuguese (BR)". An unknown tag stays as it is."""
    from iso639 import Lang, is_language

    code, _, variety = tag.partition("-")
    if not is_language(code, ("pt1", "pt3")):
        return tag
    return f"{Lang(code).name} ({variety})" if variety else str(Lang(code).name)


def stems(question: str) -> list[str]:
    """The question's informative words, without their English endings."""
    return list(dict.fromkeys(_ENDING.sub("", word) for word in informative_words(question)))[:20]


def excerpt(text: str, stems: Iterable[str]) -> list[Piece]:
    """The few lines of ``text`` that hold most of the ``stems``, with those words marked."""
    length = _EXCERPT // 2 if _UNSPACED.search(text, 0, 40) else _EXCERPT
    found = sorted(_occurrences(text, stems))

    def variety(start: int) -> int:
        return len(
            {stem for first, last, stem in found if start <= first and last < start + length - 30}
        )

    starts = [0, *(_start_before(text, first) for first, *_ in found[:_MOST_TRIED])]
    start = max(starts, key=variety) if len(text) > length else 0
    end = min(start + length, len(text))
    if end < len(text):
        end = max(text.rfind(" ", end - 30, end), 0) or end
    pieces, done = [Piece("… " * (start > 0), False)], start
    for first, last, _ in found:
        if done <= first and last <= end:
            pieces += Piece(text[done:first], False), Piece(text[first:last], True)
            done = last
    pieces.append(Piece(text[done:end] + " …" * (end < len(text)), False))
    return [piece for piece in pieces if piece.text]


def _occurrences(text: str, stems: Iterable[str]) -> Iterator[tuple[int, int, str]]:
    """Compiling a pattern for each question would cost more than all of this searching."""
    lower = text.replace("İ", "i").lower()  # the one letter whose lower case is longer
    for stem in stems:
        first = -1
        while (first := lower.find(stem, first + 1)) >= 0:
            last = first + len(stem)
            if _UNSPACED.match(stem):
                yield first, last, stem
            elif not lower[first - 1 : first].isalnum() and (rest := _REST.match(lower, last)):
                yield first, rest.end(), stem


def _start_before(text: str, position: int) -> int:
    """Where the sentence begins if that is near, or else a word a little before."""
    earliest = max(position - _LEAD, 0)
    if sentences := [found.end() for found in _SENTENCE_START.finditer(text, earliest, position)]:
        return sentences[-1]
    nearer = position - _LEAD // 2
    return earliest and (text.find(" ", nearer, position) + 1 or nearer)
