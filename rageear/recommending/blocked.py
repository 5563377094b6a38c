"""Say why a good match is blocked, and find the route to it."""

from collections import defaultdict
from functools import cached_property

from rageear.catalogue.nodes import node_of
from rageear.curriculum.routes import Planner, Standing
from rageear.curriculum.rules import CourseRules, Option, Requirement, Rules, as_nested, rules_of
from rageear.messages import message, plural
from rageear.rdf.vocabulary import RDFS, Node, preferred
from rageear.recommending.answer import Answer, Blocked, Named, Step
from rageear.recommending.constraints import Constraints
from rageear.recommending.scope import about_student
from rageear.snapshot import Snapshot
from rageear.store.dataset import Row
from rageear.wording.expression import worded


class Obstacles:
    """What stands between one student and the courses."""

    def __init__(self, snapshot: Snapshot, constraints: Constraints) -> None:
        self._snapshot = snapshot
        self._constraints = constraints
        self._rules = rules_of(snapshot)

    def reasons(self, obstacles: list[Row]) -> list[str]:
        """``obstacles`` are a course's rows of ``obstacles.rq``."""
        rules, unmet = self._rules, defaultdict[Node, list[Requirement]](list)
        found = []
        for row in obstacles:
            if row["obstacle"].value == "prerequisite" and row["about"] in rules.requirements:
                unmet[row["through"]].append(rules.requirements[row["about"]])
            else:
                found.append((row["through"], _reason(self._snapshot, rules, row)))
        found += (
            (c, message("needs %(rule)s", rule=worded(part)))
            for c, own in unmet.items()
            for part in as_nested(own)
        )
        return sorted(
            {
                reason
                if through == obstacles[0]["course"]
                else message(
                    "must be taken with %(code)s, which %(reason)s",
                    code=rules.courses[through].code,
                    reason=reason,
                )
                for through, reason in found
            }
        )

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
            named=self._named(obstacles),
            route=route or None,
            route_credits=sum(c.credits or 0 for c in to_pay) if route else None,
            route_is_cheapest=bool(route) and found.complete,
        )

    def note_trusted_grades(self, answer: Answer) -> None:
        """A minimum grade that a pass was trusted to meet is something to check."""
        for recommendation in answer:
            course = self._rules.courses[node_of(recommendation.iri)]
            graded = [o for r in course.requirements for o in r.options if o.min_grade]
            recommendation.to_check += sorted(
                {
                    message(
                        "a grade of %(grade)s or better in %(code)s",
                        grade=str(option.min_grade),
                        code=option.course.code,
                    )
                    for option in graded
                    if option in self._trusted
                }
            )

    @cached_property
    def _trusted(self) -> set[Option]:
        rows, options = (
            about_student(self._snapshot, self._constraints, "met-options"),
            self._rules.options,
        )
        sure = {row["option"] for row in rows if row["onTrust"].value == "false"}
        return {options[o] for o, *_ in rows if o in options and o not in sure}

    def _named(self, obstacles: list[Row]) -> list[Named]:
        rules = self._rules
        requirements = filter(None, (rules.requirements.get(row["about"]) for row in obstacles))
        courses = {option.course for own in requirements for option in own.options}
        others = (rules.courses.get(row[key]) for row in obstacles for key in ("about", "through"))
        courses = courses.union(filter(None, others)) - {rules.courses[obstacles[0]["course"]]}
        return [Named(course.facts) for course in sorted(courses, key=lambda course: course.code)]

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
    for option, course, _ in ask("met-options"):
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
            return message("needs a prerequisite")
        case "credits":
            return plural(
                "needs %(num)s more earned credit",
                "needs %(num)s more earned credits",
                float(amount.value),
            )
        case "excluded":
            other = rules.courses[about]
            if other in rules.courses[row["through"]].excludes:
                return message("cannot be taken as well as %(code)s", code=other.code)
            return message("cannot be taken after %(code)s", code=other.code)
        case "group-full":
            return message(
                'would exceed the %(credits)s credits allowed in "%(group)s"',
                credits=float(amount.value),
                group=preferred(snapshot.dataset.objects(about, RDFS.label, private=True)),
            )
    return message("is retired")


def _step(stage: int, course: CourseRules, standing: Standing) -> Step:
    notes = {
        message("under way"): course in standing.enrolled,
        message("again, for a better grade"): bool(course.same & standing.passed),
        message("outside this catalogue"): course.facts.external,
    }
    note = next((note for note, applies in notes.items() if applies), None)
    return Step(course.facts, stage, note)
