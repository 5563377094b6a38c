"""Merge records into the store three ways: the source, the store, and the last import."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from pyoxigraph import NamedNode, Quad, Triple

from rageear.errors import Problem
from rageear.ingest.ledger import Entry, Ledger, Mark, digest
from rageear.ingest.records import Facts, Field, Record, Slot
from rageear.ingest.report import ImportOptions, ImportReport
from rageear.progress import track
from rageear.store.dataset import in_graph
from rageear.store.draft import Draft
from rageear.vocabulary import RDF, Node, short


@dataclass
class Batch:
    """The records of one table or RDF file."""

    kind: str
    path: Path
    """The file or folder that the user named."""
    records: list[Record]
    given: set[tuple[Node, Slot]] = dataclasses.field(default_factory=set)
    """The fields that it turned out to have, kept for ``--replace``."""

    @property
    def source(self) -> str:
        return f"{self.kind}:{digest(bytes(self.path.resolve()))}"


class Merge:
    """A field follows the source unless a steward has changed it since the last import."""

    def __init__(self, draft: Draft, options: ImportOptions, report: ImportReport) -> None:
        self._draft = draft
        self._options = options
        self._report = report
        self._ledger = Ledger(draft)
        self._nothing = self._ledger.digest([])
        self._added: list[Quad] = []
        self._removed: list[Quad] = []
        self._support: dict[Node, list[Triple]] = {}

    def apply(self, batches: Sequence[Batch]) -> None:
        for batch in batches:
            source = batch.source
            for record in track(batch.records, len(batch.records), f"Reading {batch.kind}"):
                self._record(record, batch, source)
            self._draft.dataset.remove(self._removed)
            self._draft.insert(self._added)
            self._added, self._removed = [], []
            self._ledger.save()
        missing = (
            t
            for node, t in self._support.items()
            if not any(self._draft.dataset.asserted(node, RDF.type))
        )
        self._draft.insert([Quad(*triple) for triples in missing for triple in triples])

    def _record(self, record: Record, batch: Batch, source: str) -> None:
        self._draft.origins[record.node] = record.origin
        before = self._ledger.get(record.node)
        entry = dict(before)
        facts = cache(partial(Facts, self._draft.dataset, record.node))
        exists = self._draft.dataset.has(record.node, private=True)
        if before and not exists and not self._options.overwrite:
            self._report.note(
                record.origin.place,
                f"A steward deleted {record.name}, so it stays deleted. --overwrite restores it.",
            )
            batch.given.update((record.node, field.slot) for field in record.fields)
            return
        changed, given = [], set()
        for field in record.fields:
            wanted = self._wanted(field, entry)
            if wanted is not None:
                current = facts().in_slot(field.slot) if exists else set()
                if self._field(record, field, wanted, current, entry, source):
                    changed.append(field.slot)
            mark = entry.get(field.slot)
            if wanted is not None or (mark and mark.given == field.digest):
                given.add(field.slot)
        if self._options.replace:
            batch.given.update((record.node, slot) for slot in given)
        elif kept := [s for s, mark in entry.items() if s not in given and mark.source == source]:
            self._report.note(
                record.origin.place,
                f"It no longer gives {_columns(record, kept)} of {record.name}. "
                "The stored values are kept; --replace removes them.",
            )
        if entry != before:
            self._ledger.put(record.node, entry)
        self._count(record, changed, exists=exists)

    def _wanted(self, field: Field, entry: Entry) -> set[Triple] | None:
        """The field's triples, or None if the source says nothing new of it."""
        mark = entry.get(field.slot)
        if not callable(field.triples):
            if not (field.triples or mark):
                return None
            field.digest = self._ledger.digest(field.triples)
        if mark and mark.given == field.digest and not self._options.overwrite:
            return None
        return field.triples() if callable(field.triples) else field.triples

    def _field(
        self,
        record: Record,
        field: Field,
        wanted: set[Triple],
        current: set[Quad],
        entry: Entry,
        source: str,
    ) -> bool:
        """Bring one field up to date, and say whether that changed the graph."""
        stored = {quad.triple for quad in current}
        mark = entry.get(field.slot)
        if stored != wanted and not self._options.overwrite:
            last = mark.stored if mark else self._nothing
            if (self._ledger.digest(stored) if stored else self._nothing) != last:
                self._conflict(record, field.slot, stored, wanted)
                return False
        graph = field.graph or record.graph
        self._removed += (quad for quad in current if quad.triple not in wanted)
        self._added += (in_graph(triple, graph) for triple in wanted - stored)
        self._support.update(field.support)
        given = str(field.digest)
        written = self._ledger.digest(wanted) if callable(field.triples) else given
        entry[field.slot] = Mark(source, given, written)
        if not wanted:
            del entry[field.slot]
        return stored != wanted

    def _conflict(
        self, record: Record, slot: Slot, stored: set[Triple], wanted: set[Triple]
    ) -> None:
        def values(triples: set[Triple]) -> str:
            return ", ".join(sorted(short(triple.object) for triple in triples)) or "nothing"

        message = "Both a steward and the source changed this. The steward's version is kept"
        if slot.selector[0] == "@":
            message += f": {values(stored)}, where the source has {values(wanted)}"
        where = f"{record.origin.place}, {record.name}, {_columns(record, [slot])}"
        self._report.conflicts.append(Problem(where, f"{message}. --overwrite takes the source's."))

    def _count(self, record: Record, changed: list[Slot], *, exists: bool) -> None:
        report = self._report
        if not changed:
            report.unchanged[record.kind] += 1
        elif exists:
            report.updated[record.kind] += 1
            report.changes.append(f"update {record.name}: {_columns(record, changed)}")
        else:
            report.added[record.kind] += 1
            report.changes.append(f"add {record.name}")


def _columns(record: Record, slots: Iterable[Slot]) -> str:
    names = (record.origin.columns.get(NamedNode(slot.predicate), str(slot)) for slot in slots)
    return ", ".join(dict.fromkeys(names))
