"""What an adviser sees of students. Nothing here is remembered between requests."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from pyoxigraph import Literal

from rageear.endpoint.pages.catalogue import Card, cards
from rageear.endpoint.pages.plans import Plan, plan_of
from rageear.querying import library
from rageear.querying.values import student_id
from rageear.rdf.vocabulary import RDFS, RG, preferred
from rageear.snapshot import Snapshot
from rageear.store.dataset import Row

LISTED = 50


class Listed(NamedTuple):
    id: str
    name: str


class Credits(NamedTuple):
    required: float
    earned: float
    under_way: float


class Result(NamedTuple):
    course: Card
    status: str
    grade: str


@dataclass(frozen=True)
class Student:
    id: str
    name: str
    plans: list[Plan]
    credits: dict[tuple[str, str], Credits]
    """By the plan's id and the part's name."""
    standing: dict[str, str]
    """By a course's IRI: passed, enrolled, or open if the student may take it now."""
    results: list[Result]
    earned: float


def find_students(snapshot: Snapshot, wanted: str) -> tuple[list[Listed], bool]:
    """The first students whose id or name holds ``wanted``, and whether there are more."""
    query = library.bind(library.text("find-students"), {"wanted": [Literal(wanted)]})
    rows = snapshot.select(f"{query} LIMIT {LISTED + 1}", private=True)
    return [Listed(key.value, name.value) for key, name in rows[:LISTED]], len(rows) > LISTED


def student_of(snapshot: Snapshot, key: str) -> Student:
    dataset, courses = snapshot.dataset, cards(snapshot)
    term = student_id(dataset, key)
    person = dataset.subjects(RG.studentId, term, private=True)[0]

    def ask(name: str) -> list[Row]:
        return snapshot.select(library.bind(library.text(name), {"student": [term]}), private=True)

    plans = [plan_of(snapshot, p) for p in dataset.objects(person, RG.followsPlan, private=True)]
    results = [
        Result(courses[held.value], status.value, grade.value if grade else "")
        for held, status, grade, _ in ask("record")
        if held.value in courses
    ]
    eligible = {row["code"].value for row in ask("eligibility")}
    standing = {
        row["entryCourse"].value: row["standing"].value
        for row in ask("plan-entries")
        if row["standing"].value != "open"
    }
    return Student(
        id=term.value,
        name=preferred(dataset.objects(person, RDFS.label, private=True)) or term.value,
        plans=sorted(plans, key=lambda plan: plan.title),
        credits={
            (row["planId"].value if row["planId"] else "", row["part"].value): Credits(
                *(float(row[name].value) for name in ("required", "earned", "underWay"))
            )
            for row in ask("credits-needed")
        },
        standing={iri: "open" for iri, card in courses.items() if card.code in eligible} | standing,
        results=sorted(results, key=lambda result: (result.course.code, result.status)),
        earned=float(ask("earned")[0]["earned"].value),
    )
