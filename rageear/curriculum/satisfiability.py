"""Find the rules that nobody could ever satisfy."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import reduce
from graphlib import TopologicalSorter
from typing import NamedTuple

from rageear.catalogue.courses import Courses
from rageear.curriculum.routes import Planner, Standing
from rageear.curriculum.rules import CourseRules, Requirement, Rules, as_nested
from rageear.errors import Problem
from rageear.store.dataset import Dataset
from rageear.wording.expression import all_of, worded

Clash = tuple[CourseRules, CourseRules]


def problems(dataset: Dataset) -> list[Problem]:
    """One for each course that no student could take, whatever they had done before."""
    courses = Rules(dataset, Courses(dataset).all).courses.values()  # without fields, none retired
    reach, found = Reach(courses), []
    for course in sorted(set(courses) - reach.possible, key=lambda course: course.code):
        if clash := reach.clashes.get(course):
            reason = f"it takes both {clash[0].code} and {clash[1].code}, which exclude each other"
        else:
            unmet = list(reach.unmet(course))
            together = " and ".join(f"{other.code} alongside" for other in course.corequisites)
            needs = worded(all_of(as_nested(unmet))) if unmet else together
            reason = f"it needs {needs}, which no order of courses can provide"
        found.append(Problem(f"course {course.code}", f"Nobody could ever take it: {reason}."))
    return found


class _Way(NamedTuple):
    """One way to a course, as bits: the courses on it, and those that they exclude."""

    taken: int = 0
    excluded: int = 0

    def joined(self, other: _Way) -> _Way:
        return _Way(self.taken | other.taken, self.excluded | other.excluded)


class Reach:
    """The courses that someone could take.

    A waiver may have been granted and credits earned elsewhere, so it drops such rules from them.
    Each course keeps one way to it. Only if the obvious way has a clash is another searched for.
    """

    def __init__(self, courses: Collection[CourseRules]) -> None:
        for course in courses:
            course.credits_needed = 0
            course.requirements = [
                r for r in course.requirements if not r.waived_by and r.credits is None
            ]
        self.possible: set[CourseRules] = set()
        self.clashes: dict[CourseRules, Clash] = {}
        self._courses = sorted(courses, key=lambda course: course.code)
        self._planner = Planner(courses, Standing())
        self._ways: dict[CourseRules, _Way] = {}
        self._waiting: defaultdict[CourseRules, list[CourseRules]] = defaultdict(list)
        self._bits: dict[CourseRules, int] = {}
        self._excluded = {other for c in courses for other in c.excludes | c.not_after}
        self._advance(self._courses)

    def unmet(self, course: CourseRules) -> Iterator[Requirement]:
        return self._planner.unmet(course, self.possible)

    def free(self, ease: Callable[[Collection[CourseRules]], bool]) -> None:
        """Offer ``ease`` each set that is stuck by itself: a circle, or a course with a clash.

        It says whether it has eased any rule. What that frees is not offered afterwards.
        """
        stack = self._circles([c for c in self._courses if c not in self.possible])
        while stack:
            self._advance(part := stack.pop())
            stuck = [course for course in part if course not in self.possible]
            if len(parts := self._circles(stuck)) > 1:
                stack += parts
            elif stuck and ease(dict.fromkeys(stuck)):
                stack.append(stuck)

    def _advance(self, courses: list[CourseRules]) -> None:
        queue = list(courses)
        for course in queue:
            if course in self.possible:
                continue
            self.clashes.pop(course, None)
            bundle = sorted(self._planner.bundle(course), key=lambda other: other.code)
            if unmet := next((r for one in bundle for r in self.unmet(one)), None):
                for other in _named([unmet]) - self.possible:
                    self._waiting[other].append(course)
            elif (way := self._way(course, bundle)) is not None:
                self._ways[course] = way
                self.possible.add(course)
                queue += self._waiting.pop(course, ())

    def _way(self, course: CourseRules, bundle: Collection[CourseRules]) -> _Way | None:
        way = self._through(bundle)
        barred = way.excluded | self._mask(course.not_after - {*bundle})
        for requirement in (r for one in bundle for r in one.requirements):
            options = sorted(_named([requirement]) & self.possible, key=lambda other: other.code)
            ways = [self._ways[other] for other in options]
            ways.sort(key=lambda w: bool(w.taken & barred or w.excluded & way.taken))
            way = reduce(_Way.joined, ways if requirement.needed > 1 else ways[:1], way)
            barred |= way.excluded
        if not way.taken & barred:
            return way
        route = self._planner.route(course, any_will_do=True)
        if route.stages is None and route.complete:
            self.clashes[course] = _clash(course)
            return None
        return self._through([*bundle, *(c for stage in route.stages or () for c in stage)])

    def _through(self, courses: Collection[CourseRules]) -> _Way:
        excluded = (other for course in courses for other in course.excludes - {course})
        return _Way(self._mask(courses), self._mask(excluded))

    def _mask(self, courses: Iterable[CourseRules]) -> int:
        bits = self._bits
        return sum(1 << bits.setdefault(c, len(bits)) for c in self._excluded.intersection(courses))

    def _circles(self, stuck: list[CourseRules]) -> list[list[CourseRules]]:
        """The strongly connected sets, with those last that wait for no other."""
        if len(stuck) < 2:
            return [stuck]
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        number = {course: n for n, course in enumerate(stuck)}
        edges = [
            (number[course], number[other])
            for course in stuck
            for other in {course, *_named(self.unmet(course)), *course.corequisites}
            if other in number
        ]
        graph = coo_array(([1] * len(edges), tuple(zip(*edges, strict=True))))
        labels = connected_components(graph, connection="strong")[1].tolist()
        members, order = defaultdict(list), TopologicalSorter[int]()
        for course, label in zip(stuck, labels, strict=True):
            members[label].append(course)
        for start, end in sorted(edges):
            order.add(labels[start], *{labels[end]} - {labels[start]})
        return [members[label] for label in reversed(list(order.static_order()))]


def _named(requirements: Iterable[Requirement]) -> set[CourseRules]:
    return {same for r in requirements for option in r.options for same in option.course.same}


def _clash(course: CourseRules) -> Clash:
    """The nearest two courses that exclude each other, among it and all that it may rest on."""
    reached, seen = [course], {course}
    for current in reached:
        new = _named(current.requirements).union(*(c.same for c in current.corequisites)) - seen
        for other in sorted(new, key=lambda other: other.code):
            if rivals := (other.excludes & seen) | (
                {course} if other in course.not_after else set()
            ):
                one, two = sorted([other, min(rivals, key=lambda c: c.code)], key=lambda c: c.code)
                return one, two
            seen.add(other)
            reached.append(other)
    return course, course
