"""Apply an import's sources to a draft. Every problem is reported before the model is fetched."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from rageear import languages
from rageear.encoding import models
from rageear.errors import InputError
from rageear.ingest import courses
from rageear.ingest.keys import Keys
from rageear.ingest.kinds import COURSES, LESSONS, PLANS, RESULTS, STUDENTS, Kind
from rageear.ingest.ledger import Ledger
from rageear.ingest.lessons import Lessons
from rageear.ingest.merge import RDF_KIND, Batch, Merge
from rageear.ingest.plans import plan_records
from rageear.ingest.rdf_files import rdf_records
from rageear.ingest.rdf_schema import load_schema
from rageear.ingest.records import Record
from rageear.ingest.removal import remove_stale
from rageear.ingest.report import ImportOptions, ImportReport
from rageear.ingest.rules import Rules
from rageear.ingest.scales import Scales
from rageear.ingest.sources import Sources
from rageear.ingest.students import result_record, student_record
from rageear.ingest.succession import remember_catalogues
from rageear.ingest.tables import Row
from rageear.rdf import iris
from rageear.rdf.vocabulary import RDF, RG
from rageear.writing.draft import Draft


def apply_sources(
    draft: Draft, sources: Sources, options: ImportOptions, report: ImportReport
) -> None:
    _check_store(draft, options)
    # RDF goes first, so that tables can refer to the courses in it.
    data = load_schema(draft, sources.rdf_files, options, report)
    merge, base_iri = Merge(draft, options, report), draft.manifest.base_iri
    for path, quads in data.items():
        with report.reading(path.name):
            records = rdf_records(quads, path.name, draft.schema.single_valued, base_iri)
            merge.apply(Batch(RDF_KIND, path), records, len(records))
    lessons = _Tables(draft, sources, options, report).merge_all_but_lessons(merge)
    report.raise_problems()

    if options.model and not (draft.manifest.model and draft.manifest.model_was_chosen):
        draft.use_model(models.canonical_name(options.model), chosen=True)
    if lessons:
        draft.ensure_model(partial(_languages, draft))
    for source, own in lessons.items():
        merge.apply(Batch(LESSONS.name, source), own, len(own))
    merge.finish()
    if options.replace:
        remove_stale(draft, merge.batches, options, report)
        report.raise_problems()
    remember_catalogues(Ledger(draft), merge.batches)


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


def _languages(draft: Draft) -> Iterator[str]:
    for course in draft.dataset.subjects(RDF.type, RG.Course):
        yield from languages.of_course(draft.dataset, course)


class _Tables:
    def __init__(
        self, draft: Draft, sources: Sources, options: ImportOptions, report: ImportReport
    ) -> None:
        self._sources = sources
        self._options = options
        self._keys = Keys(draft.dataset, draft.manifest.base_iri, report, complete=sources.complete)
        self._lessons = Lessons(self._keys, options, lambda text: draft.encoder().overflow(text))

    def merge_all_but_lessons(self, merge: Merge) -> dict[Path, list[Record | None]]:
        """Return the lessons, whose chunks need the model, which the courses' languages pick."""
        if not self._sources.tables:
            return {}
        keys = self._keys
        rows = [row for own in self._rows(COURSES).values() for row in own]
        courses.declare(rows, keys)
        scales = Scales(rows, keys)
        rules = Rules(keys, scales)
        lessons = {s: [*map(self._lessons.record, own)] for s, own in self._rows(LESSONS).items()}
        self._lessons.number_the_rest()

        def merge_kind(kind: Kind, read: Callable[[list[Row]], Iterable[Record | None]]) -> None:
            for source, own in self._rows(kind).items():
                merge.apply(Batch(kind.name, source), read(own), len(own))

        merge_kind(COURSES, lambda own: (self._course(rules, row) for row in own))
        merge_kind(PLANS, lambda own: plan_records(own, keys))
        merge_kind(STUDENTS, lambda own: (student_record(row, keys) for row in own))
        merge_kind(RESULTS, lambda own: (result_record(row, keys, scales) for row in own))
        if keys.external:
            codes = ", ".join(sorted(keys.external))
            keys.report.note("", f"These have no row, so they are external courses: {codes}.")
        return lessons

    def _rows(self, kind: Kind) -> dict[Path, list[Row]]:
        """By the file or folder that the user named. A row without its key is reported already."""
        rows: dict[Path, list[Row]] = {}
        for table in self._sources.tables:
            if table.kind is kind:
                keyed = (row for row in table.rows if row[kind.required[0]])
                rows.setdefault(table.source, []).extend(keyed)
        return rows

    def _course(self, rules: Rules, row: Row) -> Record | None:
        record = courses.course_record(row, self._keys, rules)
        if record and not row["language"] and not self._keys.report.problems:
            if self._keys.value(record.node, RG.language) and not self._options.replace:
                record.guess(RG.language, [])
            else:
                courses.guess_language(record, row, self._lessons.speech(record.node))
        return record
