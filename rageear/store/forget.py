"""Erase a student from the disk."""

from __future__ import annotations

import gc
import time
from dataclasses import replace

from pyoxigraph import BlankNode, Quad

from rageear.errors import StoreError
from rageear.recommending.constraints import student_id
from rageear.store.draft import Draft
from rageear.store.versions import Versions
from rageear.vocabulary import OWL, RG, Node

_PATIENCE_SECONDS = 15


def erase(draft: Draft, student: str) -> None:
    """Remove all that mentions the student, their results, or blank nodes attached to them."""
    dataset = draft.dataset
    waiting: list[Node] = dataset.subjects(RG.studentId, student_id(dataset, student), private=True)
    for predicate in (OWL.sameAs, RG.hasResult):
        waiting += [
            n for person in waiting for n in dataset.objects(person, predicate, private=True)
        ]
    erased = set(waiting)
    doomed: set[Quad] = set()
    while waiting:
        node = waiting.pop()
        mentions = {*dataset.asserted(node), *dataset.asserted(value=node)}
        doomed |= mentions
        for blank in {t for quad in mentions for t in quad if isinstance(t, BlankNode)} - erased:
            if not _is_shared(draft, blank, erased):
                erased.add(blank)
                waiting.append(blank)
    dataset.remove(doomed)
    draft.forget_imports(erased)
    # Oxigraph keeps deleted IRIs and literals in its files, and so do the earlier versions.
    draft.copy_afresh = True
    draft.manifest = replace(draft.manifest, oldest=draft.manifest.number + 1)


def _is_shared(draft: Draft, blank: BlankNode, erased: set[Node]) -> bool:
    """Whether the blank node is another student, a course, or something that others refer to."""
    dataset = draft.dataset
    if any(dataset.has(blank, key, private=True) for key in (RG.studentId, RG.code, RG.planId)):
        return True
    owners = {quad.subject for quad in dataset.asserted(value=blank)}
    return any(not isinstance(owner, BlankNode) and owner not in erased for owner in owners)


def end_earlier_versions(versions: Versions) -> None:
    """A server lets go of a version within a second or two; other readers may not."""
    gc.collect()  # a version that this process no longer uses may still hold its lock
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        with versions.writing():
            held = versions.prune(keep=1)
        if not held:
            return
        if time.monotonic() > deadline:
            raise StoreError(
                "The student is gone from the store, but not yet from the disk: another program "
                f"still has version {held[0]} open. Close it, and the next write deletes it."
            )
        time.sleep(0.2)
