"""The courses to take first, in order, at the fewest credits: a bounded branch-and-bound search."""

from collections.abc import Collection, Iterator, Mapping, Set
from dataclasses import dataclass, field
from statistics import median

from rageear.curriculum.rules import CourseRules, Option, Requirement

MOST_STEPS = 400
"""Sets of courses to examine for one route. Past it, the best route so far is returned."""


@dataclass(frozen=True)
class Standing:
    """Where a student stands, as the queries in ``sparql/student`` report it."""

    passed: Set[CourseRules] = frozenset()
    enrolled: Set[CourseRules] = frozenset()
    met: Mapping[Option, Set[CourseRules]] = field(default_factory=dict)
    """The passes that meet each option."""
    earned: float = 0
    compulsory: Set[CourseRules] = frozenset()
    """The courses that their plans demand, which no route may shut out."""


@dataclass(frozen=True)
class Route:
    stages: list[list[CourseRules]] | None
    """Each stage needs only those before it. None if no route was found."""
    complete: bool
    """Whether the search ended by itself, so that no cheaper route exists."""


class Planner:
    """Unknown credits cost the median of the known ones, and earn nothing towards a minimum.

    A course that the student is taking costs nothing. One passed below a minimum grade is retaken.
    """

    def __init__(self, catalogue: Collection[CourseRules], standing: Standing) -> None:
        self._catalogue = catalogue
        self._standing = standing
        self._held = {*standing.passed, *standing.enrolled}
        self._taken = {same for course in self._held for same in course.same}
        known = [course.credits for course in catalogue if course.credits is not None]
        self._usual_credits = median(known) if known else 1

    def cost(self, course: CourseRules) -> float:
        if course in self._standing.enrolled:
            return 0
        return self._usual_credits if course.credits is None else course.credits

    def route(self, target: CourseRules, *, any_will_do: bool = False) -> Route:
        goal = self.bundle(target)
        if any(course.retired or self._clashes(course, goal) for course in goal):
            return Route(None, complete=True)
        ruled_out = ({target} if any_will_do else target.same) | target.not_after
        best: frozenset[CourseRules] | None = None
        least = (float("inf"), 0)
        stack: list[tuple[frozenset[CourseRules], float]] = [(frozenset(), 0)]
        seen = set()
        steps = 0
        while stack and steps < MOST_STEPS and not (any_will_do and best is not None):
            chosen, cost = stack.pop()
            if chosen in seen or (cost, len(chosen)) >= least:
                continue
            seen.add(chosen)
            choices = self._choices(chosen, goal)
            if choices is None:
                best, least = chosen, (cost, len(chosen))
                continue
            beside = chosen | goal | self._standing.compulsory
            usable = [c for c in choices - chosen - ruled_out if self._usable(c, beside)]
            steps += len(usable) != 1  # a forced move is no search
            usable.sort(key=self._promise, reverse=True)
            stack += [(chosen | {course}, cost + self.cost(course)) for course in usable]
        return Route(None if best is None else self.stages(best), complete=not stack)

    def stages(self, courses: Set[CourseRules]) -> list[list[CourseRules]]:
        """As many of ``courses`` as can be taken with no others, in order."""
        stages: list[list[CourseRules]] = []
        done: set[CourseRules] = set()
        while stage := [course for course in courses - done if self._open(course, done)]:
            stages.append(sorted(stage, key=lambda course: course.code))
            done.update(stage)
        return stages

    def unmet(self, course: CourseRules, done: Set[CourseRules]) -> Iterator[Requirement]:
        for requirement in course.requirements:
            if requirement.credits is not None and self._earned(done) >= requirement.credits:
                continue
            passes = [self._passes(option, done) for option in requirement.options]
            if min(sum(map(bool, passes)), len(set().union(*passes))) < requirement.needed:
                yield requirement

    def _choices(self, chosen: Set[CourseRules], goal: Set[CourseRules]) -> set[CourseRules] | None:
        """Courses of which any route through ``chosen`` needs one more; None if it is a route."""
        pending = sorted((chosen - self._held) | goal, key=lambda course: course.code)
        for course in pending:
            if course in chosen and (alongside := self.bundle(course) - chosen):
                return {min(alongside, key=lambda course: course.code)}
        lacking = (r for course in pending for r in self.unmet(course, chosen))
        if requirement := next(lacking, None):
            return self._candidates([requirement])
        # All is met on paper, but perhaps only in a circle, or without the credits to get there.
        done = {course for stage in self.stages(chosen) for course in stage}
        stuck = [
            course for course in pending if course not in done and not self.is_ready(course, done)
        ]
        if not stuck:
            return None
        choices = self._candidates([r for course in stuck for r in self.unmet(course, done)])
        if any(course.credits_needed > self._earned(done) for course in stuck):
            choices |= self._earners()
        return choices

    def _candidates(self, requirements: list[Requirement]) -> set[CourseRules]:
        named = {same for r in requirements for option in r.options for same in option.course.same}
        return named | self._earners() if any(r.credits for r in requirements) else named

    def _earners(self) -> set[CourseRules]:
        """The courses that would add to the student's credits."""
        new = (course for course in self._catalogue if not course.same & self._standing.passed)
        return {course for course in new if course.credits and not course.facts.external}

    def bundle(self, course: CourseRules) -> frozenset[CourseRules]:
        """The course, and the corequisites that would have to be taken with it."""
        bundle, waiting = {course}, list(course.corequisites)
        while waiting:
            other = waiting.pop()
            other = min(
                other.same, key=lambda c: (c.retired, c is not other, c.facts.external, c.code)
            )
            if other not in bundle and other not in self._taken:
                bundle.add(other)
                waiting += other.corequisites
        return frozenset(bundle)

    def _open(self, course: CourseRules, done: Set[CourseRules]) -> bool:
        return course in self._held or all(self.is_ready(c, done) for c in self.bundle(course))

    def is_ready(self, course: CourseRules, done: Set[CourseRules]) -> bool:
        if course.credits_needed and course.credits_needed > self._earned(done):
            return False
        return not any(self.unmet(course, done))

    def _passes(self, option: Option, done: Set[CourseRules]) -> Set[CourseRules]:
        return (option.course.same & done) | self._standing.met.get(option, frozenset())

    def _earned(self, done: Set[CourseRules]) -> float:
        new = {frozenset(course.same) for course in done if not course.same & self._standing.passed}
        return self._standing.earned + sum(max(c.credits or 0 for c in same & done) for same in new)

    def _usable(self, course: CourseRules, beside: Set[CourseRules]) -> bool:
        return course in self._standing.enrolled or not (
            course.retired or self._clashes(course, beside)
        )

    def _clashes(self, course: CourseRules, beside: Set[CourseRules]) -> bool:
        return not (
            course.excludes.isdisjoint(beside - {course})
            and self._held.isdisjoint(course.excludes | course.not_after)
        )

    def _promise(self, course: CourseRules) -> tuple[bool, float, str]:
        """What is tried first: a course that can be taken now, then a cheap one."""
        return not self.is_ready(course, frozenset()), self.cost(course), course.code
