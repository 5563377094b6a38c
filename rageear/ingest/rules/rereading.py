"""Bring the rules up to date with the wording that tables have given.

All wordings are read again, since a new code, title or definition may change what any one means.
"""

from collections.abc import Iterable, Set
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pyoxigraph import NamedNode

from rageear.errors import InvalidData, LimitError
from rageear.ingest.merging.merge import Merge
from rageear.ingest.records.keys import Keys
from rageear.ingest.report import ImportOptions, ImportReport
from rageear.ingest.rules.catalogue import Catalogue, Read
from rageear.ingest.rules.claiming import CourseClaims
from rageear.ingest.rules.easing import TableRules, ease
from rageear.ingest.rules.grades import Grades
from rageear.ingest.rules.interpretations import TEXTS
from rageear.progress import track
from rageear.rdf.vocabulary import RDF, RDFS, RG, Node
from rageear.store.claims import EXPORT_KIND
from rageear.text import counted, natural_order
from rageear.wording.expression import alongside, with_passes
from rageear.wording.normal_form import Prerequisites, normal_form
from rageear.writing.draft import Draft

_BEARING = {
    *(*TEXTS, RG.code, RG.wording, RG.meaning, RG.forCourse, RG.gradeScale, RG.requiresCredits),
    *(RG.requires, RG.optionCourse, RG.corequisite, RG.excludes, RG.notAfter, RG.equivalentTo),
}
_MOST_LISTED = 20
_LAPSED = "Its wording has changed"


def after_an_edit(draft: Draft) -> None:
    """For a write that has changed interpretations, and is no import."""
    report = ImportReport()
    reread(Merge(draft, ImportOptions(), report))
    report.raise_problems()
    draft.notes += map(str, [*report.notes, *report.conflicts])


def reread(merge: Merge, stated: Set[Node] = frozenset(), external: Iterable[str] = ()) -> None:
    """This import has rule columns for the ``stated`` courses, and has made the ``external``."""
    draft, dataset, report = merge.draft, merge.draft.dataset, merge.report
    draft.has_read_wordings = True
    changes = list(dataset.changes)
    bearing = {q.subject for q in changes if q.predicate in _BEARING or _is_title(draft, q)}
    if not (stated or bearing):
        return
    with suppress(InvalidData):  # the write is checked whole
        draft.settle()
    claims = {}
    for course in set(dataset.subjects(RDF.type, RG.Course)):
        own = CourseClaims(merge, course, merge.ledger.get(course), is_stated=course in stated)
        if own.source and not own.is_migrated and dataset.has(course, RG.code):
            claims[course] = own
    keys = Keys(dataset, draft.manifest.base_iri, report)
    if claims or dataset.has(None, RG.meaning):
        wordings = {course: own.wording for course, own in claims.items()}
        catalogue = Catalogue(dataset, wordings)
        reads = {c: catalogue.read(c) for c in track(wordings, len(wordings), "Reading rules")}
        _check_interpretations(merge, catalogue, reads, bearing)
        grades, tables = Grades(keys, reads.values()), {}
        for course, read in sorted(reads.items(), key=lambda pair: pair[1].code):
            grades.settle(read)
            tables[course] = _rules(read, claims[course], catalogue, keys)
            tables[course].outranked = claims[course].outranked(has_changed=course in bearing)
        ease(dataset, tables)
        for course, rules in tables.items():
            _show_doubts(rules, reads[course], catalogue.interpretations.corrected.get(course))
            claims[course].write(rules, keys, grades)
        merge.flush()
        merge.add_support()
        _note_doubts(report, [rules for course, rules in tables.items() if course in stated])
    _note_external(report, {*external, *keys.external})


def _is_title(draft: Draft, quad: Any) -> bool:
    return quad.predicate == RDFS.label and draft.dataset.has(quad.subject, RG.code)


def _check_interpretations(
    merge: Merge, catalogue: Catalogue, reads: dict[Node, Read], changed: Set[object]
) -> None:
    """An export has its rules with it, as they were read."""
    report = merge.report
    exported = set[Node]().union(*(n for a, n in merge.given.items() if a.kind == EXPORT_KIND))
    for one in catalogue.interpretations.all:
        if one.node in changed and one.node not in exported:
            origin, code = merge.draft.origins.get(one.node), catalogue.codes.get(one.course, "")
            name = f"course {code}" if one.course else f'"{one.wording[:60]}"'
            where = f"{origin.place}, {name}" if origin else name
            read = reads.get(one.course) if one.course else None
            if one.course and not (
                read and catalogue.interpretations.correction(one.course, read.wording) == one
            ):
                message = (
                    "No table has given the course this wording, so the correction has no effect."
                )
                report.note(where, f"{message} Import the courses, and write the sheet anew.")
            elif fault := catalogue.fault(one):
                report.refuse(where, fault)


def _rules(read: Read, claims: CourseClaims, catalogue: Catalogue, keys: Keys) -> TableRules:
    def spelt(code: str) -> str:
        keys.named_course(code)
        return keys.courses.spelling(code) or code

    def listed(predicate: NamedNode) -> set[str]:
        return set(filter(None, map(catalogue.codes.get, claims.given(predicate))))

    rule = with_passes(read.rule, lambda one: replace(one, code=spelt(one.code)))
    if not read.is_corrected:  # a course in both columns may be taken before or alongside
        rule = alongside(rule, {*listed(RG.corequisite), *map(spelt, read.corequisites)})
    try:
        form = normal_form(rule)
    except LimitError as error:
        form, read.doubts = Prerequisites(), [str(error)]
    stated = max((float(number.value) for number in claims.given(RG.requiresCredits)), default=0)
    return TableRules(
        code=read.code,
        groups=form.groups,
        credits=form.credits if form.credits > stated else 0,
        corequisites={*form.corequisites, *listed(RG.corequisite)} - {read.code},
        excludes={*map(spelt, read.excludes), *listed(RG.excludes)},
        not_after=set(map(spelt, read.not_after)),
        to_check=form.to_check,
        doubts=read.doubts,
        is_corrected=read.is_corrected,
    )


def _show_doubts(rules: TableRules, read: Read, correction: str | None) -> None:
    """Students see the whole of a doubtful wording as something to check."""
    if read.is_confirmed:
        rules.doubts = []
    elif rules.doubts and any(read.wording):
        rules.to_check = list(read.wording.parts())
    if correction and any(read.wording) and not (read.is_corrected or read.is_confirmed):
        rules.doubts.append(f'{_LAPSED}, so the correction "{correction}" has lapsed.')


def _note_doubts(report: ImportReport, stated: list[TableRules]) -> None:
    """A correction that has lapsed is named first."""
    doubts = [(rules.code, doubt) for rules in stated for doubt in rules.doubts[-1:]]
    if doubts:
        code, doubt = max(doubts, key=lambda pair: pair[1].startswith(_LAPSED))
        report.note(
            "",
            f"The rules of {counted(len(doubts), 'course')} are in doubt, and `rageear rules` "
            f"lists them. One is {code}: {doubt}",
        )


def _note_external(report: ImportReport, codes: set[str]) -> None:
    if codes:
        listed = ", ".join(sorted(codes, key=natural_order)[:_MOST_LISTED])
        if (more := len(codes) - _MOST_LISTED) > 0:
            listed += f" and {more:,} more, which `rageear query external-prerequisites` lists"
        report.note("", f"These have no row, so they are external courses: {listed}.")
