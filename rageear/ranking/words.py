"""The words of a text: those that set the aggregator's ``t``, and the terms that are indexed."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cache, lru_cache

from rageear.chunking import UNSPACED

# The published English lists stop "computer", "world" and "research", which are subjects here.
_ENGLISH_WORDS = """
    a about above after again against all also although always am among an and another any anybody
    anyone anything are aren as at be because been before being below between both but by can
    cannot could couldn did didn do does doesn doing don down during each either else even ever
    every everything few for from further had hadn has hasn have haven having he her here hers
    herself him himself his how however i if in into is isn it its itself just like many may maybe
    me might more most much must my myself neither never no nor not nothing now of off on once only
    onto or other others our ours ourselves out over own perhaps please quite rather really same
    shall she should shouldn since so some somebody someone something still such than that the
    their theirs them themselves then there these they this those though through to too toward
    towards under unless until up upon us very want was wasn we were weren what whatever when where
    whether which while who whom whose why will with within without would wouldn you your yours
    yourself yourselves
"""
ENGLISH_STOP_WORDS = frozenset(_ENGLISH_WORDS.split())
# What an apostrophe leaves of "I'd" or "I've". Other languages' lists would claim these letters.
_ENGLISH_QUESTION = ENGLISH_STOP_WORDS | {"d", "ll", "m", "re", "s", "t", "ve"}

# Without spaces, a word is taken to be two Han characters, a run of katakana, or four letters of
# Thai and its neighbours. Hiragana mostly spells particles and endings.
# These patterns are slow to compile, so they are left as text until a question needs them.
_UNSPACED_WORD = (
    "[\u3400-\u9fff\uf900-\ufaff]{2}|[\u30a0-\u30ff]{2,}"
    "|[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]{4}"
)
_UNSPACED_RUN = f"([{UNSPACED}]+)"
_ACCENT = re.compile("[\u0300-\u036f]")

TERM_LETTERS = 7
"""Cutting a word short stems it in any language, and forgives a slip late in a long word."""


def smoothing(question: str) -> int:
    """``t``: the number of informative words, clamped to 1…20."""
    return min(max(len(informative_words(question)), 1), 20)


def informative_words(question: str) -> list[str]:
    """The words of four letters or more that are not stop words in the question's language."""
    text = unicodedata.normalize("NFC", question).casefold()
    parts = _by_script(text)
    spaced = (c if unicodedata.category(c)[0] in "LM" else " " for c in " ".join(parts[::2]))
    words = "".join(spaced).split()
    stop = _stop_words(words)
    long_words = [word for word in words if _letters(word) >= 4 and word not in stop]
    return long_words + [word for run in parts[1::2] for word in re.findall(_UNSPACED_WORD, run)]


def count_terms(text: str) -> Counter[str]:
    """The terms of a lesson. Other languages' stop words stay, but no question asks for them."""
    counts: Counter[str] = Counter()
    for token, count in Counter(text.casefold().split()).items():
        for term in _terms_of_token(token):
            counts[term] += count
    return counts


def question_terms(question: str) -> list[str]:
    words = _words(question)
    return sorted(set(_terms(words, _stop_words(words))))


@lru_cache(maxsize=65_536)
def _terms_of_token(token: str) -> tuple[str, ...]:
    return tuple(_terms(_words(token), ENGLISH_STOP_WORDS))


def _words(text: str) -> list[str]:
    """Runs of letters and digits, parted where the script turns from spaced to unspaced."""
    text = unicodedata.normalize("NFKC", text).casefold()
    kept = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in text)
    return " ".join(_by_script(kept)).split()


def _by_script(text: str) -> list[str]:
    """Text in scripts with spaces and in scripts without, in turn."""
    return [text] if text.isascii() else re.split(_UNSPACED_RUN, text)


def _terms(words: Iterable[str], stop: frozenset[str]) -> Iterable[str]:
    for word in words:
        if len(_by_script(word)) > 1:  # every pair of neighbours, since any may be a word
            yield from (word[start : start + 2] for start in range(max(len(word) - 1, 1)))
        elif word not in stop:
            plain = _ACCENT.sub("", unicodedata.normalize("NFD", word))
            if plain:
                yield stem(plain)


def stem(word: str) -> str:
    return _singular(word)[:TERM_LETTERS]


def _singular(word: str) -> str:
    if len(word) > 4 and word.endswith("ies"):
        return word[:-3] + "y"
    return word[:-1] if len(word) > 3 and word[-1] == "s" and word[-2] not in "su" else word


def _letters(word: str) -> int:
    """A Hangul syllable counts as the letters that it is built of."""
    return len(unicodedata.normalize("NFD", word) if "\uac00" <= word[0] <= "\ud7a3" else word)


def _stop_words(words: list[str]) -> frozenset[str]:
    """The list that clearly covers most of the words. Stray matches do not make a language."""
    english = len(_ENGLISH_QUESTION.intersection(words))
    if 3 * english >= len(words):
        return _ENGLISH_QUESTION
    other = max(_other_languages(), key=lambda stop: len(stop.intersection(words)))
    return other if len(other.intersection(words)) > max(1.5 * english, 1) else _ENGLISH_QUESTION


@cache
def _other_languages() -> list[frozenset[str]]:
    import stopwordsiso

    return [frozenset(stopwordsiso.stopwords(tag)) for tag in sorted(stopwordsiso.langs() - {"en"})]
