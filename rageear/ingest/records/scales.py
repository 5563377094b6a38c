"""The scales on which courses are graded."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from pyoxigraph import Literal, NamedNode, Triple

from rageear.errors import InputError
from rageear.ingest.readers.parts import Row
from rageear.ingest.records import cells
from rageear.ingest.records.keys import Keys
from rageear.rdf.vocabulary import RDF, RDFS, RG, XSD, Node
from rageear.wording.vocabulary import usual_scales

LOWEST_PERCENTAGE = 40
"""Where no scale is stated, a number from here to 100 is taken for a percentage."""


@dataclass(frozen=True)
class Scale:
    node: Node
    triples: list[Triple]

    @property
    def is_assumed(self) -> bool:
        return bool(self._values(RG.assumed))

    @property
    def top(self) -> float | None:
        """The highest number of a scale of numbers."""
        ends = self._values(RG.worstGrade) + self._values(RG.bestGrade)
        return max(map(float, ends), default=None)

    def holds(self, grade: Literal) -> bool:
        ends = sorted(map(float, self._values(RG.worstGrade) + self._values(RG.bestGrade)))
        if not ends:
            return grade.value.upper() in map(str.upper, self._values(RDFS.label))
        return grade.datatype != XSD.string and ends[0] <= float(grade.value) <= ends[-1]

    def is_below(self, grade: Literal) -> bool | None:
        """Whether a grade is worse than all that pass. None if it is of another kind."""
        if worst := self._values(RG.worstGrade):
            if grade.datatype == XSD.string:
                return None
            low, high = float(worst[0]), float(self._values(RG.bestGrade)[0])
            return (float(grade.value) - low) * (high - low) < 0
        names = [name.upper() for name in self._values(RDFS.label)]
        for usual in usual_scales():
            if {grade.value, *names} <= set(usual):
                return usual.index(grade.value) < min(map(usual.index, names))
        return False if self.holds(grade) else None

    def _values(self, predicate: NamedNode) -> list[str]:
        values = (triple.object for triple in self.triples if triple.predicate == predicate)
        return [value.value for value in values if isinstance(value, Literal)]


class Scales:
    """The grade scale of each course, from this import's rows or else from the store."""

    def __init__(self, rows: Iterable[Row], keys: Keys) -> None:
        self._keys = keys
        self._scales: dict[Node, Scale | None] = {}
        for row in rows:
            if scale := row.read("grade_scale", self.parse, keys.report):
                self._scales[keys.courses.nodes[keys.courses.declare(row["code"])]] = scale

    def of(self, course: Node) -> Scale | None:
        if course not in self._scales:
            dataset, node = self._keys.dataset, self._keys.value(course, RG.gradeScale)
            parts = [node, *dataset.objects(node, RG.hasGrade)] if node else []
            triples = [quad.triple for part in parts for quad in dataset.asserted(part)]
            self._scales[course] = Scale(node, triples) if node else None
        return self._scales[course]

    def assumed(self, text: str) -> Scale:
        """A usual scale, for a minimum grade in a course that states none."""
        scale = self.parse(text, "assumed")
        return Scale(scale.node, [*scale.triples, Triple(scale.node, RG.assumed, Literal(True))])

    def parse(self, text: str, *path: str) -> Scale:
        """``18..30`` or ``D < C < B < A``: the passing grades, from the worst to the best."""
        ends = re.fullmatch(r"([\d.,]*\d) ?(?:\.\.|…|-|–| to ) ?(\d[\d.,]*)", text)
        names = cells.items(text.upper(), "<")
        if ends and (worst := cells.number(ends[1])) != (best := cells.number(ends[2])):
            node = self._keys.mint("scale", *path, f"{worst.value}..{best.value}")
            triples = [Triple(node, RG.worstGrade, worst), Triple(node, RG.bestGrade, best)]
        elif len(names) > 1:
            node, triples = self._keys.mint("scale", *path, "<".join(names)), []
            for number, name in enumerate(names, 1):
                grade = self._keys.mint("scale", *path, "<".join(names), name)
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
