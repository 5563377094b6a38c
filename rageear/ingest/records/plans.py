"""The records of ``plans.csv``: a row is one course of one plan."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from pyoxigraph import Literal

from rageear.ingest.readers.parts import Row
from rageear.ingest.records import cells
from rageear.ingest.records.keys import Keys
from rageear.ingest.records.record import Cells, Record
from rageear.rdf.vocabulary import RDFS, RG, Node
from rageear.writing.problems import Origin

_PLAN: Cells = {"title": (RDFS.label, Literal)}
_GROUP: Cells = {
    "min_credits": (RG.minCredits, cells.number),
    "max_credits": (RG.maxCredits, cells.number),
}
_ENTRY: Cells = {"year": (RG.year, cells.year), "term": (RG.term, Literal)}
_COLUMNS = {
    **{p: column for table in (_PLAN, _GROUP, _ENTRY) for column, (p, _) in table.items()},
    RG.entryCourse: "course",
    RG.inGroup: "group",
}


def plan_records(rows: Sequence[Row], keys: Keys) -> Iterator[Record | None]:
    plans, groups = defaultdict(list), defaultdict(list)
    for row in rows:
        plan_id = keys.plans.declare(row["plan"])
        plans[plan_id].append(row)
        group = keys.mint("group", plan_id, row["group"].casefold()) if row["group"] else None
        if group:
            groups[group].append(row)
        elif row["min_credits"] or row["max_credits"]:
            message = "Bounds on credits apply to a group, so in a row without one they are unused."
            keys.report.note_once(message, row.place, message)
        yield _entry(row, plan_id, group, keys)
    for plan_id, own in plans.items():
        origin = Origin(own[0].place, _COLUMNS)
        record = Record(keys.plans.nodes[plan_id], "plan", f"plan {plan_id}", origin)
        record.typed(RG.StudyPlan).set(RG.planId, Literal(plan_id))
        if not any(row["title"] for row in own):
            record.guess(RDFS.label, Literal(plan_id))
        yield _with_repeated(record, own, _PLAN, keys)
    for group, own in groups.items():
        name = f"elective group {own[0]['group']} of {own[0]['plan']}"
        record = Record(group, "elective group", name, Origin(own[0].place, _COLUMNS))
        record.typed(RG.ElectiveGroup).set(RDFS.label, Literal(own[0]["group"]))
        yield _with_repeated(record, own, _GROUP, keys)


def _entry(row: Row, plan_id: str, group: Node | None, keys: Keys) -> Record | None:
    if not (code := keys.courses.find(row["course"], row.at("course"))):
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
    if group or row.is_empty("group"):  # an empty cell says "compulsory"
        record.set(RG.inGroup, group or [])
    return record


def _with_repeated(record: Record, rows: Sequence[Row], columns: Cells, keys: Keys) -> Record:
    """What is true of a whole plan or group may stand in any of its rows, but must agree."""
    for column, (predicate, parse) in columns.items():
        stated = [(row, value) for row in rows if (value := row.read(column, parse, keys.report))]
        if all(row.is_empty(column) for row in rows):
            record.leave_empty(predicate)
        for first, value in stated[:1]:
            record.set(predicate, value)
            for row in (row for row, other in stated if other != value):
                message = f'{first.place} has "{first[column]}" for {record.name}'
                keys.report.refuse(row.at(column), message)
    return record
