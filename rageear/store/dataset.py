"""The store's graphs as its users see them, on top of Oxigraph.

Oxigraph answers a query over several graphs once for each, which is slow and matches a triple
twice if two graphs hold it. So its default graph holds the *union* of all public graphs. A triple
there belongs to the users' default graph unless a named graph holds it; the few that belong to
both are marked in a hidden graph. What only members may see lies in the
:mod:`~rageear.store.shadows` of those graphs. Only this module and its writing half,
:mod:`rageear.store.editing`, need to know.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain
from typing import Any, cast

from pyoxigraph import Literal, NamedNode, Quad, QuerySolutions, Store, Triple, Variable

from rageear.errors import InputError
from rageear.rdf.vocabulary import (
    DEFAULT,
    MANAGED_GRAPHS,
    MEMBERS,
    PREFIXES,
    PRIVATE,
    PRIVATE_GRAPHS,
    PRIVATE_INFERRED,
    RG,
    RGG,
    XSD,
    Graph,
    Node,
    Term,
)
from rageear.store.shadows import is_shadow, original, shadow

ALSO_DEFAULT = RGG["also-default"]
LEDGER = RGG.ledger
HOMES = RGG.homes
PRIVATE_NODES = RGG["private-nodes"]
BOOKKEEPING = frozenset({LEDGER, HOMES, PRIVATE_NODES})
"""What the write path remembers of a node. These hold no facts, and no query sees them."""
HIDDEN_GRAPHS = BOOKKEEPING | {ALSO_DEFAULT}

_NOT_PUBLIC_NAMED = PRIVATE_GRAPHS | HIDDEN_GRAPHS | {DEFAULT}
_BULK = 20_000

Row = Any
"""A query solution: ``row["name"]`` is a term, or None where the variable is unbound."""


class Dataset:
    """Read access. ``private=True`` adds the student records to what a call sees."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.has_members_text = any(store.quads_for_pattern(None, None, None, MEMBERS))
        """Whether it sees any triple that only members may."""

    def union(self, *, private: bool) -> list[Graph]:
        """Oxigraph's graphs that together hold every visible triple, each once."""
        return [*self.places(DEFAULT), *[PRIVATE, PRIVATE_INFERRED] * private]

    def places(self, *graphs: Graph) -> Sequence[Graph]:
        """These graphs of Oxigraph's, and their shadows if there are any."""
        if not self.has_members_text:
            return graphs
        return list(dict.fromkeys([*graphs, *map(shadow, graphs)]))

    def withholds(self, node: Node) -> bool:
        """Whether it keeps from its reader some of a lesson or chunk that is for members."""
        return False

    def withholds_video(self, chunk: Node) -> bool:
        """A public lesson may have the same video as one that is for members."""
        return False

    def named_graphs(self, *, private: bool) -> list[Node]:
        unseen = HIDDEN_GRAPHS if private else HIDDEN_GRAPHS | PRIVATE_GRAPHS
        return [g for g in self.store.named_graphs() if g not in unseen and not is_shadow(g)]

    def select(
        self,
        sparql: str,
        functions: dict[NamedNode, Any] | None = None,
        *,
        private: bool = False,
        **bound: Term,
    ) -> Iterator[Row]:
        """Run one of the product's own queries, unchecked and with no other ``rgf:`` functions.

        ``bound`` gives values to projected variables, and is safe in plain graph patterns only.
        """
        solutions = self.store.query(
            sparql,
            prefixes=PREFIXES,
            default_graph=self.union(private=private),
            custom_functions=functions,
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
        return self.lookup(subject, predicate, value, self.union(private=private))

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

    def by_subject(self, predicate: NamedNode) -> defaultdict[Any, list[Any]]:
        """The public values of a property, for each node that has some."""
        found = defaultdict(list)
        for quad in self.match(None, predicate):
            found[quad.subject].append(quad.object)
        return found

    def lookup(
        self, subject: Any, predicate: Any, value: Any, graphs: Sequence[Graph] | None
    ) -> Iterator[Quad]:
        """Matching quads as they lie in the given ``graphs`` of Oxigraph's, or in any."""
        find = partial(self.store.quads_for_pattern, subject, predicate, value)
        quads = find() if graphs is None else chain.from_iterable(map(find, graphs))
        if not _is_typed(value):
            return quads
        # On disk, Oxigraph overshoots a key that ends in 0xFF: asked for 255, it gives 300.
        wanted = canonical(value)
        return (quad for quad in quads if quad.object == wanted)

    def holds(self, subject: Any, predicate: Any, value: Any, *graphs: Graph) -> bool:
        """Whether one of Oxigraph's ``graphs`` has the triple. This costs less than a match."""
        return any(
            Quad(subject, predicate, value, graph) in self.store for graph in self.places(*graphs)
        )

    def is_larger_than(self, triples: int) -> bool:
        """Oxigraph keeps no count, so this takes time in proportion to ``triples``."""
        query = f"ASK {{ SELECT * {{ ?s ?p ?o }} OFFSET {triples} }}"
        return bool(self.store.query(query, default_graph=self.union(private=True)))

    def holders(self, triple: Triple) -> set[Graph]:
        """The graphs that hold ``triple``, private and managed ones included."""
        return logical(self._stored(triple))

    def asserted(
        self,
        subject: Node | None = None,
        predicate: NamedNode | None = None,
        value: Term | None = None,
    ) -> Iterator[Quad]:
        """Matching quads that users wrote, private ones included, each with its own graph."""
        stored: defaultdict[Triple, set[Graph]] = defaultdict(set)
        for quad in self.lookup(subject, predicate, value, None):
            stored[quad.triple].add(quad.graph_name)
        for triple, graphs in stored.items():
            for graph in logical(graphs) - MANAGED_GRAPHS:
                yield in_graph(triple, graph)

    def graph(self, name: Graph) -> Iterator[Quad]:
        """The quads of one graph, streamed."""
        quads = self._graph(name, original)
        if not self.has_members_text or shadow(name) == name:
            return quads
        return chain(quads, (in_graph(quad, name) for quad in self._graph(name, shadow)))

    def asserted_graphs(self, *, private: bool) -> list[Graph]:
        """The graphs that users write to."""
        named = self.named_graphs(private=private)
        return [DEFAULT, *(graph for graph in named if graph not in MANAGED_GRAPHS)]

    def _graph(self, name: Graph, place: Callable[[Graph], Graph]) -> Iterator[Quad]:
        quads = self.store.quads_for_pattern(None, None, None, place(name))
        if name != DEFAULT:
            return quads
        graphs = self.named_graphs(private=False)
        named = {quad.triple for graph in graphs for quad in self._graph(graph, place)}
        named -= {quad.triple for quad in self._graph(ALSO_DEFAULT, place)}
        return (quad for quad in quads if quad.triple not in named)

    def _stored(self, triple: Triple) -> set[Graph]:
        return {
            q.graph_name for q in self.lookup(triple.subject, triple.predicate, triple.object, None)
        }


class FrozenDataset(Dataset):
    """A published version, whose graphs need listing only once."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._named = {
            private: Dataset.named_graphs(self, private=private) for private in (False, True)
        }
        self._private = [graph for graph in (PRIVATE, PRIVATE_INFERRED) if any(self.graph(graph))]

    def union(self, *, private: bool) -> list[Graph]:
        return [*self.places(DEFAULT), *self._private * private]

    def named_graphs(self, *, private: bool) -> list[Node]:
        return list(self._named[private])


class VisitorsDataset(FrozenDataset):
    """A published version as it is to those who are not members."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.has_members_text = False

    def withholds(self, node: Node) -> bool:
        return any(self.store.quads_for_pattern(node, None, None, MEMBERS))

    def withholds_video(self, chunk: Node) -> bool:
        return any(map(self.withholds, self.subjects(RG.hasChunk, chunk)))

    def lookup(
        self, subject: Any, predicate: Any, value: Any, graphs: Sequence[Graph] | None
    ) -> Iterator[Quad]:
        quads = super().lookup(subject, predicate, value, graphs)
        return quads if graphs else (quad for quad in quads if not is_shadow(quad.graph_name))


def extend(store: Store, quads: list[Quad]) -> None:
    (store.bulk_extend if len(quads) > _BULK else store.extend)(quads)


def in_graph(triple: Triple | Quad, graph: Graph) -> Quad:
    return Quad(triple.subject, triple.predicate, triple.object, graph)


def as_stored(triple: Triple) -> Triple:
    """``triple`` as Oxigraph gives it back: the same object, if that changes nothing."""
    value = triple.object
    if isinstance(value, Triple):
        raise InputError(f"RDF 1.2 triple terms cannot be validated, so none is stored: {triple}")
    stored = canonical(value)
    return triple if stored == value else Triple(triple.subject, triple.predicate, stored)


def canonical(value: Any) -> Any:
    """A term as Oxigraph gives it back: ``"6.0"^^xsd:decimal`` as ``"6"``, and so on."""
    return _round_trip(value) if _is_typed(value) else value


def _is_typed(value: object) -> bool:
    return isinstance(value, Literal) and value.datatype != XSD.string and not value.language


@lru_cache(maxsize=65_536)
def _round_trip(value: Literal) -> Literal:
    scratch = Store()
    scratch.add(Quad(LEDGER, LEDGER, value))
    return cast(Literal, next(iter(scratch)).object)


def logical(stored: set[Graph]) -> set[Graph]:
    """The users' graphs of a triple that lies in these of Oxigraph's."""
    if MEMBERS in stored:
        stored = set(map(original, stored))
    graphs = stored - HIDDEN_GRAPHS
    if ALSO_DEFAULT not in stored and stored - _NOT_PUBLIC_NAMED:
        graphs.discard(DEFAULT)
    return graphs


def physical(graphs: set[Graph], *, for_members: bool) -> set[Graph]:
    """The inverse of :func:`logical`."""
    if graphs - _NOT_PUBLIC_NAMED:
        graphs = graphs | {ALSO_DEFAULT if DEFAULT in graphs else DEFAULT}
    return set(map(shadow, graphs)) if for_members else graphs
