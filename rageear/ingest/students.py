"""The records of ``plans.csv``, ``students.csv`` and ``results.csv``."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial

from pyoxigraph import Literal, NamedNode

from rageear.ingest import cells
from rageear.ingest.keys import Keys
from rageear.ingest.records import Cells, Record
from rageear.ingest.rules import Scales
from rageear.ingest.tables import Row
from rageear.store.problems import Origin
from rageear.vocabulary import PRIVATE, RDFS, RG, Node, Term

_PLAN: Cells = {"title": (RDFS.label, Literal)}
_GROUP: Cells = {
    "min_credits": (RG.minCredits, cells.number),
    "max_credits": (RG.maxCredits, cells.number),
}
_ENTRY: Cells = {"year": (RG.year, cells.number), "term": (RG.term, Literal)}
_RESULT: Cells = {
    "status": (RG.status, cells.status),
    "grade": (RG.grade, cells.grade),
    "term": (RG.term, Literal),
}
_COLUMNS = {
    **{p: column for table in (_PLAN, _GROUP, _ENTRY, _RESULT) for column, (p, _) in table.items()},
    RG.entryCourse: "course",
    RG.resultCourse: "course",
    RG.inGroup: "group",
}
_STUDENT_COLUMNS = {RG.studentId: "id", RDFS.label: "name", RG.followsPlan: "plan"}


def plan_records(rows: Iterable[Row], keys: Keys) -> Iterator[Record]:
    """A row is one course of one plan; what it says of the plan or its group may be repeated."""
    shared: dict[Node, tuple[Record, Cells, dict[str, Row]]] = {}

    def share(node: Node, kind: str, name: str, columns: Cells, row: Row) -> Record:
        fresh = Record(node, kind, f"{kind} {name}", Origin(row.place, _COLUMNS))
        record, _, said = shared.setdefault(node, (fresh, columns, {}))
        for column, (_, parse) in columns.items():
            first = said.setdefault(column, row) if row[column] else row
            if first.read(column, parse, keys.report) != row.read(column, parse, keys.report):
                keys.report.refuse(
                    row.at(column), f'{first.place} has "{first[column]}" for {record.name}'
                )
        return record

    for row in rows:
        plan_id = keys.plans.known(row["plan"])
        plan = keys.plans.nodes[plan_id]
        if not (record := share(plan, "plan", plan_id, _PLAN, row)).fields:
            record.typed(RG.StudyPlan).set(RG.planId, Literal(plan_id))
        groups: list[Term] = []
        if row["group"]:
            groups = [group := keys.mint("group", plan_id, row["group"].casefold())]
            record = share(group, "elective group", f"{row['group']} of {plan_id}", _GROUP, row)
            if not record.fields:
                record.typed(RG.ElectiveGroup).set(RDFS.label, Literal(row["group"]))
        if entry := _entry_record(row, plan_id, keys):
            entry.set(RG.inGroup, groups)
            yield entry
    for record, columns, said in shared.values():
        for column, row in said.items():
            record.read(row, {column: columns[column]}, keys.report)
        if (
            record.kind == "plan"
            and "title" not in said
            and not keys.value(record.node, RDFS.label)
        ):
            record.set(RDFS.label, Literal(record.name.removeprefix("plan ")))
        yield record


def _entry_record(row: Row, plan_id: str, keys: Keys) -> Record | None:
    if not (code := row.read("course", keys.courses.known, keys.report)):
        return None
    plan, course = keys.plans.nodes[plan_id], keys.courses.nodes[code]
    course_of = partial(keys.value, predicate=RG.entryCourse)
    node = keys.part(keys.mint("entry", plan_id, code), plan, RG.hasEntry, course, course_of)
    record = Record(node, "plan entry", f"{code} in plan {plan_id}", Origin(row.place, _COLUMNS))
    if not keys.is_first(node, row, record.name):
        return None
    record.typed(RG.PlanEntry).part_of(plan, RG.hasEntry)
    record.set(RG.entryCourse, course)
    record.read(row, _ENTRY, keys.report)
    return record


def student_record(row: Row, keys: Keys) -> Record | None:
    def plans(cell: str) -> list[Term]:
        return [keys.plans.nodes[keys.plans.known(plan)] for plan in cells.items(cell)]

    student = keys.students.known(row["id"])
    origin = Origin(row.place, _STUDENT_COLUMNS)
    record = Record(keys.students.nodes[student], "student", f"student {student}", origin, PRIVATE)
    if not keys.is_first(record.node, row, record.name):
        return None
    record.typed(RG.Student).set(RG.studentId, Literal(student))
    record.read(row, {"name": (RDFS.label, Literal), "plan": (RG.followsPlan, plans)}, keys.report)
    return record


def result_record(row: Row, keys: Keys, scales: Scales) -> Record | None:
    def key_of(result: Node) -> tuple[NamedNode, str]:
        term = keys.value(result, RG.term)
        return keys.value(result, RG.resultCourse), term.value.casefold() if term else ""

    student = row.read("student", keys.students.known, keys.report)
    code = row.read("course", keys.courses.known, keys.report)
    if not (student and code):
        return None
    person, course, term = (
        keys.students.nodes[student],
        keys.courses.nodes[code],
        row["term"].casefold(),
    )
    minted = keys.mint("result", student, code, *filter(None, [term]))
    node = keys.part(minted, person, RG.hasResult, (course, term), key_of)
    name = f"the result of {student} in {code}" + (f", {row['term']}" if term else "")
    if not keys.is_first(node, row, name):
        return None
    record = Record(node, "result", name, Origin(row.place, _COLUMNS), PRIVATE).typed(RG.Result)
    record.part_of(person, RG.hasResult)
    record.set(RG.resultCourse, course)
    record.read(row, _RESULT, keys.report)
    grade, scale = row.read("grade", cells.grade, keys.report), scales.of(course)
    if grade and scale and not scale.holds(grade) and row["status"].casefold().startswith("pass"):
        keys.report.note(row.at("grade"), f"{grade.value} is not on the scale of {code}.")
    return record
