"""Change the claims on one node, and with them what the store shows."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pyoxigraph import Quad, Triple

from rageear.ingest.merging.shown import Shown
from rageear.rdf.vocabulary import PRIVATE, RG, Node, short
from rageear.store.claims import NO_CLAIMS, Claim, Claims, Entry, Slot, as_value
from rageear.store.dataset import in_graph
from rageear.store.ledger import Ledger
from rageear.store.portable import NOTHING
from rageear.writing.draft import Draft

_BULKY = {str(RG.hasChunk), str(RG.text)}


@dataclass
class Edits:
    """Changes that wait, so that many can be written at once."""

    added: list[Quad] = field(default_factory=list)
    removed: set[Quad] = field(default_factory=set)
    support: dict[Node, Sequence[Triple | Quad]] = field(default_factory=dict)
    """Shared nodes that claims refer to, such as disciplines. Each is added if it is missing."""

    def rely_on(self, support: Mapping[Node, Sequence[Triple | Quad]]) -> None:
        """A course that a rule names is public, even if a result names it too."""
        for node, facts in support.items():
            if getattr(facts[0], "graph_name", None) != PRIVATE or node not in self.support:
                self.support[node] = facts


class Conflict(NamedTuple):
    """A steward's edit stands in the way of a source's change."""

    shown: set[Triple]
    claimed: set[Triple]

    def message(self, slot: Slot, *, was_claimed: bool) -> str:
        if was_claimed:
            message = "Both a steward and the source changed this. The steward's version is kept"
        else:
            message = "The store has another version, from a steward or an export. It is kept"
        if slot.selector[0] == "@":
            shown, claimed = (
                ", ".join(sorted(short(triple.object) for triple in triples)) or "nothing"
                for triples in self
            )
            message += f": {shown}, where the source has {claimed}"
        return f"{message}. --overwrite takes the source's."


class Revision(Shown):
    def __init__(
        self, draft: Draft, ledger: Ledger, edits: Edits, node: Node, entry: Entry
    ) -> None:
        super().__init__(draft.dataset, draft.privacy.homes, ledger, node, entry)
        self.is_new = False
        """Neither the store nor a source has known the node."""
        self.is_deleted = False
        """A steward has deleted the node, so its claims change and nothing is written."""
        self.changed: list[Slot] = []
        self.lost: set[str] = set()
        """Sources whose claims came into force without their values, and so were dropped."""
        self.edits = edits

    def revise(
        self,
        slot: Slot,
        claims: tuple[Claim, ...],
        source: str,
        *,
        overwrite: bool,
        own: Callable[[], list[Quad] | None] = lambda: None,
    ) -> Conflict | None:
        """Give a field these claims, on behalf of ``source``. ``own`` makes that one's quads."""
        old = self.entry.get(slot, NO_CLAIMS)
        was, now = old.last, Claims(claims).last
        is_change = not _agree(was, now)
        if was and now and not is_change:
            claims = (*claims[:-1], now._replace(stored=was.stored))
        if not (is_change or old.overruled == source or (overwrite and self.is_edited(slot))):
            self._put(slot, claims, old.overruled)
            return None

        current = self.shown(slot)
        is_edited = self.ledger.digest(current) != (was.stored if was else NOTHING)
        if was and not is_edited:
            claims = tuple(_with_value(claim, was.stored, current) for claim in claims)
        claims, wanted = self._known(claims, source, own)
        shown, claimed = ({quad.triple for quad in quads} for quads in (current, wanted))
        if shown == claimed or (slot.selector[0] == "_" and _outline(shown) == _outline(claimed)):
            self._keep_private(slot, current, wanted)
            wanted = current
        elif self.is_deleted or (is_edited and not overwrite):
            self._put(slot, self._stored_as(claims, wanted), source * (not self.is_deleted))
            return Conflict(shown, claimed)
        else:
            has_new_value = bool(now and now.author.source == source and slot.selector[0] != "_")
            self._write(slot, current, wanted, spare_others=not has_new_value)
        self._put(slot, self._stored_as(claims, wanted), "")
        return None

    def _known(
        self, claims: tuple[Claim, ...], source: str, own: Callable[[], list[Quad] | None]
    ) -> tuple[tuple[Claim, ...], Collection[Quad]]:
        """The claims up to the last whose value can be had, and that value."""
        while claims:
            last = claims[-1]
            if last.value is not None:
                return claims, last.quads()
            if last.author.source == source and (quads := own()) is not None:
                return claims, quads
            self.lost.add(last.author.source)
            claims = claims[:-1]
        return (), []

    def _write(
        self, slot: Slot, current: set[Quad], wanted: Collection[Quad], *, spare_others: bool
    ) -> None:
        """A new value replaces the whole field. A withdrawal leaves what others claim."""
        claimed, shown = {quad.triple for quad in wanted}, {quad.triple for quad in current}
        gone = {quad for quad in current if quad.triple not in claimed}
        if spare_others:
            values = gone.intersection(self.facts.values(slot))
            gone -= self.facts.whole(slot, (q for q in values if self.is_held_elsewhere(slot, q)))
        new = [quad for quad in wanted if quad.triple not in shown]
        self.edits.removed |= gone
        self.edits.added += new
        if gone or new:
            self.changed.append(slot)
        self._keep_private(slot, current - gone, wanted)

    def _keep_private(self, slot: Slot, current: set[Quad], wanted: Collection[Quad]) -> None:
        """A claim in the private graph keeps its triples there, wherever else they were written."""
        private = {quad.triple for quad in wanted if quad.graph_name == PRIVATE}
        held = [quad for quad in current if quad.triple in private]
        self.edits.added += (in_graph(quad, PRIVATE) for quad in held)
        public = {quad for quad in held if quad.graph_name != PRIVATE} - set(wanted)
        self.edits.removed |= public
        if public and slot not in self.changed:
            self.changed.append(slot)

    def _stored_as(self, claims: tuple[Claim, ...], quads: Collection[Quad]) -> tuple[Claim, ...]:
        if not claims:
            return ()
        return (*claims[:-1], claims[-1]._replace(stored=self.ledger.digest(quads)))

    def _put(self, slot: Slot, claims: tuple[Claim, ...], overruled: str) -> None:
        if claims and slot.predicate in _BULKY and not overruled and claims[-1].value:
            claims = (*claims[:-1], without_bulk(slot, claims[-1]))
        if claims or overruled:
            self.entry[slot] = Claims(claims, overruled)
        else:
            self.entry.pop(slot, None)


def without_bulk(slot: Slot, claim: Claim) -> Claim:
    """Of a claim that the store shows. A private text keeps its value, which names its graph."""
    if slot.predicate in _BULKY and claim.value and str(PRIVATE) not in claim.value:
        return claim._replace(value=None)
    return claim


def _agree(one: Claim | None, other: Claim | None) -> bool:
    if one and other and one.value is not None and other.value is not None:
        return one.value == other.value
    return (one.given if one else NOTHING) == (other.given if other else NOTHING)


def _with_value(claim: Claim, stored: str, quads: set[Quad]) -> Claim:
    """The store is about to show another claim, so one that relied on it needs its own copy."""
    lacks = claim.value is None and claim.stored == stored
    return claim._replace(value=as_value(quads)) if lacks else claim


def _outline(triples: Iterable[Triple]) -> list[str]:
    """The triples of each subject, without the labels of blank nodes."""
    about: dict[object, list[str]] = {}
    for triple in triples:
        about.setdefault(triple.subject, []).append(re.sub(r"^_:\S+|_:\w+$", "_", str(triple)))
    return sorted("\n".join(sorted(lines)) for lines in about.values())
