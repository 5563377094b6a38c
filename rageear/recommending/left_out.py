"""The good matches that a request's scope does not hold, and what keeps each of them out."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
from typing import Any

from rageear import settings
from rageear.catalogue.courses import Course, Courses
from rageear.catalogue.model import catalogue_of
from rageear.fields import Field, FieldKind
from rageear.messages import joined, message
from rageear.rdf.vocabulary import RG, Node, node_named
from rageear.recommending.answer import Answer, LeftOut, Options
from rageear.recommending.constraints import Constraints
from rageear.recommending.request import Request
from rageear.recommending.scope import Blocks, about_student, filtered_scope, obstacles_of
from rageear.retrieval.search import Search
from rageear.snapshot import Snapshot
from rageear.store.dataset import Row
from rageear.text import folded

_TAKEN = "passed", "enrolled"


def add_missed(
    snapshot: Snapshot,
    answer: Answer,
    search: Search,
    request: Request,
    constraints: Constraints,
    obstacles: Blocks,
) -> None:
    """Fill in the answer's ``blocked`` and ``left_out``. ``obstacles`` are those of each course."""
    exclusions, rules = _Exclusions(snapshot, request, constraints), None
    if constraints.person:
        from rageear.recommending.blocked import Obstacles  # the route planner is slow to import

        rules = Obstacles(snapshot, constraints)
        rules.note_trusted_grades(answer)
    missed = list(_missed(search, exclusions.courses))
    others = cache(partial(obstacles_of, snapshot, constraints, {node for _, node in missed}))
    for place, node in missed:
        rows = obstacles.get(node, [])
        if rules and rows and not any(map(_is_exclusion, rows)):
            if len(answer.blocked) < request.top:
                answer.blocked.append(rules.blocked(rows))
        elif len(answer.left_out) < request.top:
            answer.left_out.append(course := exclusions.left_out(node))
            if rules and course.lift is not None and not exclusions.taken(node):
                # Lifting a filter is of no use to someone whom a rule would stop next.
                rows = rows or others().get(node, [])
                rows = list(filter(_is_exclusion, rows)) or rows
                course.reasons += (message("it %(reason)s", reason=r) for r in rules.reasons(rows))
                excluding = (row["about"] for row in filter(_is_exclusion, rows))
                course.lift |= exclusions.without_passes_in(excluding)
            if course.lift is not None and place > request.top:
                course.lift["top"] = min(place, settings.get("max_top"))


def _is_exclusion(obstacle: Row) -> bool:
    return bool(obstacle["obstacle"].value == "excluded")


def _missed(search: Search, courses: Courses) -> Iterator[tuple[int, Node]]:
    """The good matches out of scope, best first, each with its place among all good matches."""
    matches, index = search.matches, search.index
    if not (matches.good & ~search.scope.courses).any():
        return
    groups = index.directory.groups
    shown = set(groups[search.scope.courses].tolist())
    for place, number in enumerate(matches.order.tolist(), 1):
        node, is_asked_for = node_named(index.courses[number]), matches.named[number] > 1
        # A retired course, or one whose equivalent is listed, is news only if it was asked for.
        is_news = is_asked_for or (groups[number] not in shown and courses[node].on_offer)
        if is_news and not search.scope.courses[number]:
            shown.add(groups[number])
            yield place, node


class _Exclusions:
    """What the filters, the passes and the plan of one request remove."""

    def __init__(self, snapshot: Snapshot, request: Request, constraints: Constraints) -> None:
        self._snapshot = snapshot
        self._request = request
        self._constraints = constraints
        self.courses = catalogue_of(snapshot).courses

    def left_out(self, node: Node) -> LeftOut:
        course = self.courses[node]
        if course.retired:
            return LeftOut(course, [message("it is retired")], None)
        found = [*self._filters(node, course), *self._plan(node), *self._passes(node)]
        lift = {name: value for _, options in found for name, value in options.items()}
        return LeftOut(course, [reason for reason, _ in found], lift)

    def without_passes_in(self, nodes: Iterable[Node]) -> Options:
        """The options under which neither these courses nor their equivalents count as taken."""
        taken, lift = [row for node in nodes for row in self.taken(node)], Options()
        if codes := {folded(self.courses[row["held"]].code) for row in taken if row["claimed"]}:
            lift["passed"] = [c for c in self._request.passed or () if folded(c) not in codes]
        if not all(row["claimed"] for row in taken):
            lift |= {"student": None, "outside_plan": None}
        return lift

    def _filters(self, node: Node, course: Course) -> Iterator[tuple[str, Options]]:
        number = self._snapshot.index.course_numbers[str(node)]
        for field, pattern in self._constraints.fields.items():
            alone = replace(self._constraints, pattern=pattern, person={})
            if not filtered_scope(self._snapshot, alone).courses[number]:
                yield (
                    _value(course, field),
                    {f.name: None for f in self._constraints.filters if f.field == field},
                )

    def _passes(self, node: Node) -> Iterator[tuple[str, Options]]:
        is_repeatable = self.courses[node].repeatable
        taken = [
            r for r in self.taken(node) if not (is_repeatable and r["status"].value == "passed")
        ]
        if taken:
            row = min(taken, key=lambda row: (row["held"] != node, row["held"].value))
            code = None if row["held"] == node else self.courses[row["held"]].code
            yield _taken(row["status"].value, code), self.without_passes_in([node])

    def taken(self, node: Node) -> list[Row]:
        same = {node, *self._snapshot.dataset.objects(node, RG.equivalentTo)}
        rows = self._ask("record") if self._constraints.person else []
        return [row for row in rows if row["held"] in same and row["status"].value in _TAKEN]

    def _plan(self, node: Node) -> Iterator[tuple[str, Options]]:
        if self._constraints.keeps_to_plan and node not in (row[0] for row in self._ask("in-plan")):
            yield message("it is outside your plan"), {"outside_plan": True}

    def _ask(self, query: str) -> list[Any]:
        return about_student(self._snapshot, self._constraints, query)


def _taken(status: str, equivalent: str | None) -> str:
    if equivalent is None:
        return message("you have passed it") if status == "passed" else message("you are taking it")
    if status == "passed":
        return message("you have passed its equivalent %(code)s", code=equivalent)
    return message("you are taking its equivalent %(code)s", code=equivalent)


def _value(course: Course, field: Field) -> str:
    """Such as "it runs in Autumn"."""
    if not (own := [field.in_words(value) for value in course.fields.get(field.name, ())]):
        return message("it does not state its %(field)s", field=field.noun)
    values = joined(message(" and "), filter(None, [joined(message(", "), own[:-1]), own[-1]]))
    match field.name:
        case "term":
            return message("it runs in %(values)s", values=values)
        case "language":
            return message("it is taught in %(values)s", values=values)
        case "instructor":
            return message("it is taught by %(values)s", values=values)
    if field.kind is FieldKind.NUMBER and field.label.endswith("s"):
        return message("it has %(values)s %(field)s", values=values, field=field.label)
    return message("its %(field)s is %(values)s", field=field.label, values=values)
