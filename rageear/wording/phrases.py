"""Find known phrases in a text, whatever their case, accents, spaces and hyphens."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from functools import lru_cache

from rageear.text import caseless

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_ATOM = re.compile(rf"\d+|[{_UNSPACED}]|[^\W\d_{_UNSPACED}]+|\S")
_IGNORED = re.compile("[\u0300-\u036f_-]")
_RUN_TOGETHER = re.compile(r"(?<=\d\d)(?=(?:or|and) )")
_SIGNS = str.maketrans("‐‑‒–—−’、。・“”", '------\',./""')


def tidy(text: str) -> str:
    """With one kind of dash, comma, full stop, quotation mark and space."""
    text = unicodedata.normalize("NFKC", text).translate(_SIGNS)
    return " ".join(_RUN_TOGETHER.sub(" ", text).split())


def key(text: str) -> str:
    return "".join(map(_atom_key, _ATOM.findall(tidy(text))))


@lru_cache(maxsize=65_536)
def _atom_key(atom: str) -> str:
    return _IGNORED.sub("", unicodedata.normalize("NFD", caseless(atom)))


class Atoms:
    """A tidy text as its runs of letters, its runs of digits and its other characters."""

    def __init__(self, text: str) -> None:
        self.text = text
        found = list(_ATOM.finditer(text))
        self.texts: list[str] = [atom[0] for atom in found]
        self.starts = [atom.start() for atom in found]
        self.ends = [atom.end() for atom in found]
        self.keys = list(map(_atom_key, self.texts))

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, place: int) -> str:
        """Empty outside the text."""
        return self.texts[place] if 0 <= place < len(self.texts) else ""

    def between(self, first: int, stop: int) -> str:
        return self.text[self.starts[first] : self.ends[stop - 1]]

    def is_glued(self, place: int) -> bool:
        """Whether no space comes before this atom."""
        return 0 < place < len(self.texts) and self.starts[place] == self.ends[place - 1]

    def is_inside_a_word(self, place: int) -> bool:
        """As the "A" of "10A" is."""
        pair = self[place - 1][-1:] + self[place][:1]
        return self.is_glued(place) and pair.isalnum() and pair.isascii()

    def is_before_a_number(self, place: int) -> bool:
        """As the subject of a code is."""
        return len(self[place]) > 1 and self[place].isupper() and self[place + 1].isdigit()

    def place_of(self, offset: int) -> int:
        return bisect_left(self.starts, offset)


class Phrases[T]:
    """``entries`` are by their :func:`key`."""

    def __init__(self, entries: Mapping[str, T]) -> None:
        self.entries = entries
        self._sorted = [*sorted(entries), "\U0010ffff"]

    def longest(self, atoms: Atoms, first: int) -> tuple[int, T] | None:
        """Where the longest entry that starts at an atom stops, and its value."""
        found = list(self.all(atoms, first))
        return found[-1] if found else None

    def all(self, atoms: Atoms, first: int, before: str = "") -> Iterator[tuple[int, T]]:
        """Shortest first. ``before`` is the key of a start that the text leaves out."""
        keys = atoms.keys
        for place in range(first, len(keys)) if first < len(keys) and keys[first] else ():
            before += keys[place]
            nearest = self._sorted[min(bisect_left(self._sorted, before), len(self.entries))]
            if not nearest.startswith(before):
                return
            if nearest == before and keys[place]:
                yield place + 1, self.entries[before]
