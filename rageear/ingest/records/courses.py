"""The records of ``courses.csv``."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import chain

from pyoxigraph import Literal

from rageear import languages
from rageear.fields import Fields
from rageear.ingest.readers.parts import Row
from rageear.ingest.records.field_columns import FieldColumn
from rageear.ingest.records.keys import Keys
from rageear.ingest.records.record import Record
from rageear.ingest.records.rules import RULE_COLUMNS, RuleColumns
from rageear.rdf.vocabulary import OWL, RDF, RDFS, RG, Node
from rageear.writing.problems import Origin

Speech = Callable[[Node], Iterable[str]]
"""What is said in a course's lessons in this import."""
KEPT_FOR_RESULTS = {RDFS.label, RG.credits, RG.repeatable, RG.equivalentTo, RG.gradeScale}
"""What a course that has left its catalogue keeps, if students have taken it, until it returns."""


def declare(rows: Iterable[Row], keys: Keys) -> Iterator[Node]:
    """Make the codes known, and give the external courses that so join the catalogue."""
    dataset = keys.dataset
    for row in rows:
        code = keys.courses.declare(row["code"])
        node = keys.courses.nodes[code]
        if external := list(dataset.asserted(node, RDF.type, RG.ExternalCourse)):
            kept = [OWL.deprecated, *KEPT_FOR_RESULTS] * dataset.has(
                node, OWL.deprecated, private=True
            )
            own = [quad for p in (RG.code, *kept) for quad in dataset.asserted(node, p)]
            dataset.remove([*external, *own])
            keys.courses.respell(code, row["code"])
            yield node


class CourseRecords:
    def __init__(
        self, rows: list[Row], keys: Keys, fields: Fields, rules: RuleColumns, speech: Speech
    ) -> None:
        self._rows = rows
        self._keys = keys
        self._rules = rules
        self._speech = speech
        self._fields = [FieldColumn(field, fields, keys) for field in fields.values()]
        self._columns = {
            RG.code: "code",
            RDFS.label: "title",
            **{field.predicate: name for name, field in fields.items()},
            **RULE_COLUMNS,
        }

    def record(self, row: Row) -> Record | None:
        keys = self._keys
        code = keys.courses.declare(row["code"])
        node = keys.courses.nodes[code]
        if not keys.is_first(node, row, f"course {code}"):
            return None
        record = Record(node, "course", f"course {code}", Origin(row.place, self._columns))
        record.typed(RG.Course).set(RG.code, Literal(code))
        record.read(row, {"title": (RDFS.label, Literal)}, keys.report)
        if not row["title"]:  # a folder of transcripts has only its name
            record.guess(RDFS.label, Literal(code))
        for field in self._fields:
            field.set(record, row)
        if not row["language"]:
            record.guess(RG.language, lambda: self._language(row, node))
        self._rules.set(record, row)
        return record

    def _language(self, row: Row, course: Node) -> list[Literal]:
        """That of its own words. A foreign title tells only in a catalogue that has more such."""
        text = languages.sample(chain([row["title"], row["description"]], self._speech(course)))
        is_short = languages.is_short(text)
        language = languages.identify([text])
        if language and is_short and language != "en" and not self._is_foreign:
            return []
        return [Literal(language)] if language else []

    @cached_property
    def _is_foreign(self) -> bool:
        texts = [f"{row['title']} {row['description']}" for row in self._rows]
        return languages.other_than_english(texts, len(self._keys.courses.nodes)) is not None
