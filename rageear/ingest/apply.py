"""Apply an import's inputs to a draft. Every problem is reported before the model is fetched."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

from rageear import languages
from rageear.encoding import models
from rageear.errors import InputError
from rageear.ingest.merging.merge import Merge
from rageear.ingest.merging.removal import remove_dropped
from rageear.ingest.readers.inputs import Inputs
from rageear.ingest.readers.kinds import (
    COURSES,
    LESSONS,
    PLANS,
    RESULTS,
    RULES,
    STUDENTS,
    TERMS,
    Kind,
)
from rageear.ingest.readers.parts import Row
from rageear.ingest.records import courses, resources
from rageear.ingest.records.explanations import interpretation_record, term_record
from rageear.ingest.records.extensions import load_schema
from rageear.ingest.records.keys import Keys
from rageear.ingest.records.lessons import Lessons
from rageear.ingest.records.plans import plan_records
from rageear.ingest.records.record import Record
from rageear.ingest.records.results import ResultRecords
from rageear.ingest.records.rules import RuleColumns, named_in_wording
from rageear.ingest.records.scales import Scales
from rageear.ingest.records.students import student_record
from rageear.ingest.report import ImportOptions, ImportReport
from rageear.ingest.rules.interpretations import Interpretations
from rageear.ingest.rules.rereading import reread
from rageear.rdf import iris
from rageear.rdf.vocabulary import RDF, RG, Node
from rageear.store.claims import EXPORT_KIND, RDF_KIND, WORDING_KIND, Author
from rageear.wording.vocabulary import Vocabulary
from rageear.writing.draft import Draft


def apply_inputs(
    draft: Draft, inputs: Inputs, options: ImportOptions, report: ImportReport
) -> None:
    _check_store(draft, options)
    # RDF goes first, so that tables can refer to the courses in it.
    described = _rdf_records(draft, inputs, options, report)
    fields = draft.schema.fields.values()
    inputs.read_columns({field.name: field.other_headers for field in fields}, report)
    merge = Merge(draft, options, report)
    for path, source in inputs.paths.items():
        if source.startswith("/"):
            merge.ledger.sources.expect(source, source)
        merge.ledger.sources.expect(path, source)
    for author, records in described.items():
        merge.apply(author, records.values(), len(records))
        draft.rdf_sources.add(author.source)
    tables = _Tables(merge, inputs)
    lessons = tables.merge_all_but_lessons()
    report.raise_problems()

    if options.model and not (draft.manifest.model and draft.manifest.model_was_chosen):
        draft.use_model(models.canonical_name(options.model), chosen=True)
    if lessons:
        draft.ensure_model(partial(_languages, draft))
    for source, own in lessons.items():
        merge.apply(Author(source, LESSONS.name), own, len(own))
    if options.replace:
        for path, source in inputs.paths.items():
            if path.is_dir():  # its last RDF file may have been deleted
                merge.given.setdefault(Author(source, RDF_KIND), set())
        for author in [author for author in merge.given if author.kind == COURSES.name]:
            merge.given[author._replace(kind=WORDING_KIND)] = merge.given[author]
        remove_dropped(merge, merge.given)
        report.raise_problems()
    merge.finish()
    reread(merge, tables.worded, tables.keys.external)
    report.raise_problems()


def _check_store(draft: Draft, options: ImportOptions) -> None:
    manifest = draft.manifest
    if options.model and manifest.model not in {None, models.canonical_name(options.model)}:
        raise InputError(
            f"This store's model is {manifest.model}. Change it with `rageear reindex --model "
            f"{options.model}`, or leave --model out. Nothing was changed."
        )
    if options.base_iri and (base_iri := iris.checked_base(options.base_iri)) != manifest.base_iri:
        if manifest.counts.get("courses") or draft.dataset.has(None, RG.studentId, private=True):
            raise InputError(
                f"This store's base IRI is {manifest.base_iri}. Move it with `rageear rebase "
                f"{base_iri}`, or leave --base-iri out. Nothing was changed."
            )
        draft.manifest, draft.must_publish = replace(manifest, base_iri=base_iri), True


def _languages(draft: Draft) -> Iterable[str]:
    courses = draft.dataset.subjects(RDF.type, RG.Course)
    return (tag for _, tag in languages.of_courses(draft.dataset, courses))


def _rdf_records(
    draft: Draft, inputs: Inputs, options: ImportOptions, report: ImportReport
) -> dict[Author, dict[Node, Record]]:
    files = load_schema(
        draft, {f.path: source for source, f in inputs.rdf_files()}, options, report
    )
    is_empty = not any(table.rows for _, table in inputs.tables())
    if (
        is_empty
        and not (options.replace and draft.base)
        and not any(f.quads or f.extensions or f.base_iri for f in files.values())
        and not report.problems
    ):
        names = ", ".join(path.name for path in inputs.paths)
        report.refuse(names, "there is nothing to import: no row of a table, and no RDF statement")
    records: defaultdict[Author, dict[Node, Record]] = defaultdict(dict)
    for path, file in files.items():
        author = Author(inputs.paths[path], EXPORT_KIND if file.base_iri else RDF_KIND)
        with report.reading(path.name):
            single, base_iri = draft.schema.single_valued, draft.manifest.base_iri
            resources.add_records(records[author], file.quads, path.name, single, base_iri)
    return records


class _Tables:
    def __init__(self, merge: Merge, inputs: Inputs) -> None:
        draft = merge.draft
        self._merge = merge
        self._inputs = inputs
        self._fields = draft.schema.fields
        self.worded: set[Node] = set()
        self.keys = keys = Keys(draft.dataset, draft.manifest.base_iri, merge.report)
        self._lessons = defaultdict[str, Lessons](
            lambda: Lessons(
                keys, merge.ledger, merge.options, lambda text: draft.encoder().overflow(text)
            )
        )

    def merge_all_but_lessons(self) -> dict[str, list[Record | None]]:
        """Return the lessons, whose chunks need the model, which the courses' languages pick."""
        if not any(self._inputs.tables()):
            return {}
        keys, merge = self.keys, self._merge
        rows = [row for _, own in self._rows(COURSES) for row in own]
        merge.admit(courses.declare(rows, keys))
        scales = Scales(rows, keys)
        rules = RuleColumns(keys, scales)
        lessons = {}
        for source, own in self._rows(LESSONS):
            lessons[source] = [*map(self._lessons[source].record, own)]
            self._lessons[source].number_the_rest()

        def merge_kind(kind: Kind, read: Callable[[list[Row]], Iterable[Record | None]]) -> None:
            for source, own in self._rows(kind):
                merge.apply(Author(source, kind.name), read(own), len(own))

        records = courses.CourseRecords(rows, keys, self._fields, rules, self._speech)
        merge_kind(COURSES, lambda own: map(records.record, own))
        merge_kind(RULES, lambda own: (interpretation_record(row, keys) for row in own))
        merge_kind(TERMS, lambda own: (term_record(row, keys) for row in own))
        self._declare_worded(rows)
        merge_kind(PLANS, lambda own: plan_records(own, keys))
        merge_kind(STUDENTS, lambda own: (student_record(row, keys) for row in own))
        merge_kind(RESULTS, lambda own: map(self._results(scales).record, own))
        self.worded = rules.worded
        return lessons

    def _declare_worded(self, courses: list[Row]) -> None:
        """Plans and results may name an external course that wording is yet to make."""
        rows = [row for kind in (PLANS, RESULTS) for _, own in self._rows(kind) for row in own]
        codes = {row[column] for row in rows for column in ("course", "counts_as")} - {""}
        unknown = {code for code in codes if not self.keys.courses.spelling(code)}
        for code in named_in_wording(unknown, courses):
            self._merge.edits.rely_on(self.keys.named_course(code)[1])

    def _results(self, scales: Scales) -> ResultRecords:
        own_words = Interpretations(self.keys.dataset).definitions
        return ResultRecords(self.keys, scales, Vocabulary(own_words))

    def _rows(self, kind: Kind) -> Iterator[tuple[str, list[Row]]]:
        """By source. A row without its key is reported already."""
        rows: defaultdict[str, list[Row]] = defaultdict(list)
        for source, table in self._inputs.tables():
            if table.kind is kind:
                rows[source] += (row for row in table.rows if row[kind.required[0]])
        for source, own in rows.items():
            self.keys.source = source
            yield source, own

    def _speech(self, course: Node) -> Iterator[str]:
        return (text for lessons in self._lessons.values() for text in lessons.speech(course))
