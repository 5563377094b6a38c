"""The records of ``courses.csv``."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from pyoxigraph import Literal, Quad, Triple

from rageear import languages
from rageear.ingest import cells, rules
from rageear.ingest.keys import Keys
from rageear.ingest.records import Cells, Record
from rageear.ingest.tables import Row
from rageear.store.problems import Origin
from rageear.vocabulary import RDF, RDFS, RG, SKOS, Node, Term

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
    **rules.COLUMNS,
    RG.code: "code",
    RG.discipline: "discipline",
}


def course_record(row: Row, keys: Keys, scales: rules.Scales) -> Record | None:
    code = keys.courses.known(row["code"])
    node = keys.courses.nodes[code]
    if not keys.is_first(node, row, f"course {code}"):
        return None
    record = Record(node, "course", f"course {code}", Origin(row.place, _COLUMNS)).typed(RG.Course)
    record.set(RG.code, Literal(code))
    record.read(row, _CELLS, keys.report)
    if row["discipline"]:
        _set_disciplines(record, row["discipline"], keys)
    rules.set_rules(record, row, code, keys, scales)
    return record


def no_longer_external(records: Iterable[Record]) -> Iterator[Quad]:
    return (Quad(record.node, RDF.type, RG.ExternalCourse) for record in records)


def identify_language(record: Record, row: Row, speech: Callable[[Node], Iterable[str]]) -> None:
    """Give a course whose row states no language the one of its own words, if they tell."""
    texts = chain([row["title"], row["description"]], speech(record.node))
    if language := languages.identify(texts):
        record.set(RG.language, Literal(language))


def _set_disciplines(record: Record, cell: str, keys: Keys) -> None:
    """``Computing > Databases`` is a concept with a broader one."""
    concepts: list[Term] = []
    support: dict[Node, list[Triple]] = {}
    for path in filter(None, (cells.items(item, ">") for item in cells.items(cell))):
        broader = None
        for depth, name in enumerate(path, 1):
            concept = keys.mint(
                "discipline", *(part.casefold().replace(" ", "_") for part in path[:depth])
            )
            support[concept] = [
                Triple(concept, RDF.type, RG.Discipline),
                Triple(concept, RDFS.label, Literal(name)),
                Triple(concept, SKOS.prefLabel, Literal(name)),
                *([Triple(concept, SKOS.broader, broader)] if broader else []),
            ]
            broader = concept
        concepts.append(concept)
    record.set(RG.discipline, concepts, support)
