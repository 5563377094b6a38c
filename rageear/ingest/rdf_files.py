"""Read an RDF file, and turn its data into records."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Set
from pathlib import Path
from typing import Any

from pyoxigraph import BlankNode, NamedNode, Quad, RdfFormat

from rageear.errors import InputError
from rageear.ingest import files
from rageear.ingest.ledger import digest
from rageear.ingest.records import Field, Record, Slot, language
from rageear.rdf.axioms import unsupported_syntax
from rageear.rdf.parsing import parse_rdf
from rageear.rdf.vocabulary import RDFS, RG, SKOS, Node, short
from rageear.store.dataset import as_stored, in_graph
from rageear.writing.draft import check_writable
from rageear.writing.problems import Origin

_XML = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:\?xml|!DOCTYPE|!--|[\w.-]*:?RDF\b)")
_ONE_FOR_EACH_LANGUAGE = {RDFS.label, SKOS.prefLabel, RG.description}


def read_rdf(path: Path, base_iri: str) -> list[Quad]:
    """Protégé saves any syntax under any name, so the content decides, not the extension."""
    data = files.read_bytes(path, "max_rdf_megabytes")
    if advice := unsupported_syntax(data[:4096]):
        raise InputError(advice)
    if _XML.match(data):
        format = RdfFormat.RDF_XML
    elif path.suffix.lower() in {".jsonld", ".json"}:
        format = RdfFormat.JSON_LD
    else:
        format = RdfFormat.N_QUADS if path.suffix.lower() == ".nq" else RdfFormat.TRIG
    return parse_rdf(data, format, base_iri)


def rdf_records(
    quads: list[Quad], name: str, single_valued: Set[NamedNode], base_iri: str
) -> list[Record]:
    """A property that takes one value is updated. Any other gains the file's values.

    Blank nodes have no identity to match by, so those of a property are replaced together.
    """
    for graph in {quad.graph_name for quad in quads}:
        check_writable(graph)
    about: defaultdict[Any, list[Quad]] = defaultdict(list)
    for quad in _with_stable_blank_nodes(quads, base_iri):
        about[quad.subject].append(in_graph(as_stored(quad.triple), quad.graph_name))
    attached = {q.object for own in about.values() for q in own if isinstance(q.object, BlankNode)}
    origin, records = Origin(name), []
    covered: set[Node] = set()
    for node in sorted(about, key=lambda node: node in attached):
        if node in covered:
            continue
        fields: dict[Slot, Field] = {}
        for quad in about[node]:
            slot = Slot.of(quad.predicate, _selector(quad, single_valued), quad.graph_name)
            field = fields.setdefault(slot, Field(slot, []))
            field.quads += [quad, *_below(quad.object, about, covered)]
        records.append(Record(node, "resource", short(node), origin, fields=[*fields.values()]))
    return records


def _selector(quad: Quad, single_valued: Set[NamedNode]) -> str:
    if isinstance(quad.object, BlankNode):
        return "_"
    if quad.predicate in single_valued or quad.predicate in _ONE_FOR_EACH_LANGUAGE:
        return f"~{language(quad.object)}"
    return f"={quad.object}"


def _below(value: object, about: dict[Any, list[Quad]], covered: set[Node]) -> Iterator[Quad]:
    """The triples of a blank node and of those that it leads to, which become ``covered``."""
    waiting, seen = [value], set()
    while waiting:
        node = waiting.pop()
        if isinstance(node, BlankNode) and node not in seen:
            seen.add(node)
            for quad in about.get(node, ()):
                yield quad
                waiting.append(quad.object)
    covered |= seen


def _with_stable_blank_nodes(quads: list[Quad], base_iri: str) -> list[Quad]:
    """Name each blank node by the triples that it is connected to, so a second import matches."""
    plain: list[Quad] = []
    mentions: defaultdict[BlankNode, list[Quad]] = defaultdict(list)
    for quad in quads:
        blanks = [term for term in quad if isinstance(term, BlankNode)]
        for blank in blanks:
            mentions[blank].append(quad)
        if not blanks:
            plain.append(quad)
    names: dict[Any, Any] = {}
    copies: Counter[str] = Counter()
    for first in mentions:
        if first in names:
            continue
        numbers, order = {first: 0}, [first]
        connected: dict[Quad, None] = {}
        for blank in order:
            for quad in (quad for quad in mentions[blank] if quad not in connected):
                connected[quad] = None
                for term in quad:
                    if isinstance(term, BlankNode) and term not in numbers:
                        numbers[term] = len(order)
                        order.append(term)
        text = " ".join(str(numbers.get(term, term)) for quad in connected for term in quad)
        copies[key := digest(text.replace(f"<{base_iri}", "<").encode())] += 1
        names.update(
            (blank, BlankNode(f"b{key}x{copies[key]}x{n}")) for blank, n in numbers.items()
        )
        plain += (Quad(*(names.get(term, term) for term in quad)) for quad in connected)
    return plain
