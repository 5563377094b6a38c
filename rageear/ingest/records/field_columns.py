"""Read the column of a field that the ontology declares, by the field's kind."""

import re
from collections.abc import Callable
from functools import partial

from pyoxigraph import Literal, NamedNode, Triple

from rageear.errors import InputError
from rageear.fields import Field, FieldKind, Fields
from rageear.ingest.readers.parts import Row
from rageear.ingest.records import cells
from rageear.ingest.records.concepts import Concepts
from rageear.ingest.records.keys import Keys
from rageear.ingest.records.record import Record
from rageear.rdf.vocabulary import XSD, Node, Term
from rageear.store.dataset import canonical

_READERS: dict[FieldKind, Callable[[str], Literal]] = {
    FieldKind.TEXT: Literal,
    FieldKind.LANGUAGE: cells.language,
    FieldKind.ADDRESS: cells.address,
}
_THOUSANDS = re.compile(r"\.\d{3}\b")


class FieldColumn:
    def __init__(self, field: Field, fields: Fields, keys: Keys) -> None:
        self._field = field
        self._keys = keys
        self._concepts = Concepts(field, fields, keys)

    def set(self, record: Record, row: Row) -> None:
        field = self._field
        if field.upper_bound and field.name in row.table.columns:
            self._set_range(record, row, field.upper_bound)
        elif row.is_empty(field.name):
            if not record.states(field.predicate):  # the top of a range in another cell
                record.leave_empty(field.predicate)
        elif row[field.name]:
            support: dict[Node, list[Triple]] = {}
            values = row.read(field.name, partial(self._values, row, support), self._keys.report)
            record.set(field.predicate, values, support)

    def _set_range(self, record: Record, row: Row, upper: NamedNode) -> None:
        field, report = self._field, self._keys.report
        if ends := row.read(field.name, cells.span, report):
            record.set(field.predicate, ends[0])
            record.imply_none(upper)
            record.set(upper, ends[1:] or None)
        elif ends == () or row.is_empty(field.name):
            record.leave_empty(field.predicate)
            record.leave_empty(upper)
        elif row[field.name] and not report.problems:
            message = f'"{row[field.name][:60]}" is neither a number nor a range, and is left out.'
            report.note_once((field.name, "no range"), row.at(field.name), message)

    def _values(self, row: Row, support: dict[Node, list[Triple]], cell: str) -> list[Term]:
        field = self._field
        items = cells.items(cell, field.separators) if field.separators else [cell]
        if field.kind is FieldKind.CONCEPT:
            paths = filter(None, (cells.items(item, ">") for item in items))
            return [self._concepts.named(path, support, row.at(field.name)) for path in paths]
        if field.kind is FieldKind.BOOLEAN:  # "retired" in the column "retired" is a yes
            return [Literal(True) if cell.casefold() == field.name else cells.boolean(cell)]
        if field.kind is FieldKind.TEXT and field.choices:
            return [cells.choice(field.choices, item) for item in items]
        return [_READERS.get(field.kind, self._number)(item) for item in items]

    def _number(self, text: str) -> Literal:
        """The field's shape or range says which numbers it takes."""
        is_negative = text.startswith(("-", "−")) and text[1:2].isdigit()
        number = cells.number(text[is_negative:])
        if self._field.is_whole and (number.datatype != XSD.integer or _THOUSANDS.search(text)):
            raise InputError(f'"{text}" is not a whole number in plain digits')
        datatype = self._field.range if self._field.range in (XSD.double, XSD.float) else None
        literal: Literal = canonical(
            Literal("-" * is_negative + number.value, datatype=datatype or number.datatype)
        )
        return literal
