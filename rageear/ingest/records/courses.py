"""The records of ``courses.csv``."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from pyoxigraph import Literal, Triple

from rageear import languages
from rageear.ingest.readers.parts import Row
from rageear.ingest.records import cells
from rageear.ingest.records.keys import Keys
from rageear.ingest.records.record import Cells, Record
from rageear.ingest.records.rules import RULE_COLUMNS, Rules
from rageear.rdf.vocabulary import RDF, RDFS, RG, SKOS, Node, Term
from rageear.writing.problems import Origin

Speech = Callable[[Node], Iterable[str]]
"""What is said in a course's lessons in this import."""

_CELLS: Cells = {
    "title": (RDFS.label, Literal),
    "description": (RG.description, Literal),
    "credits": (RG.credits, cells.number),
    "level": (RG.level, cells.words),
    "language": (RG.language, cells.languages),
    "url": (RG.url, cells.address),
    "provider": (RG.provider, Literal),
    "licence": (RG.licence, Literal),
    "terms": (RG.offeredIn, cells.words),
    "retired": (RG.retired, cells.boolean),
}
_COLUMNS = {
    **{predicate: column for column, (predicate, _) in _CELLS.items()},
    **RULE_COLUMNS,
    RG.code: "code",
    RG.discipline: "discipline",
}


def declare(rows: Iterable[Row], keys: Keys) -> Iterator[Node]:
    """Make the codes known, and give the external courses that so join the catalogue."""
    dataset = keys.dataset
    for row in rows:
        code = keys.courses.declare(row["code"])
        node = keys.courses.nodes[code]
        if external := list(dataset.asserted(node, RDF.type, RG.ExternalCourse)):
            dataset.remove([*external, *dataset.asserted(node, RG.code)])
            keys.courses.respell(code, row["code"])
            yield node


def course_record(row: Row, keys: Keys, rules: Rules, speech: Speech) -> Record | None:
    code = keys.courses.declare(row["code"])
    node = keys.courses.nodes[code]
    if not keys.is_first(node, row, f"course {code}"):
        return None
    record = Record(node, "course", f"course {code}", Origin(row.place, _COLUMNS)).typed(RG.Course)
    record.set(RG.code, Literal(code))
    record.read(row, _CELLS, keys.report)
    if not row["title"]:  # a folder of transcripts has only its name
        record.guess(RDFS.label, Literal(code))
    if row["discipline"]:
        _set_disciplines(record, row["discipline"], keys)
    elif row.is_empty("discipline"):
        record.leave_empty(RG.discipline)
    if not row["language"]:
        record.guess(RG.language, lambda: _language(row, speech(node)))
    rules.set(record, row, code)
    return record


def _language(row: Row, speech: Iterable[str]) -> list[Literal]:
    """The language of the course's own words, if they tell."""
    language = languages.identify(chain([row["title"], row["description"]], speech))
    return [Literal(language)] if language else []


def _set_disciplines(record: Record, cell: str, keys: Keys) -> None:
    """``Computing > Databases`` is a concept with a broader one."""
    concepts: list[Term] = []
    support: dict[Node, list[Triple]] = {}
    for path in filter(None, (cells.items(item, ">") for item in cells.items(cell))):
        broader, names = None, [name.casefold().replace(" ", "_") for name in path]
        for depth, name in enumerate(path, 1):
            concept = keys.mint("discipline", *names[:depth])
            support[concept] = [
                Triple(concept, RDF.type, RG.Discipline),
                Triple(concept, RDFS.label, Literal(name)),
                Triple(concept, SKOS.prefLabel, Literal(name)),
                *([Triple(concept, SKOS.broader, broader)] if broader else []),
            ]
            broader = concept
        concepts.append(concept)
    record.set(RG.discipline, concepts, support)
