"""``--replace``: remove what earlier imports of a source gave, and this one does not."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from typing import Any

from pyoxigraph import BlankNode, NamedNode, Quad

from rageear.errors import Problem
from rageear.ingest.ledger import Entry, Ledger
from rageear.ingest.merge import Batch
from rageear.ingest.records import Facts, Slot
from rageear.ingest.report import ImportOptions, ImportReport
from rageear.ingest.succession import Succession
from rageear.rdf.vocabulary import RDF, RG, Node, short
from rageear.writing.draft import Draft
from rageear.writing.problems import describe

_PARTS = {RG.hasLesson, RG.hasEntry, RG.hasResult}
_RULES = (RG.optionCourse, RG.corequisite, RG.excludes, RG.equivalentTo)
_KINDS: dict[object, str] = {
    RG.Course: "course",
    RG.Lesson: "lesson",
    RG.StudyPlan: "plan",
    RG.PlanEntry: "plan entry",
    RG.ElectiveGroup: "elective group",
    RG.Student: "student",
    RG.Result: "result",
}


def remove_stale(
    draft: Draft, batches: Sequence[Batch], options: ImportOptions, report: ImportReport
) -> None:
    ledger = Ledger(draft)
    entries = dict(ledger.all())
    given: defaultdict[Node, set[Slot]] = defaultdict(set)
    for batch in batches:
        for node, slots in batch.given.items():
            given[node] |= slots
    succession = Succession(ledger, batches, entries)
    removal = _Removal(draft, ledger, given.keys(), options, report)
    for node in sorted(entries, key=str):
        stale = {slot for slot, mark in entries[node].items() if mark.source in succession.replaced}
        if node not in given and node in succession.listed_elsewhere:
            if stale:
                report.note(describe(node, [draft.dataset]), "Kept, since another source lists it.")
        elif stale := stale - given.get(node, set()):
            removal.drop(node, stale)
    removal.finish()


class _Removal:
    def __init__(
        self,
        draft: Draft,
        ledger: Ledger,
        given: Set[Node],
        options: ImportOptions,
        report: ImportReport,
    ) -> None:
        self._dataset = draft.dataset
        self._origins = draft.origins
        self._ledger = ledger
        self._given = given
        self._overwrite = options.overwrite
        self._report = report
        self._doomed: set[Quad] = set()

    def drop(self, node: Node, stale: set[Slot]) -> None:
        """A node goes whole if the source gave its types; otherwise only those fields go."""
        entry, facts = self._ledger.get(node), Facts(self._dataset, node)
        stale = stale & entry.keys()
        quads = {quad for slot in stale for quad in facts.in_slot(slot)}
        types = {quad for quad in facts.quads if quad.predicate == RDF.type}
        whole = node not in self._given and bool(types & quads) and types <= quads
        if whole and not self._is_kept(node, set(self._edits(node))):
            self._remove(node)
        elif stale and not whole:
            edited = {slot for slot in stale if self._was_edited(facts, entry, slot)}
            if self._is_kept(node, {slot.term for slot in edited}):
                stale -= edited
            self._clear(node, facts, stale)

    def finish(self) -> None:
        """A removed course that other courses' rules still name lives on as an external one."""
        dataset = self._dataset
        dataset.remove(self._doomed)
        self._ledger.save()
        for code in (quad for quad in self._doomed if quad.predicate == RG.code):
            course: Any = code.subject
            named = any(any(dataset.asserted(None, rule, course)) for rule in _RULES)
            taken = dataset.has(None, RG.resultCourse, course, private=True)
            if named and not taken and not any(dataset.asserted(course)):
                dataset.add([code, Quad(course, RDF.type, RG.ExternalCourse)])

    def _was_edited(self, facts: Facts, entry: Entry, slot: Slot) -> bool:
        quads = facts.in_slot(slot)
        return bool(quads) and self._ledger.digest(quads) != entry[slot].stored

    def _edits(self, node: Node) -> Iterator[NamedNode]:
        """What a steward has changed or added: in a node, in its parts, or in where it belongs."""
        entry, facts = self._ledger.get(node), Facts(self._dataset, node)
        intact = (slot for slot in entry if not self._was_edited(facts, entry, slot))
        imported = {quad for slot in intact for quad in facts.in_slot(slot)}
        yield from (link.predicate for link in facts.other_wholes(entry) - self._doomed)
        for quad in set(facts.quads) - self._doomed:
            if quad.predicate not in _PARTS or isinstance(quad.object, BlankNode):
                edited = quad not in imported
            else:
                edited = any(self._edits(part)) if (part := self._own_part(quad)) else False
            if edited:
                yield quad.predicate

    def _own_part(self, link: Any) -> Node | None:
        """A lesson that another course shares outlives this one."""
        owners = self._dataset.subjects(link.predicate, link.object, private=True)
        return link.object if len(owners) == 1 else None

    def _is_kept(self, node: Node, edits: set[NamedNode]) -> bool:
        if not edits or self._overwrite:
            return False
        where = ", ".join([describe(node, [self._dataset]), *sorted(map(short, edits))])
        message = "The source no longer has this, but a steward changed it, so it is kept."
        self._report.conflicts.append(Problem(where, f"{message} --overwrite removes it."))
        return True

    def _clear(self, node: Node, facts: Facts, slots: set[Slot]) -> None:
        entry = self._ledger.get(node)
        self._ledger.put(node, {slot: mark for slot, mark in entry.items() if slot not in slots})
        if quads := {quad for slot in slots for quad in facts.in_slot(slot)}:
            self._doomed |= quads
            fields = ", ".join(sorted({short(slot.term) for slot in slots}))
            self._report.changes.append(f"clear {describe(node, [self._dataset])}: {fields}")

    def _remove(self, node: Node) -> None:
        facts, name = Facts(self._dataset, node), describe(node, [self._dataset])
        links = (quad for link in _PARTS for quad in self._dataset.asserted(None, link, node))
        self._doomed.update(facts.with_parts(facts.quads), links)
        self._ledger.put(node, {})
        kinds = (_KINDS.get(quad.object) for quad in facts.quads if quad.predicate == RDF.type)
        self._report.removed[next(filter(None, kinds), "resource")] += 1
        self._report.changes.append(f"remove {name}")
        parts = (self._own_part(quad) for quad in facts.quads if quad.predicate in _PARTS)
        for part in filter(None, parts):
            if part in self._given:
                message = f"it belongs to {name}, which is no longer in its own table"
                self._report.refuse(self._origins[part].place, message)
            elif not self._doomed.issuperset(self._dataset.asserted(part)):
                self._remove(part)
