"""The records of ``rules.csv`` and ``terms.csv``, which explain what the other tables say."""

import hashlib

from pyoxigraph import Literal

from rageear.ingest.readers.parts import Row
from rageear.ingest.records import cells
from rageear.ingest.records.keys import Keys
from rageear.ingest.records.record import Record
from rageear.ingest.rules.interpretations import comparable
from rageear.rdf.vocabulary import RDF, RDFS, RG
from rageear.text import unguarded
from rageear.wording.phrases import key
from rageear.writing.problems import Origin

_INTERPRETATION = (RG.wording, RG.meaning, RG.forCourse)
_COLUMNS = dict.fromkeys((RDF.type, *_INTERPRETATION), "correction")


def interpretation_record(row: Row, keys: Keys) -> Record | None:
    """A row with no correction withdraws the source's earlier one."""
    wording, meaning = unguarded(row["wording"]), unguarded(row["correction"])
    code = unguarded(row["course"])
    if code and meaning and not keys.courses.find(code, row.at("course")):
        return None
    code = keys.courses.spelling(code) or code
    digest = hashlib.sha256(comparable(wording).encode()).hexdigest()[:16]
    node = keys.mint("interpretation", *([code, digest] if code else [key(wording)[:200]]))
    name = f"the correction of {code}" if code else f'the meaning of "{wording[:60]}"'
    if not (meaning or keys.value(node, RG.meaning)) or not keys.is_first(node, row, name):
        return None
    record = Record(node, "interpretation", name, Origin(row.place, _COLUMNS))
    if meaning:
        record.typed(RG.Interpretation).set(RG.wording, Literal(wording))
        record.set(RG.meaning, Literal(meaning))
        record.set(RG.forCourse, keys.courses.nodes[code] if code else None)
    else:
        record.leave_empty(RDF.type, f"={RG.Interpretation}")
        for predicate in _INTERPRETATION:
            record.leave_empty(predicate)
    return record


def term_record(row: Row, keys: Keys) -> Record | None:
    node, name = keys.mint("calendar", key(row["term"])), f"term {row['term']}"
    if not keys.is_first(node, row, name):
        return None
    record = Record(node, "term", name, Origin(row.place, {RDFS.label: "term", RG.number: "order"}))
    record.typed(RG.Term).set(RDFS.label, Literal(row["term"]))
    record.set(RG.number, row.read("order", cells.number, keys.report))
    return record
