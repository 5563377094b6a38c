"""The values that a field has among the courses on offer."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Set
from typing import Any, NamedTuple

from pyoxigraph import BlankNode, Literal

from rageear.catalogue.courses import FieldValue, value_of
from rageear.catalogue.nodes import labels, link, with_broader
from rageear.fields import Field, FieldKind
from rageear.rdf.vocabulary import Node
from rageear.store.dataset import Dataset


class Facet(NamedTuple):
    courses: dict[FieldValue, int]
    """How many courses have each value. A concept counts those of its narrower ones too."""
    terms: list[Any]
    """The RDF terms that a filter can ask for. Those of concepts are their labels."""
    unstated: int
    """How many courses have no value."""


def facet_of(dataset: Dataset, field: Field, offered: Set[Node]) -> Facet:
    having: defaultdict[Any, set[Any]] = defaultdict(set)
    for quad in dataset.match(None, field.predicate):
        if quad.subject in offered:
            having[quad.object].add(quad.subject)
    courses: defaultdict[FieldValue, set[Node]] = defaultdict(set)
    terms: set[Any] = set()
    spelt: dict[object, FieldValue] = {}
    for term in sorted(having, key=str):
        for value, names in _meanings(dataset, field, term):
            value = spelt.setdefault(value.casefold() if isinstance(value, str) else value, value)
            courses[value] |= having[term]
            terms.update(names)
    unstated = len(offered) - len(set().union(*having.values()))
    return Facet(
        {value: len(own) for value, own in courses.items()}, sorted(terms, key=str), unstated
    )


def _meanings(dataset: Dataset, field: Field, term: Any) -> Iterator[tuple[FieldValue, list[Any]]]:
    """Each value that a course with ``term`` counts under, and the terms that ask for it."""
    if field.kind is FieldKind.CONCEPT:
        for concept in with_broader(dataset, term) if isinstance(term, Node) else ():
            if names := labels(dataset, concept):
                yield link(dataset, concept).title, names
    elif field.kind is FieldKind.LANGUAGE:
        yield term.value, [term, Literal(term.value.partition("-")[0])]
    elif (value := value_of(field, term)) is not None and not isinstance(term, BlankNode):
        yield value, [term]
