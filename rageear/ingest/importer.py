"""Import files: read them all and report every problem, and only then change the draft."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from urllib.parse import unquote

from pyoxigraph import NamedNode, Quad, Triple

from rageear import iris, languages
from rageear.encoding import models
from rageear.errors import InputError
from rageear.export import EXTENSION_GRAPHS
from rageear.ingest import courses, students
from rageear.ingest.folders import Sources
from rageear.ingest.keys import Keys
from rageear.ingest.lessons import Lessons
from rageear.ingest.merge import Batch, Merge
from rageear.ingest.rdf_files import rdf_records, read_rdf
from rageear.ingest.records import Record, Slot
from rageear.ingest.removal import remove_stale
from rageear.ingest.report import ImportOptions, ImportReport
from rageear.ingest.rules import Scales
from rageear.ingest.tables import KINDS, Row, Table, check_columns
from rageear.schema import split_schema
from rageear.store.draft import Draft
from rageear.vocabulary import RDF, RG


def import_into(
    draft: Draft, paths: Iterable[Path], options: ImportOptions, report: ImportReport
) -> None:
    check_columns(options)
    _check_store(draft, options)
    sources = Sources()
    for path in dict.fromkeys(paths):
        with report.reading(str(path)):
            sources.add(path, options, report)
    merge = Merge(draft, options, report)

    # RDF goes first, so that tables can refer to the courses in it.
    from_rdf = _rdf_batches(draft, sources.rdf_files, options, report)
    merge.apply(from_rdf)
    from_tables = _table_batches(draft, sources.tables, options, report)
    report.raise_problems()

    if options.model:
        draft.use_model(models.canonical_name(options.model), chosen=True)
    if from_tables:
        draft.ensure_model(partial(_languages, draft, from_tables))
    merge.apply(from_tables)
    if options.replace:
        remove_stale(draft, from_rdf + from_tables, options, report)
        report.raise_problems()


def _check_store(draft: Draft, options: ImportOptions) -> None:
    manifest = draft.manifest
    if options.model and manifest.model not in {None, models.canonical_name(options.model)}:
        raise InputError(
            f"This store's model is {manifest.model}. Change it with `rageear reindex --model "
            f"{options.model}`, or leave --model out. Nothing was changed."
        )
    if options.base_iri and (base_iri := iris.checked_base(options.base_iri)) != manifest.base_iri:
        if manifest.counts.get("courses"):
            raise InputError(
                f"This store's base IRI is {manifest.base_iri}. Move it with `rageear rebase "
                f"{base_iri}`, or leave --base-iri out. Nothing was changed."
            )
        draft.manifest, draft.must_publish = replace(manifest, base_iri=base_iri), True


def _rdf_batches(
    draft: Draft, paths: Sequence[Path], options: ImportOptions, report: ImportReport
) -> list[Batch]:
    extensions: list[tuple[str, list[Triple]]] = []
    data: dict[Path, list[Quad]] = {}
    for path in paths:
        with report.reading(path.name):
            data[path], found = _split(read_rdf(path, draft.manifest.base_iri), path.name)
            extensions += found
    _extend_schema(draft, extensions, report)
    batches = []
    for path, quads in data.items():
        if not (draft.base or options.base_iri):
            _adopt_base_iri(draft, quads)
        with report.reading(path.name):
            records = rdf_records(quads, path.name, draft.schema.single_valued)
            batches.append(Batch("rdf", path, records))
    return batches


def _split(quads: list[Quad], name: str) -> tuple[list[Quad], list[tuple[str, list[Triple]]]]:
    """A file's data, and its extensions: those that an export names, and its own axioms."""
    extensions: dict[str, list[Triple]] = {}
    data = []
    for quad in quads:
        graph = quad.graph_name
        if isinstance(graph, NamedNode) and graph.value.startswith(EXTENSION_GRAPHS):
            key = unquote(graph.value.removeprefix(EXTENSION_GRAPHS))
            extensions.setdefault(key, []).append(quad.triple)
        else:
            data.append(quad)
    axioms, _ = split_schema([quad.triple for quad in data])
    if axioms:
        extensions.setdefault(name, []).extend(axioms)
        left_out = set(axioms)
        data = [quad for quad in data if quad.triple not in left_out]
    return data, list(extensions.items())


def _extend_schema(
    draft: Draft, extensions: list[tuple[str, list[Triple]]], report: ImportReport
) -> None:
    before = draft.schema
    while extensions:  # one extension may import another that comes later
        failed = []
        for name, triples in extensions:
            try:
                draft.schema = draft.schema.with_extension(triples, name)
            except InputError as error:
                failed.append((name, triples, error))
        if len(failed) == len(extensions):
            for name, _, cause in failed:
                report.refuse(name, str(cause))
            return
        extensions = [(name, triples) for name, triples, _ in failed]
    for key, triples in draft.schema.extensions.items():
        old = before.extensions.get(key)
        if old is None or set(old) != set(triples):
            (report.added if old is None else report.updated)["extension"] += 1
            report.changes.append(f"{'add' if old is None else 'update'} the extension {key}")
    if draft.schema.digest != before.digest:
        for part in [*draft.schema.slow_parts(), *draft.schema.inert_parts()]:
            report.note("", part)


def _adopt_base_iri(draft: Draft, quads: list[Quad]) -> None:
    """A new store that is filled from an export takes that store's base IRI."""
    bases = {
        quad.subject.value.removesuffix(own)  # type: ignore[union-attr]
        for quad in quads
        if quad.predicate == RG.code
        and quad.subject.value.endswith(own := iris.path("course", quad.object.value))  # type: ignore[union-attr]
    }
    if len(bases) == 1 and (base := bases.pop()).startswith("http") and base.endswith("/"):
        draft.manifest = replace(draft.manifest, base_iri=base)


def _table_batches(
    draft: Draft, tables: Sequence[Table], options: ImportOptions, report: ImportReport
) -> list[Batch]:
    keys = Keys(draft.dataset, draft.manifest.base_iri, report)
    rows = {kind: [row for t in tables if t.kind.name == kind for row in t.rows] for kind in KINDS}
    for register, kind, column in (
        (keys.courses, "courses", "code"),
        (keys.plans, "plans", "plan"),
        (keys.students, "students", "id"),
    ):
        for row in rows[kind]:
            register.declare(row[column])
    scales = Scales(rows["courses"], keys)
    lessons = Lessons(keys, options.encoding, lambda text: draft.encoder().overflow(text))
    described: list[tuple[Record, Row]] = []

    def course_record(row: Row) -> Record | None:
        if record := courses.course_record(row, keys, scales):
            described.append((record, row))
        return record

    readers: dict[str, Callable[[list[Row]], Iterable[Record | None]]] = {
        "courses": partial(map, course_record),
        "lessons": partial(map, lessons.record),
        "plans": partial(students.plan_records, keys=keys),
        "students": partial(map, partial(students.student_record, keys=keys)),
        "results": partial(map, partial(students.result_record, keys=keys, scales=scales)),
    }
    batches = []
    for kind, read in readers.items():
        for source in dict.fromkeys(t.source for t in tables if t.kind.name == kind):
            own = [row for row in rows[kind] if row.table.source == source]
            batches.append(Batch(kind, source, [record for record in read(own) if record]))
    for record, row in described:
        if not row["language"] and (options.replace or not keys.value(record.node, RG.language)):
            courses.identify_language(record, row, lessons.speech)
    draft.dataset.remove(courses.no_longer_external(record for record, _ in described))
    return batches


def _languages(draft: Draft, batches: Sequence[Batch]) -> Iterable[str]:
    for course in draft.dataset.subjects(RDF.type, RG.Course):
        yield from languages.of_course(draft.dataset, course)
    for field in (f for batch in batches for record in batch.records for f in record.fields):
        if field.slot == Slot.of(RG.language) and not callable(field.triples):
            yield from (triple.object.value for triple in field.triples)  # type: ignore[union-attr]
