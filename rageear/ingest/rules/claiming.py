"""Claim for a source the rules that its wording gives, on top of what its plain columns give."""

from collections.abc import Iterator, Sequence
from typing import Any

from pyoxigraph import Literal, NamedNode, Quad

from rageear.errors import Problem
from rageear.ingest.merging.merge import Merge
from rageear.ingest.records import cells
from rageear.ingest.records.keys import Keys
from rageear.ingest.records.rules import RULE_COLUMNS
from rageear.ingest.rules.easing import TableRules
from rageear.ingest.rules.grades import Grades
from rageear.ingest.rules.interpretations import TEXTS, Wording
from rageear.rdf.vocabulary import RDF, RG, Node
from rageear.store.claims import (
    NO_CLAIMS,
    RDF_KIND,
    WORDING_KIND,
    Author,
    Claim,
    Claims,
    Entry,
    Slot,
    as_value,
)
from rageear.wording.normal_form import Group

_COLUMNS = (RG.corequisite, RG.excludes, RG.requiresCredits)
_GIVEN = {predicate: Slot.of(predicate) for predicate in (*TEXTS, *_COLUMNS)}
_READ = {
    RG.requires: Slot.of(RG.requires, "*"),
    **{p: Slot.of(p) for p in (*_COLUMNS, RG.notAfter, RG.toCheck, RG.doubt)},
}


class CourseClaims:
    """Those on one course's rules. ``is_stated`` if this import has rule columns for it."""

    def __init__(self, merge: Merge, course: Node, entry: Entry, *, is_stated: bool) -> None:
        self._merge = merge
        self._course = course
        self._entry = entry
        self._is_stated = is_stated
        self._overwrite = is_stated and merge.options.overwrite
        self._revision = merge.revision(course, entry, by_table=True)
        last = {p: _last_cell(entry.get(slot, NO_CLAIMS)) for p, slot in _GIVEN.items()}
        self._cells = {predicate: claim for predicate, claim in last.items() if claim}
        self._own = {
            p: own for p, slot in _READ.items() if (own := _read(entry.get(slot, NO_CLAIMS)))
        }
        claims = [*self._cells.values(), *self._own.values()]
        self.source = claims[0].author.source if claims else ""
        """Empty if no table has spoken of the course's rules."""

    @property
    def is_migrated(self) -> bool:
        """Rules from before format 3 stay as they are until their table is imported again."""
        claims = [*self._cells.values(), *(() if self._is_stated else self._own.values())]
        return any(claim.state == "migrated" for claim in claims)

    @property
    def wording(self) -> Wording:
        return Wording(*("".join(text.value for text in self.given(p)) for p in TEXTS))

    def given(self, predicate: NamedNode) -> list[Any]:
        """The values of the cell that was claimed last."""
        claim = self._cells.get(predicate)
        return [quad.object for quad in claim.quads()] if claim else []

    def outranked(self, *, has_changed: bool) -> set[NamedNode]:
        """The properties for which a steward's edit, or RDF, will go on showing."""

        def is_outranked(slot: Slot) -> bool:
            last = self._revision.entry.get(slot, NO_CLAIMS).last
            if not self._overwrite and self._revision.is_edited(slot):
                return True
            is_rdf = last is not None and not last.author.is_table
            return bool(last and is_rdf and (last.author.source == self.source or not has_changed))

        candidates = (RG.requires, RG.corequisite, RG.excludes, RG.notAfter)
        stated = {quad.predicate for quad in self._revision.facts.quads}
        present = (p for p in candidates if p in stated or _READ[p] in self._entry)
        return {predicate for predicate in present if is_outranked(_READ[predicate])}

    def write(self, rules: TableRules, keys: Keys, grades: Grades) -> None:
        merge, revision, course = self._merge, self._revision, self._course

        def named(code: str) -> Node:
            node, support = keys.named_course(code)
            merge.edits.rely_on(support)
            return node

        values: dict[NamedNode, Sequence[Any]] = {
            RG.corequisite: list(map(named, rules.corequisites)),
            RG.excludes: list(map(named, rules.excludes)),
            RG.notAfter: list(map(named, rules.not_after)),
            RG.requiresCredits: [_number(rules.credits)]
            if rules.credits
            else self.given(RG.requiresCredits),
            RG.toCheck: list(map(Literal, set(rules.to_check))),
            RG.doubt: list(map(Literal, set(rules.doubts))),
        }
        groups = enumerate(rules.groups, 1)
        rule = [
            q for n, group in groups for q in self._requirement(rules.code, n, group, keys, grades)
        ]
        self._claim(RG.requires, rule or None, rules.code)
        if merge.draft.base and _READ[RG.requires] in revision.changed:
            # A steward who unlinked the rule has left its parts, whose IRIs are now used again.
            parts: Any = {quad.subject for quad in rule} - {course}
            left = {quad for part in parts for quad in merge.draft.dataset.asserted(part)}
            merge.edits.removed |= left.difference(rule)
        for predicate, own in values.items():
            is_news = set(own) != set(self.given(predicate))
            self._claim(
                predicate,
                [Quad(course, predicate, v) for v in own] if is_news else None,
                rules.code,
            )
        merge.save(revision, self._entry, self.source, f"course {rules.code}")
        if revision.changed:
            columns = dict.fromkeys(RULE_COLUMNS[slot.term] for slot in revision.changed)
            merge.amend(course, rules.code, ", ".join(columns))

    def _claim(self, predicate: NamedNode, quads: list[Quad] | None, code: str) -> None:
        """None withdraws. A claim keeps its place unless it changes, but is after all cells."""
        slot, revision = _READ[predicate], self._revision
        old, own = revision.entry.get(slot, NO_CLAIMS), self._own.get(predicate)
        claims = [claim for claim in old.claims if claim is not own]
        if quads is not None:
            author, digest = Author(self.source, WORDING_KIND), revision.ledger.digest(quads)
            claim = Claim(author, digest, digest, as_value(quads))
            place = len(claims) - bool(claims and claims[-1].author == (self.source, RDF_KIND))
            if own and own.given == digest:
                claim, place = claim._replace(stored=own.stored), old.claims.index(own)
            cells_end = max((n for n, c in enumerate(claims, 1) if c.author.is_table), default=0)
            claims.insert(max(place, cells_end), claim)
        is_disputed = self._is_stated and bool(old.overruled or (self._overwrite and claims))
        is_reported = predicate in _COLUMNS and not (own or quads is not None)  # with its cell
        if tuple(claims) != old.claims or (is_disputed and not is_reported):
            was_claimed = slot in revision.entry
            conflict = revision.revise(slot, tuple(claims), self.source, overwrite=self._overwrite)
            if conflict:
                origin = self._merge.draft.origins.get(self._course)
                where = [origin.place if origin else "", f"course {code}", RULE_COLUMNS[predicate]]
                message = conflict.message(slot, was_claimed=was_claimed)
                self._merge.report.conflicts.append(
                    Problem(", ".join(filter(None, where)), message)
                )

    def _requirement(
        self, code: str, number: int, group: Group, keys: Keys, grades: Grades
    ) -> Iterator[Quad]:
        node, edits = keys.mint("requirement", code, str(number)), self._merge.edits
        yield Quad(self._course, RG.requires, node)
        yield Quad(node, RDF.type, RG.Requirement)
        yield Quad(node, RG.atLeast, Literal(group.needed))
        yield from (Quad(node, RG.waivedBy, Literal(text)) for text in group.waived_by)
        yield from (Quad(node, RG.metByCredits, _number(own.earned)) for own in group.credits)
        for position, wanted in enumerate(group.options, 1):
            option = keys.mint("requirement", code, str(number), str(position))
            other, external = keys.named_course(wanted.code)
            edits.rely_on(external)
            yield Quad(node, RG.option, option)
            yield Quad(option, RDF.type, RG.Option)
            yield Quad(option, RG.optionCourse, other)
            if wanted.grade and (scale := grades.scale(wanted, code)):
                edits.rely_on({scale.node: scale.triples})
                yield Quad(option, RG.minGrade, cells.grade(wanted.grade))
                yield Quad(option, RG.gradeScale, scale.node)


def _last_cell(field: Claims) -> Claim | None:
    cells = (
        c for c in reversed(field.claims) if c.author.is_table and c.author.kind != WORDING_KIND
    )
    return next(cells, None)


def _read(field: Claims) -> Claim | None:
    return next((c for c in reversed(field.claims) if c.author.kind == WORDING_KIND), None)


def _number(amount: float) -> Literal:
    return cells.number(f"{min(amount, 999_999_999):f}")
