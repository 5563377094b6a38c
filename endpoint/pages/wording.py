"""Numbers, orders and excerpts as a reader wants them. Pure functions."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from rageear.chunking import UNSPACED
from rageear.ranking.words import informative_words

_EXCERPT = 280
_LEAD = 110
"""How far before a matching word an excerpt may begin."""

_UNSPACED = re.compile(f"[{UNSPACED}]")
_SENTENCE_START = re.compile(r"[.?!؟] |[。！？]")
_ENDING = re.compile(r"(?<=\w{4})(?:ing|ed|es|s)$")


class Piece(NamedTuple):
    text: str
    marked: bool


def natural_order(text: str) -> list[tuple[str, int, str]]:
    """A sort key that puts CS2 before CS10."""
    runs = re.findall(r"([^0-9]*)0*([0-9]*)", text.casefold())
    return [(letters, len(digits), digits) for letters, digits in runs]


def amount(value: float) -> str:
    return f"{value:,.2f}".rstrip("0").rstrip(".")


def counted(count: float, noun: str, plural: str | None = None) -> str:
    return f"{amount(count)} {noun if count == 1 else plural or noun + 's'}"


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


def telling_words(question: str) -> re.Pattern[str] | None:
    """Finds the question's informative words in a text, give or take an ending."""
    stems = sorted({_ENDING.sub("", word) for word in informative_words(question)})
    patterns = [
        re.escape(stem)
        if _UNSPACED.match(stem)
        else rf"{re.escape(stem)}(?<!\w.{{{len(stem)}}})"
        rf"\w{{0,3}}\b"
        for stem in stems[:20]
    ]
    return re.compile("|".join(patterns), re.IGNORECASE) if patterns else None


def excerpt(text: str, words: re.Pattern[str] | None) -> list[Piece]:
    """The few lines of ``text`` that hold most of ``words``, with those marked."""
    length = _EXCERPT // 2 if _UNSPACED.search(text, 0, 40) else _EXCERPT
    matches = list(words.finditer(text)) if words else []

    def variety(start: int) -> int:
        return len({m[0][:4].lower() for m in matches if start <= m.start() < start + length - 30})

    starts = [0, *(_start_before(text, match.start()) for match in matches)]
    start = max(starts, key=variety) if len(text) > length else 0
    end = min(start + length, len(text))
    if end < len(text):
        end = max(text.rfind(" ", end - 30, end), 0) or end
    inside = (match.span() for match in matches if start <= match.start() and match.end() <= end)
    pieces = [Piece("… " * (start > 0), False), *_marked(text, start, end, inside)]
    return [piece for piece in (*pieces, Piece(" …" * (end < len(text)), False)) if piece.text]


def _start_before(text: str, position: int) -> int:
    """Where the sentence begins if that is near, or else a word a little before."""
    earliest = max(position - _LEAD, 0)
    if sentences := [found.end() for found in _SENTENCE_START.finditer(text, earliest, position)]:
        return sentences[-1]
    nearer = position - _LEAD // 2
    return earliest and (text.find(" ", nearer, position) + 1 or nearer)


def _marked(text: str, start: int, end: int, spans: Iterable[tuple[int, int]]) -> Iterable[Piece]:
    for first, last in spans:
        yield Piece(text[start:first], False)
        yield Piece(text[first:last], True)
        start = last
    yield Piece(text[start:end], False)
