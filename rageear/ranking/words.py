"""The informative words of a question, whose number is the aggregator's smoothing ``t``."""

from __future__ import annotations

import re
import unicodedata
from functools import cache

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

# Without spaces, a word is taken to be two Han characters, a run of katakana, or four letters of
# Thai and its neighbours. Hiragana mostly spells particles and endings.
_UNSPACED_WORD = re.compile(
    "[\u3400-\u9fff\uf900-\ufaff]{2}|[\u30a0-\u30ff]{2,}|[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]{4}"
)
_UNSPACED = re.compile(f"[{UNSPACED}]")


def smoothing(question: str) -> int:
    """``t``: the number of informative words, clamped to 1…20."""
    return min(max(len(informative_words(question)), 1), 20)


def informative_words(question: str) -> list[str]:
    """The words of four letters or more that are not stop words in the question's language."""
    text = unicodedata.normalize("NFC", question).casefold()
    spaced = (c if unicodedata.category(c)[0] in "LM" else " " for c in _UNSPACED.sub(" ", text))
    words = "".join(spaced).split()
    stop = _stop_words(words)
    long_words = [word for word in words if _letters(word) >= 4 and word not in stop]
    return long_words + _UNSPACED_WORD.findall(text)


def _letters(word: str) -> int:
    """A Hangul syllable counts as the letters that it is built of."""
    return len(unicodedata.normalize("NFD", word) if "\uac00" <= word[0] <= "\ud7a3" else word)


def _stop_words(words: list[str]) -> frozenset[str]:
    """The list that covers most of the words. One stray match does not make a language."""
    english = len(ENGLISH_STOP_WORDS.intersection(words))
    if 3 * english >= len(words):
        return ENGLISH_STOP_WORDS
    other = max(_other_languages(), key=lambda stop: len(stop.intersection(words)))
    return other if len(other.intersection(words)) > max(english, 1) else ENGLISH_STOP_WORDS


@cache
def _other_languages() -> list[frozenset[str]]:
    import stopwordsiso

    return [frozenset(stopwordsiso.stopwords(tag)) for tag in sorted(stopwordsiso.langs() - {"en"})]
