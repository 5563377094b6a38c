"""What the store asserts about one node, by slot."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from pyoxigraph import BlankNode, NamedNode, Quad

from rageear.rdf.triples import closure
from rageear.rdf.vocabulary import RG, Node, Term, node_named
from rageear.store.claims import Slot, language
from rageear.store.dataset import Dataset
from rageear.store.withheld import Homes

OWNING = {RG.hasChunk, RG.requires, RG.option}
"""The objects of these exist only as parts of their subject."""


class Facts:
    """Each quad is in the graph that it was written to. The store is read on first use."""

    def __init__(self, dataset: Dataset, homes: Homes, node: Node) -> None:
        self._dataset = dataset
        self._homes = homes
        self._node = node

    @cached_property
    def quads(self) -> list[Quad]:
        return self._asserted(self._node)

    def values(self, slot: Slot) -> list[Quad]:
        """The slot's own quads, without those of the parts that they lead to."""
        if slot.selector[0] == "^":
            return self._asserted(node_named(slot.selector[1:]), slot.term, self._node)
        return self._by_slot.get(
            slot._replace(selector="_") if slot.selector[0] == "_" else slot, []
        )

    def whole(self, slot: Slot, values: Iterable[Quad]) -> set[Quad]:
        """Some of the slot's ``values``, with the parts that go with them."""
        if slot.selector[0] in "*_":
            return self.with_parts(values, named=slot.selector == "*")
        return set(values)

    def other_wholes(self, slots: Iterable[Slot]) -> set[Quad]:
        """The links that make the node a part of other wholes than those that ``slots`` name."""
        named = [slot for slot in slots if slot.selector[0] == "^"]
        wholes = {node_named(slot.selector[1:]) for slot in named}
        predicates = {slot.term for slot in named}
        links = (link for p in predicates for link in self._asserted(None, p, self._node))
        return {link for link in links if link.subject not in wholes}

    def with_parts(self, quads: Iterable[Quad], *, named: bool = True) -> set[Quad]:
        def below(quad: Quad) -> list[Quad]:
            part = quad.object
            is_owned = named and isinstance(part, NamedNode) and quad.predicate in OWNING
            return self._asserted(part) if is_owned or isinstance(part, BlankNode) else []  # type: ignore[arg-type]

        return closure(quads, below)

    def _asserted(
        self, subject: Node | None, predicate: NamedNode | None = None, value: Term | None = None
    ) -> list[Quad]:
        return list(self._homes.as_written(self._dataset.asserted(subject, predicate, value)))

    @cached_property
    def _by_slot(self) -> dict[Slot, list[Quad]]:
        slots = defaultdict(list)
        for quad in self.quads:
            for slot in slots_of(quad):
                slots[slot].append(quad)
        return slots


def slots_of(quad: Quad) -> list[Slot]:
    """Those of its subject's slots that a quad lies in."""
    value = quad.object
    exact = "_" if isinstance(value, BlankNode) else f"={value}"
    return [
        Slot.of(quad.predicate, s, quad.graph_name) for s in ("*", exact, f"@{language(value)}")
    ]
