"""The facts of a course, and of its lessons."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from pyoxigraph import Literal, NamedNode

from rageear.catalogue.nodes import Link, in_order, link, node_of
from rageear.fields import Field, FieldKind
from rageear.links import web_link
from rageear.messages import message, plural
from rageear.rdf.vocabulary import RDF, RDFS, RG, Node, preferred
from rageear.store.dataset import Dataset
from rageear.text import natural_order

FieldValue = str | float | bool


@dataclass(frozen=True)
class Course:
    """Plain values, so that it can leave a worker. Its rules are in :mod:`rageear.curriculum`."""

    code: str
    title: str = ""
    iri: str = ""
    external: bool = False
    """The catalogue knows it only by its code."""
    values: Mapping[str, tuple[FieldValue | Link, ...]] = field(default_factory=dict)
    """By the name of each field that it states. A concept is a :class:`Link`."""
    lessons: int = 0
    prerequisites: str | None = None
    """In the catalogue's words."""
    alongside: tuple[str, ...] = ()
    conditions: tuple[str, ...] = ()
    """Those that only a person can confirm."""
    in_main_language: bool = True
    """False if it states its languages, and the commonest of the catalogue is not among them."""

    @property
    def fields(self) -> dict[str, list[FieldValue]]:
        """The values of each field that it states, with a concept as its name."""
        return {name: self._listed(name) for name in self.values}

    @property
    def credits(self) -> float | None:
        credits: float | None = self._first("credits")
        return credits

    @property
    def credits_in_words(self) -> str:
        """Such as "6 credits" or "1–4 credits". Empty if they are unknown."""
        least, most = self.credits, self._first("most_credits")
        if least is None or most is None or most <= least:
            return "" if least is None else plural("%(num)s credit", "%(num)s credits", least)
        return message("%(least)s–%(most)s credits", least=least, most=most)

    @property
    def repeatable(self) -> bool:
        return bool(self._first("repeatable"))

    @property
    def for_members(self) -> bool:
        return bool(self._first("access") == "members")

    @property
    def retired(self) -> bool:
        return bool(self._first("retired"))

    @property
    def on_offer(self) -> bool:
        return not (self.retired or self.external)

    @property
    def description(self) -> str:
        description: str = self._first("description") or ""
        return description

    @property
    def url(self) -> str | None:
        return web_link(self._first("url"))

    @property
    def disciplines(self) -> list[str]:
        return self._listed("discipline")

    @property
    def levels(self) -> list[str]:
        return self._listed("level")

    @property
    def languages(self) -> list[str]:
        return self._listed("language")

    @property
    def language(self) -> str | None:
        """The language of its words, if there is no doubt."""
        return self.languages[0] if len(self.languages) == 1 else None

    @property
    def corequisites(self) -> list[str]:
        """The codes of the courses to take before it or with it."""
        return list(self.alongside)

    def concepts(self, name: str) -> list[Link]:
        """Those of a field whose values form a hierarchy."""
        return [value for value in self.values.get(name, ()) if isinstance(value, Link)]

    def _listed(self, name: str) -> list[Any]:
        return [v.title if isinstance(v, Link) else v for v in self.values.get(name, ())]

    def _first(self, name: str) -> Any:
        return next(iter(self.values.get(name, ())), None)


class Lesson(NamedTuple):
    iri: str
    title: str
    place: int
    """In its course, from 1."""
    transcribed: bool


class Courses:
    """Each course is read once: by itself when an answer needs it, or with all the others."""

    def __init__(self, dataset: Dataset, fields: Iterable[Field] = ()) -> None:
        self._dataset = dataset
        self._fields = list(fields)
        self._known: dict[Node, Course] = {}
        self._links: dict[Node, Link] = {}
        self._lessons: dict[str, dict[str, Lesson]] = {}

    def __getitem__(self, node: Node) -> Course:
        if node not in self._known:
            stated = defaultdict(list)
            for quad in self._dataset.match(node):
                stated[quad.predicate].append(quad.object)
            external = RG.ExternalCourse in stated[RDF.type]
            self._known[node] = self._course(node, stated.__getitem__, external=external)
        return self._known[node]

    @cached_property
    def all(self) -> dict[Node, Course]:
        """Retired and external ones too, in the order of their codes."""
        dataset, columns = self._dataset, dict[NamedNode, defaultdict[Any, list[Any]]]()

        def read(node: Node, *, external: bool) -> Course:
            def stated(predicate: NamedNode) -> list[Any]:
                if predicate == RDFS.label:  # lessons have most of these
                    return dataset.objects(node, predicate)
                if predicate not in columns:
                    columns[predicate] = dataset.by_subject(predicate)
                return columns[predicate].get(node, [])

            return self._known.get(node) or self._course(node, stated, external=external)

        courses = [
            (node, read(node, external=kind == RG.ExternalCourse))
            for kind in (RG.Course, RG.ExternalCourse)
            for node in dataset.subjects(RDF.type, kind)
        ]
        self._known.update(courses)
        return dict(sorted(courses, key=lambda pair: natural_order(pair[1].code)))

    def among(self, nodes: Iterable[Node]) -> list[Course]:
        """Those of ``nodes`` that are courses, in the order of their codes."""
        found = (self.all[node] for node in set(nodes) if node in self.all)
        return sorted(found, key=lambda course: natural_order(course.code))

    def lessons_of(self, course: Course) -> dict[str, Lesson]:
        """In order, by the N-Triples names that a search knows them by."""
        if course.iri not in self._lessons:
            dataset = self._dataset
            nodes = in_order(dataset, dataset.objects(node_of(course.iri), RG.hasLesson))
            self._lessons[course.iri] = {
                str(node): Lesson(*link(dataset, node), place, dataset.has(node, RG.hasChunk))
                for place, node in enumerate(nodes, 1)
            }
        return self._lessons[course.iri]

    @cached_property
    def _main_language(self) -> object:
        tags = Counter(quad.object for quad in self._dataset.match(None, RG.language))
        return max(sorted(tags, key=str), key=tags.__getitem__, default=None)

    def _course(self, node: Node, stated: Callable[[NamedNode], Any], *, external: bool) -> Course:
        values = ((f.name, self._values(f, stated(f.predicate))) for f in self._fields)
        codes = (
            c for other in stated(RG.corequisite) for c in self._dataset.objects(other, RG.code)
        )
        languages = stated(RG.language)
        return Course(
            code=next((code.value for code in stated(RG.code)), ""),
            title=preferred(stated(RDFS.label)),
            iri=node.value,
            external=external,
            values={name: found for name, found in values if found},
            lessons=len(stated(RG.hasLesson)),
            prerequisites=min((text.value for text in stated(RG.prerequisiteText)), default=None),
            alongside=tuple(sorted(code.value for code in codes)),
            conditions=tuple(sorted(text.value for text in stated(RG.toCheck))),
            in_main_language=not languages or self._main_language in languages,
        )

    def _values(self, field: Field, terms: list[Any]) -> tuple[FieldValue | Link, ...]:
        if not terms:
            return ()
        if field.kind is FieldKind.CONCEPT:
            return tuple(sorted(map(self._link, terms), key=lambda found: found.title))
        if field.kind is FieldKind.TEXT and not field.separators:  # one text, perhaps translated
            texts = [term if isinstance(term, Literal) else Literal(term.value) for term in terms]
            best = preferred(texts)
            language = next(text for text in texts if text.value == best).language
            terms = [text for text in texts if text.language == language]
            if len(terms) == 1:
                return (best,)
        values = {value_of(field, term) for term in terms}
        return tuple(sorted((value for value in values if value is not None), key=_order))

    def _link(self, term: Any) -> Link:
        if term not in self._links:
            is_node = isinstance(term, Node)
            self._links[term] = link(self._dataset, term) if is_node else Link("", term.value)
        return self._links[term]


def value_of(field: Field, term: Any) -> FieldValue | None:
    """None for what is no number in a field of numbers."""
    if field.kind is FieldKind.BOOLEAN:
        return bool(term.value == "true")
    if field.kind is not FieldKind.NUMBER:
        return str(term.value)
    with suppress(ValueError):
        if math.isfinite(number := float(term.value)):
            return int(number) if field.is_whole else number
    return None


def _order(value: FieldValue) -> tuple[Any, ...]:
    return (value.casefold(), value) if isinstance(value, str) else (value,)
