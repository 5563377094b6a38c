"""Find the few lines of a passage that hold a question's words. Pure functions."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rageear.ranking.words import is_unspaced, plain, question_words, stem

_LENGTH = 280
_MOST_STEMS, _MOST_TRIED = 20, 30
_LEAD = 110
"""How far before a matching word a quote may begin."""
_LONGEST_ENDING, _SHORTEST_INFLECTED = 3, 4

_SENTENCE_START = re.compile(r"[.?!؟] |[。！？]")
_REST = re.compile(r"\w*")


class Piece(NamedTuple):
    text: str
    marked: bool


def stems(question: str) -> list[str]:
    """How the question's words begin, by the rule that the index cuts them with."""
    composed = (unicodedata.normalize("NFC", word) for word in question_words(question))
    return list(dict.fromkeys(map(stem, composed)))[:_MOST_STEMS]


def quote(text: str, stems: Iterable[str]) -> tuple[int, str]:
    """The offset in ``text`` of the lines that hold most of the ``stems``, and those lines."""
    length = _LENGTH // 2 if is_unspaced(text[:40]) else _LENGTH
    found = sorted(_occurrences(text, stems))

    starts, reach = [start for start, _, _ in found], max(length - _LEAD, _LEAD)

    def variety(place: int) -> int:
        return len({word for *_, word in found[place : bisect_left(starts, starts[place] + reach)]})

    first = starts[max(range(min(len(found), _MOST_TRIED)), key=variety)] if found else 0
    start = 0 if first < _LEAD and len(text) <= length else _start_before(text, first)
    end = min(start + length, len(text))
    if end < len(text):
        end = max(text.rfind(" ", end - 30, end), 0) or end
    return start, "… " * (start > 0) + text[start:end] + " …" * (end < len(text))


def marked(text: str, stems: Iterable[str]) -> list[Piece]:
    """``text`` in pieces, of which those are marked that are words with one of the ``stems``."""
    pieces, done = list[Piece](), 0
    for first, last, _ in sorted(_occurrences(text, stems)):
        if last > done:  # pairs of Han characters overlap
            first = max(first, done)
            pieces += Piece(text[done:first], False), Piece(text[first:last], True)
            done = last
    return [piece for piece in (*pieces, Piece(text[done:], False)) if piece.text]


class _Folded(dict[int, str]):
    """A table for ``str.translate`` that drops case and accents, and moves no character."""

    def __missing__(self, code: int) -> str:
        bare = unicodedata.normalize("NFC", plain(chr(code)))
        self[code] = bare if len(bare) == 1 else chr(code)
        return self[code]


_FOLDED = _Folded()


def _lower(text: str) -> str:
    """``translate`` is slow, and most passages have no accent, only a dash or a curly quote."""
    lower = text.casefold()
    is_plain = len(lower) == len(text) and unicodedata.is_normalized("NFKD", text)
    return lower if is_plain else text.translate(_FOLDED)


def _occurrences(text: str, stems: Iterable[str]) -> Iterator[tuple[int, int, str]]:
    """Compiling a pattern for each question would cost more than all of this searching."""
    lower = _lower(text)
    for start in stems:
        letters = start.removesuffix("y") or start  # "study" is the stem of "studies"
        if letters not in lower:
            continue
        first, unspaced = -1, is_unspaced(start)
        may_be_inflected = start == letters and len(start) >= _SHORTEST_INFLECTED
        while (first := lower.find(letters, first + 1)) >= 0:
            last = first + len(letters)
            if unspaced:
                yield first, last, start
            elif not lower[first - 1 : first].isalnum() and (rest := _REST.match(lower, last)):
                is_inflected = may_be_inflected and len(rest[0]) <= _LONGEST_ENDING
                if is_inflected or stem(lower[first : rest.end()]) == start:
                    yield first, rest.end(), start


def _start_before(text: str, position: int) -> int:
    """Where the sentence begins if that is near, or else a word a little before."""
    earliest = max(position - _LEAD, 0)
    if sentences := [found.end() for found in _SENTENCE_START.finditer(text, earliest, position)]:
        return sentences[-1]
    nearer = position - _LEAD // 2
    return earliest and (text.find(" ", nearer, position) + 1 or nearer)
