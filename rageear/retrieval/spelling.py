"""Put right a word that is one slip away from a word of the catalogue."""

from __future__ import annotations

import re
import string
from collections.abc import Callable, Iterable
from itertools import chain, islice

import numpy as np

from rageear.ranking import words
from rageear.retrieval.frequency import zipf
from rageear.retrieval.index import Index

_LONG = 5
"""A shorter word is one slip away from too many others, so only a swap counts for it."""
_LENGTHS = range(3, 25)
_FEW_WORDS = 3
_MOST_CORRECTIONS, _MOST_TITLES, _MOST_LANGUAGES = 4, 50, 3
_COMMON, _RATIO = 2.7, 2.7
"""On the Zipf scale. A word as frequent as _COMMON is spelt right. A rarer one that the language
has at all must be _RATIO rarer than its correction."""


class Speller:
    """Of one question. ``count_tokens`` says into how many pieces the model cuts a word.

    A word is misspelt if the catalogue lacks it, and one slip away lies a word that the catalogue
    has and that is far more frequent in the language. So "typography" never becomes "topography".
    The tables of frequencies load slowly, so the model's vocabulary rules out most words first.
    """

    def __init__(self, question: str, index: Index, count_tokens: Callable[[str], int]) -> None:
        self._question = question
        self._index = index
        self._count_tokens = count_tokens
        self._terms = words.question_words(question)

    def corrected(self) -> str:
        uses = self._index.frequencies(list(self._terms.values())).tolist()
        doubtful = (
            w for w, n in zip(self._terms, uses, strict=True) if self._is_doubtful(w, n > 0)
        )
        slips = {word: self._candidates(word) for word in islice(doubtful, _MOST_CORRECTIONS)}

        def corrected(typed: re.Match[str]) -> str:
            candidates = slips.get(words.plain(typed[0]))
            return (candidates and self._meant(typed[0].casefold(), candidates)) or typed[0]

        return words.WORD.sub(corrected, self._question) if any(slips.values()) else self._question

    def _is_doubtful(self, word: str, is_known: bool) -> bool:
        if not word.isalpha() or len(word) not in _LENGTHS:
            return False
        # A slip late in a word leaves its term right. It misleads only a short question.
        if is_known and (len(word) < words.TERM_LETTERS or len(self._terms) > _FEW_WORDS):
            return False
        if len(word) < _LONG and (len(self._terms) == 1 or word.upper() in self._question):
            return False  # an acronym, perhaps
        is_strange = min(map(self._count_tokens, {word, words.singular(word)})) > 1
        return is_strange and not (is_known and _is_written_out(word, self._index))

    def _candidates(self, word: str) -> list[str]:
        """The likeliest first."""
        slips, tokens = _slips(word), self._count_tokens(word)
        terms = sorted(set(map(words.stem, slips)))
        uses = dict(zip(terms, self._index.frequencies(terms).tolist(), strict=True))
        known = (s for s in slips if uses[words.stem(s)] and self._count_tokens(s) <= tokens)
        return sorted(known, key=lambda slip: (not slips[slip], -uses[words.stem(slip)], slip))

    def _meant(self, typed: str, candidates: list[str]) -> str | None:
        tags, of_courses = self._index.directory.by_language
        commonest = np.argsort(-np.bincount(of_courses))[:_MOST_LANGUAGES]
        stated = (tags[place].partition("-")[0] for place in commonest if tags[place])
        languages = {
            "en",
            words.language(self._question),
            *stated,
        }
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


def _is_written_out(word: str, index: Index) -> bool:
    """The index has only the start of a long word, so the texts that use it most are read."""
    term, directory = [words.stem(word)], index.directory
    headed = directory.headings.counts(term)[0].nonzero()[0]
    texts: Iterable[str] = [directory.titles[course] for course in headed[:_MOST_TITLES]]
    if (counts := index.lexicon.counts(term)[0]).any():
        excerpts = filter(None, map(index.excerpt, range(*index.spans[counts.argmax()])))
        texts = chain(texts, (f"{excerpt.lesson} {excerpt.text}" for excerpt in excerpts))
    return any(words.singular(word) in text.lower() for text in texts)
