"""What the page of each kind of IRI shows. These run in a worker, and see no student."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import filterfalse, islice
from typing import Any, NamedTuple

from pyoxigraph import Literal

from rageear.catalogue.courses import Course
from rageear.catalogue.model import Catalogue, catalogue_of
from rageear.catalogue.nodes import Link, in_order, lineage, link, links, node_of, number, text
from rageear.catalogue.plans import plan_of
from rageear.curriculum.rules import CourseRules, as_nested, rules_of
from rageear.endpoint.pages import drawing
from rageear.fields import Field, FieldKind
from rageear.links import video_link, web_link
from rageear.messages import message
from rageear.rdf.triples import closure
from rageear.rdf.vocabulary import RDF, RG, SKOS, Node, short
from rageear.snapshot import Snapshot
from rageear.wording.expression import AtLeast, Expression, Pass, worded

_MOST_STATEMENTS = 500


class View(NamedTuple):
    template: str
    values: dict[str, Any]


class Line(NamedTuple):
    """One value of a field, which may lead to a concept's page or to another site."""

    text: str
    iri: str | None = None
    url: str | None = None


class Need(NamedTuple):
    """A part of a rule: a course, a condition, or a heading with further parts."""

    text: str
    course: Course | None = None
    parts: tuple[Need, ...] = ()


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
    if node in catalogue_of(snapshot).courses.all:
        return _course(snapshot, node)
    for kind, view in _VIEWS.items():
        if snapshot.dataset.has(node, RDF.type, kind):
            return view(snapshot, node)
    return _statements(snapshot, node) if snapshot.dataset.has(node) else None


def whole_catalogue(snapshot: Snapshot) -> dict[str, Any]:
    """Every course under each of its disciplines, and the plans."""
    dataset = snapshot.dataset
    shelves: defaultdict[tuple[Link, ...], list[Course]] = defaultdict(list)
    courses = [c for c in catalogue_of(snapshot).courses.all.values() if not c.external]
    for course in courses:
        disciplines = course.concepts("discipline")
        for widest in {lineage(dataset, node_of(iri))[:1] for iri, _ in disciplines} or [()]:
            shelves[widest].append(course)
    return {
        "shelves": sorted(shelves.items(), key=lambda s: (not s[0], [d.title for d in s[0]])),
        "count": len(courses),
        "plans": links(dataset, dataset.subjects(RDF.type, RG.StudyPlan)),
    }


def _course(snapshot: Snapshot, node: Node) -> View:
    dataset, rules, catalogue = snapshot.dataset, rules_of(snapshot), catalogue_of(snapshot)
    course = rules.courses[node]

    def listed(others: Iterable[CourseRules]) -> list[Course]:
        return catalogue.courses.among(node_of(o.facts.iri) for o in others if o is not course)

    leads_to = [
        other
        for other in rules.courses.values()
        if not other.retired
        and any(option.course in course.same for r in other.requirements for option in r.options)
    ]
    entries = dataset.subjects(RG.entryCourse, node)
    plans = {plan for entry in entries for plan in dataset.subjects(RG.hasEntry, entry)}
    needs = as_nested(course.requirements)
    named = {o.course.code: o.course.facts for r in course.requirements for o in r.options}
    picture = drawing.draw(course)
    values = {
        "course": course.facts,
        "lines": _lines(catalogue, course.facts),
        "lessons": list(catalogue.courses.lessons_of(course.facts).values()),
        "requirements": list(map(worded, needs)),
        "needs": [_need(part, named) for part in needs],
        "wording": [text(dataset, node, p) for p in (RG.corequisiteText, RG.exclusionText)],
        "not_after": listed(course.not_after - course.excludes),
        "credits_needed": course.credits_needed,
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
            "boxes": [(box.course.facts, box.x, box.y) for box in picture.boxes],
            "arrows": [(arrow.need.kind, arrow.path) for arrow in picture.arrows],
            "complete": picture.complete,
        },
    }
    return View("course.html", values | {"json_ld": _json_ld(values)})


def _need(part: Expression, courses: dict[str, Course]) -> Need:
    if isinstance(part, Pass):
        grade = part.grade and message("grade %(grade)s or better", grade=part.grade)
        return Need(grade, courses[part.code])
    if not isinstance(part, AtLeast):
        return Need(worded(part))
    if part.count == 1:
        heading = message("One of")
    elif part.needs_all:
        heading = message("Both") if part.count == 2 else message("All of")
    else:
        heading = message("%(count)s of", count=part.count)
    return Need(heading, None, tuple(_need(own, courses) for own in part.of))


def _lines(catalogue: Catalogue, course: Course) -> list[tuple[Field, list[Line]]]:
    """Each field that the course states."""

    def line(field: Field, value: Any) -> Line:
        if isinstance(value, Link):
            return Line(value.title, iri=value.iri)
        url = web_link(value) if field.kind is FieldKind.ADDRESS else None
        return Line(field.in_words(value), url=url)

    fields = (catalogue.fields[name] for name in course.values)
    return [
        (field, [line(field, value) for value in course.values[field.name]]) for field in fields
    ]


def _json_ld(values: dict[str, Any]) -> dict[str, Any]:
    """The course in schema.org's terms, which search engines read."""
    course: Course = values["course"]
    provider, licence = (course.fields.get(name, [""])[0] for name in ("provider", "licence"))
    fields = {
        "@context": "https://schema.org",
        "@type": "Course",
        "@id": course.iri if ":" in course.iri else None,
        "name": course.title,
        "courseCode": course.code,
        "description": course.description,
        "url": course.url,
        "numberOfCredits": course.credits,
        "educationalLevel": course.levels,
        "inLanguage": course.languages,
        "about": [{"@type": "DefinedTerm", "name": name} for name in course.disciplines],
        "provider": provider and {"@type": "Organization", "name": provider},
        "license": licence,
        "coursePrerequisites": [*values["requirements"], *course.conditions],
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
    chunks = in_order(dataset, dataset.objects(node, RG.hasChunk))
    for chunk in filterfalse(dataset.withholds, chunks):
        start = number(dataset, chunk, RG.start)
        words = text(dataset, chunk, RG.text)
        passages.append(Passage(chunk.value, words, start, video_link(video, start)))
    known = catalogue_of(snapshot).courses
    courses = known.among(dataset.subjects(RG.hasLesson, node))
    siblings = known.lessons_of(courses[0]) if courses else {}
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
        "withheld": any(map(dataset.withholds, [node, *chunks])),
    }
    return View("lesson.html", values)


def _chunk(snapshot: Snapshot, node: Node) -> View:
    """A passage is shown in its place in the transcript."""
    lessons = snapshot.dataset.subjects(RG.hasChunk, node)
    return _lesson(snapshot, lessons[0], node.value) if lessons else _statements(snapshot, node)


def _plan(snapshot: Snapshot, node: Node) -> View:
    return View(
        "plan.html", {"plan": plan_of(snapshot.dataset, catalogue_of(snapshot).courses, node)}
    )


def _concept(snapshot: Snapshot, node: Node) -> View:
    """A discipline, or a value of any other field with a hierarchy, and its courses."""
    dataset, catalogue = snapshot.dataset, catalogue_of(snapshot)
    family = closure([node], lambda concept: dataset.subjects(SKOS.broader, concept))
    for field in catalogue.fields.values():
        courses = [c for concept in family for c in dataset.subjects(field.predicate, concept)]
        is_own = field.range != SKOS.Concept and dataset.has(node, RDF.type, field.range)
        if field.kind is FieldKind.CONCEPT and (courses or is_own):
            values = {
                "field": field.label,
                "lineage": lineage(dataset, node),
                "narrower": links(dataset, dataset.subjects(SKOS.broader, node)),
                "courses": catalogue.courses.among(courses),
            }
            return View("concept.html", values)
    return _statements(snapshot, node)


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
    SKOS.Concept: _concept,
}
