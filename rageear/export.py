"""Write a version as standard RDF, and take such a file apart again for an import."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import IO
from urllib.parse import quote, unquote

from pyoxigraph import BlankNode, NamedNode, Quad, RdfFormat, Triple, serialize

from rageear.rdf.serializing import write_rdf_whole
from rageear.rdf.triples import TripleIndex
from rageear.rdf.vocabulary import DCTERMS, MEMBERS, PREFIXES, PRIVATE, RDF, RG, RGG
from rageear.snapshot import Snapshot
from rageear.store.dataset import Dataset, in_graph

_EXPORT = RGG.export
"""Its ``dcterms:source`` is the base IRI of the store that was exported."""
_EXTENSION_GRAPHS = f"{RGG}extension/"
"""An export holds each extension in a graph of its own, named under this IRI."""
_TERMS = (RDF.subject, RDF.predicate, RDF.object)


def export(
    snapshot: Snapshot, output: IO[bytes], format: RdfFormat, *, students: bool, members: bool
) -> None:
    """What users asserted, and the extensions. A format without graphs gets their union."""
    quads = _quads(snapshot, students=students) if members else _public(snapshot, students=students)
    if format.supports_datasets:
        serialize(quads, output, format, prefixes=PREFIXES)
    else:
        private = _private_statements(snapshot.dataset) if students else ()
        write_rdf_whole(chain((quad.triple for quad in quads), private), output, format)


def _quads(snapshot: Snapshot, *, students: bool) -> Iterator[Quad]:
    yield Quad(_EXPORT, DCTERMS.source, NamedNode(snapshot.manifest.base_iri))
    for graph in snapshot.dataset.asserted_graphs(private=students):
        yield from snapshot.dataset.graph(graph)
    for key, triples in snapshot.schema.extensions.items():
        yield from (in_graph(triple, extension_graph(key)) for triple in triples)


def _public(snapshot: Snapshot, *, students: bool) -> Iterator[Quad]:
    """Members' chunks are left out whole, since one without its text could not be imported."""
    chunks = {quad.subject for quad in snapshot.dataset.lookup(None, RG.text, None, [MEMBERS])}
    quads = _quads(snapshot.for_visitors(), students=students)
    if not chunks:
        return quads
    return (
        quad
        for quad in quads
        if quad.subject not in chunks and (quad.object not in chunks or quad.graph_name == PRIVATE)
    )


def extension_graph(key: str) -> NamedNode:
    return NamedNode(_EXTENSION_GRAPHS + quote(key, safe=""))


def _private_statements(dataset: Dataset) -> Iterator[Triple]:
    """Where no graph can say so, name each private triple that is not a student's or a result's."""
    kinds = (RG.Student, RG.Result)
    records = {node for kind in kinds for node in dataset.subjects(RDF.type, kind, private=True)}
    for quad in dataset.graph(PRIVATE):
        if quad.subject not in records and dataset.holders(quad.triple) <= {PRIVATE}:
            yield Triple(PRIVATE, DCTERMS.hasPart, statement := BlankNode())
            yield from map(Triple, [statement] * 3, _TERMS, quad.triple, strict=True)


@dataclass
class Unpacked:
    """The content of any RDF file. Only an export has more than ``quads``."""

    quads: list[Quad] = field(default_factory=list)
    extensions: dict[str, list[Triple]] = field(default_factory=dict)
    base_iri: str | None = None


def unpack(quads: list[Quad]) -> Unpacked:
    file, statements = Unpacked(), set()
    for quad in quads:
        graph = quad.graph_name
        if isinstance(graph, NamedNode) and graph.value.startswith(_EXTENSION_GRAPHS):
            key = unquote(graph.value.removeprefix(_EXTENSION_GRAPHS))
            file.extensions.setdefault(key, []).append(quad.triple)
        elif (quad.subject, quad.predicate) == (PRIVATE, DCTERMS.hasPart):
            statements.add(quad.object)
        elif quad.subject == _EXPORT and isinstance(quad.object, NamedNode):
            file.base_iri = quad.object.value
        else:
            file.quads.append(quad)
    if statements:
        index = TripleIndex(quad.triple for quad in file.quads if quad.subject in statements)
        private = {tuple(index.value(node, term) for term in _TERMS) for node in statements}
        file.quads = [
            in_graph(quad, PRIVATE) if tuple(quad.triple) in private else quad
            for quad in file.quads
            if quad.subject not in statements
        ]
    return file
