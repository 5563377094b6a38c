"""The one write path: every change is reasoned over, validated, embedded and published whole."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rageear import languages, validation
from rageear.curriculum import satisfiability
from rageear.curriculum.rules import RULE_PROPERTIES
from rageear.encoding import models
from rageear.errors import InvalidData, ModelError, Problem
from rageear.retrieval.build import Touched, build_index
from rageear.retrieval.embedder import Embedder, Known
from rageear.retrieval.segment import Vectors
from rageear.store import checksums, graph_files
from rageear.store.checksums import Checksums
from rageear.store.dataset import Dataset
from rageear.store.draft import Draft
from rageear.store.problems import describe, explain
from rageear.store.salvage import intact_vectors
from rageear.store.snapshot import Snapshot, damaged_graph
from rageear.store.versions import GO_BACK, DamagedVersion, Versions, is_derived, link_tree
from rageear.vocabulary import MANAGED_GRAPHS, RG, Node

_WORTH_COMPACTING = 50_000
_MOST_SMALL_TABLES = 100
_SLACK_BYTES = 2**22


@dataclass(frozen=True)
class Outcome:
    """What a write did or, in a dry run, would do."""

    version: int | None
    """The version that it published; None if nothing changed, or in a dry run."""
    added: int
    removed: int
    """Asserted triples, not counting what is inferred from them."""
    embedded: int = 0


def write(
    versions: Versions, summary: str, edit: Callable[[Draft], None], *, dry_run: bool = False
) -> Outcome:
    """Let ``edit`` change a draft of the current version, and publish it if it is valid.

    Raises :class:`InvalidData` otherwise. Whatever is raised, the store is as it was.
    ``summary`` goes in the history, which must not name a student.
    """
    with versions.writing() as scratch:
        try:
            # In a call of its own, so that the draft is closed before its files are deleted.
            return _write(versions, scratch, summary, edit, dry_run=dry_run)
        except (OSError, RuntimeError) as error:  # Oxigraph's, for damage and a full disk alike
            if versions.numbers() and not all(
                map(is_derived, checksums.damaged(versions.current().folder))
            ):
                raise damaged_graph(versions.current(), error) from error
            raise


def _write(
    versions: Versions, scratch: Path, summary: str, edit: Callable[[Draft], None], *, dry_run: bool
) -> Outcome:
    draft = Draft(scratch / "work", Snapshot(versions.current()) if versions.numbers() else None)
    edit(draft)
    _check(draft)
    changes = draft.dataset.changes
    if not (changes or draft.must_publish):
        return Outcome(None, 0, 0)
    added, removed = (
        sum(quad.graph_name not in MANAGED_GRAPHS for quad in quads)
        for quads in (changes.added, changes.removed)
    )
    touched = _touched(draft)
    _check_languages(draft, touched, dry_run=dry_run)
    if dry_run:
        return Outcome(None, added, removed)
    folder = scratch / "version"
    folder.mkdir()
    with closing(_embedder(versions, draft, touched)) as embedder:
        _write_index(draft, touched, embedder, folder / "index")
        draft.schema.save(folder)
        _write_graph(draft, folder / "graph")
        manifest = replace(draft.manifest, summary=summary, added=added, removed=removed)
        manifest = versions.publish(folder, manifest, _taken_over(draft, folder))
        embedder.published()
    return Outcome(manifest.number, added, removed, embedder.embedded)


def _check(draft: Draft) -> None:
    inconsistencies: list[Problem] = []
    try:
        draft.settle()
    except InvalidData as error:
        inconsistencies = error.problems  # a shape may say the same thing in plainer words
    dataset = draft.dataset
    same_schema = draft.base and draft.base.manifest.schema_digest == draft.schema.digest
    if same_schema and not dataset.changes:
        report = None
    else:
        report = validation.validate(
            dataset, draft.schema, dataset.changes if same_schema else None
        )
    if report and not report.conforms:
        datasets: list[Dataset] = [dataset, draft.base.dataset] if draft.base else [dataset]
        violations = [result for result in report.results if result.severity == "Violation"]
        problems = {explain(result, datasets, draft.origins) for result in violations}
        raise InvalidData(sorted(problems), report.turtle())
    refusals = inconsistencies or draft.undeleted()
    if not refusals and any(quad.predicate in RULE_PROPERTIES for quad in dataset.changes):
        refusals = satisfiability.problems(dataset)
    if refusals:
        raise InvalidData(refusals)


def _touched(draft: Draft) -> Touched:
    if draft.rebuild_index or not draft.manifest.model:
        return Touched.everything(draft.dataset)
    return Touched.by(draft.dataset.changes, draft.dataset)


def _check_languages(draft: Draft, touched: Touched, *, dry_run: bool) -> None:
    """Pick a model if there is none, and keep other languages from one picked for English."""
    dataset = draft.dataset
    if touched and not dry_run:
        draft.ensure_model(lambda: (tag for _, tag in _languages(dataset, touched.courses)))
    if draft.manifest.model != models.ENGLISH_MODEL or draft.manifest.model_was_chosen:
        return
    relabelled: Any = (quad.subject for quad in dataset.changes if quad.predicate == RG.language)
    courses = touched.courses.union(
        relabelled, *(dataset.subjects(RG.hasLesson, lesson) for lesson in touched.lessons)
    )
    foreign = sorted(
        f"{describe(course, [dataset])} ({tag})"
        for course, tag in _languages(dataset, courses)
        if not models.is_english(tag)
    )
    if foreign:
        raise ModelError(
            f"This store's model, {models.ENGLISH_MODEL}, reads English only, and so would not "
            f"find {', '.join(foreign[:10])}. Change it first with `rageear reindex --model "
            f"{models.MULTILINGUAL_MODEL}`. Nothing was changed."
        )


def _languages(dataset: Dataset, courses: Iterable[Node]) -> Iterator[tuple[Node, str]]:
    return ((course, tag) for course in courses for tag in languages.of_course(dataset, course))


def _embedder(versions: Versions, draft: Draft, touched: Touched) -> Embedder:
    def embed(texts: Sequence[str]) -> Iterator[Vectors]:
        return (draft.embed or draft.encoder().passages)(texts)

    known: list[Known] = []
    if draft.rebuild_index:
        known = intact_vectors(versions, draft.manifest.fingerprint)
    elif touched and draft.base:
        index = draft.base.index
        known = [(segment.keys, segment.vectors) for segment in index.segments]
        known.append((index.course_keys, index.course_vectors))
    return Embedder(versions.root, draft.manifest.fingerprint, embed, known)


def _write_index(draft: Draft, touched: Touched, embedder: Embedder, folder: Path) -> None:
    base = None if draft.rebuild_index else draft.base
    if base and not touched:
        link_tree(base.version.folder / "index", folder)
        return
    old = base.index if base else None
    layout = build_index(folder, draft.dataset, old, touched, embedder, draft.encoder)
    counts = {
        "courses": len(layout.courses),
        "lessons": len(set().union(*layout.courses.values())),
        "chunks": sum(stop - start for _, start, stop in layout.lessons.values()),
    }
    draft.manifest = replace(draft.manifest, counts=counts)


def _write_graph(draft: Draft, target: Path) -> None:
    """Copying afresh whenever the graph has doubled bounds the disk at a constant cost a write."""
    store, folder = draft.dataset.store, draft.folder
    sizes = graph_files.table_sizes(folder)
    swollen = 0 < 2 * draft.manifest.fresh_bytes < sum(sizes) - _SLACK_BYTES
    if afresh := draft.copy_afresh or swollen:
        folder = folder.with_name("fresh")
        store = graph_files.copy_afresh(store, folder)
    # RocksDB compacts in the background, but a writer seldom lives to see a long one end.
    behind = sum(size < _SLACK_BYTES for size in sizes) > _MOST_SMALL_TABLES
    if afresh or behind or len(draft.dataset.changes) > _WORTH_COMPACTING:
        store.flush()
        store.optimize()
    graph_files.checkpoint(store, folder, target)
    size = sum(graph_files.table_sizes(target))
    if afresh or not draft.manifest.fresh_bytes:
        draft.manifest = replace(draft.manifest, fresh_bytes=size)


def _taken_over(draft: Draft, folder: Path) -> Checksums:
    """The checksums of the files that the new version in ``folder`` shares with its base."""
    if not draft.base:
        return {}
    old, shared = draft.base.version.folder, {}
    for name, checksum in checksums.load(old).items():
        if checksums.same(old / name, folder / name):
            shared[name] = checksum
        elif _was_read(name, draft) and not checksums.is_intact(old / name, checksum):
            # What has been made from it would pass every later check.
            advice = "Run `rageear check --repair`." if is_derived(name) else GO_BACK
            raise DamagedVersion(f"{old / name} is damaged or missing. {advice}")
    return shared


def _was_read(file: str, draft: Draft) -> bool:
    """Unverified, that is: RocksDB checks its own files, and a rebuild checks what it salvages."""
    return not (file.startswith("graph/") or (draft.rebuild_index and is_derived(file)))
