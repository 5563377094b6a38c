"""Keep the store's model able to read the languages of its courses."""

import logging
from typing import Any

from rageear import languages
from rageear.encoding import models
from rageear.errors import ModelError
from rageear.rdf.vocabulary import RG
from rageear.retrieval.touched import Touched
from rageear.writing.draft import Draft
from rageear.writing.problems import describe

log = logging.getLogger(__name__)


def check_languages(draft: Draft, touched: Touched, *, dry_run: bool) -> None:
    """Pick a model if the store has none.

    Raises :class:`ModelError` for a course in another language, if the English model was picked
    automatically.
    """
    dataset = draft.dataset
    if touched and not draft.manifest.model:
        tags = [tag for _, tag in languages.of_courses(dataset, touched.courses)]
        if dry_run:
            log.info("The model would be %s.", models.default_model(tags))
        else:
            draft.ensure_model(lambda: tags)
    if draft.manifest.model != models.ENGLISH_MODEL or draft.manifest.model_was_chosen:
        return
    relabelled: Any = (quad.subject for quad in dataset.changes if quad.predicate == RG.language)
    courses = touched.courses.union(
        relabelled, *(dataset.subjects(RG.hasLesson, lesson) for lesson in touched.lessons)
    )
    foreign = sorted(
        f"{describe(course, [dataset])} ({tag})"
        for course, tag in languages.of_courses(
            dataset, courses, draft.manifest.counts.get("courses", 0)
        )
        if not models.is_english(tag)
    )
    if foreign:
        raise ModelError(
            f"This store's model, {models.ENGLISH_MODEL}, reads English only, and so would not "
            f"find {', '.join(foreign[:10])}. Change it first with `rageear reindex --model "
            f"{models.MULTILINGUAL_MODEL}`. Nothing was changed."
        )
