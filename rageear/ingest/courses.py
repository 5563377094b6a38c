"""The records of ``courses.csv``."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain

from pyoxigraph import Literal, Triple

from rageear import languages
from rageear.ingest import cells
from rageear.ingest.keys import Keys
from rageear.ingest.records import Cells, Record
from rageear.ingest.rules import RULE_COLUMNS, Rules
from rageear.ingest.tables import Row
from rageear.rdf.vocabulary import RDF, RDFS, RG, SKOS, Node, Term
from rageear.writing.problems import Origin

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


def declare(rows: Iterable[Row], keys: Keys) -> None:
    """Make the codes known. An external course that gets a row becomes one of the catalogue."""
    dataset = keys.dataset
    for row in rows:
        code = keys.courses.declare(row["code"])
        node = keys.courses.nodes[code]
        if external := list(dataset.asserted(node, RDF.type, RG.ExternalCourse)):
            dataset.remove([*external, *dataset.asserted(node, RG.code)])
            keys.courses.respell(code, row["code"])


def course_record(row: Row, keys: Keys, rules: Rules) -> Record | None:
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
    rules.set(record, row, code)
    return record


def guess_language(record: Record, row: Row, speech: Iterable[str]) -> None:
    """The language of the course's own words, if they tell."""
    language = languages.identify(chain([row["title"], row["description"]], speech))
    record.guess(RG.language, [Literal(language)] if language else [])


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
