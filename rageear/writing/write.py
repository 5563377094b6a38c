"""The one write path: every change is reasoned over, validated, embedded and published whole."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from rageear.curriculum.rules import RULE_PROPERTIES
from rageear.errors import InvalidData, Problem
from rageear.rdf.vocabulary import MANAGED_GRAPHS, PRIVATE, RG
from rageear.retrieval.touched import DIRECTORY, Touched
from rageear.snapshot import Snapshot, damaged_graph
from rageear.store import checksums
from rageear.store.checksums import Checksums
from rageear.store.disk import link_tree
from rageear.store.private_nodes import students_behind
from rageear.store.versions import GO_BACK, DamagedVersion, Versions, is_derived
from rageear.validation import validate
from rageear.writing import members, orphans
from rageear.writing.compaction import write_graph
from rageear.writing.draft import Draft
from rageear.writing.forgotten import check_marked_sources
from rageear.writing.language_policy import check_languages
from rageear.writing.problems import listed, refusal
from rageear.writing.upgrade import upgrade

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outcome:
    """What a write did or, in a dry run, would do."""

    version: int | None
    """The version that it published; None if nothing changed, or in a dry run."""
    added: int
    removed: int
    """Asserted triples, not counting what is inferred from them."""
    embedded: int = 0
    notes: Sequence[str] = ()
    """What a steward should know, such as that a deleted course's lessons are still there."""


def write(
    versions: Versions, summary: str, edit: Callable[[Draft], None], *, dry_run: bool = False
) -> Outcome:
    """Let ``edit`` change a draft of the current version, and publish it if it is valid.

    Raises :class:`InvalidData` otherwise. Whatever is raised, the store is as it was.
    ``summary`` goes in the history, which must not name a student.
    """
    with versions.writing() as scratch:
        try:
            with closing(Draft(scratch / "work", _latest(versions))) as draft:
                upgrade(draft)
                edit(draft)
                outcome = _finish(versions, draft, scratch / "version", summary, dry_run=dry_run)
        except (OSError, RuntimeError) as error:  # Oxigraph's, for damage and a full disk alike
            damaged = checksums.damaged(versions.current().folder) if versions.numbers() else []
            if not all(map(is_derived, damaged)):
                raise damaged_graph(versions.current(), error) from error
            raise
    for note in outcome.notes:
        log.warning("Note: %s", note)
    return outcome


def _latest(versions: Versions) -> Snapshot | None:
    return Snapshot(versions.current()) if versions.numbers() else None


def _finish(
    versions: Versions, draft: Draft, folder: Path, summary: str, *, dry_run: bool
) -> Outcome:
    members.mark_orphans(draft)
    _check(draft)
    check_marked_sources(draft)
    changes = draft.dataset.changes
    if not (changes or draft.must_publish or draft.privacy.homes.changed):
        return Outcome(None, 0, 0)
    added, removed = (
        sum(quad.graph_name not in MANAGED_GRAPHS for quad in quads)
        for quads in (changes.added, changes.removed)
    )
    touched = _touched(draft)
    check_languages(draft, touched, dry_run=dry_run)
    members.set_audiences(draft)
    notes = [*draft.notes, *orphans.notes(draft), *_hidden_nodes(draft)]
    if dry_run:
        return Outcome(None, added, removed, notes=notes)
    folder.mkdir()
    with _index(versions, draft, touched, folder / "index") as embedded:
        draft.schema.save(folder)
        write_graph(draft, folder / "graph")
        manifest = replace(draft.manifest, summary=summary, added=added, removed=removed)
        manifest = versions.publish(folder, manifest, _taken_over(draft, folder), _students(draft))
    return Outcome(manifest.number, added, removed, embedded, notes)


def _students(draft: Draft) -> set[str]:
    """Those whose records the write changes. An erasure must not leave the name behind."""
    private = [quad for quad in draft.dataset.changes if quad.graph_name == PRIVATE]
    if not private or (draft.base and draft.manifest.erasures != draft.base.manifest.erasures):
        return set()
    nodes = {q.subject for q in private} - {
        q.object for q in private if q.predicate == RG.hasResult
    }
    datasets = [draft.dataset, *([draft.base.dataset] if draft.base else [])]
    return {student for dataset in datasets for student in students_behind(dataset, nodes)}


def _hidden_nodes(draft: Draft) -> Iterator[str]:
    privacy = draft.privacy
    nodes = [n for n in draft.attached if privacy.nodes.role(n) and privacy.was_public(n)]
    if nodes:
        yield (
            "Only student records lead to these, so they are now private, and go when those "
            f"students are forgotten: {listed(nodes, [draft.dataset])}. To keep one public, link "
            "to it from public data."
        )


def _check(draft: Draft) -> None:
    inconsistencies: list[Problem] = []
    try:
        draft.settle()
    except InvalidData as error:
        inconsistencies = error.problems  # a shape may say the same thing in plainer words
    dataset = draft.dataset
    same_schema = draft.base and draft.base.manifest.schema_digest == draft.schema.digest
    if dataset.changes or not same_schema:
        report = validate(dataset, draft.schema, dataset.changes if same_schema else None)
        if not report.conforms:
            before = [draft.base.dataset] if draft.base else []
            raise refusal(report, [dataset, *before], draft.origins)
    refusals = inconsistencies or draft.undeleted()
    if not refusals and any(quad.predicate in RULE_PROPERTIES for quad in dataset.changes):
        from rageear.curriculum import satisfiability

        refusals = satisfiability.problems(dataset)
    if refusals:
        raise InvalidData(refusals)


def _touched(draft: Draft) -> Touched:
    if draft.rebuild_index or not draft.manifest.model:
        return Touched.everything(draft.dataset)
    return Touched.by(draft.dataset.changes, draft.dataset)


def _index(
    versions: Versions, draft: Draft, touched: Touched, folder: Path
) -> AbstractContextManager[int]:
    old = draft.base.version.folder / "index" if draft.base else None
    if (
        old
        and (old / DIRECTORY).is_dir()
        and not (touched or touched.directory or draft.rebuild_index)
    ):
        link_tree(old, folder)
        return nullcontext(0)
    from rageear.writing.indexing import new_index  # NumPy alone would double a small write's time

    return new_index(versions, draft, touched, folder)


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
