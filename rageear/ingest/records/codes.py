"""Tell a course's code from a word such as B2, SQL or GPA 3.0."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import pairwise

_USUAL_CODE = re.compile(
    r"""(?!(?i:act|age|cefr|cfu|ects|gmat|gpa|grade|gre|ielts|level|sat|toefl|toeic|year)(?:\b|\d))
        (?: (?:[A-Z]{1,8}[-./_]){0,3}[^\W\d_]{1,8}[-./_]?   # CS101, EXT-MATH-100
          | [A-Z][A-Z&]{1,7}[ ]                             # CS 50
          | [A-Z][a-z]{1,7}[ ](?=\d{3})                     # Math 101
        ) \d{2,6}[A-Z]{0,2}(?:[-./]\w{1,4})?
      | \d{1,2}\.[A-Z]?\d{2,4}[A-Z]{0,2}                    # 18.01, 6.C01""",
    re.VERBOSE,
)


class Codes:
    """``spelling(word)`` is the catalogue's own spelling of one of its ``known`` codes, or None."""

    def __init__(self, known: Iterable[str], spelling: Callable[[str], str | None]) -> None:
        self.spelling = spelling
        self._known = list(known)

    @cached_property
    def _patterns(self) -> set[str]:
        return set(map(_pattern, self._known))

    def code(self, word: str) -> str | None:
        """A known code, or a word that is written like those or like most catalogues' codes."""
        alike = _USUAL_CODE.fullmatch(word) or (
            _pattern(word) in self._patterns and _stands_out(word)
        )
        return self.spelling(word) or (word if alike else None)

    def occur_in(self, prose: str) -> bool:
        words = [word.rstrip(".") for word in re.findall(r"\w[\w.-]*", prose)]
        phrases = [*words, *map(" ".join, pairwise(words))]
        return any(_stands_out(phrase) and self.code(phrase) for phrase in phrases)


def _stands_out(word: str) -> bool:
    return word.isupper() or any(map(str.isdigit, word))


def _pattern(code: str) -> str:
    return re.sub(r"\d", "9", re.sub("[A-Z]+", "A", re.sub("[a-z]+", "a", code)))
