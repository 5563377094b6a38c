"""Say why a good match is blocked, and find the route to it."""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property

from rageear.curriculum.routes import Planner, Standing
from rageear.curriculum.rules import CourseRules, Option, Rules, rules_of
from rageear.rdf.vocabulary import RDFS, Node
from rageear.recommending.answer import Answer, Blocked, Step
from rageear.recommending.constraints import Constraints
from rageear.recommending.scope import about_student
from rageear.snapshot import Snapshot
from rageear.store.dataset import Row


class Obstacles:
    """What stands between one student and the courses."""

    def __init__(self, snapshot: Snapshot, constraints: Constraints) -> None:
        self._snapshot = snapshot
        self._constraints = constraints
        self._rules = rules_of(snapshot)

    def of(self, course: Node) -> list[Row]:
        """The obstacles of a course that does not meet the other constraints."""
        rows = about_student(self._snapshot, self._constraints, "obstacles")
        return [row for row in rows if row[0] == course]

    def reasons(self, obstacles: list[Row]) -> list[str]:
        """``obstacles`` are a course's rows of ``open-and-blocked.rq``."""
        return sorted({_reason(self._snapshot, self._rules, row) for row in obstacles})

    def blocked(self, obstacles: list[Row]) -> Blocked:
        course, (standing, planner) = self._rules.courses[obstacles[0]["course"]], self._planning
        hopeless = any(row["obstacle"].value == "group-full" for row in obstacles)
        found = planner.route(course)
        stages = None if hopeless else found.stages
        route = [_step(n, c, standing) for n, stage in enumerate(stages or (), 1) for c in stage]
        to_pay = [c for stage in stages or () for c in stage if c not in standing.enrolled]
        return Blocked(
            course=course.facts,
            reasons=self.reasons(obstacles),
            route=route or None,
            route_credits=sum(c.credits or 0 for c in to_pay) if route else None,
            route_is_cheapest=bool(route) and found.complete,
        )

    def note_claimed_grades(self, answer: Answer) -> None:
        """A claimed pass has no grade, so any minimum that it was trusted to meet is to check."""
        claimed = {code.value for code in self._constraints.person["passed"]}
        by_code = (
            {course.code: course for course in self._rules.courses.values()} if claimed else {}
        )
        for recommendation in answer if claimed else ():
            recommendation.to_check += sorted(
                f"a grade of {option.min_grade} or better in {option.course.code}"
                for requirement in by_code[recommendation.code].requirements
                for option in requirement.options
                if option.min_grade and any(same.code in claimed for same in option.course.same)
            )

    @cached_property
    def _planning(self) -> tuple[Standing, Planner]:
        standing = _standing(self._snapshot, self._rules, self._constraints)
        return standing, Planner(self._rules.courses.values(), standing)


def _standing(snapshot: Snapshot, rules: Rules, constraints: Constraints) -> Standing:
    def ask(name: str) -> list[Row]:
        return about_student(snapshot, constraints, name)

    held: defaultdict[str, set[CourseRules]] = defaultdict(set)
    for row in ask("record"):
        if row["held"] in rules.courses:
            held[row["status"].value].add(rules.courses[row["held"]])
    met: defaultdict[Option, set[CourseRules]] = defaultdict(set)
    for option, course in ask("met-options"):
        if option in rules.options and course in rules.courses:
            met[rules.options[option]].add(rules.courses[course])
    ((earned,),) = ask("earned")
    demanded = (row["entryCourse"] for row in ask("compulsory"))
    compulsory = {rules.courses[course] for course in demanded if course in rules.courses}
    return Standing(held["passed"], held["enrolled"], met, float(earned.value), compulsory)


def _reason(snapshot: Snapshot, rules: Rules, row: Row) -> str:
    about, amount = row["about"], row["amount"]
    match row["obstacle"].value:
        case "prerequisite":
            reason = f"needs {rules.requirements.get(about, 'a prerequisite')}"
        case "credits":
            reason = f"needs {float(amount.value):g} more earned credits"
        case "excluded":
            reason = f"cannot be taken as well as {rules.courses[about].code}"
        case "group-full":
            group = snapshot.dataset.objects(about, RDFS.label, private=True)[0].value
            reason = f'would exceed the {float(amount.value):g} credits allowed in "{group}"'
        case _:
            reason = "is retired"
    if row["through"] == row["course"]:
        return reason
    return f"must be taken with {rules.courses[row['through']].code}, which {reason}"


def _step(stage: int, course: CourseRules, standing: Standing) -> Step:
    notes = {
        "under way": course in standing.enrolled,
        "again, for a better grade": bool(course.same & standing.passed),
        "outside this catalogue": course.facts.external,
    }
    note = next((note for note, applies in notes.items() if applies), None)
    return Step(course.facts, stage, note)
