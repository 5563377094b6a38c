"""Read the column of a field that the ontology declares, by the field's kind."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from functools import cached_property, partial

from pyoxigraph import Literal, Triple

from rageear.catalogue.nodes import labels
from rageear.errors import InputError
from rageear.fields import Field, FieldKind
from rageear.ingest.readers.parts import Row
from rageear.ingest.records import cells
from rageear.ingest.records.keys import Keys
from rageear.ingest.records.record import Record
from rageear.rdf.vocabulary import RDF, RDFS, SKOS, XSD, Node, Term
from rageear.store.dataset import canonical

_READERS: dict[FieldKind, Callable[[str], Literal]] = {
    FieldKind.TEXT: Literal,
    FieldKind.LANGUAGE: cells.language,
    FieldKind.ADDRESS: cells.address,
}


class FieldColumn:
    def __init__(self, field: Field, keys: Keys) -> None:
        self._field = field
        self._keys = keys

    def set(self, record: Record, row: Row) -> None:
        field = self._field
        if row.is_empty(field.name):
            record.leave_empty(field.predicate)
        elif row[field.name]:
            support: dict[Node, list[Triple]] = {}
            values = row.read(field.name, partial(self._values, support), self._keys.report)
            record.set(field.predicate, values, support)

    def _values(self, support: dict[Node, list[Triple]], cell: str) -> list[Term]:
        field = self._field
        items = cells.items(cell, field.separators) if field.separators else [cell]
        if field.kind is FieldKind.CONCEPT:
            paths = filter(None, (cells.items(item, ">") for item in items))
            return [self._concept(path, support) for path in paths]
        if field.kind is FieldKind.BOOLEAN:  # "retired" in the column "retired" is a yes
            return [Literal(True) if cell.casefold() == field.name else cells.boolean(cell)]
        return [_READERS.get(field.kind, self._number)(item) for item in items]

    def _number(self, text: str) -> Literal:
        """The field's shape or range says which numbers it takes."""
        is_negative = text.startswith(("-", "−")) and text[1:2].isdigit()
        number = cells.number(text[is_negative:])
        datatype = self._field.range if self._field.range in (XSD.double, XSD.float) else None
        literal: Literal = canonical(
            Literal("-" * is_negative + number.value, datatype=datatype or number.datatype)
        )
        return literal

    def _concept(self, path: list[str], support: dict[Node, list[Triple]]) -> Node:
        """``Computing > Databases`` is a concept with a broader one. A new one is added."""
        field, dataset = self._field, self._keys.dataset
        steps, above = [name.casefold().replace(" ", "_") for name in path], list[Node]()
        for depth, name in enumerate(path, 1):
            concept: Node = self._keys.mint(field.name, *steps[:depth])
            known = [
                node
                for node in self._defined.get(name.casefold(), ())
                if all(dataset.has(node, SKOS.broader, broader) for broader in above)
            ]
            if known and not dataset.has(concept, RDF.type):
                if len(known) > 1:
                    raise InputError(
                        f'several concepts are called "{name}". Write "Broader > {name}"'
                    )
                concept = known[0]
            support[concept] = [
                Triple(concept, RDF.type, field.range or SKOS.Concept),
                Triple(concept, RDFS.label, Literal(name)),
                Triple(concept, SKOS.prefLabel, Literal(name)),
                *(Triple(concept, SKOS.broader, broader) for broader in above),
            ]
            above = [concept]
        return above[0]

    @cached_property
    def _defined(self) -> dict[str, list[Node]]:
        """By their names, the concepts that a steward has defined, as in Protégé."""
        dataset, kind = self._keys.dataset, self._field.range or SKOS.Concept
        minted = self._keys.mint(self._field.name).value + "/"
        # The import's own RDF has not been reasoned over yet, so subclasses count here.
        kinds = [kind, *dataset.subjects(RDFS.subClassOf, kind)]
        defined = defaultdict(list)
        for node in {node for kind in kinds for node in dataset.subjects(RDF.type, kind)}:
            if not node.value.startswith(minted):
                for name in {label.value.casefold() for label in labels(dataset, node)}:
                    defined[name].append(node)
        return defined
