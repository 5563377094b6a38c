"""The fields of a course, as the ontology declares them with ``rg:column``.

Tables, filters, the form, OpenAPI and the course page all take their lists from here.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from difflib import get_close_matches
from enum import StrEnum
from typing import Any, NamedTuple

from pyoxigraph import Literal, NamedNode, Triple

from rageear.errors import InputError
from rageear.messages import Label, label, message, number
from rageear.rdf.axioms import FIELD_ANNOTATIONS, terms
from rageear.rdf.triples import TripleIndex, closure
from rageear.rdf.vocabulary import OWL, RDF, RDFS, RG, SCHEMA, SH, SKOS, XSD, preferred, short
from rageear.text import language_name, spelling


class FieldKind(StrEnum):
    TEXT = "text"
    NUMBER = "number"
    BOOLEAN = "yes or no"
    CONCEPT = "hierarchy"
    LANGUAGE = "language"
    ADDRESS = "web address"


_INTEGERS = terms(XSD, "integer int long short byte nonNegativeInteger positiveInteger unsignedInt")
_KIND_OF_RANGE: dict[object, FieldKind] = {
    **dict.fromkeys((None, XSD.string, RDFS.Literal, RDF.PlainLiteral), FieldKind.TEXT),
    **dict.fromkeys(terms(XSD, "decimal double float") | _INTEGERS, FieldKind.NUMBER),
    XSD.boolean: FieldKind.BOOLEAN,
    XSD.language: FieldKind.LANGUAGE,
    XSD.anyURI: FieldKind.ADDRESS,
}
_NOT_COURSES = terms(RG, "Lesson Chunk Discipline StudyPlan PlanEntry Student Result")
# The other columns of the table of courses, and the paths under which nodes are minted.
_TAKEN_COLUMNS = """code title prerequisites corequisites excludes equivalent min_credits
    grade_scale course course_code course_title course_name lesson chunk plan entry group
    requirement scale student result calendar interpretation"""
# The other options of a recommendation.
_TAKEN_FILTERS = """q question method top passages passed outside_plan beginner filter format
    show_query store help lang"""


@dataclass(frozen=True)
class Field:
    name: str
    """Its column, in lower case and with underscores."""
    label: str
    description: str
    predicate: NamedNode
    kind: FieldKind
    range: NamedNode | None
    other_headers: tuple[str, ...]
    separators: str
    """Each of these characters parts two values in a cell. Empty if a cell is one value."""
    is_filter: bool
    upper_bound: NamedNode | None = None
    """The property for the top of a range, if a cell may hold one."""
    choices: tuple[str, ...] = ()
    """The only texts that its shape allows, if it lists some."""

    @property
    def is_whole(self) -> bool:
        """Whether it takes whole numbers only."""
        return self.range in _INTEGERS

    @property
    def noun(self) -> str:
        """Its name in a sentence. Another language has only its label."""
        versions = self.label.versions if isinstance(self.label, Label) else {}
        return label(self.name.replace("_", " "), {k: v for k, v in versions.items() if k != "en"})

    def in_words(self, value: str | float | bool) -> str:
        if isinstance(value, bool):
            return message("Yes") if value else message("No")
        if not isinstance(value, str):
            is_plain = round(value, 2) == value and abs(value) < 1000  # a year has no separator
            return number(value) if is_plain else f"{value:.15g}"
        return language_name(value) if self.kind is FieldKind.LANGUAGE else value

    def filters(self) -> list[Filter]:
        bounds = ("min", "max") if self.kind is FieldKind.NUMBER else ()
        filters = [Filter(self.name, self), *(Filter(f"{b}_{self.name}", self, b) for b in bounds)]
        return filters if self.is_filter else []


class Filter(NamedTuple):
    """A name by which a recommendation can be narrowed. A number has three."""

    name: str
    field: Field
    bound: str = ""
    """``min`` or ``max``; empty if a course needs one of the given values."""

    @property
    def description(self) -> str:
        field = self.field
        if self.bound:
            return f"The {'lowest' if self.bound == 'min' else 'highest'} value of {field.name}."
        return field.description + " Narrower ones count too." * (field.kind is FieldKind.CONCEPT)


class Fields(dict[str, Field]):
    """By name: those of the core in its order, and then an institution's own by their names."""

    @classmethod
    def declared_in(cls, ontology: Iterable[Triple], shapes: Iterable[Triple]) -> Fields:
        """Raises :class:`InputError` for a declaration that cannot work."""
        axioms, limits = TripleIndex(ontology), TripleIndex(shapes)
        single = {
            *axioms.typed(OWL.FunctionalProperty),
            *(
                limits.value(s, SH.path)
                for s, most in limits.pairs(SH.maxCount)
                if most == Literal(1)
            ),
        }
        columns = dict.fromkeys(subject for subject, _ in axioms.pairs(RG.column))
        for annotation in FIELD_ANNOTATIONS:
            for subject in {subject for subject, _ in axioms.pairs(annotation)} - columns.keys():
                raise InputError(
                    f"{short(subject)} has {short(annotation)}, and so needs rg:column too."
                )
        found = [_field(axioms, node, is_single=node in single) for node in columns]
        choices = {
            limits.value(shape, SH.path): tuple(item.value for item in limits.items(listed))
            for shape, listed in limits.pairs(SH["in"])
        }
        found = [replace(field, choices=choices.get(field.predicate, ())) for field in found]
        core = [field for field in found if field.predicate.value.startswith(str(RG))]
        own = sorted((field for field in found if field not in core), key=lambda f: f.name)
        _check_names([*core, *own])
        return cls({field.name: field for field in (*core, *own)})

    def filters(self) -> dict[str, Filter]:
        return {filter.name: filter for field in self.values() for filter in field.filters()}


def check_spelling(own: TripleIndex, core: TripleIndex) -> None:
    """Refuse an annotation such as ``rg:filtr``, which would otherwise do nothing."""
    names = [short(annotation) for annotation in FIELD_ANNOTATIONS]
    for predicate in {t.predicate for t in own if t.predicate.value.startswith(str(RG))}:
        close = get_close_matches(short(predicate).casefold(), names, n=1, cutoff=0.75)
        if close and not core.about(predicate):
            raise InputError(f"there is no {short(predicate)}. Did you mean {close[0]}?")


def _field(axioms: TripleIndex, node: Any, *, is_single: bool) -> Field:
    def texts(predicate: NamedNode) -> list[Literal]:
        return [value for value in axioms.objects(node, predicate) if isinstance(value, Literal)]

    columns = {re.sub(r"[\W_]+", "_", c.value.casefold()).strip("_") for c in texts(RG.column)}
    if len(columns) != 1 or not all(columns) or not isinstance(node, NamedNode):
        raise InputError(
            f'{short(node)} needs one rg:column with a name, such as "campus". Give any further '
            "names as rg:otherHeader."
        )
    for domain in _NOT_COURSES.intersection(axioms.objects(node, RDFS.domain)):
        raise InputError(f"{short(node)} is about {short(domain)}, but rg:column is for courses.")
    switches = {value.value.casefold() for value in axioms.objects(node, RG.filter)}
    if not switches <= {"true", "false", "1", "0"}:
        raise InputError(f"The rg:filter of {short(node)} must be true or false.")
    name, is_filter = columns.pop(), bool(switches) and switches <= {"true", "1"}
    kind, range = _kind(axioms, node)
    lists = kind is FieldKind.CONCEPT or (
        is_filter and kind in (FieldKind.TEXT, FieldKind.LANGUAGE)
    )
    stated = "".join(text.value for text in texts(RG.separators))
    return Field(
        name=name,
        label=preferred(texts(RDFS.label)) or name.replace("_", " "),
        description=preferred(texts(RDFS.comment)),
        predicate=node,
        kind=kind,
        range=range,
        other_headers=tuple(text.value for text in texts(RG.otherHeader)),
        separators=stated if texts(RG.separators) else ";" * (lists and not is_single),
        is_filter=is_filter,
        upper_bound=next(iter(axioms.objects(node, RG.upperBound)), None),
    )


def _kind(axioms: TripleIndex, node: NamedNode) -> tuple[FieldKind, NamedNode | None]:
    """``schema:rangeIncludes`` says what a cell holds without refusing any other value."""
    ranges = axioms.objects(node, RDFS.range) or axioms.objects(node, SCHEMA.rangeIncludes)
    is_link = OWL.ObjectProperty in axioms.objects(node, RDF.type)
    for range in ranges or [SKOS.Concept if is_link else None]:
        wider = closure([range], lambda kind: axioms.objects(kind, RDFS.subClassOf))
        if SKOS.Concept in wider and isinstance(range, NamedNode):
            return FieldKind.CONCEPT, range
        if range in _KIND_OF_RANGE:
            return _KIND_OF_RANGE[range], range
    raise InputError(
        f"{short(node)} has rg:column, so its range must be text, a number, xsd:boolean, "
        "xsd:language, xsd:anyURI, or skos:Concept or a subclass of it. "
        f"It is {short(ranges[0])}."
    )


def _check_names(fields: list[Field]) -> None:
    headers = [(name, field) for field in fields for name in (field.name, *field.other_headers)]
    filters = [(filter.name, field) for field in fields for filter in field.filters()]
    for names, taken in ((headers, _TAKEN_COLUMNS), (filters, _TAKEN_FILTERS)):
        users: dict[str, Field | None] = dict.fromkeys(map(spelling, taken.split()))
        for name, field in names:
            if (user := users.setdefault(spelling(name), field)) is not field:
                raise InputError(
                    f'{short(field.predicate)} cannot be called "{name}", which '
                    f"{short(user.predicate) if user else 'RAGEAR itself'} uses. Rename it."
                )
