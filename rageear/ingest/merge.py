"""Merge records into the store three ways: the source, the store, and the last import."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Set
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from pathlib import Path

from pyoxigraph import Quad, Triple

from rageear.errors import Problem
from rageear.ingest.ledger import Entry, Ledger, Mark, digest
from rageear.ingest.records import CostlyField, Facts, Field, Record, Slot
from rageear.ingest.report import ImportOptions, ImportReport
from rageear.progress import track
from rageear.rdf.vocabulary import RDF, Node, short
from rageear.store.dataset import LEDGER
from rageear.writing.draft import Draft

RDF_KIND = "rdf"

_QUADS_AT_ONCE = 200_000
_NOT_KEPT: Set[Slot] = frozenset()


@dataclass
class Batch:
    """The tables of one kind, or the RDF, in a file or folder that the user named."""

    kind: str
    path: Path
    given: dict[Node, Set[Slot]] = field(default_factory=dict)
    """Its nodes and, for ``--replace``, the fields that each turned out to have."""

    @cached_property
    def source(self) -> str:
        return f"{self.kind}:{digest(bytes(self.path.resolve()))}"


@dataclass
class _Visit:
    """One record on its way into the store."""

    record: Record
    source: str
    entry: Entry
    facts: Facts | None
    """None for a node that is new."""
    changed: list[Slot] = field(default_factory=list)

    def stored(self, slot: Slot) -> set[Quad]:
        """For a part that has left its whole, such as a moved lesson: where it is instead."""
        if not self.facts:
            return set()
        quads = self.facts.in_slot(slot)
        if not quads and slot.selector[0] == "^":
            return self.facts.other_wholes([slot, *self.entry])
        return quads


class Merge:
    """A field follows the source unless a steward has changed it since the last import."""

    def __init__(self, draft: Draft, options: ImportOptions, report: ImportReport) -> None:
        self.batches: list[Batch] = []
        self._draft = draft
        self._options = options
        self._report = report
        self._ledger = Ledger(draft)
        self._added: list[Quad] = []
        self._removed: list[Quad] = []
        self._support: dict[Node, list[Triple]] = {}

    def apply(self, batch: Batch, records: Iterable[Record | None], count: int) -> None:
        """Once the report holds a problem, records are only read, for the problems in them."""
        self.batches.append(batch)
        for record in track(records, count, f"Reading {batch.kind}"):
            if record and not self._report.problems:
                self._record(record, batch)
            # The records of an RDF file may share blank nodes, and so must all see the same store.
            if len(self._added) > _QUADS_AT_ONCE and batch.kind != RDF_KIND:
                self._flush()
        self._flush()

    def finish(self) -> None:
        """Add the shared nodes that fields refer to, and that no record has described."""
        asserted = self._draft.dataset.asserted
        missing = (ts for node, ts in self._support.items() if not any(asserted(node, RDF.type)))
        self._draft.insert([Quad(*triple) for triples in missing for triple in triples])

    def _flush(self) -> None:
        self._draft.dataset.remove(self._removed)
        self._draft.insert(self._added)
        self._added, self._removed = [], []
        self._ledger.save()

    def _record(self, record: Record, batch: Batch) -> None:
        node = record.node
        self._draft.origins[node] = record.origin
        before, facts = self._look_up(node)
        visit = _Visit(record, batch.source, dict(before), facts)
        if before and not facts and not self._options.overwrite:
            message = f"A steward deleted {record.name}, so it stays deleted."
            self._report.note(record.origin.place, f"{message} --overwrite restores it.")
            given = set(before)
        else:
            given = {field.slot for field in record.fields if self._field(visit, field)}
            self._count(visit)
        batch.given[node] = given if self._options.replace else _NOT_KEPT
        kept = [s for s, mark in before.items() if s not in given and mark.source == batch.source]
        if kept and not self._options.replace:
            self._report.note_once(
                (batch.source, _columns(record, kept)),
                record.origin.place,
                f"It no longer gives {_columns(record, kept)} of {record.name}. Here and in any "
                "such row the stored values are kept; --replace removes them.",
            )
        if visit.entry != before:
            self._ledger.put(node, visit.entry, is_new=not before)

    def _look_up(self, node: Node) -> tuple[Entry, Facts | None]:
        """A seek is the dearest step of a record, and a new node takes only one."""
        dataset = self._draft.dataset
        mentions = dataset.store.quads_for_pattern(node, None, None)
        if (first := next(mentions, None)) is None:
            return {}, None
        exists = any(quad.graph_name != LEDGER for quad in chain([first], mentions))
        return self._ledger.get(node), Facts(dataset, node) if exists else None

    def _field(self, visit: _Visit, field: Field | CostlyField) -> bool:
        """Bring one field up to date. False if it turns out that the source does not give it."""
        slot, mark = field.slot, visit.entry.get(field.slot)
        if isinstance(field, CostlyField):
            given = field.digest
        elif self._says_nothing(visit, field):
            return True
        else:
            given = self._ledger.digest(field.quads)
        source = visit.source
        if mark and mark.given == given:
            # A value stays with the source that gave it first, but a table takes over from RDF.
            if source.startswith(RDF_KIND) or not mark.source.startswith(RDF_KIND):
                source = mark.source
            else:
                visit.entry[slot] = mark._replace(source=source)
            if not self._options.overwrite:
                return True
        wanted = field.make() if isinstance(field, CostlyField) else field.quads
        if wanted is None:
            return False
        if (stored := self._write(visit, slot, wanted)) is None:
            return True
        if isinstance(field, Field) and field.support:
            self._support.update(field.support)
        if stored:
            as_given = stored is wanted and isinstance(field, Field)
            written = given if as_given else self._ledger.digest(stored)
            visit.entry[slot] = Mark(source, given, written)
        else:
            del visit.entry[slot]
        return True

    def _says_nothing(self, visit: _Visit, field: Field) -> bool:
        """A guess fills a gap or, under ``--replace``, follows what its own source withdrew."""
        mark = visit.entry.get(field.slot)
        if not field.is_guess:
            return not (field.quads or mark)
        if mark:
            return not (self._options.replace and mark.source == visit.source)
        return not field.quads or bool(visit.stored(field.slot._replace(selector="*")))

    def _write(self, visit: _Visit, slot: Slot, wanted: list[Quad]) -> Collection[Quad] | None:
        """Put ``wanted`` in the slot, and return what it then holds; None after a conflict."""
        if wanted and not visit.facts:
            self._added += wanted
            visit.changed.append(slot)
            return wanted
        current = visit.stored(slot)
        held, asked = ({quad.triple for quad in quads} for quads in (current, wanted))
        if held == asked or (slot.selector == "_" and _outline(held) == _outline(asked)):
            return current
        if not self._options.overwrite and self._was_edited(visit.entry, slot, current):
            self._conflict(visit, slot, held, asked)
            return None
        self._removed += (quad for quad in current if quad.triple not in asked)
        self._added += (quad for quad in wanted if quad.triple not in held)
        visit.changed.append(slot)
        return wanted

    def _was_edited(self, entry: Entry, slot: Slot, current: set[Quad]) -> bool:
        """An RDF file may correct what a table gave. To a table, that is a steward's edit."""
        written = {entry[s].stored for s in (slot, slot.as_in_tables()) if s in entry}
        return self._ledger.digest(current) not in written if written else bool(current)

    def _conflict(self, visit: _Visit, slot: Slot, held: set[Triple], asked: set[Triple]) -> None:
        def values(triples: set[Triple]) -> str:
            return ", ".join(sorted(short(triple.object) for triple in triples)) or "nothing"

        record = visit.record
        if slot in visit.entry:
            message = "Both a steward and the source changed this. The steward's version is kept"
        else:
            message = "The store has another version, from a steward or an RDF file. It is kept"
        if slot.selector[0] in "@~":
            message += f": {values(held)}, where the source has {values(asked)}"
        where = f"{record.origin.place}, {record.name}, {_columns(record, [slot])}"
        self._report.conflicts.append(Problem(where, f"{message}. --overwrite takes the source's."))

    def _count(self, visit: _Visit) -> None:
        report, record = self._report, visit.record
        if not visit.changed:
            report.unchanged[record.kind] += 1
        elif visit.facts:
            report.updated[record.kind] += 1
            report.changes.append(f"update {record.name}: {_columns(record, visit.changed)}")
        else:
            report.added[record.kind] += 1
            report.changes.append(f"add {record.name}")


def _outline(triples: Iterable[Triple]) -> list[str]:
    """The triples of each subject, without the labels of blank nodes."""
    about: dict[object, list[str]] = {}
    for triple in triples:
        about.setdefault(triple.subject, []).append(re.sub(r"^_:\S+|_:\w+$", "_", str(triple)))
    return sorted("\n".join(sorted(lines)) for lines in about.values())


def _columns(record: Record, slots: Iterable[Slot]) -> str:
    names = (record.origin.columns.get(slot.term) or short(slot.term) for slot in slots)
    return ", ".join(dict.fromkeys(names))
