"""Erase a student from the graph, in a way that leaves no trace in its files."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any
from uuid import uuid4

from pyoxigraph import BlankNode, Literal, NamedNode

from rageear import suggestions
from rageear.errors import InputError
from rageear.ingest.merging.upkeep import erase_claims
from rageear.rdf import iris
from rageear.rdf.triples import closure
from rageear.rdf.vocabulary import OWL, PRIVATE, RDF, RG, Node
from rageear.snapshot import Snapshot
from rageear.store.dataset import LEDGER, Dataset
from rageear.store.private_nodes import ATTACHED, RECORD, STUDENT, PrivateNodes
from rageear.store.versions import DamagedVersion, Versions
from rageear.text import well_formed
from rageear.writing import forgotten
from rageear.writing.draft import Draft
from rageear.writing.privacy import mentions
from rageear.writing.problems import listed


def erase(draft: Draft, versions: Versions, student: str, *, deleted: bool) -> None:
    """Remove all that mentions the student, their records, or what is attached to them alone."""
    dataset, student = draft.dataset, well_formed(student.strip())
    people = _people(draft, versions, student, deleted=deleted)
    people.update(*(dataset.objects(node, OWL.sameAs, private=True) for node in list(people)))
    erased = _theirs(draft, people, student)
    nodes = draft.privacy.nodes
    if attached := [n for n in erased if nodes.role(n) == ATTACHED and isinstance(n, NamedNode)]:
        draft.notes.append(f"These went with the student: {listed(attached, [dataset])}.")

    triples = {quad.triple for n in erased for quad in mentions(dataset, n, private=True)}
    quads = [quad for triple in triples for quad in dataset.asserted(*triple)]
    graphs = {str(graph) for quad in quads for graph in draft.privacy.homes.of(quad)}
    if sources := erase_claims(draft, erased, lambda: dataset.remove(quads)):
        draft.notes.append(
            "Take the student out of these sources. Otherwise their next import brings the record "
            f"back: {'; '.join(sorted(sources))}"
        )
    if not all(isinstance(n, BlankNode) or nodes.role_by_iri(n) for n in erased):
        forgotten.mark(draft, sources | graphs)
    draft.settle()
    nodes.release(erased)
    # Oxigraph keeps deleted IRIs and literals in its files, and so do the earlier versions.
    draft.copy_afresh = draft.must_publish = True
    erasures = [*draft.manifest.erasures, uuid4().hex]
    draft.manifest = replace(draft.manifest, oldest=draft.manifest.number + 1, erasures=erasures)


def knowledge_of(versions: Versions) -> Callable[[str], bool]:
    """Whether the store has or had a student with an id, and has not forgotten them."""
    snapshot = Snapshot(versions.current())
    return lambda student: bool(_known_as(snapshot.dataset, snapshot.manifest.base_iri, student))


def _people(draft: Draft, versions: Versions, student: str, *, deleted: bool) -> set[Node]:
    dataset = draft.dataset
    present = set(dataset.subjects(RG.studentId, Literal(student), private=True))
    known = _known_as(dataset, draft.manifest.base_iri, student)
    if deleted and not known:
        for snapshot in _kept(versions):
            known |= _known_as(snapshot.dataset, snapshot.manifest.base_iri, student)
    # A node may since have been given another id. Its IRI names it whatever its id.
    ids = {node: dataset.objects(node, RG.studentId, private=True) for node in known}
    nameless = {node for node in known if not ids[node] or node.value == student.strip("<>")}
    if present or (deleted and nameless) or any(dataset.has(n, private=True) for n in nameless):
        return present | nameless
    shown = f'There is no student with the id "{student[:80]}"'
    if nameless:
        advice = ". The record was deleted earlier: add --deleted to erase its traces."
    elif known:
        advice = f". That record now has the id {ids[min(known, key=str)][0]}."
    else:
        others: Any = dataset.match(None, RG.studentId, private=True)
        hint = suggestions.near(student, (quad.object.value for quad in others), choices=False)
        earlier = " in any kept version." if deleted else "."
        advice = earlier + (
            hint or " If the record was deleted earlier, add --deleted." * (not deleted)
        )
    raise InputError(f"{shown}{advice} Nothing was changed.")


def _known_as(dataset: Dataset, base_iri: str, student: str) -> set[Node]:
    """The nodes that have or had the id. A student who was written as RDF may have only an IRI."""
    nodes, minted = PrivateNodes(dataset, base_iri), iris.mint(base_iri, "student", student)
    known = {
        *nodes.with_id(student),
        *dataset.subjects(RG.studentId, Literal(student), private=True),
    }
    named = [minted]
    with suppress(ValueError):
        named.append(NamedNode(student.strip("<>")))
    for node in named:
        is_student = nodes.role(node) == STUDENT or dataset.has(
            node, RDF.type, RG.Student, private=True
        )
        if is_student and (
            any(dataset.lookup(node, None, None, None)) or dataset.has(value=node, private=True)
        ):
            known.add(node)
    return known


def _kept(versions: Versions) -> Iterator[Snapshot]:
    for number in versions.numbers()[:-1]:
        with suppress(FileNotFoundError, DamagedVersion):
            snapshot = Snapshot(versions.open(number))
            if snapshot.dataset:
                yield snapshot


def _theirs(draft: Draft, people: set[Node], student: str) -> set[Node]:
    """The people, their results, and the private nodes that belong to nobody else."""
    dataset, nodes = draft.dataset, draft.privacy.nodes

    def belongings(node: Node) -> Iterator[Any]:
        values = (quad.object for quad in dataset.match(node, private=True))
        yield from (value for value in values if nodes.role(value) in (RECORD, ATTACHED))
        if nodes.is_secret(node):
            yield from (
                quad.subject for quad in dataset.asserted(value=node) if is_note(quad.subject)
            )

    def is_note(node: Any) -> bool:
        return isinstance(node, BlankNode) and nodes.role(node) == RECORD and not owners(node)

    def owners(result: Node) -> list[Any]:
        return dataset.subjects(RG.hasResult, result, private=True)

    def is_shared(node: Node) -> bool:
        above = {quad.subject for quad in dataset.asserted(value=node)} - found
        if nodes.role(node) == ATTACHED:
            return bool(above)
        below = {quad.object for quad in dataset.asserted(node)} - found
        return any(map(nodes.role, above)) or (is_note(node) and any(map(nodes.is_secret, below)))

    results = _minted_results(draft, student).union(
        *(dataset.objects(person, RG.hasResult, private=True) for person in people)
    )
    own = people | {result for result in results if people.issuperset(owners(result))}
    found = closure(own, lambda node: [*belongings(node), *nodes.once_owned_by(node)])
    shared = closure(filter(is_shared, found - own), lambda node: set(belongings(node)) - own)
    return found - shared


def _minted_results(draft: Draft, student: str) -> set[Node]:
    """Imports remember even the results that a steward has deleted."""
    start = iris.mint(draft.manifest.base_iri, "result", student).value + "/"
    query = f"SELECT DISTINCT ?s {{ ?s ?p ?o FILTER STRSTARTS(STR(?s), {Literal(start)}) }}"
    rows: Any = draft.dataset.store.query(query, default_graph=[PRIVATE, LEDGER])
    return {row["s"] for row in rows}
