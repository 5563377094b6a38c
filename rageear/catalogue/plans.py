"""A study plan, in its compulsory part and its elective groups."""

from collections import defaultdict
from dataclasses import dataclass

from rageear.catalogue.courses import Course, Courses
from rageear.catalogue.nodes import link, number, text
from rageear.messages import message
from rageear.rdf.vocabulary import RG, Node
from rageear.store.dataset import Dataset
from rageear.text import natural_order

COMPULSORY = message("Compulsory")


@dataclass(frozen=True)
class PlanEntry:
    course: Course
    year: str
    term: str


@dataclass(frozen=True)
class PlanPart:
    name: str
    elective: bool
    least: float | None
    most: float | None
    entries: list[PlanEntry]


@dataclass(frozen=True)
class Plan:
    iri: str
    title: str
    id: str
    parts: list[PlanPart]


def plan_of(dataset: Dataset, courses: Courses, node: Node) -> Plan:
    groups: defaultdict[Node | None, list[PlanEntry]] = defaultdict(list)
    for entry in dataset.objects(node, RG.hasEntry):
        when = text(dataset, entry, RG.year), text(dataset, entry, RG.term)
        listed = [courses[course] for course in dataset.objects(entry, RG.entryCourse)]
        for group in dataset.objects(entry, RG.inGroup) or [None]:
            groups[group] += (PlanEntry(course, *when) for course in listed)
    parts = [
        PlanPart(
            name=link(dataset, group).title if group else COMPULSORY,
            elective=group is not None,
            least=number(dataset, group, RG.minCredits) if group else None,
            most=number(dataset, group, RG.maxCredits) if group else None,
            entries=sorted(
                entries, key=lambda e: natural_order(f"{e.year} {e.term} {e.course.code}")
            ),
        )
        for group, entries in groups.items()
    ]
    parts.sort(key=lambda part: (part.elective, part.name))
    return Plan(*link(dataset, node), text(dataset, node, RG.planId), parts)
