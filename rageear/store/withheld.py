"""Where the triples were written that the write path has moved to the private graph.

Such a triple is *withheld* from its *home* graph, and still goes when that graph is replaced. A
private triple with no home on record was written to the private graph itself.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from pyoxigraph import BlankNode, Literal, NamedNode, Quad

from rageear.rdf.vocabulary import DEFAULT, PRIVATE, RGG, Graph
from rageear.store.dataset import HOMES, Dataset, extend, in_graph
from rageear.store.portable import Portable

_BLANK = f"{RGG}blank/"


class Homes:
    """Each is a hidden triple: the subject, the home's name, and a digest of the whole triple."""

    def __init__(self, dataset: Dataset, base_iri: str) -> None:
        self._store = dataset.store
        self._digest = Portable(base_iri).digest
        self._any = any(self._store.quads_for_pattern(None, None, None, HOMES))
        self.changed: set[Quad] = set()
        """What it has added or removed, and not undone since."""

    def of(self, quad: Quad) -> set[Graph]:
        """The homes on record for a private triple."""
        return {_graph(note.predicate) for note in self._notes(quad)}

    def as_written(self, quads: Iterable[Quad]) -> Iterator[Quad]:
        """Asserted quads, with those that are withheld from a named graph put back in it."""
        for quad in quads:
            if quad.graph_name == PRIVATE and (homes := self.of(quad)):
                yield from {in_graph(quad, PRIVATE if g == DEFAULT else g) for g in homes}
            else:
                yield quad

    def withheld_from(self, graph: Graph) -> Iterator[Quad]:
        digests: defaultdict[Any, set[object]] = defaultdict(set)
        if graph != PRIVATE:
            for note in self._store.quads_for_pattern(None, _name(graph), None, HOMES):
                digests[note.subject].add(note.object)
        for subject, wanted in digests.items():
            quads = self._store.quads_for_pattern(subject, None, None, PRIVATE)
            yield from (in_graph(q, graph) for q in quads if self._key(q) in wanted)

    def add(self, quads: Iterable[Quad]) -> None:
        """Record each quad's graph as a home of its triple."""
        notes = {n for n in map(self._note, quads) if not (self._any and n in self._store)}
        extend(self._store, list(notes))
        self.changed ^= notes
        self._any |= bool(notes)

    def add_private(self, quads: Iterable[Quad]) -> None:
        """These are now written to the private graph itself, and so outlive their other homes."""
        if self._any:
            self.add([in_graph(quad, PRIVATE) for quad in quads if self._notes(quad)])

    def leave(self, quad: Quad) -> bool:
        """Take the quad's graph from its homes, and say whether that was the last."""
        notes = self._notes(quad)
        if (note := self._note(quad)) in notes:
            self._remove(note)
        return notes == [note]

    def clear(self, quads: Iterable[Quad]) -> None:
        for note in [note for quad in quads for note in self._notes(quad)] if self._any else ():
            self._remove(note)

    def _remove(self, note: Quad) -> None:
        self._store.remove(note)
        self.changed ^= {note}

    def _notes(self, quad: Quad) -> list[Quad]:
        if not self._any:
            return []
        return list(self._store.quads_for_pattern(quad.subject, None, self._key(quad), HOMES))

    def _note(self, quad: Quad) -> Quad:
        return Quad(quad.subject, _name(quad.graph_name), self._key(quad), HOMES)

    def _key(self, quad: Quad) -> Literal:
        return Literal(self._digest([quad]))


def _name(graph: Graph) -> NamedNode:
    if isinstance(graph, BlankNode):
        return NamedNode(_BLANK + graph.value)
    return graph if isinstance(graph, NamedNode) else RGG.default


def _graph(name: NamedNode) -> Graph:
    if name.value.startswith(_BLANK):
        return BlankNode(name.value.removeprefix(_BLANK))
    return DEFAULT if name == RGG.default else name
