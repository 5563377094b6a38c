"""A study plan, in its compulsory part and its elective groups."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

from rageear.endpoint.pages.catalogue import Card, cards_of, link, number, text
from rageear.endpoint.pages.wording import natural_order
from rageear.rdf.vocabulary import RG, Node
from rageear.snapshot import Snapshot

COMPULSORY = "Compulsory"


@dataclass(frozen=True)
class Entry:
    course: Card
    year: str
    term: str


@dataclass(frozen=True)
class Part:
    name: str
    elective: bool
    least: float | None
    most: float | None
    entries: list[Entry]


@dataclass(frozen=True)
class Plan:
    iri: str
    title: str
    id: str
    parts: list[Part]


def plan_of(snapshot: Snapshot, node: Node) -> Plan:
    dataset = snapshot.dataset
    groups: defaultdict[Node | None, list[Entry]] = defaultdict(list)
    for entry in dataset.objects(node, RG.hasEntry):
        when = text(dataset, entry, RG.year), text(dataset, entry, RG.term)
        courses = cards_of(snapshot, dataset.objects(entry, RG.entryCourse))
        for group in dataset.objects(entry, RG.inGroup) or [None]:
            groups[group] += (Entry(course, *when) for course in courses)
    parts = [
        Part(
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
