"""The language of a course, where its data does not state one."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from itertools import chain, islice
from typing import Any

from rageear.rdf.vocabulary import RDFS, RG, Node
from rageear.store.dataset import Dataset

_CONFIDENCE = 0.8
_SAMPLE_CHARACTERS = 4_000


def identify(texts: Iterable[str]) -> str | None:
    """The language of the first few thousand characters; None if they say too little to tell."""
    sample = ""
    for text in texts:
        sample += text[:_SAMPLE_CHARACTERS] + " "
        if len(sample) > _SAMPLE_CHARACTERS:
            break
    if sample.isascii() and len(sample.split()) < 6:
        return None
    language, confidence = _identifier().classify(sample)
    return str(language) if confidence >= _CONFIDENCE and language != "zxx" else None


def of_course(dataset: Dataset, course: Node) -> list[str]:
    """The languages that the graph states, or else the one of the course's own words."""
    if stated := dataset.objects(course, RG.language):
        return [language.value for language in stated]
    lessons = islice(dataset.objects(course, RG.hasLesson), 5)
    chunks = (chunk for lesson in lessons for chunk in dataset.objects(lesson, RG.hasChunk)[:3])
    texts = chain(
        dataset.objects(course, RDFS.label),
        dataset.objects(course, RG.description),
        (text for chunk in chunks for text in dataset.objects(chunk, RG.text)),
    )
    language = identify(text.value for text in texts)
    return [language] if language else []


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
