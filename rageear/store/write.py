"""The one write path: every change is reasoned over, validated, embedded and published whole."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pyoxigraph import Store

from rageear import languages, validation
from rageear.curriculum import satisfiability
from rageear.curriculum.rules import RULE_PROPERTIES
from rageear.encoding import models
from rageear.errors import InvalidData, ModelError, Problem, StoreError
from rageear.retrieval.build import Touched, build_index
from rageear.retrieval.embedder import Embedder
from rageear.retrieval.segment import Vectors
from rageear.store.dataset import Dataset
from rageear.store.draft import Draft
from rageear.store.problems import describe, explain
from rageear.store.snapshot import Snapshot
from rageear.store.versions import Versions, link_tree
from rageear.vocabulary import MANAGED_GRAPHS, RG, Node

_WORTH_COMPACTING = 50_000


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
    try:
        with versions.writing() as scratch:
            base = Snapshot(versions.current()) if versions.numbers() else None
            draft = Draft(scratch / "work", base)
            edit(draft)
            _check(draft)
            changes = draft.dataset.changes
            added, removed = (
                sum(quad.graph_name not in MANAGED_GRAPHS for quad in quads)
                for quads in (changes.added, changes.removed)
            )
            if not (changes or draft.must_publish):
                return Outcome(None, 0, 0)
            touched = _touched(draft)
            _check_languages(draft, touched, dry_run=dry_run)
            if dry_run:
                return Outcome(None, added, removed)
            folder = scratch / "version"
            folder.mkdir()
            embedder = _write_index(draft, touched, folder / "index", versions.root)
            draft.schema.save(folder)
            _write_graph(draft, folder / "graph")
            manifest = versions.publish(folder, replace(draft.manifest, summary=summary))
            if embedder:
                embedder.published()
            return Outcome(manifest.number, added, removed, embedder.embedded if embedder else 0)
    except OSError as error:
        raise StoreError(f"The store at {versions.root} cannot be written: {error}") from error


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


def _write_index(draft: Draft, touched: Touched, folder: Path, root: Path) -> Embedder | None:
    base = draft.base
    if base and not (touched or draft.rebuild_index):
        link_tree(base.version.folder / "index", folder)
        return None

    def embed(texts: Sequence[str]) -> Iterator[Vectors]:
        return (draft.embed or draft.encoder().passages)(texts)

    known = base.index if base and draft.reuse_vectors else None
    embedder = Embedder(root, draft.manifest.fingerprint, embed, known)
    old = None if draft.rebuild_index else known
    layout = build_index(folder, draft.dataset, old, touched, embedder)
    counts = {
        "courses": len(layout.courses),
        "lessons": len(set().union(*layout.courses.values())),
        "chunks": sum(stop - start for _, start, stop in layout.lessons.values()),
    }
    draft.manifest = replace(draft.manifest, counts=counts)
    return embedder


def _write_graph(draft: Draft, folder: Path) -> None:
    """Publish a checkpoint, since Oxigraph cannot be told to close the working copy."""
    store = draft.dataset.store
    if draft.copy_afresh:
        old, store = store, Store(folder.parent.with_name("fresh"))
        store.bulk_extend(old)
        for graph in old.named_graphs():
            store.add_graph(graph)
    store.flush()  # a checkpoint silently lacks what was not flushed
    if draft.copy_afresh or len(draft.dataset.changes) > _WORTH_COMPACTING:
        store.optimize()
    store.backup(folder)
