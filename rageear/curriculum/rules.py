"""The catalogue's rules in memory, for explaining them and for planning routes.

Whether a student may take a course is never decided here, but by the SPARQL in ``sparql/``.
"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from pyoxigraph import Literal, NamedNode

from rageear.rdf.vocabulary import RDF, RDFS, RG, Node
from rageear.store.dataset import Dataset

RULE_PROPERTIES = frozenset(
    RG[name]
    for name in (
        *("requires", "atLeast", "option", "optionCourse", "waivedBy", "minGrade"),
        *("metByCredits", "corequisite", "excludes", "equivalentTo"),
    )
)


@dataclass(eq=False)
class Course:
    code: str
    title: str = ""
    node: Node | None = None
    credits: float | None = None
    external: bool = False
    retired: bool = False
    credits_needed: float = 0
    requirements: list[Requirement] = field(default_factory=list, repr=False)
    corequisites: list[Course] = field(default_factory=list, repr=False)
    excludes: set[Course] = field(default_factory=set, repr=False)
    """Also what its equivalents exclude, and their equivalents."""
    same: set[Course] = field(default_factory=set, repr=False)
    """Itself and its equivalents."""

    def __post_init__(self) -> None:
        self.same.add(self)


@dataclass(eq=False)
class Option:
    course: Course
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

    def __init__(self, dataset: Dataset) -> None:
        def values(predicate: NamedNode) -> defaultdict[Any, list[Any]]:
            found = defaultdict(list)
            for quad in dataset.match(None, predicate):
                found[quad.subject].append(quad.object)
            return found

        codes, credits, needs = values(RG.code), values(RG.credits), values(RG.requiresCredits)
        retired = set(dataset.subjects(RG.retired, Literal(True)))
        self.courses = {
            node: Course(
                code=codes[node][0].value,
                title=min((label.value for label in dataset.objects(node, RDFS.label)), default=""),
                node=node,
                credits=float(credits[node][0].value) if credits[node] else None,
                external=kind == RG.ExternalCourse,
                retired=node in retired,
                credits_needed=float(needs[node][0].value) if needs[node] else 0,
            )
            for kind in (RG.Course, RG.ExternalCourse)
            for node in dataset.subjects(RDF.type, kind)
            if codes[node]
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

    def _pairs(self, dataset: Dataset, predicate: NamedNode) -> list[tuple[Course, Course]]:
        ends = ((quad.subject, quad.object) for quad in dataset.match(None, predicate))
        courses = self.courses
        return [(courses[a], courses[b]) for a, b in ends if a in courses and b in courses]
