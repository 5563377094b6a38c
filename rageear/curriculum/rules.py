"""The catalogue's rules in memory, for explaining them and for planning routes.

Whether a student may take a course is never decided here, but by the SPARQL in ``sparql/``.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from pyoxigraph import NamedNode

from rageear.catalogue.courses import Course
from rageear.catalogue.model import catalogue_of
from rageear.rdf.vocabulary import RG, Node
from rageear.snapshot import Snapshot, per_version
from rageear.store.dataset import Dataset
from rageear.wording.expression import AtLeast, Credits, Expression, Pass
from rageear.wording.nesting import nested
from rageear.wording.normal_form import Group

RULE_PROPERTIES = frozenset(
    RG[name]
    for name in (
        *("requires", "atLeast", "option", "optionCourse", "waivedBy", "minGrade"),
        *("metByCredits", "corequisite", "excludes", "notAfter", "equivalentTo"),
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
    not_after: set[CourseRules] = field(default_factory=set, repr=False)
    """Those that close it to whoever has taken them, and their equivalents."""
    same: set[CourseRules] = field(default_factory=set, repr=False)
    """Itself and its equivalents."""

    def __post_init__(self) -> None:
        self.same.add(self)

    def exclude(self, other: CourseRules) -> None:
        for one, two in ((self, other), (other, self)):
            for equivalent in one.same:
                equivalent.excludes |= two.same

    def close_after(self, other: CourseRules) -> None:
        self.not_after |= other.same
        for equivalent in other.same:
            if self in equivalent.not_after:  # in neither order
                self.excludes.add(equivalent)
                equivalent.excludes.add(self)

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


@dataclass(eq=False)
class Requirement:
    needed: int
    options: list[Option]
    waived_by: list[str] = field(default_factory=list)
    credits: float | None = None
    """Earned credits that meet it in place of the options."""

    @property
    def group(self) -> Group:
        passes = (Pass(option.course.code, option.min_grade or "") for option in self.options)
        credits = () if self.credits is None else (Credits(self.credits),)
        return Group(self.needed, tuple(sorted(passes)), tuple(self.waived_by), credits)


def as_nested(requirements: Iterable[Requirement]) -> list[Expression]:
    """The parts of a rule, all of which must be met, nested as a person would write them."""
    rule = nested(requirement.group for requirement in requirements)
    return list(rule.of) if isinstance(rule, AtLeast) and rule.needs_all else [rule]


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
            course.exclude(other)
        for course, other in self._pairs(dataset, RG.notAfter):
            course.close_after(other)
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
