"""Take out of the rules from wording what nobody could meet, and say so in a doubt."""

from collections.abc import Collection, Mapping, Set
from dataclasses import dataclass, field
from itertools import islice

from pyoxigraph import NamedNode

from rageear.catalogue.courses import Course, Courses
from rageear.curriculum.rules import CourseRules, Option, Requirement, Rules
from rageear.curriculum.satisfiability import Reach
from rageear.rdf.vocabulary import RG, Node
from rageear.store.dataset import Dataset
from rageear.wording.normal_form import Group

_MOST_NAMED = 6


@dataclass
class TableRules:
    """All that the tables say of who may take one course. Codes are as the store spells them."""

    code: str
    groups: list[Group] = field(default_factory=list)
    credits: float = 0
    corequisites: set[str] = field(default_factory=set)
    excludes: set[str] = field(default_factory=set)
    not_after: set[str] = field(default_factory=set)
    to_check: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    outranked: Set[NamedNode] = frozenset()
    """The properties for which the store shows a steward's values, and not these."""
    is_corrected: bool = False

    @property
    def named(self) -> set[str]:
        """The courses that lead to it."""
        return self.corequisites.union(o.code for group in self.groups for o in group.options)


def ease(dataset: Dataset, tables: Mapping[Node, TableRules]) -> None:
    """``dataset`` is settled, and has the rules that are not the tables'."""
    by_code = {own.code: own for own in tables.values()}
    for own in tables.values():
        _order_exclusions(own, by_code)
    model = _Model(dataset, tables)
    reach = Reach(list(model.courses.values()))

    def ease_one(course: CourseRules, stuck: Collection[CourseRules]) -> bool:
        if not (clash := reach.clashes.get(course)):
            return model.break_circle(course, list(reach.unmet(course)), stuck)
        doubt = f"It would take both {clash[0].code} and {clash[1].code}, which exclude each other."
        return model.order(*clash) or model.drop(
            course, course.requirements, course.corequisites, doubt
        )

    reach.free(lambda stuck: sum(ease_one(course, stuck) for course in stuck) > 0)


def _order_exclusions(own: TableRules, others: Mapping[str, TableRules]) -> None:
    """If A leads to B, then "A excludes B" can only mean that A is closed after B."""
    for listed in (own.excludes, own.not_after):
        listed.discard(own.code)
        if both := listed & own.named:
            listed -= both
            own.doubts.append(f"It both asks for and excludes {', '.join(sorted(both))}.")
    later = {code for code in own.excludes if code in others and own.code in others[code].named}
    own.excludes -= later
    own.not_after |= later


class _Model:
    """The store's rules with those of the tables in their place. It eases both together."""

    def __init__(self, dataset: Dataset, tables: Mapping[Node, TableRules]) -> None:
        stored = Rules(dataset, Courses(dataset).all).courses
        self.courses = {course.code: course for course in stored.values()}
        self._tables = {stored[node]: own for node, own in tables.items()}
        self._groups: dict[Requirement, Group] = {}
        for course in stored.values():
            course.excludes, course.not_after = set(), set()
        for course, own in self._tables.items():
            if RG.requires not in own.outranked:
                course.requirements = list(map(self._requirement, own.groups))
            if RG.corequisite not in own.outranked:
                course.corequisites = list(map(self._course, sorted(own.corequisites)))
        links = {RG.excludes: CourseRules.exclude, RG.notAfter: CourseRules.close_after}
        for predicate, link in links.items():
            for node, _, other, _ in dataset.asserted(None, predicate):
                is_shown = node not in tables or predicate in tables[node].outranked
                if is_shown and node in stored and other in stored:
                    link(stored[node], stored[other])
            for course, own in self._tables.items():
                codes = own.excludes if predicate == RG.excludes else own.not_after
                for code in () if predicate in own.outranked else codes:
                    link(course, self._course(code))

    def break_circle(
        self, course: CourseRules, unmet: list[Requirement], circle: Collection[CourseRules]
    ) -> bool:
        closing = [r for r in unmet if any(c in circle for o in r.options for c in o.course.same)]
        others = [other.code for other in islice(circle, _MOST_NAMED + 1) if other is not course]
        doubt = (
            f"It and {', '.join(others)} would wait for each other."
            if others
            else "It would wait for itself."
        )
        return self.drop(course, closing, [c for c in course.corequisites if c in circle], doubt)

    def order(self, one: CourseRules, other: CourseRules) -> bool:
        """Read an exclusion that only one side states as closing that side after the other."""
        sides = [
            (course, own, codes)
            for near, far in ((one, other), (other, one))
            for course in near.same
            if (own := self._tables.get(course))
            and RG.excludes not in own.outranked
            and (codes := own.excludes & {same.code for same in far.same})
        ]
        if not sides or not all(course in sides[0][0].same for course, *_ in sides):
            return False
        for near, far in ((one, other), (other, one)):
            for course in near.same:
                course.excludes -= far.same
        for course, own, codes in sides:
            own.excludes -= codes
            own.not_after |= codes
            for code in codes:
                course.close_after(self.courses[code])
        return True

    def drop(
        self,
        course: CourseRules,
        requirements: list[Requirement],
        corequisites: list[CourseRules],
        doubt: str,
    ) -> bool:
        """What a steward has written stays."""
        own = self._tables.get(course)
        if not own or own.is_corrected:
            return False
        groups = [self._groups[r] for r in requirements if r in self._groups]
        codes = {c.code for c in corequisites if RG.corequisite not in own.outranked}
        if groups or codes:
            course.requirements = [
                r for r in course.requirements if self._groups.get(r) not in groups
            ]
            course.corequisites = [
                other for other in course.corequisites if other.code not in codes
            ]
            own.groups = [group for group in own.groups if group not in groups]
            own.corequisites -= codes
            own.to_check += (f"{code} (concurrent)" for code in sorted(codes))
            own.doubts.append(doubt)
        return bool(groups or codes)

    def _requirement(self, group: Group) -> Requirement:
        options = [Option(self._course(wanted.code)) for wanted in group.options]
        credits = group.credits[0].earned if group.credits else None
        requirement = Requirement(group.needed, options, list(group.waived_by), credits)
        self._groups[requirement] = group
        return requirement

    def _course(self, code: str) -> CourseRules:
        if code not in self.courses:
            self.courses[code] = CourseRules(Course(code, external=True))
        return self.courses[code]
