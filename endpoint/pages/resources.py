"""What the page of each kind of IRI shows. These run in a worker, on public data only."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from itertools import islice
from typing import Any, NamedTuple

from pyoxigraph import Literal

from rageear.curriculum.rules import Course
from rageear.endpoint.pages import drawing, wording
from rageear.endpoint.pages.catalogue import (
    Card,
    Link,
    cards,
    cards_of,
    in_order,
    lessons_of,
    lineage,
    link,
    links,
    node_of,
    number,
    text,
)
from rageear.endpoint.pages.plans import plan_of
from rageear.links import video_link, web_link
from rageear.rdf.vocabulary import RDF, RG, SKOS, Node, short
from rageear.recommending.blocked import rules_of
from rageear.recommending.details import details_of
from rageear.snapshot import Snapshot

_MOST_STATEMENTS = 500


class View(NamedTuple):
    template: str
    values: dict[str, Any]


class Passage(NamedTuple):
    iri: str
    text: str
    start: float | None
    url: str | None


def view_of(snapshot: Snapshot, iri: str) -> View | None:
    """None if the public graph says nothing of ``iri``."""
    try:
        node = node_of(iri)
    except ValueError:
        return None
    if iri in cards(snapshot):
        return _course(snapshot, node)
    for kind, view in _VIEWS.items():
        if snapshot.dataset.has(node, RDF.type, kind):
            return view(snapshot, node)
    return _statements(snapshot, node) if snapshot.dataset.has(node) else None


def whole_catalogue(snapshot: Snapshot) -> dict[str, Any]:
    """Every course under each of its disciplines, and the plans."""
    dataset = snapshot.dataset
    shelves: defaultdict[tuple[Link, ...], list[Card]] = defaultdict(list)
    courses = [card for card in cards(snapshot).values() if not card.external]
    for card in courses:
        for widest in {lineage(dataset, node_of(iri))[:1] for iri, _ in card.disciplines} or [()]:
            shelves[widest].append(card)
    return {
        "shelves": sorted(shelves.items(), key=lambda s: (not s[0], [d.title for d in s[0]])),
        "count": len(courses),
        "plans": links(dataset, dataset.subjects(RDF.type, RG.StudyPlan)),
    }


def _course(snapshot: Snapshot, node: Node) -> View:
    dataset, rules, known = snapshot.dataset, rules_of(snapshot), cards(snapshot)
    course, details = rules.courses[node], details_of(snapshot, node)

    def card(other: Course) -> Card:
        return known[other.node.value if other.node else ""]

    def listed(others: list[Course] | set[Course]) -> list[Card]:
        return cards_of(snapshot, [o.node for o in others if o.node and o is not course])

    leads_to = [
        other
        for other in rules.courses.values()
        if not other.retired
        and any(option.course in course.same for r in other.requirements for option in r.options)
    ]
    entries = dataset.subjects(RG.entryCourse, node)
    plans = {plan for entry in entries for plan in dataset.subjects(RG.hasEntry, entry)}
    picture = drawing.draw(course)
    values = {
        "course": card(course),
        "description": text(dataset, node, RG.description),
        "url": details.url,
        "provider": text(dataset, node, RG.provider),
        "licence": text(dataset, node, RG.licence),
        "terms": sorted(term.value for term in dataset.objects(node, RG.offeredIn)),
        "languages": [wording.language_name(tag) for tag in card(course).languages],
        "lessons": list(lessons_of(snapshot, node.value).values()),
        "requirements": sorted(map(str, course.requirements)),
        "credits_needed": course.credits_needed,
        "to_check": details.to_check,
        "corequisites": listed(course.corequisites),
        "excludes": listed(course.excludes),
        "equivalents": listed(course.same),
        "leads_to": listed(leads_to),
        "plans": links(dataset, list(plans)),
        # A rule's course links to all the others, so only plain values leave the worker.
        "drawing": picture
        and {
            "size": (picture.width, picture.height),
            "box": (drawing.BOX_WIDTH, drawing.BOX_HEIGHT),
            "boxes": [(card(box.course), box.x, box.y) for box in picture.boxes],
            "arrows": [(arrow.need.kind, arrow.path) for arrow in picture.arrows],
            "complete": picture.complete,
        },
    }
    return View("course.html", values | {"json_ld": _json_ld(values)})


def _json_ld(values: dict[str, Any]) -> dict[str, Any]:
    """The course in schema.org's terms, which search engines read."""
    course: Card = values["course"]
    fields = {
        "@context": "https://schema.org",
        "@type": "Course",
        "@id": course.iri if ":" in course.iri else None,
        "name": course.title,
        "courseCode": course.code,
        "description": values["description"],
        "url": values["url"],
        "numberOfCredits": course.credits,
        "educationalLevel": course.levels,
        "inLanguage": course.languages,
        "about": [{"@type": "DefinedTerm", "name": title} for _, title in course.disciplines],
        "provider": values["provider"] and {"@type": "Organization", "name": values["provider"]},
        "license": values["licence"],
        "coursePrerequisites": values["requirements"] + values["to_check"],
        "hasPart": [
            {"@type": "LearningResource", "name": lesson.title, "position": lesson.place}
            for lesson in values["lessons"]
        ],
    }
    return {key: value for key, value in fields.items() if value not in (None, "", [])}


def _lesson(snapshot: Snapshot, node: Node, marked: str | None = None) -> View:
    dataset = snapshot.dataset
    video = web_link(text(dataset, node, RG.video))
    passages = []
    for chunk in in_order(dataset, dataset.objects(node, RG.hasChunk)):
        start = number(dataset, chunk, RG.start)
        words = text(dataset, chunk, RG.text)
        passages.append(Passage(chunk.value, words, start, video_link(video, start)))
    courses = cards_of(snapshot, dataset.subjects(RG.hasLesson, node))
    siblings = lessons_of(snapshot, courses[0].iri) if courses else {}
    place = siblings[str(node)].place if courses else 0
    by_place = {lesson.place: lesson for lesson in siblings.values()}
    values = {
        "lesson": link(dataset, node),
        "courses": courses,
        "place": place,
        "before": by_place.get(place - 1),
        "after": by_place.get(place + 1),
        "video": video,
        "passages": passages,
        "marked": marked,
    }
    return View("lesson.html", values)


def _chunk(snapshot: Snapshot, node: Node) -> View:
    """A passage is shown in its place in the transcript."""
    lessons = snapshot.dataset.subjects(RG.hasChunk, node)
    return _lesson(snapshot, lessons[0], node.value) if lessons else _statements(snapshot, node)


def _plan(snapshot: Snapshot, node: Node) -> View:
    return View("plan.html", {"plan": plan_of(snapshot, node)})


def _discipline(snapshot: Snapshot, node: Node) -> View:
    dataset = snapshot.dataset
    family = [node]
    for concept in family:
        family += (
            other for other in dataset.subjects(SKOS.broader, concept) if other not in family
        )
    courses = [course for concept in family for course in dataset.subjects(RG.discipline, concept)]
    values = {
        "lineage": lineage(dataset, node),
        "narrower": links(dataset, dataset.subjects(SKOS.broader, node)),
        "courses": cards_of(snapshot, courses),
    }
    return View("discipline.html", values)


def _statements(snapshot: Snapshot, node: Node) -> View:
    """Any other resource, as its properties and their values."""
    dataset = snapshot.dataset

    def named(other: Node) -> Link:
        iri, title = link(dataset, other)
        return Link(iri, title.removeprefix(snapshot.manifest.base_iri))

    quads = list(islice(dataset.match(node), _MOST_STATEMENTS + 1))
    properties: defaultdict[str, list[Link]] = defaultdict(list)
    for quad in quads[:_MOST_STATEMENTS]:
        value: Any = quad.object
        described = not isinstance(value, Literal) and dataset.has(value)
        shown = value.value if isinstance(value, Literal) else short(value)
        properties[short(quad.predicate)].append(named(value) if described else Link("", shown))
    values = {
        "subject": named(node),
        "properties": sorted(properties.items()),
        "cut_at": _MOST_STATEMENTS if len(quads) > _MOST_STATEMENTS else None,
    }
    return View("statements.html", values)


_VIEWS: dict[Node, Callable[[Snapshot, Node], View]] = {
    RG.Lesson: _lesson,
    RG.Chunk: _chunk,
    RG.StudyPlan: _plan,
    RG.Discipline: _discipline,
}
