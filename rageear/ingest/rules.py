"""The columns of ``courses.csv`` that say who may take a course."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

from pyoxigraph import Literal, NamedNode, Triple

from rageear.curriculum import prerequisites
from rageear.curriculum.prerequisites import Prerequisites
from rageear.errors import InputError
from rageear.ingest import cells
from rageear.ingest.keys import Keys
from rageear.ingest.records import Field, Record, Slot
from rageear.ingest.tables import Row
from rageear.vocabulary import RDF, RDFS, RG, Node, Term

COLUMNS = {
    RG.prerequisiteText: "prerequisites",
    RG.requires: "prerequisites",
    RG.toCheck: "prerequisites",
    RG.requiresCredits: "min_credits",
    RG.corequisite: "corequisites",
    RG.excludes: "excludes",
    RG.equivalentTo: "equivalent",
    RG.gradeScale: "grade_scale",
}


@dataclass(frozen=True)
class Scale:
    node: Node
    triples: list[Triple]

    def holds(self, grade: Literal) -> bool:
        values = [
            (t.predicate, t.object.value) for t in self.triples if isinstance(t.object, Literal)
        ]
        ends = sorted(float(v) for p, v in values if p in {RG.worstGrade, RG.bestGrade})
        if not ends:
            return any(p == RDFS.label and v.upper() == grade.value.upper() for p, v in values)
        return (
            bool(re.fullmatch(r"\d+(\.\d+)?", grade.value))
            and ends[0] <= float(grade.value) <= ends[-1]
        )


class Scales:
    """The grade scale of each course, from this import's rows or else from the store."""

    def __init__(self, rows: Iterable[Row], keys: Keys) -> None:
        self._keys = keys
        self._scales: dict[Node, Scale | None] = {}
        for row in rows:
            if scale := row.read("grade_scale", self._parse, keys.report):
                self._scales[keys.courses.nodes[keys.courses.known(row["code"])]] = scale

    def of(self, course: Node) -> Scale | None:
        if course not in self._scales:
            dataset, node = self._keys.dataset, self._keys.value(course, RG.gradeScale)
            parts = [node, *dataset.objects(node, RG.hasGrade)] if node else []
            triples = [quad.triple for part in parts for quad in dataset.asserted(part)]
            self._scales[course] = Scale(node, triples) if node else None
        return self._scales[course]

    def _parse(self, text: str) -> Scale:
        """``18..30`` or ``D < C < B < A``: the passing grades, from the worst to the best."""
        ends = re.fullmatch(r"([\d.,]*\d) ?(?:\.\.|…|-|–| to ) ?(\d[\d.,]*)", text)
        names = cells.items(text.upper(), "<")
        if ends and (worst := cells.number(ends[1])) != (best := cells.number(ends[2])):
            node = self._keys.mint("scale", f"{worst.value}..{best.value}")
            triples = [Triple(node, RG.worstGrade, worst), Triple(node, RG.bestGrade, best)]
        elif len(names) > 1:
            node, triples = self._keys.mint("scale", "<".join(names)), []
            for number, name in enumerate(names, 1):
                grade = self._keys.mint("scale", "<".join(names), name)
                triples += [
                    Triple(node, RG.hasGrade, grade),
                    Triple(grade, RDF.type, RG.Grade),
                    Triple(grade, RDFS.label, Literal(name)),
                    Triple(grade, RG.number, Literal(number)),
                ]
        else:
            raise InputError(
                f'"{text[:60]}" is not a scale. Give the passing grades from worst to best, '
                'as in "18..30", "4..1" or "D < C < B < A"'
            )
        return Scale(node, [Triple(node, RDF.type, RG.GradeScale), *triples])


def set_rules(record: Record, row: Row, code: str, keys: Keys, scales: Scales) -> None:
    report = keys.report
    parse = partial(prerequisites.parse, known=keys.courses.spelling)
    if row["grade_scale"] and (scale := scales.of(record.node)):
        record.set(RG.gradeScale, scale.node, {scale.node: scale.triples})
    for predicate in (RG.excludes, RG.equivalentTo):
        if row[COLUMNS[predicate]]:
            _set_courses(record, predicate, cells.items(row[COLUMNS[predicate]], ";,|"), keys)

    to_check: list[Term] = []
    if together := row.read("corequisites", parse, report):
        plain = [g for g in together.groups if len(g.options) == g.needed and not g.waived_by]
        _set_courses(record, RG.corequisite, [o.code for g in plain for o in g.options], keys)
        if plain != together.groups or together.to_check or together.credits:
            to_check.append(Literal(f"corequisites: {row['corequisites']}"))

    minimums = [row.read("min_credits", cells.number, report)]
    if before := row.read("prerequisites", parse, report):
        record.set(RG.prerequisiteText, Literal(row["prerequisites"]))
        with report.reading(row.at("prerequisites")):
            record.fields.append(_requirements(record.node, code, before, keys, scales))
        to_check += map(Literal, before.to_check)
        minimums.append(cells.number(before.credits) if before.credits else None)
    if before or together:
        record.set(RG.toCheck, to_check)
    highest = max(filter(None, minimums), key=lambda number: float(number.value), default=None)
    record.set(RG.requiresCredits, highest or ([] if before else None))


def _set_courses(record: Record, predicate: NamedNode, codes: list[str], keys: Keys) -> None:
    named = [keys.named_course(code) for code in codes if not prerequisites.says_nothing(code)]
    support = {node: triples for _, external in named for node, triples in external.items()}
    record.set(predicate, [node for node, _ in named], support)


def _requirements(
    course: Node, code: str, rules: Prerequisites, keys: Keys, scales: Scales
) -> Field:
    triples: set[Triple] = set()
    support: dict[Node, list[Triple]] = {}
    for number, group in enumerate(rules.groups, 1):
        requirement = keys.mint("requirement", code, str(number))
        triples |= {
            Triple(course, RG.requires, requirement),
            Triple(requirement, RDF.type, RG.Requirement),
            Triple(requirement, RG.atLeast, Literal(group.needed)),
            *(Triple(requirement, RG.waivedBy, Literal(text)) for text in group.waived_by),
        }
        for position, wanted in enumerate(group.options, 1):
            option = keys.mint("requirement", code, str(number), str(position))
            other, external = keys.named_course(wanted.code)
            support.update(external)
            triples |= {
                Triple(requirement, RG.option, option),
                Triple(option, RDF.type, RG.Option),
                Triple(option, RG.optionCourse, other),
            }
            if wanted.grade:
                grade, scale = cells.grade(wanted.grade), scales.of(other) or scales.of(course)
                if not scale:
                    raise InputError(
                        f"a minimum grade needs a grade_scale, for {wanted.code} or for {code}"
                    )
                if not scale.holds(grade):
                    raise InputError(
                        f"{wanted.grade} is not a passing grade on the scale of {wanted.code}"
                    )
                triples |= {
                    Triple(option, RG.minGrade, grade),
                    Triple(option, RG.gradeScale, scale.node),
                }
    return Field(Slot.of(RG.requires, "*"), triples, support=support)
