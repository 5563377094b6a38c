"""The catalogue's rules in memory, for explaining them and for planning routes.

Whether a student may take a course is never decided here, but by the SPARQL in ``sparql/``.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from pyoxigraph import NamedNode

from rageear.catalogue.courses import Course
from rageear.catalogue.model import catalogue_of
from rageear.rdf.vocabulary import RG, Node
from rageear.snapshot import Snapshot, per_version
from rageear.store.dataset import Dataset

RULE_PROPERTIES = frozenset(
    RG[name]
    for name in (
        *("requires", "atLeast", "option", "optionCourse", "waivedBy", "minGrade"),
        *("metByCredits", "corequisite", "excludes", "equivalentTo"),
    )
)


@dataclass(eq=False)
class CourseRules:
    """A course, linked to those that its rules name."""

    facts: Course
    credits_needed: float = 0
    requirements: list[Requirement] = field(default_factory=list, repr=False)
    corequisites: list[CourseRules] = field(default_factory=list, repr=False)
    excludes: set[CourseRules] = field(default_factory=set, repr=False)
    """Also what its equivalents exclude, and their equivalents."""
    same: set[CourseRules] = field(default_factory=set, repr=False)
    """Itself and its equivalents."""

    def __post_init__(self) -> None:
        self.same.add(self)

    @property
    def code(self) -> str:
        return self.facts.code

    @cached_property
    def credits(self) -> float | None:
        return self.facts.credits

    @cached_property
    def retired(self) -> bool:
        return self.facts.retired


@dataclass(eq=False)
class Option:
    course: CourseRules
    min_grade: str | None = None

    def __str__(self) -> str:
        grade = f" (grade {self.min_grade} or better)" if self.min_grade else ""
        return self.course.code + grade


@dataclass(eq=False)
class Requirement:
    needed: int
    options: list[Option]
    waived_by: list[str] = field(default_factory=list)
    credits: float | None = None
    """Earned credits that meet it in place of the options."""

    def __str__(self) -> str:
        options = sorted(map(str, self.options))
        ways = options if self.needed == 1 else [f"{self.needed} of ({', '.join(options)})"]
        earned = [] if self.credits is None else [f"{self.credits:g} earned credits"]
        return " or ".join(ways + earned + self.waived_by)


class Rules:
    """Courses, requirements and options by their nodes, from a valid public graph."""

    def __init__(self, dataset: Dataset, courses: Mapping[Node, Course]) -> None:
        values = dataset.by_subject
        needs = values(RG.requiresCredits)
        self.courses = {
            node: CourseRules(course, float(needs[node][0].value) if needs[node] else 0)
            for node, course in courses.items()
        }
        grades, waivers, options = values(RG.minGrade), values(RG.waivedBy), values(RG.option)
        self.options = {
            node: Option(self.courses[course], grades[node][0].value if grades[node] else None)
            for node, (course, *_) in values(RG.optionCourse).items()
            if course in self.courses
        }
        enough = values(RG.metByCredits)
        self.requirements = {
            node: Requirement(
                int(needed.value),
                [self.options[option] for option in options[node] if option in self.options],
                sorted(waiver.value for waiver in waivers[node]),
                next((float(number.value) for number in enough[node]), None),
            )
            for node, (needed, *_) in values(RG.atLeast).items()
        }
        required = values(RG.requires)
        for node, course in self.courses.items():
            course.requirements = [
                self.requirements[r] for r in required[node] if r in self.requirements
            ]
        for course, other in self._pairs(dataset, RG.equivalentTo):
            course.same.add(other)  # inference has made the relation symmetric and transitive
        for course, other in self._pairs(dataset, RG.excludes):
            for equivalent in course.same:
                equivalent.excludes |= other.same
        for course, other in self._pairs(dataset, RG.corequisite):
            course.corequisites.append(other)

    def _pairs(
        self, dataset: Dataset, predicate: NamedNode
    ) -> list[tuple[CourseRules, CourseRules]]:
        ends: Any = ((quad.subject, quad.object) for quad in dataset.match(None, predicate))
        courses = self.courses
        return [(courses[a], courses[b]) for a, b in ends if a in courses and b in courses]


@per_version
def rules_of(snapshot: Snapshot) -> Rules:
    return Rules(snapshot.dataset, catalogue_of(snapshot).courses.all)
