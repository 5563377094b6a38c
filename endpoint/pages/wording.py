"""Shares, places and excerpts as a reader wants them. Pure functions."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rageear.chunking import UNSPACED
from rageear.ranking.words import informative_words, stem

_EXCERPT = 280
_MOST_TRIED = 30
_LEAD = 110
"""How far before a matching word an excerpt may begin."""

_UNSPACED = re.compile(f"[{UNSPACED}]")
_SENTENCE_START = re.compile(r"[.?!؟] |[。！？]")
_REST = re.compile(r"\w*")
_LONGEST_ENDING = 3


class Piece(NamedTuple):
    text: str
    marked: bool


def sentence(text: str) -> str:
    """With a capital first, and the rest as it is."""
    return text[:1].upper() + text[1:]


def share(fraction: float) -> str:
    return "under 1%" if 0 < fraction < 0.005 else f"{fraction:.0%}"


def ordinal(place: int) -> str:
    suffixes = {} if place % 100 in {11, 12, 13} else {1: "st", 2: "nd", 3: "rd"}
    return f"{place}{suffixes.get(place % 10, 'th')}"


def stems(question: str) -> list[str]:
    """How the question's informative words begin, by the rule that the index cuts them with."""
    return list(dict.fromkeys(map(stem, informative_words(question))))[:20]


def excerpt(text: str, stems: Iterable[str]) -> list[Piece]:
    """The few lines of ``text`` that hold most of the ``stems``, with those words marked."""
    length = _EXCERPT // 2 if _UNSPACED.search(text, 0, 40) else _EXCERPT
    found = sorted(_occurrences(text, stems))

    def variety(start: int) -> int:
        return len(
            {word for first, last, word in found if start <= first and last < start + length - 30}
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
    for start in stems:
        first, letters = -1, start.removesuffix("y")  # "study" is the stem of "studies"
        while (first := lower.find(letters, first + 1)) >= 0:
            last = first + len(letters)
            if _UNSPACED.match(start):
                yield first, last, start
            elif not lower[first - 1 : first].isalnum() and (rest := _REST.match(lower, last)):
                is_inflected = start == letters and len(rest[0]) <= _LONGEST_ENDING
                if is_inflected or stem(lower[first : rest.end()]) == start:
                    yield first, rest.end(), start


def _start_before(text: str, position: int) -> int:
    """Where the sentence begins if that is near, or else a word a little before."""
    earliest = max(position - _LEAD, 0)
    if sentences := [found.end() for found in _SENTENCE_START.finditer(text, earliest, position)]:
        return sentences[-1]
    nearer = position - _LEAD // 2
    return earliest and (text.find(" ", nearer, position) + 1 or nearer)
