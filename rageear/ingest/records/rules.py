"""The columns of ``courses.csv`` that say who may take a course.

A plain list of codes is stated as it is. Wording is only stored here, and is read once all of an
import is in the store (:mod:`rageear.ingest.rules`), since its meaning depends on other rows.
"""

import re
from collections.abc import Iterable, Set
from functools import cached_property

from pyoxigraph import Literal, NamedNode

from rageear.errors import InputError
from rageear.ingest.readers.parts import Row
from rageear.ingest.records import cells
from rageear.ingest.records.keys import Keys
from rageear.ingest.records.record import Cells, Record
from rageear.ingest.records.scales import Scales
from rageear.rdf.vocabulary import RG, Node
from rageear.wording.codes import Codes
from rageear.wording.phrases import Atoms, Phrases, key, tidy
from rageear.wording.vocabulary import says_nothing

RULE_COLUMNS = {
    **dict.fromkeys((RG.prerequisiteText, RG.requires, RG.toCheck, RG.doubt), "prerequisites"),
    **dict.fromkeys((RG.corequisite, RG.corequisiteText), "corequisites"),
    **dict.fromkeys((RG.excludes, RG.exclusionText, RG.notAfter), "excludes"),
    RG.requiresCredits: "min_credits",
    RG.equivalentTo: "equivalent",
    RG.gradeScale: "grade_scale",
}
_WORDED = {"prerequisites", "corequisites", "excludes", "min_credits"}
_CELLS: Cells = {
    "prerequisites": (RG.prerequisiteText, Literal),
    "min_credits": (RG.requiresCredits, cells.number),
}


class RuleColumns:
    """Made once all of the import's courses are declared."""

    def __init__(self, keys: Keys, scales: Scales) -> None:
        self._keys = keys
        self._scales = scales
        self.worded: set[Node] = set()
        """The courses of whose rules this import speaks, if only with an empty cell."""

    def set(self, record: Record, row: Row) -> None:
        report = self._keys.report
        if not _WORDED.isdisjoint(row.table.columns):
            self.worded.add(record.node)
        record.read(row, _CELLS, report)
        for predicate in (RG.gradeScale, RG.equivalentTo):
            if row.is_empty(RULE_COLUMNS[predicate]):
                record.leave_empty(predicate)
        if scale := row.read("grade_scale", self._scales.parse, report):
            record.set(RG.gradeScale, scale.node, {scale.node: scale.triples})
        if (codes := row.read("equivalent", self._equivalents, report)) is not None:
            self._set_courses(record, RG.equivalentTo, codes)
        self._list_or_wording(record, row, RG.corequisite, RG.corequisiteText, "and|&")
        self._list_or_wording(record, row, RG.excludes, RG.exclusionText, "and|or|&")

    def _list_or_wording(
        self, record: Record, row: Row, listed: NamedNode, text: NamedNode, joints: str
    ) -> None:
        column = RULE_COLUMNS[listed]
        if row.is_empty(column):
            record.leave_empty(listed)
            record.leave_empty(text)
        elif cell := row[column]:
            words = self._words(cell, joints, ";,|" if listed == RG.excludes else ";,")
            if all(self._keys.courses.spelling(w) or self._codes.is_code(w) for w in words):
                self._set_courses(record, listed, words)
                record.imply_none(text)
            else:
                record.set(text, Literal(cell))
                record.imply_none(listed)

    def _equivalents(self, cell: str) -> list[str]:
        words = self._words(cell, "and|or", ";,|")
        for word in words:
            if " " in word and not (self._keys.courses.spelling(word) or self._codes.is_code(word)):
                raise InputError(f'"{word[:60]}" is not a code. List codes, as in "CS101; CS102"')
        return words

    def _words(self, cell: str, joints: str, separators: str) -> list[str]:
        if self._keys.courses.spelling(cell):
            return [cell]
        return (
            []
            if says_nothing(cell)
            else cells.items(re.sub(f" (?:{joints}) ", ";", cell), separators)
        )

    @cached_property
    def _codes(self) -> Codes:
        return Codes(list(self._keys.courses.nodes))

    def _set_courses(self, record: Record, predicate: NamedNode, codes: list[str]) -> None:
        named = [self._keys.named_course(code) for code in codes]
        support = {node: triples for _, external in named for node, triples in external.items()}
        record.set(predicate, [node for node, _ in named], support)


def named_in_wording(codes: Set[str], rows: Iterable[Row]) -> list[str]:
    phrases = Phrases({key(code): code for code in sorted(codes)})
    texts = {row[column] for row in rows for column in _WORDED} if codes else ()
    found = (phrases.longest(a, n) for a in map(Atoms, map(tidy, texts)) for n in range(len(a)))
    return sorted({code for _, code in filter(None, found)})
