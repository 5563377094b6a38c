"""Example questions, taken from the titles of the catalogue's own lessons."""

import re
from collections.abc import Iterable

from rageear.catalogue.courses import Course, Courses
from rageear.catalogue.model import catalogue_of
from rageear.catalogue.nodes import lineage, node_of
from rageear.ranking.words import informative_words
from rageear.snapshot import Snapshot, per_version

_EXAMPLES = 5
_LONGEST = 44
# "Lecture 6: " before a title, and "(12:30)" or "(cont.)" after it.
_DECORATION = re.compile(r"^[^:]{0,12}\d\w?[.:]\s+|\s*\([^)]*\)\s*$")
_NO_TOPIC = re.compile(
    r"[\d:;]|\b(?:[IVX]+|(?i:introduction|intro|review|exam|quiz|overview|conclusion|part))\b"
)


@per_version
def examples(snapshot: Snapshot) -> list[str]:
    """A few topics from courses in different disciplines, in the catalogue's main language."""
    known = catalogue_of(snapshot).courses
    courses = [c for c in known.all.values() if c.on_offer and c.in_main_language]
    by_discipline = {
        lineage(snapshot.dataset, node_of(discipline.iri))[0]: course
        for course in courses
        for discipline in course.concepts("discipline")[:1]
    }
    varied = list(by_discipline.values()) if len(by_discipline) >= _EXAMPLES else courses
    chosen = varied[:: max(len(varied) // _EXAMPLES, 1)][:_EXAMPLES]
    return list(dict.fromkeys(_topic(known, course) for course in chosen))


def _topic(courses: Courses, course: Course) -> str:
    lessons = courses.lessons_of(course).values()
    return best_title(lesson.title for lesson in lessons if lesson.transcribed) or course.title


def best_title(titles: Iterable[str]) -> str | None:
    """The title that reads most like something a student would ask for."""
    bare = (_DECORATION.sub("", title).strip() for title in titles)
    usable = [title for title in bare if 0 < len(title) <= _LONGEST and not _NO_TOPIC.search(title)]
    return max(usable, key=lambda title: min(len(informative_words(title)), 3), default=None)
