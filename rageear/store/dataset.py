"""The store's graphs as its users see them, on top of Oxigraph.

Oxigraph answers a query over several graphs once for each, which is slow and matches a triple
twice if two graphs hold it. So its default graph holds the *union* of all public graphs. A triple
there belongs to the users' default graph unless a named graph holds it; the few that belong to
both are marked in a hidden graph. Nothing outside this module needs to know.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, cast

from pyoxigraph import Literal, NamedNode, Quad, QuerySolutions, Store, Triple, Variable

from rageear.errors import InputError
from rageear.vocabulary import (
    DEFAULT,
    MANAGED_GRAPHS,
    PREFIXES,
    PRIVATE,
    PRIVATE_GRAPHS,
    PRIVATE_INFERRED,
    RGG,
    XSD,
    Graph,
    Node,
    Term,
)

ALSO_DEFAULT = RGG["also-default"]
LEDGER = RGG.ledger
HIDDEN_GRAPHS = frozenset({ALSO_DEFAULT, LEDGER})

_NOT_PUBLIC_NAMED = PRIVATE_GRAPHS | HIDDEN_GRAPHS | {DEFAULT}
_BULK = 20_000

Row = Any
"""A query solution: ``row["name"]`` is a term, or None where the variable is unbound."""


class Dataset:
    """Read access. ``private=True`` adds the student records to what a call sees."""

    def __init__(self, store: Store) -> None:
        self.store = store

    def union(self, *, private: bool) -> list[Graph]:
        """Oxigraph's graphs that together hold every visible triple, each once."""
        return [DEFAULT, PRIVATE, PRIVATE_INFERRED] if private else [DEFAULT]

    def named_graphs(self, *, private: bool) -> list[Node]:
        unseen = HIDDEN_GRAPHS if private else HIDDEN_GRAPHS | PRIVATE_GRAPHS
        return [graph for graph in self.store.named_graphs() if graph not in unseen]

    def select(self, sparql: str, *, private: bool = False, **bound: Term) -> Iterator[Row]:
        """Run one of the product's own queries, unchecked and without ``rgf:`` functions.

        ``bound`` gives values to projected variables, and is safe in plain graph patterns only.
        """
        solutions = self.store.query(
            sparql,
            prefixes=PREFIXES,
            default_graph=self.union(private=private),
            substitutions={Variable(name): term for name, term in bound.items()},
        )
        return cast(QuerySolutions, solutions)

    def match(
        self,
        subject: Node | None = None,
        predicate: NamedNode | None = None,
        value: Term | None = None,
        *,
        private: bool = False,
    ) -> Iterator[Quad]:
        """Matching triples, asserted or inferred. Their graph names carry no meaning."""
        for graph in self.union(private=private):
            yield from self._quads(subject, predicate, value, graph)

    def has(
        self,
        subject: Node | None = None,
        predicate: NamedNode | None = None,
        value: Term | None = None,
        *,
        private: bool = False,
    ) -> bool:
        return next(self.match(subject, predicate, value, private=private), None) is not None

    def objects(self, subject: Node, predicate: NamedNode, *, private: bool = False) -> list[Any]:
        return [quad.object for quad in self.match(subject, predicate, private=private)]

    def subjects(self, predicate: NamedNode, value: Term, *, private: bool = False) -> list[Any]:
        return [quad.subject for quad in self.match(None, predicate, value, private=private)]

    def holders(self, triple: Triple) -> set[Graph]:
        """The graphs that hold ``triple``, private and managed ones included."""
        return _logical(self._stored(triple))

    def asserted(
        self,
        subject: Node | None = None,
        predicate: NamedNode | None = None,
        value: Term | None = None,
    ) -> Iterator[Quad]:
        """Matching quads that users wrote, private ones included, each with its own graph."""
        stored: defaultdict[Triple, set[Graph]] = defaultdict(set)
        for quad in self._quads(subject, predicate, value, None):
            stored[quad.triple].add(quad.graph_name)
        for triple, graphs in stored.items():
            for graph in _logical(graphs) - MANAGED_GRAPHS:
                yield in_graph(triple, graph)

    def graph(self, name: Graph) -> Iterator[Quad]:
        """The quads of one graph, streamed."""
        quads = self.store.quads_for_pattern(None, None, None, name)
        if name != DEFAULT:
            return quads
        named = {quad.triple for g in self.named_graphs(private=False) for quad in self.graph(g)}
        named -= {quad.triple for quad in self.graph(ALSO_DEFAULT)}
        return (quad for quad in quads if quad.triple not in named)

    def asserted_graphs(self, *, private: bool) -> list[Graph]:
        """The graphs that users write to."""
        named = self.named_graphs(private=private)
        return [DEFAULT, *(graph for graph in named if graph not in MANAGED_GRAPHS)]

    def _stored(self, triple: Triple) -> set[Graph]:
        return {
            q.graph_name for q in self._quads(triple.subject, triple.predicate, triple.object, None)
        }

    def _quads(
        self, subject: Any, predicate: Any, value: Any, graph: Graph | None
    ) -> Iterator[Quad]:
        """On disk, Oxigraph overshoots a key that ends in 0xFF: asked for 255, it gives 300."""
        quads = self.store.quads_for_pattern(subject, predicate, value, graph)
        if not _is_typed(value):
            return quads
        wanted = _canonical(value)
        return (quad for quad in quads if quad.object == wanted)


class FrozenDataset(Dataset):
    """A published version, whose graphs need listing only once."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._named = {
            private: Dataset.named_graphs(self, private=private) for private in (False, True)
        }
        self._private = [graph for graph in (PRIVATE, PRIVATE_INFERRED) if any(self.graph(graph))]

    def union(self, *, private: bool) -> list[Graph]:
        return [DEFAULT, *self._private] if private else [DEFAULT]

    def named_graphs(self, *, private: bool) -> list[Node]:
        return list(self._named[private])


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


class EditableDataset(Dataset):
    """A writer's copy, which keeps the union current and records what changed."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.changes = Changes()
        self._recent = Changes()

    def add(self, quads: Iterable[Quad]) -> None:
        self._edit(quads, present=True)

    def remove(self, quads: Iterable[Quad]) -> None:
        self._edit(quads, present=False)

    def extend_unrecorded(self, quads: list[Quad]) -> None:
        """Write straight to Oxigraph. Outside this class, only for a hidden graph."""
        (self.store.bulk_extend if len(quads) > _BULK else self.store.extend)(quads)

    def take_recent(self) -> Changes:
        """What changed since the last call."""
        recent, self._recent = self._recent, Changes()
        return recent

    def _edit(self, quads: Iterable[Quad], *, present: bool) -> None:
        requested: defaultdict[Triple, list[Graph]] = defaultdict(list)
        for quad in quads:
            requested[as_stored(quad.triple)].append(quad.graph_name)
        known = {
            subject: next(self.store.quads_for_pattern(subject, None, None, None), None) is not None
            for subject in {triple.subject for triple in requested}
        }
        changed: set[Quad] = set()
        inserts: list[Quad] = []
        for triple, graphs in requested.items():
            stored = self._stored(triple) if known[triple.subject] else set()
            before = _logical(stored)
            after = before.union(graphs) if present else before.difference(graphs)
            quad_in = {graph: in_graph(triple, graph) for graph in before ^ after}
            changed.update(quad_in.values())
            wanted = _physical(after)
            inserts += [quad_in.get(graph) or in_graph(triple, graph) for graph in wanted - stored]
            for graph in stored - wanted:
                self.store.remove(in_graph(triple, graph))
        self.extend_unrecorded(inserts)
        self.changes.record(changed, present=present)
        self._recent.record(changed, present=present)


def in_graph(triple: Triple | Quad, graph: Graph) -> Quad:
    return Quad(triple.subject, triple.predicate, triple.object, graph)


def as_stored(triple: Triple) -> Triple:
    """``triple`` as Oxigraph gives it back: ``"6.0"^^xsd:decimal`` as ``"6"``, and so on."""
    value = triple.object
    if isinstance(value, Triple):
        raise InputError(f"RDF 1.2 triple terms cannot be validated, so none is stored: {triple}")
    if _is_typed(value):
        return Triple(triple.subject, triple.predicate, _canonical(value))
    return triple


def _is_typed(value: object) -> bool:
    return isinstance(value, Literal) and value.datatype != XSD.string and not value.language


@lru_cache(maxsize=65_536)
def _canonical(value: Literal) -> Literal:
    scratch = Store()
    scratch.add(Quad(LEDGER, LEDGER, value))
    return cast(Literal, next(iter(scratch)).object)


def _logical(stored: set[Graph]) -> set[Graph]:
    graphs = stored - HIDDEN_GRAPHS
    if ALSO_DEFAULT not in stored and stored - _NOT_PUBLIC_NAMED:
        graphs.discard(DEFAULT)
    return graphs


def _physical(graphs: set[Graph]) -> set[Graph]:
    if not graphs - _NOT_PUBLIC_NAMED:
        return graphs
    return graphs | {ALSO_DEFAULT if DEFAULT in graphs else DEFAULT}
