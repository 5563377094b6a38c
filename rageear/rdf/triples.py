"""A small set of triples in memory, such as an ontology, indexed for walking."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from pyoxigraph import BlankNode, RdfFormat, Triple, parse, serialize

from rageear.errors import InputError
from rageear.rdf.vocabulary import RDF


class TripleIndex:
    def __init__(self, triples: Iterable[Triple]) -> None:
        self._about: dict[Any, list[Triple]] = {}
        self._pairs: dict[Any, list[tuple[Any, Any]]] = {}
        for triple in dict.fromkeys(triples):
            self._about.setdefault(triple.subject, []).append(triple)
            self._pairs.setdefault(triple.predicate, []).append((triple.subject, triple.object))

    def __iter__(self) -> Iterator[Triple]:
        return (triple for triples in self._about.values() for triple in triples)

    def about(self, subject: object) -> list[Triple]:
        return self._about.get(subject, [])

    def pairs(self, predicate: object) -> list[tuple[Any, Any]]:
        """The subject and the object of each triple with ``predicate``."""
        return self._pairs.get(predicate, [])

    def objects(self, subject: object, *predicates: object) -> list[Any]:
        return [triple.object for triple in self.about(subject) if triple.predicate in predicates]

    def value(self, subject: object, predicate: object) -> Any:
        return next(iter(self.objects(subject, predicate)), None)

    def typed(self, kind: object) -> list[Any]:
        return [subject for subject, value in self.pairs(RDF.type) if value == kind]

    def items(self, head: object) -> list[Any]:
        """The members of the RDF list that starts at ``head``."""
        members: dict[object, Any] = {}
        while head != RDF.nil:
            if head in members or (first := self.value(head, RDF.first)) is None:
                raise InputError("A list in an axiom or a shape is missing, broken or circular.")
            members[head] = first
            head = self.value(head, RDF.rest)
        return list(members.values())

    def with_blanks(self, triples: Iterable[Triple]) -> list[Triple]:
        """``triples`` and the descriptions of the blank nodes that they lead to."""
        found = list(triples)
        seen = set()
        for triple in found:
            if isinstance(triple.object, BlankNode) and triple.object not in seen:
                seen.add(triple.object)
                found += self.about(triple.object)
        return list(dict.fromkeys(found))


def closure(start: Iterable[Any], leads_to: Callable[[Any], Iterable[Any]]) -> set[Any]:
    """``start`` and all that it leads to, step by step."""
    found = set(start)
    waiting = list(found)
    while waiting:
        new = set(leads_to(waiting.pop())) - found
        found |= new
        waiting += new
    return found


def mapped(triples: Iterable[Triple], change: Callable[[Any], Any]) -> list[Triple]:
    return [Triple(*map(change, triple)) for triple in triples]


def to_text(triples: Iterable[Triple]) -> str:
    return (serialize(triples, format=RdfFormat.N_TRIPLES) or b"").decode()


def from_text(turtle: str | bytes) -> list[Triple]:
    """The triples of Turtle or N-Triples, with literals and blank node labels as written."""
    return [quad.triple for quad in parse(turtle, RdfFormat.TURTLE)]
