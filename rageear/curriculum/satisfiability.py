"""Find the rules that nobody could ever satisfy."""

from __future__ import annotations

from rageear.catalogue.courses import Courses
from rageear.curriculum.routes import Planner, Standing
from rageear.curriculum.rules import CourseRules, Rules
from rageear.errors import Problem
from rageear.store.dataset import Dataset


def problems(dataset: Dataset) -> list[Problem]:
    """One for each course that no student could take, whatever they had done before.

    A retired course may have been passed, a waiver granted, and credits earned elsewhere.
    """
    rules = Rules(dataset, Courses(dataset).all)  # without their fields, so none is retired
    courses = sorted(rules.courses.values(), key=lambda course: course.code)
    for course in courses:
        course.credits_needed = 0
        course.requirements = [
            r for r in course.requirements if not r.waived_by and r.credits is None
        ]
    planner = Planner(courses, Standing())
    possible = {course for stage in planner.stages(set(courses)) for course in stage}
    found = []
    for course in courses:
        if course not in possible:
            needs = [str(requirement) for requirement in planner.unmet(course, possible)]
            needs = needs or [f"{other.code} alongside" for other in course.corequisites]
            reason = f"it needs {'; '.join(needs)}, which no order of courses can provide"
        elif (clash := _clash(course)) and _has_no_route(planner, course):
            reason = f"it takes both {clash[0].code} and {clash[1].code}, which exclude each other"
        else:
            continue
        found.append(Problem(f"course {course.code}", f"Nobody could ever take it: {reason}."))
    return found


def _has_no_route(planner: Planner, course: CourseRules) -> bool:
    route = planner.route(course, any_will_do=True)
    return route.stages is None and route.complete


def _clash(course: CourseRules) -> tuple[CourseRules, CourseRules] | None:
    """Two courses that exclude each other, among ``course`` and all that it may rest on."""
    reached, waiting = {course}, [course]
    while waiting:
        current = waiting.pop()
        named = [option.course for r in current.requirements for option in r.options]
        new = {same for other in named + current.corequisites for same in other.same} - reached
        reached |= new
        waiting += new
    pairs = [
        (one, other) for one in reached for other in one.excludes & reached if one is not other
    ]
    return min(pairs, key=lambda pair: (pair[0].code, pair[1].code), default=None)
