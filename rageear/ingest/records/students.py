"""The records of ``students.csv``."""

from pyoxigraph import Literal

from rageear.ingest.readers.parts import Row
from rageear.ingest.records import cells
from rageear.ingest.records.keys import Keys
from rageear.ingest.records.record import Record
from rageear.rdf.vocabulary import PRIVATE, RDFS, RG
from rageear.writing.problems import Origin

_STUDENT_COLUMNS = {RG.studentId: "id", RDFS.label: "name", RG.followsPlan: "plan"}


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
