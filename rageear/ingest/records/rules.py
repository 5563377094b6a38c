"""The columns of ``courses.csv`` that say who may take a course."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from pyoxigraph import Literal, NamedNode, Quad, Triple

from rageear.curriculum.prerequisites import Group, Pass
from rageear.errors import InputError
from rageear.ingest.readers.parts import Row
from rageear.ingest.records import cells, wording
from rageear.ingest.records.codes import Codes
from rageear.ingest.records.keys import Keys
from rageear.ingest.records.record import Record, Stated
from rageear.ingest.records.scales import Scales
from rageear.rdf.vocabulary import RDF, RG, Node
from rageear.store.claims import Slot

RULE_COLUMNS = {
    RG.prerequisiteText: "prerequisites",
    RG.requires: "prerequisites",
    RG.toCheck: "prerequisites",
    RG.requiresCredits: "min_credits",
    RG.corequisite: "corequisites",
    RG.excludes: "excludes",
    RG.equivalentTo: "equivalent",
    RG.gradeScale: "grade_scale",
}
_WORDING = Slot.of(RG.prerequisiteText)
_COREQUISITES = Slot.of(RG.corequisite)
_RULE = Slot.of(RG.requires, "*")


class RuleColumns:
    """Made once all of the import's courses are declared."""

    def __init__(self, keys: Keys, scales: Scales) -> None:
        self._keys = keys
        self._scales = scales
        self._codes = Codes(keys.courses.nodes, keys.courses.spelling)

    def set(self, record: Record, row: Row, code: str) -> None:
        report, parse = self._keys.report, partial(wording.parse, codes=self._codes)
        for predicate, column in RULE_COLUMNS.items():
            if row.is_empty(column) and predicate not in (RG.toCheck, RG.requiresCredits):
                record.leave_empty(predicate, "*" if predicate == RG.requires else "@")
        # Each of these two may come from either of two columns.
        for predicate, other in ((RG.toCheck, "corequisites"), (RG.requiresCredits, "min_credits")):
            if row.is_empty("prerequisites") or (
                row.is_empty(other) and "prerequisites" not in row.table.columns
            ):
                record.leave_empty(predicate)
        if scale := row.read("grade_scale", self._scales.parse, report):
            record.set(RG.gradeScale, scale.node, {scale.node: scale.triples})
        for predicate in (RG.excludes, RG.equivalentTo):
            if (codes := row.read(RULE_COLUMNS[predicate], self._listed, report)) is not None:
                self._set_courses(record, predicate, codes)

        to_check = []
        if together := row.read("corequisites", parse, report):
            plain = [g for g in together.groups if g == Group(len(g.options), g.options)]
            options = [option for group in plain for option in group.options]
            self._set_courses(record, RG.corequisite, [option.code for option in options])
            more = together.to_check or together.credits or any(o.grade for o in options)
            if more or plain != together.groups:
                to_check.append(f"corequisites: {row['corequisites']}")

        minimums = [row.read("min_credits", cells.number, report)]
        if before := row.read("prerequisites", parse, report):
            record.set(RG.prerequisiteText, Literal(row["prerequisites"]))
            with report.reading(row.at("prerequisites")):
                record.fields[_RULE] = self._requirements(record.node, code, before.groups)
            to_check += before.to_check
            if not before.groups and any(map(self._codes.occur_in, before.to_check)):
                message = "This names a course but is not read as a rule, so it bars nobody."
                report.note(
                    row.at("prerequisites"), f"{message} Students see it as a thing to check."
                )
            minimums.append(cells.number(before.credits) if before.credits else None)
        read = (_WORDING,) * bool(before) + (_COREQUISITES,) * bool(together)
        if read:
            record.set(RG.toCheck, [Literal(condition) for condition in to_check], follows=read)
        highest = max(filter(None, minimums), key=lambda number: float(number.value), default=None)
        if highest or before:
            follows = (_WORDING,) * bool(before and (before.credits or not highest))
            record.set(RG.requiresCredits, highest or [], follows=follows)

    def _listed(self, cell: str) -> list[str]:
        if code := self._codes.spelling(cell):
            return [code]
        if wording.says_nothing(cell):
            return []
        words = cells.items(re.sub(" (?:and|or) ", ";", cell), ";,|")
        for word in words:
            if " " in word and not self._codes.code(word):
                raise InputError(f'"{word[:60]}" is not a code. List codes, as in "CS101; CS102"')
        return words

    def _set_courses(self, record: Record, predicate: NamedNode, codes: list[str]) -> None:
        named = [self._keys.named_course(code) for code in codes]
        support = {node: triples for _, external in named for node, triples in external.items()}
        record.set(predicate, [node for node, _ in named], support)

    def _requirements(self, course: Node, code: str, groups: list[Group]) -> Stated:
        triples: list[Triple] = []
        support: dict[Node, list[Triple]] = {}
        for number, group in enumerate(groups, 1):
            requirement = self._keys.mint("requirement", code, str(number))
            triples += [
                Triple(course, RG.requires, requirement),
                Triple(requirement, RDF.type, RG.Requirement),
                Triple(requirement, RG.atLeast, Literal(group.needed)),
                *(Triple(requirement, RG.waivedBy, Literal(text)) for text in group.waived_by),
            ]
            if group.credits:
                triples.append(Triple(requirement, RG.metByCredits, cells.number(group.credits)))
            for position, wanted in enumerate(group.options, 1):
                option = self._keys.mint("requirement", code, str(number), str(position))
                other, external = self._keys.named_course(wanted.code)
                support.update(external)
                triples += [
                    Triple(requirement, RG.option, option),
                    Triple(option, RDF.type, RG.Option),
                    Triple(option, RG.optionCourse, other),
                    *self._minimum_grade(option, wanted, [other, course]),
                ]
        return Stated([Quad(*triple) for triple in triples], support, (_WORDING,))

    def _minimum_grade(self, option: Node, wanted: Pass, courses: list[Node]) -> Iterator[Triple]:
        """On the scale of the first of ``courses`` that has one."""
        if not wanted.grade:
            return
        grade = cells.grade(wanted.grade)
        scale = next(filter(None, map(self._scales.of, courses)), None)
        if not scale:
            raise InputError(f"a minimum grade needs a grade_scale, here or for {wanted.code}")
        if not scale.holds(grade):
            raise InputError(f"{wanted.grade} is not a passing grade on the scale of {wanted.code}")
        yield Triple(option, RG.minGrade, grade)
        yield Triple(option, RG.gradeScale, scale.node)
