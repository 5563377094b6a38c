"""The strip of a course's lessons, whose bars show where the evidence lies."""

import math
from collections.abc import Callable, Iterable
from html import escape
from typing import NamedTuple

from markupsafe import Markup

from rageear.catalogue.courses import Lesson
from rageear.messages import Reader, message, shown

_PITCH, _FLOOR, _LOWEST, _HEIGHT = 60, 38, 5, 54
_MOST_NUMBERED = 14
_FIRST = message("Lesson 1")


class Bar(NamedTuple):
    """A lesson with evidence, and the rank of its best passage."""

    rank: int
    lesson: Lesson
    quoted: bool


def strip(
    bars: Iterable[Bar], lessons: int, retrieved: int, href: Callable[[str], str], reader: Reader
) -> Markup:
    """SVG for a course of so many ``lessons``, when so many passages were ``retrieved``.

    The lessons without evidence share one dashed line, so a long course costs little. A template
    would take as long over the bars as the search does over the question.
    """
    step, fill = 100 / lessons, 0.9 if lessons <= _MOST_NUMBERED else 0.78
    parts = [
        f'<svg width="{lessons * _PITCH}" height="{_HEIGHT}" aria-hidden="true">'
        f'<line x1="0" x2="100%" y1="{_FLOOR - 1.5}" y2="{_FLOOR - 1.5}" pathLength="{lessons}" '
        f'stroke-dasharray="{fill} {1 - fill:.2f}"/>'
    ]
    for rank, lesson, quoted in bars:
        height = round(_FLOOR - (_FLOOR - _LOWEST) * math.log(rank, max(retrieved, rank, 2)))
        parts.append(
            f'<a href="{escape(href(lesson.iri))}" tabindex="-1">'
            f"<title>{lesson.place}. {escape(shown(lesson.title, reader))}</title>"
            f'<rect class="{"quoted" if quoted else "found"}" x="{(lesson.place - 1) * step:.3f}%" '
            f'y="{_FLOOR - height}" width="{step * fill:.3f}%" height="{height}"/></a>'
        )
    if lessons <= _MOST_NUMBERED:
        labels = [((n + fill / 2) * step, "middle", str(n + 1)) for n in range(lessons)]
    else:
        labels = [(0, "start", shown(_FIRST, reader)), (100, "end", str(lessons))]
    parts += (
        f'<text x="{x:.2f}%" y="{_HEIGHT - 2}" text-anchor="{anchor}">{label}</text>'
        for x, anchor, label in labels
    )
    return Markup("".join([*parts, "</svg>"]))
