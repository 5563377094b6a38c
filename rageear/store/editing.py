"""A writer's copy of the graphs, which keeps their union current and records what changed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from pyoxigraph import Quad, Store, Triple

from rageear.rdf.vocabulary import MEMBERS, Graph
from rageear.store.dataset import (
    BOOKKEEPING,
    Dataset,
    as_stored,
    canonical,
    extend,
    in_graph,
    logical,
    physical,
)

_MOST_AT_HAND = 200
"""A subject with more quads than this is quicker to search in Oxigraph than in a list."""
_MOST_LOADED = 200_000
"""Old quads that a write keeps at hand. New ones cost no memory: the changes hold them anyway."""


@dataclass
class Changes:
    """The net effect of some edits: a quad that came and went is in neither set."""

    added: set[Quad] = field(default_factory=set)
    removed: set[Quad] = field(default_factory=set)

    def __bool__(self) -> bool:
        return bool(self.added or self.removed)

    def __len__(self) -> int:
        return len(self.added) + len(self.removed)

    def __iter__(self) -> Iterator[Quad]:
        yield from self.added
        yield from self.removed

    def record(self, quads: set[Quad], *, present: bool) -> None:
        done, undone = (self.added, self.removed) if present else (self.removed, self.added)
        cancelled = quads & undone
        undone -= cancelled
        done |= quads - cancelled

    def follow(self, later: Changes) -> None:
        self.record(later.removed, present=False)
        self.record(later.added, present=True)


class EditableDataset(Dataset):
    """Privacy, inference, validation and indexing all ask about the subjects that were just edited.

    So the quads of those subjects are kept at hand, in memory, which spares a seek each time.
    Apart from bookkeeping, nothing may be written to :attr:`store` directly.
    """

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.changes = Changes()
        self._recent = Changes()
        self._at_hand: dict[object, list[Quad]] = {}
        self._room = _MOST_LOADED

    def add(self, quads: Iterable[Quad]) -> None:
        self._edit(quads, present=True)

    def remove(self, quads: Iterable[Quad]) -> None:
        self._edit(quads, present=False)

    def set_audience(self, triples: Iterable[Triple], *, for_members: bool) -> None:
        """Move triples into the shadows, or out of them. They stay in the same graphs."""
        inserts: list[Quad] = []
        for triple in triples:
            stored = self._stored(triple) - BOOKKEEPING
            wanted = physical(logical(stored), for_members=for_members)
            for graph in stored - wanted:
                self.store.remove(in_graph(triple, graph))
            inserts += (in_graph(triple, graph) for graph in wanted - stored)
        extend(self.store, inserts)
        self._at_hand.clear()
        self.has_members_text |= for_members and bool(inserts)

    def take_recent(self) -> Changes:
        """What changed since the last call."""
        recent, self._recent = self._recent, Changes()
        return recent

    def holds(self, subject: Any, predicate: Any, value: Any, *graphs: Graph) -> bool:
        if subject in self._at_hand:
            return any(self.lookup(subject, predicate, value, self.places(*graphs)))
        return super().holds(subject, predicate, value, *graphs)

    def lookup(
        self, subject: Any, predicate: Any, value: Any, graphs: Sequence[Graph] | None
    ) -> Iterator[Quad]:
        if (quads := self._at_hand.get(subject)) is None:
            return super().lookup(subject, predicate, value, graphs)
        if predicate is not None:
            quads = [quad for quad in quads if quad.predicate == predicate]
        if quads and value is not None:
            value = canonical(value)
            quads = [quad for quad in quads if quad.object == value]
        if quads and graphs is not None:
            quads = [quad for quad in quads if quad.graph_name in graphs]
        return iter(quads)

    def _edit(self, quads: Iterable[Quad], *, present: bool) -> None:
        by_subject: defaultdict[object, list[Quad]] = defaultdict(list)
        for quad in map(_as_stored, quads):
            by_subject[quad.subject].append(quad)
        changed: set[Quad] = set()
        inserts: list[Quad] = []
        for subject, asked in by_subject.items():
            held = self._fetch(subject)
            new, gone = list[Quad](), set[Quad]()
            for triple, quad_in in _by_triple(asked).items():
                stored = set() if held == [] else self._stored(triple)
                before = logical(stored)
                after = before.union(quad_in) if present else before.difference(quad_in)
                changed.update(quad_in[graph] for graph in before ^ after)
                wanted = physical(after, for_members=MEMBERS in stored)
                new += [quad_in.get(graph) or in_graph(triple, graph) for graph in wanted - stored]
                gone.update(in_graph(triple, graph) for graph in stored - wanted)
            for quad in gone:
                self.store.remove(quad)
            inserts += new
            if held is not None and len(held) + len(new) <= _MOST_AT_HAND:
                self._at_hand[subject] = [quad for quad in held if quad not in gone] + new
            else:
                self._at_hand.pop(subject, None)
        extend(self.store, inserts)
        self.changes.record(changed, present=present)
        self._recent.record(changed, present=present)

    def _fetch(self, subject: Any) -> list[Quad] | None:
        """Put all of the subject's quads at hand and return them, unless they are too many."""
        if subject not in self._at_hand:
            most = min(_MOST_AT_HAND, self._room)
            found = self.store.quads_for_pattern(subject, None, None)
            quads = list(islice((q for q in found if q.graph_name not in BOOKKEEPING), most + 1))
            if len(quads) > most:
                return None
            self._at_hand[subject] = quads
            self._room -= len(quads)
        return self._at_hand[subject]


def _as_stored(quad: Quad) -> Quad:
    stored = as_stored(given := quad.triple)
    return quad if stored is given else in_graph(stored, quad.graph_name)


def _by_triple(quads: list[Quad]) -> dict[Triple, dict[Graph, Quad]]:
    grouped: dict[Triple, dict[Graph, Quad]] = {}
    for quad in quads:
        grouped.setdefault(quad.triple, {})[quad.graph_name] = quad
    return grouped
