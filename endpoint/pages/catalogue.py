"""What many pages know of courses and lessons: public, plain, and read once for each version."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from pyoxigraph import BlankNode, Literal, NamedNode

from rageear.curriculum.rules import Course
from rageear.endpoint.pages.wording import language_name, natural_order
from rageear.rdf.vocabulary import RDFS, RG, SKOS, Node, preferred, short
from rageear.recommending.blocked import rules_of
from rageear.recommending.details import details_of
from rageear.snapshot import Snapshot
from rageear.store.dataset import Dataset


class Link(NamedTuple):
    iri: str
    title: str


@dataclass(frozen=True)
class Card:
    """A course as a list shows it."""

    iri: str
    code: str
    title: str
    credits: float | None
    disciplines: list[Link]
    levels: list[str]
    languages: list[str]
    unusual_languages: list[str]
    """Their names, unless it is taught in the catalogue's main language."""
    lessons: int
    retired: bool
    external: bool

    @property
    def language(self) -> str | None:
        """The language of its words, if there is no doubt."""
        return self.languages[0] if len(self.languages) == 1 else None


class Lesson(NamedTuple):
    iri: str
    title: str
    place: int
    """In its course, from 1."""
    transcribed: bool


def node_of(iri: str) -> Node:
    """Pages name a node by its ``value``. Only a blank node's has no colon."""
    return NamedNode(iri) if ":" in iri else BlankNode(iri)


def text(dataset: Dataset, node: Node, predicate: NamedNode) -> str:
    """One value in words. A video, a licence or a provider may be given as an IRI."""
    values = dataset.objects(node, predicate)
    return preferred([v if isinstance(v, Literal) else Literal(v.value) for v in values])


def number(dataset: Dataset, node: Node, predicate: NamedNode) -> float | None:
    return next((float(term.value) for term in dataset.objects(node, predicate)), None)


def link(dataset: Dataset, node: Node) -> Link:
    names = (text(dataset, node, predicate) for predicate in (RDFS.label, SKOS.prefLabel, RG.code))
    return Link(node.value, next(filter(None, names), short(node).strip("<>")))


def links(dataset: Dataset, nodes: list[Node]) -> list[Link]:
    return sorted((link(dataset, node) for node in nodes), key=lambda found: found.title)


def lineage(dataset: Dataset, discipline: Node) -> tuple[Link, ...]:
    """From the widest discipline down to this one."""
    chain = [discipline]
    while broader := set(dataset.objects(chain[-1], SKOS.broader)) - set(chain):
        chain.append(min(broader, key=str))
    return tuple(link(dataset, concept) for concept in reversed(chain))


def in_order(dataset: Dataset, nodes: list[Node]) -> list[Node]:
    """Lessons or chunks by their number, else by their time, else by name."""

    def place(node: Node) -> tuple[float, float, object]:
        stated = number(dataset, node, RG.number)
        start = number(dataset, node, RG.start) or 0
        return math.inf if stated is None else stated, start, natural_order(node.value)

    return sorted(nodes, key=place)


def cards(snapshot: Snapshot) -> dict[str, Card]:
    """Every course by its IRI, retired and external ones too, in the order of their codes."""

    def card(node: Node, course: Course, main: str | None) -> Card:
        dataset, details = snapshot.dataset, details_of(snapshot, node)
        return Card(
            iri=node.value,
            code=course.code,
            title=details.title,
            credits=details.credits,
            disciplines=links(dataset, dataset.objects(node, RG.discipline)),
            levels=details.levels,
            languages=details.languages,
            unusual_languages=(
                [] if main in details.languages else list(map(language_name, details.languages))
            ),
            lessons=len(dataset.objects(node, RG.hasLesson)),
            retired=course.retired,
            external=course.external,
        )

    def read() -> dict[str, Card]:
        courses = sorted(rules_of(snapshot).courses.items(), key=lambda c: natural_order(c[1].code))
        tags = Counter(tag for node, _ in courses for tag in details_of(snapshot, node).languages)
        main = max(tags, key=tags.__getitem__, default=None)
        return {node.value: card(node, course, main) for node, course in courses}

    return snapshot.remember("pages.cards", read)


def cards_of(snapshot: Snapshot, nodes: list[Node]) -> list[Card]:
    known = cards(snapshot)
    found = (known[iri] for iri in {node.value for node in nodes} if iri in known)
    return sorted(found, key=lambda card: natural_order(card.code))


def lessons_of(snapshot: Snapshot, course: str) -> dict[str, Lesson]:
    """A course's lessons in order, by the N-Triples names that a search knows them by."""
    known: dict[str, dict[str, Lesson]] = snapshot.remember("pages.lessons", dict)
    if course not in known:
        dataset = snapshot.dataset
        nodes = in_order(dataset, dataset.objects(node_of(course), RG.hasLesson))
        known[course] = {
            str(node): Lesson(*link(dataset, node), place, dataset.has(node, RG.hasChunk))
            for place, node in enumerate(nodes, 1)
        }
    return known[course]
