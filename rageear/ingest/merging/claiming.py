"""Turn one record into its source's claims."""

import shlex
from collections.abc import Callable, Iterable
from functools import cache, partial
from itertools import chain, count

from pyoxigraph import Quad

from rageear.errors import Problem
from rageear.ingest.merging.revision import Revision, without_bulk
from rageear.ingest.records.record import Costly, Record, Stated
from rageear.ingest.report import ImportOptions, ImportReport
from rageear.rdf.vocabulary import RG, short
from rageear.store.claims import (
    NO_CLAIMS,
    RDF_KIND,
    WORDING_KIND,
    Author,
    Claim,
    Claims,
    Slot,
    as_value,
    authors,
    blank_sets,
)
from rageear.store.portable import NOTHING

_KEYS = {Slot.of(key) for key in (RG.code, RG.studentId, RG.planId)}


class Claiming:
    """Turns one record into claims, field by field."""

    def __init__(
        self,
        author: Author,
        record: Record,
        revision: Revision,
        options: ImportOptions,
        report: ImportReport,
        is_returning: Callable[[str], bool],
    ) -> None:
        self._is_returning = is_returning
        self._report = report
        self._author = author
        self._record = record
        self._revision = revision
        self._is_new = revision.is_new
        self._replace, self._overwrite = options.replace, options.overwrite
        self._own = {s: own for s, field in revision.entry.items() if (own := field.by(author))}

    def run(self) -> None:
        record, stated = self._record, set()
        for slot, field in record.fields.items():
            if isinstance(field, Stated) and field.is_additive:
                slot = self._slot_for_blanks(slot, field)
            if field and self._state(slot, field):
                stated.add(slot)
        entry, source = self._revision.entry, self._author.source
        disputed = [slot for slot, field in entry.items() if field.overruled == source]
        for slot in dict.fromkeys([*record.fields, *record.guesses, *self._own, *disputed]):
            if slot not in stated and (slot in entry or slot in record.guesses):
                self._leave(slot)

    def _state(self, slot: Slot, field: Stated | Costly) -> bool:
        """False if it turns out that the source does not give the field after all."""
        old, own = self._revision.entry.get(slot, NO_CLAIMS), self._own.get(slot)
        make: Callable[[], list[Quad] | None]
        if isinstance(field, Costly):
            make = cache(field.make)
            twin = next((claim for claim in old.claims if claim.given == field.digest), None)
            if not twin and make() is None:
                return False
            stored = twin.stored if twin else self._revision.ledger.digest(make() or ())
            claim = Claim(self._author, field.digest, stored, twin.value if twin else None)
        else:
            make = partial(list, field.quads)
            if field.is_implied and not any(map(_is_given, old.without(self._author))):
                if own:
                    self._revise(slot, old.without(self._author))
                return True
            claim = self._claim(field.quads)
            self._revision.edits.rely_on(field.support or {})
        if self._is_new:
            self._add(slot, claim, make() or [])
        elif own and own.state != "guess" and _is_repeat(own, claim):
            claim = claim._replace(stored=own.stored)
            if claim != own or old.overruled or self._overwrite:  # else there is nothing to do
                self._revise(slot, tuple(claim if c is own else c for c in old.claims), make)
        else:
            self._check_key(slot, claim, old)
            others = old.without(self._author)
            place = self._place(slot, claim, others)
            if place < len(others) and claim.value is None and claim.given != others[-1].given:
                claim = claim._replace(value=as_value(make() or ()))
            self._revise(slot, (*others[:place], claim, *others[place:]), make)
            self._note_order(slot, claim, old.last, is_last=place == len(others))
        return True

    def _check_key(self, slot: Slot, claim: Claim, old: Claims) -> None:
        """A row finds a record by a former key, which only a source that used it can mean."""
        if slot in _KEYS and self._author.is_table:
            keys = self._revision.facts.values(slot)
            known = {self._revision.ledger.digest(keys), *(other.given for other in old.claims)}
            if keys and claim.given not in known:
                self._report.refuse(
                    self._where(slot),
                    f"this was the key of the record that is now {short(keys[0].object)}. Use "
                    "that, or give a new record a code or id that has never been used",
                )

    def _leave(self, slot: Slot) -> None:
        """A field that the record does not state."""
        record, author = self._record, self._author
        old, own = self._revision.entry.get(slot, NO_CLAIMS), self._own.get(slot)
        is_empty = slot in record.fields and record.fields[slot] is None
        if own and own.state != "guess" and not (is_empty or self._replace):
            if slot not in record.guesses and own.given != NOTHING and slot not in record.fields:
                self._note(
                    slot,
                    "The source no longer gives this. The stored value is kept; --replace "
                    "withdraws it.",
                )
            return
        claims = old.without(author)
        if guess := self._guess(slot, own, claims):
            claims = old.claims if guess is own else (guess, *claims)
        if self._is_new and guess:
            self._add(slot, guess, guess.quads())
        elif (own and own.state != "guess") or (
            old.overruled == author.source and (is_empty or self._replace)
        ):
            self._revise(slot, claims)
        elif claims != old.claims:
            self._revision.revise(slot, claims, "", overwrite=False)
        last = self._revision.entry.get(slot, NO_CLAIMS).last
        if last and _is_given(last) and is_empty and not self._revision.is_edited(slot):
            source = last.author.source
            self._note(
                slot,
                f'The cell is empty, but the source "{source}" gives a value, which stays. If '
                "these files take the place of that source's, import with "
                f"`--source {shlex.quote(source)}`.",
            )

    def _guess(self, slot: Slot, own: Claim | None, others: tuple[Claim, ...]) -> Claim | None:
        """A guess stays as it is until ``--replace``, so that a repeat changes nothing."""
        if own and own.state == "guess" and not self._replace:
            return own
        quads = self._record.guesses.get(slot, [])
        is_gap = slot in self._revision.entry or self._is_new
        if not (is_gap or not self._revision.facts.values(slot._replace(selector="*"))):
            return None
        if callable(quads):
            quads = [] if others else quads()
        if not quads:
            return None
        guess = self._claim(quads)._replace(state="guess")
        return own if guess == own else guess

    def _claim(self, quads: list[Quad]) -> Claim:
        given = self._revision.ledger.digest(quads)
        return Claim(self._author, given, given, as_value(quads))

    def _place(self, slot: Slot, claim: Claim, others: tuple[Claim, ...]) -> int:
        """Where a claim that has changed goes among the others: last, with two exceptions."""
        stated = [n for n, other in enumerate(others) if other.state != "guess"]
        if stated and slot not in self._own and self._may_have_been_overwritten(others):
            return min(stated)
        # An RDF file beside the tables corrects them.
        correction = Author(self._author.source, RDF_KIND)
        corrected = self._author.is_table and others and others[-1].author == correction
        return len(others) - bool(corrected)

    def _may_have_been_overwritten(self, others: tuple[Claim, ...]) -> bool:
        """Whether a claim that looks new may be an old one, which formats 1 and 2 did not keep.

        They kept no claim that another source overwrote, and no trace of a mere repeat.
        """
        if any(own.state == "migrated" for own in self._own.values()):
            return True
        source = self._author.source
        sources = {author.source for author in authors(self._revision.entry)} - {source}
        has_lost = sources > {claim.author.source for claim in others}
        if has_lost and others[-1].state == "migrated":
            return True
        return len(sources) > 1 and self._is_returning(source)

    def _slot_for_blanks(self, first: Slot, field: Stated) -> Slot:
        """Each source has its own set of blank nodes, unless it gives the same as another."""
        entry = self._revision.entry
        sets = blank_sets(entry, first)
        given = self._revision.ledger.digest(field.quads)
        same = (slot for slot in sets if (last := entry[slot].last) and last.given == given)
        free = (first._replace(selector=f"_{n}" if n > 1 else "_") for n in count(1))
        own = (slot for slot in sets if slot in self._own)
        return next(chain(own, same, (slot for slot in free if slot not in sets)))

    def _add(self, slot: Slot, claim: Claim, quads: list[Quad]) -> None:
        self._revision.entry[slot] = Claims((without_bulk(slot, claim),))
        self._revision.changed.append(slot)
        self._revision.edits.added += quads

    def _revise(
        self,
        slot: Slot,
        claims: tuple[Claim, ...],
        make: Callable[[], list[Quad] | None] = lambda: None,
    ) -> None:
        revision, source = self._revision, self._author.source
        was_claimed = slot in revision.entry
        overwrite = self._overwrite and (was_claimed or bool(claims))
        conflict = revision.revise(slot, claims, source, overwrite=overwrite, own=make)
        if conflict and not revision.is_deleted:
            message = conflict.message(slot, was_claimed=was_claimed)
            self._report.conflicts.append(Problem(self._where(slot), message))

    def _note_order(self, slot: Slot, claim: Claim, was: Claim | None, *, is_last: bool) -> None:
        """Say so the first time that a source differs from another."""
        if not was or was.state == "guess" or was.given == claim.given or slot in self._own:
            return
        if was.author.kind == WORDING_KIND:
            return
        source = was.author.source
        if is_last and slot in self._revision.changed and source != self._author.source:
            self._note(slot, f'This replaces the value from the source "{source}".')
        elif not is_last and source == self._author.source:
            self._note(slot, "An RDF file of this source corrects this, so its value stays.")
        elif not is_last:
            self._note(
                slot,
                f'The source "{source}" gives another value, which stays: before the upgrade, it '
                "was the last to write here. If it is wrong, correct it with an update.",
            )

    def _note(self, slot: Slot, message: str) -> None:
        topic = self._author, columns(self._record, [slot]), message
        self._report.note_once(topic, self._where(slot), message)

    def _where(self, slot: Slot) -> str:
        record = self._record
        return f"{record.origin.place}, {record.name}, {columns(record, [slot])}"


def _is_given(claim: Claim) -> bool:
    """What is read from wording is no cell's value."""
    return claim.state != "guess" and claim.given != NOTHING and claim.author.kind != WORDING_KIND


def _is_repeat(own: Claim, claim: Claim) -> bool:
    """The values name their graphs too, which the digests leave out."""
    return own.given == claim.given and (
        None in (own.value, claim.value) or own.value == claim.value
    )


def columns(record: Record, slots: Iterable[Slot]) -> str:
    names = (record.origin.columns.get(slot.term) or short(slot.term) for slot in slots)
    return ", ".join(dict.fromkeys(names))
