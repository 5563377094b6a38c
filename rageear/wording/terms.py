"""The order of terms, from their names or from a calendar that a steward has stated."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from rageear.wording.phrases import Atoms, Phrases, key, tidy
from rageear.wording.vocabulary import in_any_language

_SEASONS = ("winter", "spring", "summer", "autumn")
_YEAR = re.compile(r"(?<!\d)((?:19|20)\d\d)(?: ?[/-] ?((?:19|20)?\d\d)(?![\d/-]))?")
_SHORT_YEAR = re.compile(r"(?<!\d)(\d\d)(?:[/-](\d\d))?(?!\d)")


class _Place(NamedTuple):
    years: tuple[int, int]
    """Two different ones for a part of an academic year that the name does not tie to either."""
    is_season: bool
    within: tuple[int, ...]


class Calendar:
    """``stated`` gives terms their positions, by name. It outranks what the names suggest."""

    def __init__(self, stated: Mapping[str, float]) -> None:
        self._stated = {key(name): position for name, position in stated.items()}

    def knows(self, term: str) -> bool:
        return key(term) in self._stated or _place(term) is not None

    def compare(self, one: str, other: str) -> int | None:
        """-1 if ``one`` is earlier, 0 if it is the same, 1 if later, and None if nothing tells."""
        if key(one) == key(other):
            return 0
        if {key(one), key(other)} <= self._stated.keys():
            return _sign((self._stated[key(one)],), (self._stated[key(other)],))
        a, b = _place(one), _place(other)
        if not (a and b):
            return None
        if a.years == b.years:
            is_alike = a.is_season == b.is_season and len(a.within) == len(b.within)
            return _sign(a.within, b.within) if is_alike else None
        is_alike = a.years[1] - a.years[0] == b.years[1] - b.years[0]
        is_apart = a.years[1] < b.years[0] or b.years[1] < a.years[0]
        return _sign(a.years, b.years) if is_alike or is_apart else None


def _sign(one: tuple[float, ...], other: tuple[float, ...]) -> int:
    return (one > other) - (one < other)


@lru_cache(maxsize=4096)
def _place(term: str) -> _Place | None:
    text = tidy(term)
    words = _words(text)
    season = next((word for word in words if word in _SEASONS), None)
    found = _YEAR.search(text) or _SHORT_YEAR.search(text)
    if not found:
        return None
    first = int(found[1]) + 2000 * (len(found[1]) == 2)
    is_academic = bool(found[2]) and int(found[2]) % 100 == (first + 1) % 100
    if len(found[1]) == 2 and not (season or is_academic):
        return None
    before, after = text[: found.start()], text[found.end(2 if is_academic else 1) :]
    numbers = [int(n[:9]) for n in re.findall(r"\d+", f"{before} {after}")]
    if season:
        year = first + (is_academic and season != "autumn")
        return _Place((year, year), True, (_SEASONS.index(season), *numbers))
    if len(re.findall(r"\d+", before)) > 1:  # 03/04/2026 is March or April
        numbers = []
    ordinals = [int(word) for word in words if word.isdigit()]
    letters = [ord(c) for c in re.findall(r"(?<![^\W\d])[A-D]$", after)]  # 2026A, 2026B
    return _Place((first, first + is_academic), False, tuple(numbers or ordinals or letters))


def _words(text: str) -> list[str]:
    """What the words of the vocabulary in it mean."""
    atoms, phrases = Atoms(text), Phrases(in_any_language("terms"))
    return [found[1] for n in range(len(atoms)) if (found := phrases.longest(atoms, n))]
