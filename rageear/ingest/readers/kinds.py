"""The five kinds of table, their columns, and the headers that stand for those."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from rageear import suggestions
from rageear.errors import InputError
from rageear.text import spelling


@dataclass(frozen=True)
class Kind:
    name: str
    required: tuple[str, ...]
    optional: tuple[str, ...]
    other_names: Mapping[str, tuple[str, ...]]

    @property
    def columns(self) -> tuple[str, ...]:
        return self.required + self.optional

    def with_columns(self, more: Mapping[str, tuple[str, ...]]) -> Kind:
        """``more`` has the other names of each further column."""
        return replace(
            self, optional=(*self.optional, *more), other_names={**self.other_names, **more}
        )

    def positions(self, header: Sequence[str], mapped: Mapping[str, str]) -> dict[str, list[int]]:
        """Where ``header`` has each column. ``mapped`` holds the user's own names for some."""
        found: dict[str, list[int]] = {}
        for index, cell in enumerate(header):
            found.setdefault(spelling(cell), []).append(index)
        for index, cell in enumerate(header):  # "Credits (ECTS)"
            found.setdefault(spelling(cell.partition("(")[0]), [index])
        positions, mapped = {}, {spelling(column): header for column, header in mapped.items()}
        for column in self.columns:
            own = mapped.get(spelling(f"{self.name}.{column}")) or mapped.get(spelling(column))
            names = filter(None, [own, column, *self.other_names.get(column, ())])
            if name := next((name for name in map(spelling, names) if name in found), None):
                positions[column] = found[name]
        return positions


_COURSE = {"course": ("course code",)}

COURSES = Kind(
    "courses",
    ("code", "title"),
    ("prerequisites", "corequisites", "excludes", "equivalent", "min_credits", "grade_scale"),
    {"code": ("course code",), "title": ("course title", "course name")},
)
"""Its other columns are the ontology's fields: see :meth:`Kind.with_columns`."""
LESSONS = Kind(
    "lessons",
    ("course", "transcript"),
    ("number", "title", "video_url"),
    {**_COURSE, "number": ("lesson number",), "title": ("lesson title",), "video_url": ("video",)},
)
PLANS = Kind(
    "plans",
    ("plan", "course"),
    ("title", "group", "min_credits", "max_credits", "year", "term"),
    {**_COURSE, "title": ("plan title",)},
)
STUDENTS = Kind("students", ("id",), ("name", "plan"), {"id": ("student id",)})
RESULTS = Kind(
    "results",
    ("student", "course", "status"),
    ("grade", "term"),
    {**_COURSE, "student": ("student id",)},
)
KINDS = (COURSES, LESSONS, PLANS, STUDENTS, RESULTS)


def kind_named(name: str) -> Kind | None:
    """The kind that a file or sheet called, say, "Student results 2026" is named for."""
    words = {word.removesuffix("s") + "s" for word in re.findall(r"[a-z]+", name.lower())}
    return next((kind for kind in reversed(KINDS) if kind.name in words), None)


def check_mapping(mapped: Mapping[str, str], courses: Kind) -> None:
    kinds = [courses, *KINDS]
    known = {c for kind in kinds for name in kind.columns for c in (name, f"{kind.name}.{name}")}
    spellings = set(map(spelling, known))
    for column in sorted(column for column in mapped if spelling(column) not in spellings):
        raise InputError(f'There is no column "{column}" to map.{suggestions.near(column, known)}')
