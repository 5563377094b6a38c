"""``--replace``: remove what earlier imports of a source gave, and this one does not."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from pyoxigraph import Quad

from rageear.errors import Problem
from rageear.ingest.ledger import Entry, Ledger
from rageear.ingest.merge import Batch
from rageear.ingest.records import Facts, Slot
from rageear.ingest.report import ImportOptions, ImportReport
from rageear.store.draft import Draft
from rageear.store.problems import describe
from rageear.vocabulary import RDF, RG, Node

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
    given = set().union(*(batch.given for batch in batches))
    sources = _replaced_sources(batches, entries)
    removal = _Removal(draft, ledger, {node for node, _ in given}, options, report)
    for node, entry in sorted(entries.items(), key=lambda item: str(item[0])):
        stale = [
            s for s, mark in entry.items() if mark.source in sources and (node, s) not in given
        ]
        if stale:
            removal.drop(node, stale)
    removal.finish()


def _replaced_sources(batches: Sequence[Batch], entries: dict[Node, Entry]) -> set[str]:
    """An import replaces earlier ones from the same path, and those that it mostly repeats.

    So next year's export may lie in a new folder, while another faculty's is left alone.
    Only tables of the kinds now given are replaced.
    """
    nodes: defaultdict[str, set[Node]] = defaultdict(set)
    fields: defaultdict[str, set[tuple[Node, Slot]]] = defaultdict(set)
    for node, entry in entries.items():
        for slot, mark in entry.items():
            nodes[mark.source].add(node)
            fields[mark.source].add((node, slot))
    replaced = set()
    for batch in batches:
        own = {record.node for record in batch.records}
        for source in (source for source in nodes if source.startswith(f"{batch.kind}:")):
            # Two RDF files may well describe the same nodes, so there the fields must agree.
            old, new = (
                (fields[source], batch.given) if batch.kind == "rdf" else (nodes[source], own)
            )
            shared = len(old & new)
            if source == batch.source or (shared and 2 * shared >= min(len(old), len(new))):
                replaced.add(source)
    return replaced


class _Removal:
    def __init__(
        self,
        draft: Draft,
        ledger: Ledger,
        given: set[Node],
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

    def drop(self, node: Node, stale: list[Slot]) -> None:
        entry, facts = self._ledger.get(node), Facts(self._dataset, node)
        stale = [slot for slot in stale if slot in entry]
        if not stale:
            return
        name = describe(node, [self._dataset])
        quads = {slot: facts.in_slot(slot) for slot in stale}
        edited = [s for s in stale if quads[s] and self._ledger.digest(quads[s]) != entry[s].stored]
        doomed = set().union(*quads.values())
        types = [quad.object for quad in facts.quads if quad.predicate == RDF.type]
        whole = bool(types) and all(q in doomed for q in facts.quads if q.predicate == RDF.type)
        parts = [quad for quad in facts.quads if whole and quad.predicate in _PARTS]
        if whole:
            imported = set().union(*map(facts.in_slot, entry), parts)
            edited += [Slot.of(quad.predicate) for quad in facts.quads if quad not in imported]
        if edited and not self._overwrite:
            fields = ", ".join(sorted(set(map(str, edited))))
            message = "The source no longer has this, but a steward changed it, so it is kept."
            self._report.conflicts.append(
                Problem(f"{name}, {fields}", f"{message} --overwrite removes it.")
            )
            if whole:
                return
            stale = [slot for slot in stale if slot not in edited]
            doomed = set().union(*(quads[slot] for slot in stale))
        self._ledger.put(node, {} if whole else {s: m for s, m in entry.items() if s not in stale})
        self._doomed |= doomed
        if whole:
            self._doomed |= facts.with_parts(facts.quads)
            self._report.removed[next((_KINDS[t] for t in types if t in _KINDS), "resource")] += 1
            self._report.changes.append(f"remove {name}")
            for part in parts:
                self._drop_part(part.object, part, name)  # type: ignore[arg-type]
        elif doomed:
            self._report.changes.append(f"clear {name}: {', '.join(sorted(set(map(str, stale))))}")

    def _drop_part(self, part: Node, link: Quad, whole: str) -> None:
        if len(self._dataset.subjects(link.predicate, part, private=True)) > 1:
            return
        if part in self._given:
            message = f"it belongs to {whole}, which is no longer in its own table"
            self._report.refuse(self._origins[part].place, message)
        else:
            self.drop(part, list(self._ledger.get(part)))

    def finish(self) -> None:
        """A removed course that other courses' rules still name lives on as an external one."""
        dataset = self._dataset
        dataset.remove(self._doomed)
        self._ledger.save()
        for code in (quad for quad in self._doomed if quad.predicate == RG.code):
            course: Node = code.subject  # type: ignore[assignment]
            named = any(any(dataset.asserted(None, rule, course)) for rule in _RULES)
            taken = dataset.has(None, RG.resultCourse, course, private=True)
            if named and not taken and not any(dataset.asserted(course)):
                dataset.add([code, Quad(course, RDF.type, RG.ExternalCourse)])
