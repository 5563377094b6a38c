"""The words of a text: those that set the aggregator's ``t``, and the terms that are indexed."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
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

# How people say that they want to learn something. These words name no subject.
_ASKING_WORDS = """
    able become better bit class classes curious enjoy fascinated fascinates figure
    find get going good help hope interested interesting intrigued intrigues keen know learn looking
    lot love make makes module modules need one people really study studying stuff subject subjects
    take taking teach tell thing things think thinking topic topics understand wanna wanted way ways
    well wish work
    capire corso corsi imparare interessa piacerebbe studiare voglio vorrei
    aprender curso cursos entender estudiar gustaría interesa quiero estudar gostaria quero
    aimerais apprendre comprendre cours étudier intéresse veux voudrais
    interessiere kurs lernen möchte studieren verstehen
    almak ders dersi ilgileniyorum istiyorum okumak öğrenmek 勉強 学习 想学
"""
_ASKING = frozenset(_ASKING_WORDS.split())
_NEVER_A_SUBJECT = frozenset(
    ("course", "courses", "hello", "hey", "hi", "ok", "okay", "thank", "thanks")
)

# Without spaces, a word is taken to be two Han characters, a run of katakana, or four letters of
# Thai and its neighbours. Hiragana mostly spells particles and endings.
# These patterns are slow to compile, so they are left as text until a question needs them.
_UNSPACED_WORD = (
    "[\u3400-\u9fff\uf900-\ufaff]{2}|[\u30a0-\u30ff]{2,}"
    "|[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]{4}"
)
_UNSPACED_RUN = f"([{UNSPACED}]+)"
WORD = re.compile(r"[^\W_]+")
_ACCENT = re.compile("[\u0300-\u036f]")

TERM_LETTERS = 7
"""Cutting a word short stems it in any language, and forgives a slip late in a long word."""
FORM_LETTERS = 14
"""A longer word also has its *form* as a term, which tells "transformer" from "transformation"."""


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


@lru_cache(maxsize=16)
def question_words(question: str) -> Mapping[str, str]:
    """The words that say what is asked for, as :func:`plain` spells them, each with its term."""
    words = _words(question)
    stop = _stop_words(words) | _NEVER_A_SUBJECT
    found = [*_plain_words(words, stop, _ASKING)] or [*_plain_words(words, stop)]
    # Hiragana mostly spells particles and endings.
    found = [w for w in found if not any("\u3040" <= c <= "\u309f" for c in w)] or found
    return {word: stem(word) for word in found}


def chatter(question: str) -> set[str]:
    """The other words of a question."""
    words = _words(question)
    stop = _stop_words(words) | _NEVER_A_SUBJECT
    return {_unaccented(word) for word in words if word in stop or word in _ASKING}


def plain(text: str) -> str:
    """Its words without case or accents, with one space between them."""
    return " ".join(map(_unaccented, _words(text)))


@lru_cache(maxsize=65_536)
def _terms_of_token(token: str) -> tuple[str, ...]:
    found = _plain_words(_words(token), ENGLISH_STOP_WORDS)
    return tuple(term for word in found for term in dict.fromkeys((stem(word), form(word))))


def _words(text: str) -> list[str]:
    """Runs of letters and digits, parted where the script turns from spaced to unspaced."""
    text = unicodedata.normalize("NFKC", text).casefold()
    if text.isascii():
        return WORD.findall(text)
    kept = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in text)
    return " ".join(_by_script(kept)).split()


def is_unspaced(text: str) -> bool:
    """Whether any of it is in a script without spaces."""
    return not text.isascii() and len(_by_script(text)) > 1


def _by_script(text: str) -> list[str]:
    """Text in scripts with spaces and in scripts without, in turn."""
    return [text] if text.isascii() else re.split(_UNSPACED_RUN, text)


def _plain_words(
    words: Iterable[str], stop: frozenset[str], asking: frozenset[str] = frozenset()
) -> Iterable[str]:
    for word in words:
        if is_unspaced(word):  # every pair of neighbours, since any may be a word
            pairs = (word[start : start + 2] for start in range(max(len(word) - 1, 1)))
            yield from (pair for pair in pairs if pair not in asking)
        elif word not in stop and word not in asking and (plain := _unaccented(word)):
            yield plain


def _unaccented(word: str) -> str:
    return word if word.isascii() else _ACCENT.sub("", unicodedata.normalize("NFD", word))


def stem(word: str) -> str:
    return singular(word)[:TERM_LETTERS]


def form(word: str) -> str:
    return singular(word)[:FORM_LETTERS]


def singular(word: str) -> str:
    if len(word) > 4 and word.endswith("ies"):
        return word[:-3] + "y"
    return word[:-1] if len(word) > 3 and word[-1] == "s" and word[-2] not in "su" else word


def _letters(word: str) -> int:
    """A Hangul syllable counts as the letters that it is built of."""
    return len(unicodedata.normalize("NFD", word) if "\uac00" <= word[0] <= "\ud7a3" else word)


def language(question: str) -> str:
    """The tag of the language whose stop words the question has."""
    return _language(_words(question))


def _language(words: list[str]) -> str:
    """That whose list clearly covers most of the words. Stray matches do not make a language."""
    english = len(_ENGLISH_QUESTION.intersection(words))
    if 3 * english >= len(words):
        return "en"
    counts = {tag: len(stop.intersection(words)) for tag, stop in _other_languages().items()}
    other = max(counts, key=counts.__getitem__)
    return other if counts[other] > max(1.5 * english, 1) else "en"


def _stop_words(words: list[str]) -> frozenset[str]:
    return _ENGLISH_QUESTION if (tag := _language(words)) == "en" else _other_languages()[tag]


def is_in_language(question: str, tag: str) -> bool | None:
    """By its stop words. None if it has too few to tell, or the language has no list."""
    words, code = _words(question), tag.partition("-")[0].lower()
    own = _ENGLISH_QUESTION if code == "en" else _other_languages().get(code)
    best = len(_stop_words(words).intersection(words))
    return None if own is None or best < 2 else 1.5 * len(own.intersection(words)) >= best


@cache
def _other_languages() -> dict[str, frozenset[str]]:
    import stopwordsiso

    tags = sorted(stopwordsiso.langs() - {"en"})
    return {tag: frozenset(stopwordsiso.stopwords(tag)) for tag in tags}
