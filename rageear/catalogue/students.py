"""A student's standing. It is private, so nothing here is kept between calls."""

from collections import defaultdict
from dataclasses import dataclass
from heapq import nsmallest
from typing import Any, NamedTuple

from pyoxigraph import Literal, NamedNode

from rageear.catalogue.courses import Course, Courses
from rageear.catalogue.plans import Plan, plan_of
from rageear.querying import library
from rageear.querying.values import student_id
from rageear.rdf.vocabulary import RDFS, RG, Node, preferred
from rageear.store.dataset import Dataset, Row
from rageear.terms import Terms
from rageear.text import natural_order, searchable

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
    term: str = ""
    credits: float | None = None
    """Only if the result states its own."""
    in_place_of: tuple[Course, ...] = ()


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
    """The first students whose id and names hold each word of ``wanted``; and if there are more."""
    names = defaultdict[str, list[Any]](list)
    query = "SELECT ?id ?name { ?s rg:studentId ?id OPTIONAL { ?s rdfs:label ?name } }"
    for key, name in dataset.select(query, private=True):
        names[key.value] += [name] * isinstance(name, Literal)
    words = searchable(wanted).split()

    def is_wanted(key: str) -> bool:
        text = searchable(" ".join([key, *(name.value for name in names[key])]))
        return all(word in text for word in words)

    found = nsmallest(LISTED + 1, filter(is_wanted, names) if words else names, natural_order)
    listed = [ListedStudent(key, preferred(names[key])) for key in found[:LISTED]]
    return listed, len(found) > LISTED


def student_of(dataset: Dataset, courses: Courses, key: str) -> Student:
    term = student_id(dataset, key)
    person = dataset.subjects(RG.studentId, term, private=True)[0]
    functions = Terms(dataset).functions()

    def ask(name: str) -> list[Row]:
        return list(dataset.select(library.fill(name, student=[term]), functions, private=True))

    plans = [
        plan_of(dataset, courses, p) for p in dataset.objects(person, RG.followsPlan, private=True)
    ]
    current = {row["result"]: row for row in ask("record")}
    results = [_result(dataset, courses, row) for row in current.values()]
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
        results=sorted(
            results, key=lambda result: (result.course.code, result.term, result.status)
        ),
        earned=float(ask("earned")[0]["earned"].value),
    )


def _result(dataset: Dataset, courses: Courses, row: Row) -> Result:
    def stated(predicate: NamedNode) -> list[Any]:
        return dataset.objects(row["result"], predicate, private=True)

    def course(node: Node) -> Course:
        """One that only results name is private, and has no page."""
        if known := courses.all.get(node):
            return known
        code, title = (dataset.objects(node, p, private=True) for p in (RG.code, RDFS.label))
        return Course(preferred(code), preferred(title), external=True)

    return Result(
        course=course(stated(RG.resultCourse)[0]),
        status=row["recorded"].value,
        grade=row["grade"].value if row["grade"] else "",
        term=next((term.value for term in stated(RG.term)), ""),
        credits=next((float(number.value) for number in stated(RG.earnedCredits)), None),
        in_place_of=tuple(map(course, stated(RG.countsAs))),
    )
