"""Merge the records of an import into the store and its ledger."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import chain

from pyoxigraph import Quad

from rageear.ingest.merging.claiming import Claiming, columns
from rageear.ingest.merging.revision import Edits, Revision
from rageear.ingest.records.record import Record
from rageear.ingest.report import ImportOptions, ImportReport
from rageear.progress import track
from rageear.rdf.vocabulary import PRIVATE, RDF, RG, Node
from rageear.store.claims import (
    EXPORT_KIND,
    Author,
    Entry,
    Slot,
    authors,
    without,
)
from rageear.store.dataset import BOOKKEEPING
from rageear.writing.draft import Draft

_QUADS_AT_ONCE = 200_000


class Merge:
    def __init__(self, draft: Draft, options: ImportOptions, report: ImportReport) -> None:
        self.draft = draft
        self.options = options
        self.report = report
        self.ledger = draft.ledger()
        self.edits = Edits()
        self.given: dict[Author, set[Node]] = {}
        """The nodes that each source has a record for in this import."""
        self._is_returning = cache(
            lambda source: source not in self._known and self.ledger.old.knows(source)
        )
        """Whether this is the first import, since the upgrade, of a source from before it."""
        self._courses: dict[Node, Counter[str]] = {}
        """Where the report has counted each."""
        self._known = set(self.ledger.sources.changed)
        self._met: defaultdict[str, Counter[str]] = defaultdict(Counter)
        """For a source that may be new, who has claimed its records before."""

    def admit(self, courses: Iterable[Node]) -> None:
        """These were external courses, whose type and code are now for a row to give."""
        taken = {Slot.of(RG.code), Slot.of(RDF.type, f"={RG.ExternalCourse}")}
        for node in courses:
            self.ledger.put(
                node, {s: c for s, c in self.ledger.get(node).items() if s not in taken}
            )
        self.flush()

    def apply(self, author: Author, records: Iterable[Record | None], count: int) -> None:
        """Once the report holds a problem, records are only read, for the problems in them."""
        given = self.given.setdefault(author, set())
        for record in track(records, count, f"Reading {author.kind}"):
            if record and not self.report.problems:
                given.add(record.node)
                self._record(author, record)
            # The records of RDF may share blank nodes, and so must all see the same store.
            if len(self.edits.added) > _QUADS_AT_ONCE and author.is_table:
                self.flush()
        self.flush()

    def flush(self) -> None:
        self.draft.retract(self.edits.removed)
        self.draft.insert(self.edits.added)
        self.edits.added, self.edits.removed = [], set()
        self.draft.must_publish |= self.ledger.save()

    def finish(self) -> None:
        self._note_new_sources()
        self.add_support()

    def add_support(self) -> None:
        """Add the shared nodes that fields refer to, and that no record has described."""
        draft, missing = self.draft, list[Quad]()
        for node, statements in self.edits.support.items():
            quads = [one if isinstance(one, Quad) else Quad(*one) for one in statements]
            types = list(draft.dataset.asserted(node, RDF.type))
            hidden = [Quad(node, RDF.type, RG.ExternalCourse, PRIVATE)]
            if types == hidden and quads[0].graph_name != PRIVATE:  # a rule now names it
                draft.retract([*hidden, *draft.dataset.asserted(node, RG.code)])
            elif types:
                continue
            missing += quads
        draft.insert(missing)
        self.edits.support = {}

    def amend(self, course: Node, code: str, fields: str) -> None:
        """Count a course as updated, unless its row has done that."""
        report, counted = self.report, self._courses.get(course)
        if counted is None or counted is report.unchanged:
            report.unchanged -= Counter(course=counted is not None)
            report.updated["course"] += 1
            report.changes.append(f"update course {code}: {fields}")
            self._courses[course] = report.updated

    def revision(self, node: Node, entry: Entry, *, by_table: bool) -> Revision:
        """To a table, what an export gave is a steward's: it may hold another store's edits."""
        exports = [a for a in authors(entry) if a.kind == EXPORT_KIND] if by_table else []
        entry = without(entry, exports) if exports else dict(entry)
        return Revision(self.draft, self.ledger, self.edits, node, entry)

    def save(self, revision: Revision, before: Entry, source: str, where: str) -> None:
        if revision.entry != before:
            self.ledger.put(revision.node, revision.entry, is_new=not before)
            self.ledger.sources.touch(source)
        for lost in revision.lost:
            message = f'The source "{lost}" gave this earlier, but its value was not kept.'
            self.report.note_once((lost, message), where, f"{message} Import that source again.")

    def _record(self, author: Author, record: Record) -> None:
        node, report = record.node, self.report
        self.draft.origins[node] = record.origin
        before, exists = self._look_up(node)
        if self.options.replace and author.source not in self._known:
            self._met[author.source].update({other.source for other in authors(before)})
        revision = self.revision(node, before, by_table=author.is_table)
        revision.is_deleted = bool(before) and not exists and not self.options.overwrite
        revision.is_new = not (exists or before)
        Claiming(author, record, revision, self.options, report, self._is_returning).run()
        self.save(revision, before, author.source, record.origin.place)
        if revision.is_deleted:
            message = f"A steward deleted {record.name}, so it stays deleted."
            report.note(record.origin.place, f"{message} --overwrite restores it.")
            return
        counter = (
            report.unchanged if not revision.changed else report.updated if exists else report.added
        )
        counter[record.kind] += 1
        if record.kind == "course":
            self._courses[node] = counter
        if counter is report.updated:
            report.changes.append(f"update {record.name}: {columns(record, revision.changed)}")
        elif counter is report.added:
            report.changes.append(f"add {record.name}")

    def _look_up(self, node: Node) -> tuple[Entry, bool]:
        """Its claims, and whether it exists. A seek is dear, and a new node takes only one."""
        mentions = self.draft.dataset.store.quads_for_pattern(node, None, None)
        if (first := next(mentions, None)) is None:
            return {}, False
        exists = any(quad.graph_name not in BOOKKEEPING for quad in chain([first], mentions))
        return self.ledger.get(node), exists

    def _note_new_sources(self) -> None:
        """A catalogue in a new folder is a new source, which surprises those who replace."""
        for source, met in self._met.items():
            if met and source not in met:
                ((other, shared),) = met.most_common(1)
                self.report.note(
                    source,
                    "This is a new source, so --replace has nothing to withdraw. The source "
                    f'"{other}" also lists {shared:,} of its records. If these files take the '
                    f"place of that source's, import with `--source {shlex.quote(other)}`.",
                )
