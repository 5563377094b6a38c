"""Write a version as standard RDF, from which an import rebuilds an equal store."""

from __future__ import annotations

from collections.abc import Iterator
from typing import IO
from urllib.parse import quote

from pyoxigraph import NamedNode, Quad, RdfFormat, serialize

from rageear.rdf.vocabulary import PREFIXES, RGG
from rageear.snapshot import Snapshot
from rageear.store.dataset import in_graph

EXTENSION_GRAPHS = f"{RGG}extension/"
"""An export holds each extension in a graph of its own, named under this IRI."""


def export(snapshot: Snapshot, output: IO[bytes], format: RdfFormat, *, students: bool) -> None:
    """What users asserted, and the extensions. A format without graphs gets their union."""
    quads = _quads(snapshot, students=students)
    if format.supports_datasets:
        serialize(quads, output, format, prefixes=PREFIXES)
    else:
        serialize((quad.triple for quad in quads), output, format, prefixes=PREFIXES)


def _quads(snapshot: Snapshot, *, students: bool) -> Iterator[Quad]:
    for graph in snapshot.dataset.asserted_graphs(private=students):
        yield from snapshot.dataset.graph(graph)
    for key, triples in snapshot.schema.extensions.items():
        graph = NamedNode(EXTENSION_GRAPHS + quote(key, safe=""))
        yield from (in_graph(triple, graph) for triple in triples)
