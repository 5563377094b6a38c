"""The SPARQL against a plain oracle, over random catalogues and records.

Many small catalogues share one real store. The oracle reads the rules as they were generated,
so the wording, its normal form and the queries are all under test.
"""

import csv
import io
import random
import re
from dataclasses import dataclass, field

import pytest

import rageear
from rageear.recommending import scope
from rageear.recommending.recommend import courses_in_scope
from rageear.recommending.request import Request

SCALES = {
    "18..30": [18, 22, 26, 30],
    "4..1": [4, 3, 2.5, 1],
    "D < C < B+ < A": ["D", "C", "B+", "A"],
}


@dataclass
class Course:
    code: str
    credits: float | None
    rule: tuple | None = None
    min_credits: int = 0
    corequisites: list = field(default_factory=list)
    excludes: list = field(default_factory=list)
    replaces: str | None = None
    retired: bool = False


def random_rule(rng, codes, depth=0):
    """("pass", code, least grade's position or None), or (count, parts)."""
    if len(codes) == 1 or depth == 2 or rng.random() < 0.3:
        return "pass", rng.choice(codes), rng.choice([None, None, None, 1, 2])
    codes = rng.sample(codes, len(codes))
    width = rng.randint(2, min(3, len(codes)))
    parts = [random_rule(rng, codes[start::width], depth + 1) for start in range(width)]
    return rng.randint(1, width), parts


def worded(rule, grades):
    if rule[0] == "pass":
        return rule[1] + ("" if rule[2] is None else f" (grade >= {grades[rule[2]]})")
    count, parts = rule[0], [worded(part, grades) for part in rule[1]]
    if count in {1, len(parts)}:
        return "(" + (" or " if count == 1 else " and ").join(parts) + ")"
    return f"{count} of ({', '.join(parts)})"


class World:
    def __init__(self, number):
        rng = random.Random(number)
        self.name, self.scale = f"W{number}X", rng.choice([*SCALES])
        self.courses = {}
        nameable = [f"EXT{100 + number}"]  # an external course
        for index in range(7):
            course = Course(f"{self.name}{index}", rng.choice([None, 3, 6, 7.5]))
            earlier = [code for code in self.courses if not self.courses[code].retired]
            if rng.random() < 0.6:
                course.rule = random_rule(rng, nameable)
            course.min_credits = rng.choice([0, 0, 0, 9])
            alongside = rng.sample(earlier, bool(earlier) and rng.random() < 0.2)
            # A course in both columns is a matter of wording, which test_results.py covers.
            course.corequisites = [code for code in alongside if repr(code) not in str(course.rule)]
            course.excludes = rng.sample(earlier, bool(earlier) and rng.random() < 0.1)
            if rng.random() < 0.25:
                course.replaces = f"{self.name}{index}OLD"
                self.courses[course.replaces] = Course(course.replaces, 6, retired=True)
            self.courses[course.code] = course
            nameable.append(rng.choice([course.code, course.replaces or course.code]))
        self.codes = [*self.courses, *filter(self.is_named, nameable[:1])]
        self.records = {
            f"{self.name}S{student}": [
                (
                    code,
                    rng.choice(["passed"] * 4 + ["failed", "enrolled"]),
                    rng.choice([None, 0, 1, 2, 3]),
                )
                for code in rng.sample(self.codes, rng.randint(0, 6))
            ]
            for student in range(4)
        }

    def is_named(self, code):
        return any(code in str(course.rule) for course in self.courses.values())

    def same(self, code):
        return {
            other for other in self.codes if other.removesuffix("OLD") == code.removesuffix("OLD")
        }

    def meets(self, rule, record):
        if rule[0] != "pass":
            return sum(self.meets(part, record) for part in rule[1]) >= rule[0]
        return any(
            status == "passed" and (rule[2] is None or (grade is not None and grade >= rule[2]))
            for code, status, grade in record
            if code in self.same(rule[1])
        )

    def eligible(self, record):
        taken = {
            same for code, status, _ in record if status != "failed" for same in self.same(code)
        }
        best = {}
        for code, status, _ in record:
            if status == "passed" and code in self.courses:
                key = code.removesuffix("OLD")
                best[key] = max(best.get(key, 0), self.courses[code].credits or 0)

        def ready(course):
            excluded = course.excludes + [
                c.code for c in self.courses.values() if course.code in c.excludes
            ]
            return (
                (course.rule is None or self.meets(course.rule, record))
                and sum(best.values()) >= course.min_credits
                and not taken.intersection(excluded)
            )

        def with_corequisites(course):
            own = course.code in taken or ready(course)
            return own and all(
                with_corequisites(self.courses[code]) for code in course.corequisites
            )

        offered = (c for c in self.courses.values() if not c.retired and c.code not in taken)
        return {course.code for course in offered if with_corequisites(course)}


def tables(worlds):
    rows = {
        "courses": [
            [
                "code",
                "title",
                "credits",
                "language",
                "prerequisites",
                "min_credits",
                "corequisites",
                "excludes",
                "equivalent",
                "retired",
                "grade_scale",
            ]
        ],
        "students": [["id"]],
        "results": [["student", "course", "status", "grade"]],
    }
    for world in worlds:
        grades = SCALES[world.scale]
        for c in world.courses.values():
            rule = c.rule and worded(c.rule, grades)
            lists = ";".join(c.corequisites), ";".join(c.excludes)
            rows["courses"].append(
                [
                    c.code,
                    "A course",
                    c.credits,
                    "en",
                    rule,
                    c.min_credits,
                    *lists,
                    c.replaces,
                    c.retired,
                    world.scale,
                ]
            )
        for student, record in world.records.items():
            rows["students"].append([student])
            rows["results"] += [
                [student, code, status, None if grade is None else grades[grade]]
                for code, status, grade in record
            ]
    for name, table in rows.items():
        text = io.StringIO()
        csv.writer(text).writerows(table)
        yield f"{name}.csv", text.getvalue()


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    """The store, and its worlds: those whose random exclusions leave every course possible."""
    folder, worlds = tmp_path_factory.mktemp("worlds"), [World(number) for number in range(40)]
    university = rageear.open(tmp_path_factory.mktemp("store"))
    for name, text in tables(worlds):
        (folder / name).write_text(text)
    university.import_files(folder)
    doubts = {line.course: line.doubt for line in university.rules() if line.doubt}
    assert all("exclude" in doubt for doubt in doubts.values())
    ordered = university.query("SELECT ?code { [ rg:code ?code ; rg:notAfter [] ] }")
    eased = set(re.findall(r"W\d+X", " ".join([*doubts, *(row["code"].value for row in ordered)])))
    worlds = [world for world in worlds if world.name not in eased]
    assert len(worlds) >= 25
    return university, worlds


def test_sparql_agrees_with_the_oracle(imported):
    university, worlds = imported
    for world in worlds:
        for student, record in world.records.items():
            codes = {row["code"].value for row in university.query("eligibility", student=student)}
            own = {code for code in codes if code.startswith(world.name)}
            assert own == world.eligible(record), (student, record, world.courses)


def test_why_not_has_a_reason_exactly_when_a_course_is_not_open(imported):
    university, worlds = imported
    for world in worlds[:6]:
        student, record = next(iter(world.records.items()))
        for code in world.codes:
            reasons = university.query("why-not", student=student, code=code)
            assert bool(reasons) == (code not in world.eligible(record)), (student, code)


@pytest.mark.parametrize("small_catalogue", [0, 10_000])
def test_a_recommendations_scope_is_the_same_however_the_rules_are_read(
    imported, monkeypatch, small_catalogue
):
    monkeypatch.setattr(scope, "_SMALL_CATALOGUE", small_catalogue)
    university, worlds = imported
    for world in worlds:
        for student, record in world.records.items():
            found = courses_in_scope(university.snapshot(), Request("", student=student))
            own = {course.code for course in found if course.code.startswith(world.name)}
            assert own == world.eligible(record), (student, record, world.courses)
