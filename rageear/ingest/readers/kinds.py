"""The kinds of table, their columns, and the headers that stand for those."""

import re
from collections.abc import Collection, Mapping, Sequence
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
    one_of: tuple[str, ...] = ()
    """Optional columns of which it needs at least one."""
    may_be_empty: tuple[str, ...] = ()
    """Required columns whose cells need no value."""

    @property
    def needs(self) -> str:
        return ", ".join([*self.required, *filter(None, [" or ".join(self.one_of)])])

    def is_met_by(self, columns: Collection[str]) -> bool:
        has_one = not self.one_of or any(column in columns for column in self.one_of)
        return has_one and all(column in columns for column in self.required)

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
    {"code": ("course code", "key"), "title": ("course title", "course name")},
    may_be_empty=("title",),
)
"""Its other columns are the ontology's fields: see :meth:`Kind.with_columns`."""
LESSONS = Kind(
    "lessons",
    ("course", "transcript"),
    ("number", "title", "video_url", "access"),
    {**_COURSE, "number": ("lesson number",), "title": ("lesson title",), "video_url": ("video",)},
    may_be_empty=("transcript",),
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
    ("student", "course"),
    ("status", "grade", "term", "credits", "counts_as"),
    {**_COURSE, "student": ("student id",), "credits": ("credits earned", "earned credits")},
    one_of=("status", "grade"),
)
RULES = Kind(
    "rules",
    ("wording", "correction"),
    ("course", "title", "read_as", "doubt", "times"),
    {**_COURSE, "wording": ("word", "name"), "correction": ("meaning",)},
    may_be_empty=("wording", "correction"),
)
"""The sheet of ``rageear rules``, of which only ``course`` and the required columns are read."""
TERMS = Kind("terms", ("term", "order"), (), {})
NAMED_KINDS = (COURSES, LESSONS, PLANS, STUDENTS, RESULTS)
"""A file's name is enough to tell these. "Courses by term" is no table of terms."""
KINDS = (RULES, TERMS, *NAMED_KINDS)


def kind_named(name: str) -> Kind | None:
    """The kind that a file or sheet called, say, "Student results 2026" is named for."""
    words = {word.removesuffix("s") + "s" for word in re.findall(r"[a-z]+", name.lower())}
    return next((kind for kind in reversed(NAMED_KINDS) if kind.name in words), None)


def check_mapping(mapped: Mapping[str, str], courses: Kind) -> None:
    kinds = [courses, *KINDS]
    known = {c for kind in kinds for name in kind.columns for c in (name, f"{kind.name}.{name}")}
    spellings = set(map(spelling, known))
    for column in sorted(column for column in mapped if spelling(column) not in spellings):
        raise InputError(f'There is no column "{column}" to map.{suggestions.near(column, known)}')
