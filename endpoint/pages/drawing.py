"""Lay out a course's prerequisites in rows, the earliest at the top. Pure geometry."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from rageear.curriculum.rules import CourseRules

BOX_WIDTH, BOX_HEIGHT = 132, 66
MOST_COURSES = 24
_LANE, _GAP, _ROW_GAP, _MARGIN = 6, 14, 46, 2


class Need(NamedTuple):
    """``kind`` is "required", "choice" (one of several will do) or "together"."""

    first: CourseRules
    then: CourseRules
    kind: str


class Box(NamedTuple):
    course: CourseRules
    x: float
    y: float


class Arrow(NamedTuple):
    need: Need
    path: str
    """SVG path data."""


@dataclass(frozen=True)
class Drawing:
    width: float
    height: float
    boxes: list[Box]
    arrows: list[Arrow]
    complete: bool
    """False if courses were left out for space, or arrows because they run in a circle."""


Place = CourseRules | tuple[Need, int]
"""A place in a row: a course, or the lane in which a long arrow passes between the courses."""


def draw(course: CourseRules) -> Drawing | None:
    depths, needs, complete = _levels(course)
    if not needs:
        return None
    routes: dict[Need, list[Place]] = {}
    rows: defaultdict[int, dict[Place, list[Place]]] = defaultdict(lambda: defaultdict(list))
    rows[0][course] = []
    for need in needs:
        lanes = [(need, depth) for depth in range(depths[need.then] + 1, depths[need.first])]
        routes[need] = [need.then, *lanes, need.first]
        for depth, (below, place) in enumerate(pairwise(routes[need]), depths[need.then] + 1):
            rows[depth][place].append(below)

    width = max(sum(_width(place) + _GAP for place in row) for row in rows.values()) - _GAP
    centres: dict[Place, float] = {}
    tops: dict[Place, float] = {}
    for depth, row in sorted(rows.items()):
        left = _MARGIN + (width + _GAP - sum(_width(place) + _GAP for place in row)) / 2
        # Standing above what it leads to keeps most arrows from crossing.
        for place in sorted(row, key=lambda place: fmean([centres[s] for s in row[place]] or [0])):
            centres[place] = left + _width(place) / 2
            tops[place] = _MARGIN + (len(rows) - 1 - depth) * (BOX_HEIGHT + _ROW_GAP)
            left += _width(place) + _GAP

    arrows = []
    for need, route in routes.items():
        points = [(centres[place], tops[place]) for place in reversed(route)]
        # Arrows into one course land apart, in the order in which they come.
        fellows = sorted(centres[r[1]] for r in routes.values() if r[0] is need.then)
        offset = (fellows.index(centres[route[1]]) + 0.5) / len(fellows) - 0.5
        points[-1] = (points[-1][0] + offset * BOX_WIDTH * 0.7, points[-1][1])
        arrows.append(Arrow(need, _path(points)))
    return Drawing(
        width=width + 2 * _MARGIN,
        height=tops[course] + BOX_HEIGHT + _MARGIN,
        boxes=[Box(c, centres[c] - BOX_WIDTH / 2, tops[c]) for c in depths],
        arrows=arrows,
        complete=complete,
    )


def _levels(course: CourseRules) -> tuple[dict[CourseRules, int], list[Need], bool]:
    """How many rows above ``course`` each of the nearest courses stands, and their arrows."""
    nearest = [course]
    for reached in nearest:
        for need in _needs(reached):
            if need.first not in nearest and len(nearest) < MOST_COURSES:
                nearest.append(need.first)
    finished: list[CourseRules] = []
    entered: set[CourseRules] = set()

    def visit(then: CourseRules) -> None:
        entered.add(then)
        for need in _needs(then):
            if need.first in nearest and need.first not in entered:
                visit(need.first)
        finished.append(then)

    visit(course)
    depths = dict.fromkeys(reversed(finished), 0)
    every = [need for then in depths for need in _needs(then)]
    kept = [need for need in every if need.first in finished[: finished.index(need.then)]]
    for need in kept:
        depths[need.first] = max(depths[need.first], depths[need.then] + 1)
    return depths, kept, len(kept) == len(every)


def _needs(course: CourseRules) -> Iterator[Need]:
    kinds = dict.fromkeys(course.corequisites, "together")
    for requirement in course.requirements:
        forced = requirement.needed >= len(requirement.options)
        forced &= not requirement.waived_by and requirement.credits is None
        for option in requirement.options:
            if kinds.get(option.course) != "required":
                kinds[option.course] = "required" if forced else "choice"
    return (Need(first, course, kinds[first]) for first in sorted(kinds, key=lambda c: c.code))


def _width(place: Place) -> int:
    return BOX_WIDTH if isinstance(place, CourseRules) else _LANE


def _path(points: list[tuple[float, float]]) -> str:
    """From the foot of the first box, down through any lanes, to the top of the last."""
    path = f"M{points[0][0]:g} {points[0][1]:g}m0 {BOX_HEIGHT}"
    for (x, top), (to_x, to_top) in pairwise(points):
        bend = to_top - _ROW_GAP * 0.6
        path += f"V{top + BOX_HEIGHT:g}C{x:g} {bend:g} {to_x:g} {bend:g} {to_x:g} {to_top - 8:g}"
    return path + "v1"
