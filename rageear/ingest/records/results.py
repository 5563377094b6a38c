"""The records of ``results.csv``."""

import re
from functools import cache, partial

from pyoxigraph import Literal

from rageear.errors import InputError
from rageear.ingest.readers.parts import Row
from rageear.ingest.records import cells
from rageear.ingest.records.keys import Keys
from rageear.ingest.records.record import Cells, Record, Support
from rageear.ingest.records.scales import LOWEST_PERCENTAGE, Scales
from rageear.rdf.vocabulary import PRIVATE, RG, Node
from rageear.terms import Terms
from rageear.wording.vocabulary import Vocabulary, statuses, usual_scales
from rageear.writing.problems import Origin

_CELLS: Cells = {"term": (RG.term, Literal)}
_COLUMNS = {
    RG.resultCourse: "course",
    RG.status: "status",
    RG.grade: "grade",
    RG.earnedCredits: "credits",
    RG.countsAs: "counts_as",
    **{predicate: name for name, (predicate, _) in _CELLS.items()},
}
_FRACTION = re.compile(r"[\d.,]+ ?/ ?(\d+)")
_PERMITTED = "permitted"
_GRADED = {"complete", "completed"}
"""Many registries say this of any course that has its grade, even an F."""
_OWN_WORDS = "A table of rules can say what your own word means"


class ResultRecords:
    def __init__(self, keys: Keys, scales: Scales, vocabulary: Vocabulary) -> None:
        self._keys = keys
        self._scales = scales
        self._meaning = cache(vocabulary.status)
        self._has_order = cache(Terms(keys.dataset).calendar.knows)

    def record(self, row: Row) -> Record | None:
        keys, report = self._keys, self._keys.report
        student = keys.students.find(row["student"], row.at("student"))
        status = row.read("status", self._status, report)
        if not (student and row["course"] and report.has_all_tables):
            return None
        course, support = self._course(row["course"], row.at("course"))
        code, person = keys.courses.spelling(row["course"]) or "", keys.students.nodes[student]
        term, is_permission = row["term"].casefold(), status == _PERMITTED
        # A permission stands beside the result that it leads to.
        path = [term, _PERMITTED] if is_permission else filter(None, [term])
        minted = keys.mint("result", student, code, *path)
        node = keys.part(minted, person, RG.hasResult, (course, term, is_permission), self._key_of)
        name = f"the result of {student} in {code}" + (f", {row['term']}" if term else "")
        if not keys.is_first(node, row, name):
            return None
        record = Record(node, "result", name, Origin(row.place, _COLUMNS), PRIVATE)
        record.typed(RG.Result).part_of(person, RG.hasResult)
        record.set(RG.resultCourse, course, support)
        record.read(row, {**_CELLS, "grade": (RG.grade, partial(self._grade, course))}, report)
        if not row["status"]:
            with report.reading(row.at("status" if "status" in row.table.columns else "grade")):
                status = self._from_grade(row, course, node)
        elif row["status"].casefold() in _GRADED:
            status = self._outcome(row, course) or status
        record.set(RG.status, Literal(status) if status else None)
        self._set_credits(record, row)
        self._set_substitutes(record, row)
        self._add_notes(row, course, status)
        return record

    def _key_of(self, result: Node) -> tuple[Node, str, bool]:
        course, term, status = (
            self._keys.value(result, p) for p in (RG.resultCourse, RG.term, RG.status)
        )
        return course, term.value.casefold() if term else "", status == Literal(_PERMITTED)

    def _course(self, code: str, where: str) -> tuple[Node, Support]:
        courses = self._keys.courses
        if not courses.spelling(code):
            message = f'The catalogue has no "{code[:60]}", so it is kept as an external course.'
            hint = courses.hint(code)
            self._keys.report.note_once((hint and code, "external"), where, message + hint)
        return self._keys.named_course(code, PRIVATE)

    def _status(self, text: str) -> str:
        if status := self._meaning(text):
            return status
        raise InputError(f'"{text[:60]}" is not one of {", ".join(statuses())}. {_OWN_WORDS}')

    def _grade(self, course: Node, text: str) -> Literal:
        """That of "45/50" is not 45 on a scale up to 100. It is then kept as it is written."""
        if fraction := _FRACTION.fullmatch(text):
            scale, top = self._scales.of(course), float(fraction[1])
            if top != (scale.top if scale else 100) and (scale or top >= LOWEST_PERCENTAGE):
                return Literal(text)
        return cells.grade(text)

    def _outcome(self, row: Row, course: Node) -> str | None:
        """The status that the row's grade shows, if any."""
        if not (grade := row.read("grade", partial(self._grade, course), self._keys.report)):
            return None
        scale = self._scales.of(course)
        if scale and scale.holds(grade):
            return "passed"
        if status := self._meaning(grade.value):
            return status
        if scale and (is_below := scale.is_below(grade)) is not None:
            return "failed" if is_below else "passed"
        return "passed" if any(grade.value in usual for usual in usual_scales()) else None

    def _from_grade(self, row: Row, course: Node, result: Node) -> str | None:
        """None leaves the status that the store has."""
        if status := self._outcome(row, course):
            return status
        if self._keys.value(result, RG.status) and not row.is_empty("status"):
            return None
        if row["grade"]:
            remedy = "" if self._scales.of(course) else ", or the course a grade_scale"
            raise InputError(
                f'nothing tells whether "{row["grade"][:60]}" is a pass. Give the result a '
                f"status{remedy}. {_OWN_WORDS}"
            )
        if "status" in row.table.columns:
            raise InputError("this cell must not be empty, unless there is a grade")
        message = "There is neither a status nor a grade, so the course counts as under way."
        self._keys.report.note_once(message, row.at("grade"), message)
        return "enrolled"

    def _set_credits(self, record: Record, row: Row) -> None:
        ends = row.read("credits", cells.span, self._keys.report)
        if (ends and ends[1:]) or (ends is None and row["credits"]):
            self._keys.report.refuse(row.at("credits"), "a result earns one number of credits")
        elif ends:
            record.set(RG.earnedCredits, ends[0])
        elif ends == () or row.is_empty("credits"):
            record.leave_empty(RG.earnedCredits)

    def _set_substitutes(self, record: Record, row: Row) -> None:
        courses = self._keys.courses
        if row.is_empty("counts_as"):
            record.leave_empty(RG.countsAs)
        codes = (courses.find(code, row.at("counts_as")) for code in cells.items(row["counts_as"]))
        own = courses.spelling(row["course"])
        record.set(RG.countsAs, [courses.nodes[c] for c in codes if c and c != own] or None)

    def _add_notes(self, row: Row, course: Node, status: str | None) -> None:
        report = self._keys.report
        if (
            status in ("enrolled", "incomplete")
            and row["term"]
            and not self._has_order(row["term"])
        ):
            message = (
                f'The order of the term "{row["term"][:60]}" is unknown, so no later outcome can '
                "end this. A table of terms states it."
            )
            report.note_once("order of terms", row.at("term"), message)
        if status not in ("passed", "transfer") or not row["grade"]:
            return
        grade, scale = row["grade"][:60], self._scales.of(course)
        if (outcome := self._outcome(row, course)) in ("failed", "withdrawn"):
            message = (
                f'The grade {grade} means "{outcome}", but the status counts, so it is a pass.'
            )
            report.note_once((outcome, grade), row.at("grade"), message)
        elif scale and not outcome and status == "passed":
            code = self._keys.courses.spelling(row["course"])
            message = f"{grade} is not on the scale of {code}, so it meets no minimum grade."
            report.note_once((scale.node, grade), row.at("grade"), message)
