"""Find or add the concepts that the cells of a hierarchy name."""

from collections import defaultdict
from functools import cached_property

from pyoxigraph import Literal, Triple

from rageear.catalogue.nodes import labels, lineage
from rageear.errors import InputError
from rageear.fields import Field, FieldKind, Fields
from rageear.ingest.records.keys import Keys
from rageear.rdf.vocabulary import RDF, RDFS, SKOS, Node
from rageear.text import caseless


class Concepts:
    """Those of one field."""

    def __init__(self, field: Field, fields: Fields, keys: Keys) -> None:
        self._field = field
        self._keys = keys
        self._kind = field.range or SKOS.Concept
        self._others = [f for f in fields.values() if f.kind is FieldKind.CONCEPT and f != field]
        self._seen: set[Node] = set()

    def named(self, path: list[str], support: dict[Node, list[Triple]], where: str) -> Node:
        """``Computing > Databases`` is a concept with a broader one. A new one is added."""
        steps, above = [name.casefold().replace(" ", "_") for name in path], list[Node]()
        for depth, name in enumerate(path, 1):
            concept: Node = self._keys.mint(self._field.name, *steps[:depth])
            if concept not in self._seen and not self._keys.dataset.has(concept, RDF.type):
                if defined := self._defined_as(name, above):
                    concept = defined
                else:
                    self._seen.add(concept)
                    self._note_new(path[:depth], where)
            support[concept] = [
                Triple(concept, RDF.type, self._kind),
                Triple(concept, RDFS.label, Literal(name)),
                Triple(concept, SKOS.prefLabel, Literal(name)),
                *(Triple(concept, SKOS.broader, broader) for broader in above),
            ]
            above = [concept]
        return above[0]

    def _defined_as(self, name: str, above: list[Node]) -> Node | None:
        known = [
            node
            for node in self._defined.get(caseless(name), ())
            if all(self._keys.dataset.has(node, SKOS.broader, broader) for broader in above)
        ]
        if len(known) > 1:
            raise InputError(f'several concepts are called "{name}". Write "Broader > {name}"')
        for other in self._others if known and self._kind == SKOS.Concept else ():
            if other.range == SKOS.Concept:
                raise InputError(
                    f'the concept "{name}" could belong to this field or to {other.name}. Give '
                    "each field its own subclass of skos:Concept as its range"
                )
        return next(iter(known), None)

    def _note_new(self, path: list[str], where: str) -> None:
        """A new concept may be a misspelling, or a known one without its path."""
        report, namesakes = self._keys.report, self._paths[caseless(path[-1])]
        if self._defined:
            message = (
                f'"{path[-1]}" is none of the concepts that a steward has defined. It is added.'
            )
            report.note_once((self._field.name, "new"), where, message)
        for other in namesakes:
            if min(len(other), len(path)) == 1:
                shown = " and ".join(f'"{" > ".join(one)}"' for one in (path, other))
                message = f"{shown} are two concepts. If they are one, write its whole path."
                report.note_once((self._field.name, "twice"), where, message)
        namesakes.append(path)

    @cached_property
    def _paths(self) -> defaultdict[str, list[list[str]]]:
        """Of the concepts that tables have added, by their last name."""
        paths = defaultdict(list)
        for node in self._members:
            if self._is_added_for(self._field, node):
                path = [link.title for link in lineage(self._keys.dataset, node)]
                paths[caseless(path[-1])].append(path)
        return paths

    @cached_property
    def _defined(self) -> dict[str, list[Node]]:
        """By their names, the concepts that a steward has defined, as in Protégé."""
        dataset, defined = self._keys.dataset, defaultdict(list)
        narrower = {other.range for other in self._others} - {self._kind, SKOS.Concept}
        for node in self._members:
            is_added = any(self._is_added_for(f, node) for f in (self._field, *self._others))
            types = set(dataset.objects(node, RDF.type))
            if not is_added and not (self._kind == SKOS.Concept and types & narrower):
                for name in {caseless(label.value) for label in labels(dataset, node)}:
                    defined[name].append(node)
        return defined

    @cached_property
    def _members(self) -> set[Node]:
        dataset = self._keys.dataset
        # The import's own RDF has not been reasoned over yet, so subclasses count here.
        kinds = [self._kind, *dataset.subjects(RDFS.subClassOf, self._kind)]
        return {node for kind in kinds for node in dataset.subjects(RDF.type, kind)}

    def _is_added_for(self, field: Field, node: Node) -> bool:
        return node.value.startswith(f"{self._keys.mint(field.name).value}/")
