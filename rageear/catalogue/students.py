"""A student's standing. It is private, so nothing here is kept between calls."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from pyoxigraph import Literal

from rageear.catalogue.courses import Course, Courses
from rageear.catalogue.plans import Plan, plan_of
from rageear.querying import library
from rageear.querying.values import student_id
from rageear.rdf.vocabulary import RDFS, RG, preferred
from rageear.store.dataset import Dataset, Row

LISTED = 50


class ListedStudent(NamedTuple):
    id: str
    name: str


class Credits(NamedTuple):
    required: float
    earned: float
    under_way: float


class Result(NamedTuple):
    course: Course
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


def find_students(dataset: Dataset, wanted: str) -> tuple[list[ListedStudent], bool]:
    """The first students whose id or name holds ``wanted``, and whether there are more."""
    query = library.fill("find-students", wanted=[Literal(wanted)])
    rows = list(dataset.select(f"{query} LIMIT {LISTED + 1}", private=True))
    return [ListedStudent(key.value, name.value) for key, name in rows[:LISTED]], len(rows) > LISTED


def student_of(dataset: Dataset, courses: Courses, key: str) -> Student:
    term = student_id(dataset, key)
    person = dataset.subjects(RG.studentId, term, private=True)[0]

    def ask(name: str) -> list[Row]:
        return list(dataset.select(library.fill(name, student=[term]), private=True))

    plans = [
        plan_of(dataset, courses, p) for p in dataset.objects(person, RG.followsPlan, private=True)
    ]
    results = [
        Result(courses[held], status.value, grade.value if grade else "")
        for held, status, grade, _ in ask("record")
        if held in courses.all
    ]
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
        standing={course.value: "open" for (course,) in ask("eligible")} | standing,
        results=sorted(results, key=lambda result: (result.course.code, result.status)),
        earned=float(ask("earned")[0]["earned"].value),
    )
