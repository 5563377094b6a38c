"""The records of ``students.csv`` and ``results.csv``."""

from __future__ import annotations

from pyoxigraph import Literal

from rageear.ingest.readers.parts import Row
from rageear.ingest.records import cells
from rageear.ingest.records.keys import Keys
from rageear.ingest.records.record import Cells, Record
from rageear.ingest.records.scales import Scales
from rageear.rdf.vocabulary import PRIVATE, RDFS, RG, Node
from rageear.writing.problems import Origin

_STUDENT_COLUMNS = {RG.studentId: "id", RDFS.label: "name", RG.followsPlan: "plan"}
_RESULT: Cells = {
    "status": (RG.status, cells.status),
    "grade": (RG.grade, cells.grade),
    "term": (RG.term, Literal),
}
_RESULT_COLUMNS = {RG.resultCourse: "course"} | {p: name for name, (p, _) in _RESULT.items()}


def student_record(row: Row, keys: Keys) -> Record | None:
    # Some registries tell ids apart by their case, and two people must never become one.
    if similar := keys.students.near(row["id"]):
        keys.report.note(row.at("id"), f"{row['id']} is taken to be another person than {similar}.")
    student = keys.students.declare(row["id"])
    origin = Origin(row.place, _STUDENT_COLUMNS)
    record = Record(keys.students.nodes[student], "student", f"student {student}", origin, PRIVATE)
    if not keys.is_first(record.node, row, record.name):
        return None
    record.typed(RG.Student).set(RG.studentId, Literal(student))
    record.read(row, {"name": (RDFS.label, Literal)}, keys.report)
    if row.is_empty("plan"):
        record.leave_empty(RG.followsPlan)
    plans = []
    for name in cells.items(row["plan"]):
        if plan_id := keys.plans.find(name, row.at("plan")):
            plans.append(keys.plans.nodes[plan_id])
    record.set(RG.followsPlan, plans or None)
    return record


def result_record(row: Row, keys: Keys, scales: Scales) -> Record | None:
    def key_of(result: Node) -> tuple[Node, str]:
        term = keys.value(result, RG.term)
        return keys.value(result, RG.resultCourse), term.value.casefold() if term else ""

    student = keys.students.find(row["student"], row.at("student"))
    code = keys.courses.find(row["course"], row.at("course"))
    if not (student and code):
        row.read("status", cells.status, keys.report)
        return None
    person, course = keys.students.nodes[student], keys.courses.nodes[code]
    term = row["term"].casefold()
    minted = keys.mint("result", student, code, *filter(None, [term]))
    node = keys.part(minted, person, RG.hasResult, (course, term), key_of)
    name = f"the result of {student} in {code}" + (f", {row['term']}" if term else "")
    if not keys.is_first(node, row, name):
        return None
    record = Record(node, "result", name, Origin(row.place, _RESULT_COLUMNS), PRIVATE)
    record.typed(RG.Result).part_of(person, RG.hasResult)
    record.set(RG.resultCourse, course)
    record.read(row, _RESULT, keys.report)
    if row["status"].casefold().startswith("pass") and (scale := scales.of(course)):
        grade = row.read("grade", cells.grade, keys.report)
        if grade and not scale.holds(grade):
            message = f"{grade.value} is not on the scale of {code}, so it meets no minimum grade."
            keys.report.note_once((scale.node, grade), row.at("grade"), message)
    return record
