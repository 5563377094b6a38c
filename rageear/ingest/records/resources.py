"""The records of a source's RDF files."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Set
from typing import Any

from pyoxigraph import BlankNode, NamedNode, Quad

from rageear.ingest.records.record import Record, Stated
from rageear.rdf.vocabulary import RDFS, RG, SKOS, Node, short
from rageear.store.claims import Slot, language
from rageear.store.dataset import as_stored, in_graph
from rageear.store.portable import digest
from rageear.writing.draft import check_writable
from rageear.writing.problems import Origin

_ONE_FOR_EACH_LANGUAGE = {RDFS.label, SKOS.prefLabel, RG.description}


def add_records(
    records: dict[Node, Record],
    quads: list[Quad],
    name: str,
    single_valued: Set[NamedNode],
    base_iri: str,
) -> None:
    """Add the file ``name`` to the records of its source's earlier files.

    A property that takes one value is one field. Of any other, each value is a field of its own,
    but for blank nodes: they have no identity to match by, and so are replaced together.
    """
    for graph in {quad.graph_name for quad in quads}:
        check_writable(graph)
    about: defaultdict[Any, list[Quad]] = defaultdict(list)
    for quad in _with_stable_blank_nodes(quads, base_iri):
        about[quad.subject].append(in_graph(as_stored(quad.triple), quad.graph_name))
    attached = {q.object for own in about.values() for q in own if isinstance(q.object, BlankNode)}
    origin = Origin(name)
    covered: set[Node] = set()
    for node in sorted(about, key=lambda node: node in attached):
        if node in covered:
            continue
        record = records.setdefault(node, Record(node, "resource", short(node), origin))
        fields: dict[Slot, Stated] = {}
        for quad in about[node]:
            slot = Slot.of(quad.predicate, _selector(quad, single_valued), quad.graph_name)
            if slot not in fields:
                earlier = record.fields.get(slot)
                adds = slot.selector == "_" and quad.predicate not in single_valued
                fields[slot] = (
                    earlier
                    if adds and isinstance(earlier, Stated)
                    else Stated([], is_additive=adds)
                )
            fields[slot].quads += [quad, *_below(quad.object, about, covered)]
        record.fields |= fields


def _selector(quad: Quad, single_valued: Set[NamedNode]) -> str:
    if isinstance(quad.object, BlankNode):
        return "_"
    if quad.predicate in single_valued or quad.predicate in _ONE_FOR_EACH_LANGUAGE:
        return f"@{language(quad.object)}"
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
