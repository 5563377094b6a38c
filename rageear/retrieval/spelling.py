"""Put right a word that is one slip away from a word of the catalogue."""

import re
import string
from itertools import islice

import numpy as np

from rageear.ranking import words
from rageear.retrieval.frequency import zipf
from rageear.retrieval.question import Question

_LONG = 5
"""A shorter word is one slip away from too many others, so only a swap counts for it."""
_LENGTHS = range(3, 25)
_FEW_WORDS = 3
_MOST_CORRECTIONS, _MOST_LANGUAGES = 4, 3
_COMMON, _RATIO = 2.7, 2.7
"""On the Zipf scale. A word as frequent as _COMMON is spelt right. A rarer one that the language
has at all must be _RATIO rarer than its correction."""


class Speller:
    """Of one question.

    A word is misspelt if the catalogue lacks it, and one slip away lies a word that the catalogue
    has and that is far more frequent in the language. So "typography" never becomes "topography".
    The tables of frequencies load slowly, so the model's vocabulary rules out most words first.
    """

    def __init__(self, question: Question) -> None:
        self._asked = question
        self._question = question.text
        self._index = question.index
        self._count_tokens = question.encoder().count_tokens
        self._terms = words.question_words(question.text)

    def corrected(self) -> str:
        unknown = filter(self._is_unknown, self._terms)
        doubtful = filter(self._is_doubtful, unknown)
        slips = {word: self._candidates(word) for word in islice(doubtful, _MOST_CORRECTIONS)}

        def corrected(typed: re.Match[str]) -> str:
            candidates = slips.get(words.plain(typed[0]))
            return (candidates and self._meant(typed[0].casefold(), candidates)) or typed[0]

        return words.WORD.sub(corrected, self._question) if any(slips.values()) else self._question

    def _is_unknown(self, word: str) -> bool:
        """The search counts one word of each stem anyway."""
        if (is_used := self._asked.used.get(word)) is not None:
            return not is_used
        return not self._index.frequencies([words.form(word)])[0]

    def _is_doubtful(self, word: str) -> bool:
        if not word.isalpha() or len(word) not in _LENGTHS:
            return False
        if len(word) < _LONG and (len(self._terms) == 1 or word.upper() in self._question):
            return False  # an acronym, perhaps
        if min(map(self._count_tokens, {word, words.singular(word)})) == 1:
            return False
        # A slip late in a word leaves its stem right. It misleads only a short question.
        return len(self._terms) <= _FEW_WORDS or not self._index.frequencies([self._terms[word]])[0]

    def _candidates(self, word: str) -> list[str]:
        """The likeliest first."""
        slips, tokens = _slips(word), self._count_tokens(word)
        uses = self._index.frequencies(list(map(words.form, slips))).tolist()
        known = ((not slips[slip], -n, slip) for slip, n in zip(slips, uses, strict=True) if n)
        return [slip for *_, slip in sorted(known) if self._count_tokens(slip) <= tokens]

    def _meant(self, typed: str, candidates: list[str]) -> str | None:
        tags, of_courses = self._index.directory.by_language
        commonest = np.argsort(-np.bincount(of_courses))[:_MOST_LANGUAGES]
        stated = (tags[place].partition("-")[0] for place in commonest if tags[place])
        languages = {"en", words.language(self._question), *stated}
        own, *others = zipf([typed, *candidates], languages)
        if own >= _COMMON or (languages == {"en"} and not typed.isascii()):
            return None
        least = own + _RATIO if own else 0
        return next((word for word, n in zip(candidates, others, strict=True) if n > least), None)


def _slips(word: str) -> dict[str, bool]:
    """The words that one slip turns into ``word``, and for each whether that slip is a usual one.

    People often drop, double or swap letters. They seldom get the first letter wrong.
    """
    letters, usual, other = {*string.ascii_lowercase, *word}, set[str](), set[str]()
    for place in range(len(word) + 1):
        before, after = word[:place], word[place:]
        usual.add(before + after[1:2] + after[:1] + after[2:])
        if len(word) >= _LONG:
            usual.update(before + letter + after for letter in letters)
            (usual if before[-1:] == after[:1] else other).add(before + after[1:])
            other.update(before + letter + after[1:] for letter in letters if before)
    return {slip: slip in usual for slip in (usual | other) - {word}}
