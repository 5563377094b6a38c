"""Withdraw the claims on records that their sources have dropped. A record goes with the last."""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Mapping, Set
from typing import Any

from pyoxigraph import BlankNode, Literal, NamedNode, Quad

from rageear.errors import Problem
from rageear.ingest.merging.merge import Merge
from rageear.ingest.merging.revision import Revision
from rageear.ingest.records.courses import KEPT_FOR_RESULTS
from rageear.rdf.triples import closure
from rageear.rdf.vocabulary import OWL, PRIVATE, RDF, RG, SKOS, Node, short
from rageear.store.claims import Author, Entry, authors, without
from rageear.store.dataset import in_graph
from rageear.writing.problems import describe

_PARTS = {RG.hasLesson, RG.hasEntry, RG.hasResult}
_RULES = (RG.optionCourse, RG.corequisite, RG.excludes, RG.notAfter, RG.equivalentTo)
_RESULTS = (RG.resultCourse, RG.countsAs)
_SHARED = {SKOS.Concept, RG.ExternalCourse, RG.GradeScale, RG.Grade}
_TYPE = str(RDF.type)
KINDS: dict[object, str] = {
    RG.Course: "course",
    RG.Lesson: "lesson",
    RG.StudyPlan: "plan",
    RG.PlanEntry: "plan entry",
    RG.ElectiveGroup: "elective group",
    RG.Student: "student",
    RG.Result: "result",
    RG.Term: "term",
    RG.Interpretation: "interpretation",
}


def remove_dropped(merge: Merge, given: Mapping[Author, Set[Node]]) -> None:
    """Withdraw these authors' claims on all nodes but those that each still gives."""
    removal, dropped = _Removal(merge, given), []
    hidden: list[str | None] = []
    for node, entry in merge.ledger.all():
        if removal.leaving(node, entry):
            dropped.append(node)
        for claims, overruled in entry.values():
            hidden += (claim.value for claim in (claims if overruled else claims[:-1]))
    shared = set(filter(removal.is_shared, dropped))
    for node in sorted(set(dropped) - shared, key=str):
        removal.drop(node)
    for node in sorted(shared - removal.leave_in_use(shared), key=str):
        removal.drop(node)
    removal.finish(set("".join(filter(None, hidden)).split()))


class _Removal:
    def __init__(self, merge: Merge, given: Mapping[Author, Set[Node]]) -> None:
        self._merge = merge
        self._given = given
        self._dataset = merge.draft.dataset
        self._ledger = merge.ledger
        self._report = merge.report
        self._doomed = merge.edits.removed

    def leaving(self, node: Node, entry: Entry) -> set[Author]:
        return {a for a in authors(entry) if a in self._given and node not in self._given[a]}

    def is_shared(self, node: Node) -> bool:
        return not _SHARED.isdisjoint(self._dataset.objects(node, RDF.type))

    def leave_in_use(self, shared: set[Node]) -> set[Node]:
        """A table adds a discipline or the like without a claim, so one in use must stay whole."""

        def is_used(node: Node) -> bool:
            links = self._dataset.asserted(value=node)
            return any(q.subject not in shared and q not in self._doomed for q in links)

        def leads_to(node: Node) -> set[Node]:
            return shared.intersection(quad.object for quad in self._dataset.asserted(node))

        for node in (used := closure(filter(is_used, shared), leads_to)):
            entry = self._ledger.get(node)
            self._ledger.put(node, without(entry, self.leaving(node, entry)))
        return used

    def drop(self, node: Node) -> None:
        before = self._ledger.get(node)
        if not (leaving := self.leaving(node, before)):
            return  # it went with its whole
        by_table = any(author.is_table for author in leaving)
        revision = self._merge.revision(node, before, by_table=by_table)
        staying = authors(revision.entry) - leaving
        if not self._is_whole(revision, leaving):
            self._withdraw(revision, before, leaving)
        elif any(self._describes(revision.entry, author, leaving) for author in staying) or (
            staying and not self._kind(node)
        ):
            self._note_kept(node, staying, is_listed=True)
            self._withdraw(revision, before, leaving)
        elif others := staying or set(self._claiming_parts(revision, leaving)):
            self._note_kept(node, others, is_listed=False)
        elif not self._is_kept(node, set(self._edits(revision, by_table=by_table))):
            self._remove(revision, leaving)

    def finish(self, hidden: set[str]) -> None:
        """A removed course that rules or results still name lives on as an external one.

        ``hidden`` has the terms of the claims that the store does not show, which may come back.
        """
        dataset, facts = self._dataset, defaultdict[Any, list[Quad]](list)
        codes = [quad for quad in self._doomed if quad.predicate == RG.code]
        for quad in self._doomed if codes else ():
            if quad.predicate in KEPT_FOR_RESULTS:
                facts[quad.subject].append(quad)
        self._merge.flush()
        for code in codes:
            course: Any = code.subject
            if any(dataset.asserted(course)):
                continue
            external = [code, Quad(course, RDF.type, RG.ExternalCourse)]
            is_named = str(course) in hidden or any(dataset.has(None, r, course) for r in _RULES)
            if any(dataset.has(None, link, course, private=True) for link in _RESULTS):
                kept = [*external, *facts[course], Quad(course, OWL.deprecated, Literal(True))]
                is_public = is_named or dataset.has(None, RG.entryCourse, course)
                self._merge.draft.insert(q if is_public else in_graph(q, PRIVATE) for q in kept)
                message = "Students have results in it, so it stays as an external course."
                self._report.note_once(message, describe(course, [dataset]), message)
            elif is_named:
                dataset.add(external)

    def _is_whole(self, revision: Revision, leaving: set[Author]) -> bool:
        """Whether they made the record, and did not only say something about it."""
        theirs = {
            quad: slot
            for slot, field in revision.entry.items()
            if slot.predicate == _TYPE and any(map(field.by, leaving))
            for quad in revision.facts.values(slot)
        }
        if any(author.is_table for author in leaving):
            return bool(theirs)
        types = {quad for quad in revision.facts.quads if quad.predicate == RDF.type}
        is_part = any(revision.is_held_elsewhere(slot, quad) for quad, slot in theirs.items())
        return bool(types) and types <= theirs.keys() and not is_part

    def _describes(self, entry: Entry, author: Author, leaving: set[Author]) -> bool:
        """Whether the record is whole on this author's claims alone."""
        own = {slot: claim for slot, field in entry.items() if (claim := field.by(author))}
        if author.is_table and any(claim.state != "migrated" for claim in own.values()):
            return True
        return all(slot in own for slot, field in entry.items() if any(map(field.by, leaving)))

    def _claiming_parts(self, revision: Revision, leaving: set[Author]) -> Iterator[Author]:
        """A course takes its own source's lessons with it, and is kept for another's."""
        sources = {author.source for author in leaving}
        for part in self._own_parts(revision):
            entry = self._merge.revision(part, self._ledger.get(part), by_table=True).entry
            others = authors(entry) - self.leaving(part, entry)
            yield from (author for author in others if author.source not in sources)

    def _withdraw(self, revision: Revision, before: Entry, leaving: set[Author]) -> None:
        node, source = revision.node, min(leaving).source
        revision.is_deleted = not revision.facts.quads
        edited = set()
        for slot, field in list(revision.entry.items()):
            if any(map(field.by, leaving)):
                claims = field.without(*leaving)
                if revision.revise(slot, claims, source, overwrite=self._merge.options.overwrite):
                    edited.add(slot)
        if not revision.is_deleted:
            self._is_kept(node, {slot.term for slot in edited})
        name = describe(node, [self._dataset])
        self._merge.save(revision, before, source, name)
        if revision.changed:
            self._report.updated[self._kind(node) or "resource"] += 1
            fields = ", ".join(sorted({short(slot.term) for slot in revision.changed}))
            self._report.changes.append(f"update {name}: {fields}")

    def _edits(self, revision: Revision, *, by_table: bool) -> Iterator[NamedNode]:
        """What a steward has changed or added: in a node, in its parts, or in where it belongs."""
        entry, facts = revision.entry, revision.facts
        intact = (slot for slot in entry if not revision.is_edited(slot))
        imported = {quad for slot in intact for quad in revision.shown(slot)}
        yield from (link.predicate for link in facts.other_wholes(entry) - self._doomed)
        for quad in set(facts.quads) - self._doomed:
            if quad.predicate not in _PARTS or isinstance(quad.object, BlankNode):
                edited = quad not in imported
            elif part := self._own_part(quad):
                own = self._merge.revision(part, self._ledger.get(part), by_table=by_table)
                edited = any(self._edits(own, by_table=by_table))
            else:
                edited = False
            if edited:
                yield quad.predicate

    def _own_parts(self, revision: Revision) -> Iterator[Node]:
        links = (quad for quad in revision.facts.quads if quad.predicate in _PARTS)
        return filter(None, map(self._own_part, links))

    def _own_part(self, link: Any) -> Node | None:
        """A lesson that another course shares outlives this one."""
        owners = self._dataset.subjects(link.predicate, link.object, private=True)
        return link.object if len(owners) == 1 else None

    def _kind(self, node: Node) -> str | None:
        types = self._dataset.objects(node, RDF.type, private=True)
        return next(filter(None, map(KINDS.get, types)), None)

    def _note_kept(self, node: Node, others: set[Author], *, is_listed: bool) -> None:
        source = min(others).source
        reason = "lists it" if is_listed else "says more about it"
        message = f'Kept, since another source {reason}: "{source}".'
        if not is_listed:
            message += " Run this again once that one no longer does."
        elif any(self._given.values()):  # an import, after which an old folder may be left over
            withdraw = f"rageear sources --withdraw {shlex.quote(source)}"
            message += f" If that one is out of date, run `{withdraw}`."
        self._report.note_once(
            (self._kind(node), message), describe(node, [self._dataset]), message
        )

    def _is_kept(self, node: Node, edits: set[NamedNode]) -> bool:
        if not edits or self._merge.options.overwrite:
            return False
        where = ", ".join([describe(node, [self._dataset]), *sorted(map(short, edits))])
        message = "The source no longer has this, but a steward changed it, so it is kept."
        self._report.conflicts.append(Problem(where, f"{message} --overwrite removes it."))
        return True

    def _remove(self, revision: Revision, leaving: set[Author]) -> None:
        node, facts, homes = revision.node, revision.facts, self._merge.draft.privacy.homes
        name = describe(node, [self._dataset])
        links = (quad for link in _PARTS for quad in self._dataset.asserted(None, link, node))
        whole = facts.with_parts(facts.quads)
        self._doomed.update(whole, homes.as_written(links))
        for gone in {quad.subject for quad in whole}:
            if gone == node or self._ledger.get(gone):  # type: ignore[arg-type]
                self._ledger.put(gone, {})  # type: ignore[arg-type]
        self._ledger.sources.touch(min(leaving).source)
        self._report.removed[self._kind(node) or "resource"] += 1
        self._report.changes.append(f"remove {name}")
        for part in self._own_parts(revision):
            if any(part in nodes for nodes in self._given.values()):
                message = f"it belongs to {name}, which is no longer in its own table"
                self._report.refuse(self._merge.draft.origins[part].place, message)
                continue
            own = self._merge.revision(part, self._ledger.get(part), by_table=False)
            if not self._doomed.issuperset(own.facts.quads):
                self._remove(own, leaving)
