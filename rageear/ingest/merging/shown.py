"""What the store shows of one node, set against the claims on it."""

from collections.abc import Iterable, Iterator
from typing import Any

from pyoxigraph import BlankNode, Quad

from rageear.ingest.merging.facts import OWNING, Facts, slots_of
from rageear.rdf.vocabulary import RG, Node
from rageear.store.claims import NO_CLAIMS, Claim, Entry, Slot, blank_sets
from rageear.store.dataset import Dataset
from rageear.store.ledger import Ledger
from rageear.store.portable import NOTHING
from rageear.store.withheld import Homes


class Shown:
    """A field shows the steward's edit if there is one, and else its last claim.

    Edits are not recorded: a field is edited if the store does not show its last claim.
    """

    def __init__(
        self, dataset: Dataset, homes: Homes, ledger: Ledger, node: Node, entry: Entry
    ) -> None:
        self.node = node
        self.entry = entry
        self.facts = Facts(dataset, homes, node)
        self.ledger = ledger
        self._dataset = dataset

    def shown(self, slot: Slot) -> set[Quad]:
        """For a part that has left its whole, such as a moved lesson: where it is instead."""
        values = self.facts.values(slot)
        if not values and slot.selector[0] == "^":
            return self.facts.other_wholes([slot, *self.entry])
        last = self.entry.get(slot, NO_CLAIMS).last
        if slot.selector[0] in "@_" and (others := self._held_beside(slot, values)):
            if last and last.value is not None:
                others = {quad for quad in others if not last.holds(quad.triple)}
            if not last or last.stored != self.ledger.digest(self.facts.whole(slot, values)):
                values = [quad for quad in values if quad not in others]
        return self.facts.whole(slot, values)

    def is_edited(self, slot: Slot) -> bool:
        last = self.entry.get(slot, NO_CLAIMS).last
        return self.ledger.digest(self.shown(slot)) != (last.stored if last else NOTHING)

    def is_held_elsewhere(self, slot: Slot, quad: Quad) -> bool:
        """Tables and RDF cut a node into other fields, so a triple may lie in two."""
        if self._held_beside(slot, [quad]):
            return True
        places: list[tuple[Any, Slot]] = [(quad.subject, other) for other in slots_of(quad)]
        if isinstance(quad.object, Node):
            places.append((quad.object, Slot.of(quad.predicate, f"^{quad.subject}")))
        places += (
            (link.subject, Slot.of(link.predicate, "*")) for link in self._owners(quad.subject)
        )
        claims = (self.ledger.get(n).get(s, NO_CLAIMS).last for n, s in places if n != self.node)
        return any(claim and claim.holds(quad.triple) for claim in claims)

    def _held_beside(self, slot: Slot, values: Iterable[Quad]) -> set[Quad]:
        """Those of ``values`` that another field of this node claims."""
        return {
            quad for quad in values if any(c.holds(quad.triple) for c in self._beside(slot, quad))
        }

    def _beside(self, slot: Slot, quad: Quad) -> Iterator[Claim]:
        others = slots_of(quad) if quad.subject == self.node else []
        if others and isinstance(quad.object, BlankNode):
            others += blank_sets(self.entry, slot)
        lasts = (self.entry.get(other, NO_CLAIMS).last for other in others if other != slot)
        return filter(None, lasts)

    def _owners(self, part: Any) -> Iterator[Quad]:
        for predicate in OWNING:
            link: Any
            for link in self._dataset.match(None, predicate, part):
                yield link
                yield from self._dataset.match(None, RG.requires, link.subject)
