"""The language of a course, where its data does not state one."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import chain, islice
from typing import Any

from rageear.rdf.vocabulary import RDFS, RG, Node
from rageear.store.dataset import Dataset

_CONFIDENCE = 0.8
_SAMPLE_CHARACTERS = 4_000
_SHORT_CHARACTERS, _SHORT_WORDS = 100, 10
_WORD = re.compile(r"(?<!\w)[^\W\d_]{4,}(?!\w)|[^\W\d_\x00-\u052f]{2,}")
_RARE, _COMMON = 2.0, 2.5
"""On the Zipf scale, on which 2 is once in ten million words."""
_FAIR_SHARE = 0.05
_CANDIDATES = 6


def sample(texts: Iterable[str]) -> str:
    """The first few thousand characters."""
    joined = ""
    for text in texts:
        joined += text[:_SAMPLE_CHARACTERS] + " "
        if len(joined) > _SAMPLE_CHARACTERS:
            break
    return joined


def is_short(text: str) -> bool:
    """As a title is, which may be in another language than its course."""
    return len(text) < _SHORT_CHARACTERS and len(text.split()) < _SHORT_WORDS


def identify(texts: Iterable[str]) -> str | None:
    """None if they say too little to tell."""
    text = sample(texts)
    if text.isascii() and len(text.split()) < 6:
        return None
    language, confidence = _identifier().classify(text)
    return str(language) if confidence >= _CONFIDENCE and language != "zxx" else None


def other_than_english(texts: Iterable[str], courses: int) -> str | None:
    """The language, if any, that these texts show a fair share of so many courses to be in.

    Each text may be too short to tell. Their words that English lacks are judged together.
    """
    from rageear.retrieval.frequency import zipf

    worded = [words for text in texts if (words := _WORD.findall(text[:200].casefold()))]
    every = list({word for words in worded for word in words})
    rare = {w for w, rate in zip(every, zipf(every, ["en"]), strict=True) if rate < _RARE}
    strange = [words for words in worded if 2 * sum(w in rare for w in words) >= len(words)]
    is_lone = len(strange) == 1 and courses > 3 and "".join(strange[0]).isascii()
    if is_lone or len(strange) < max(1, _FAIR_SHARE * courses):
        return None
    chosen = strange[:: 1 + len(strange) // 200]
    lacking = [word for words in chosen for word in words if word in rare]
    ranked = _identifier().rank(" ".join(map(" ".join, chosen)))[:_CANDIDATES]
    candidates = [str(language) for language, _ in ranked if language not in ("en", "zxx")]
    for language in candidates:
        if 2 * sum(rate >= _COMMON for rate in zipf(lacking, [language])) >= len(lacking):
            return language
    # Scripts without spaces, and languages without a list of words, are told by their letters.
    return candidates[0] if 2 * sum(not w.isascii() for w in lacking) >= len(lacking) else None


def of_courses(dataset: Dataset, courses: Iterable[Node], among: int = 0) -> list[tuple[Node, str]]:
    """The languages that the graph states, or else those that the courses' own words show.

    The short texts are judged together, as a share of the courses or of ``among``, if that is more.
    """
    found, short, courses = list[tuple[Node, str]](), dict[Node, str](), list(courses)
    for course in courses:
        if stated := dataset.objects(course, RG.language):
            found += ((course, language.value) for language in stated)
        elif is_short(text := _own_words(dataset, course)):
            short[course] = text
        elif language := identify([text]):
            found.append((course, language))
    if short and (language := other_than_english(short.values(), max(among, len(courses)))):
        found += ((course, language) for course in short)
    return found


def _own_words(dataset: Dataset, course: Node) -> str:
    lessons = islice(dataset.objects(course, RG.hasLesson), 5)
    chunks = (chunk for lesson in lessons for chunk in dataset.objects(lesson, RG.hasChunk)[:3])
    texts = chain(
        dataset.objects(course, RDFS.label),
        dataset.objects(course, RG.description),
        (text for chunk in chunks for text in dataset.objects(chunk, RG.text)),
    )
    return sample(text.value for text in texts)


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
