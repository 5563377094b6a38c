"""Erase a student from the graph, in a way that leaves no trace in its files."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from pyoxigraph import BlankNode, NamedNode, Quad

from rageear.errors import InputError
from rageear.ingest.ledger import Ledger
from rageear.querying.values import student_id
from rageear.rdf import iris
from rageear.rdf.vocabulary import OWL, RDF, RG, Node
from rageear.store.dataset import Dataset
from rageear.writing.draft import Draft


def erase(draft: Draft, student: str, *, deleted: bool) -> None:
    """Remove all that mentions the student, their results, or blank nodes attached to them."""
    dataset, base_iri = draft.dataset, draft.manifest.base_iri
    try:
        term = student_id(dataset, student)
        people, student = dataset.subjects(RG.studentId, term, private=True), term.value
    except InputError as error:
        people = _without_id(dataset, base_iri, student)
        if not (people or deleted):
            raise InputError(f"{error} If the record was deleted earlier, add --deleted.") from None
    # What was imported for this id, unless its node has since been given another.
    minted = iris.mint(base_iri, "student", student)
    if not dataset.has(minted, RG.studentId, private=True):
        people.append(minted)
    erased = set(people)
    for predicate in (OWL.sameAs, RG.hasResult):
        erased.update(*(dataset.objects(node, predicate, private=True) for node in list(erased)))
    waiting, doomed = list(erased), set[Quad]()
    while waiting:
        for quad in _mentions(dataset, waiting.pop()):
            doomed.add(quad)
            for blank in {term for term in quad if isinstance(term, BlankNode)} - erased:
                if not _is_shared(dataset, blank, erased):
                    erased.add(blank)
                    waiting.append(blank)
    dataset.remove(doomed)
    # Imports remember even the results that a steward has deleted.
    ledger, results = Ledger(draft), iris.mint(base_iri, "result", student).value + "/"
    ledger.forget(erased | {node for node, _ in ledger.all() if node.value.startswith(results)})
    # Oxigraph keeps deleted IRIs and literals in its files, and so do the earlier versions.
    draft.copy_afresh = draft.must_publish = True
    draft.manifest = replace(draft.manifest, oldest=draft.manifest.number + 1)


def _without_id(dataset: Dataset, base_iri: str, student: str) -> list[Node]:
    """A student who was written as RDF may have only an IRI."""
    nodes = [iris.mint(base_iri, "student", student)]
    with suppress(ValueError):
        nodes.append(NamedNode(student.strip("<>")))
    is_student = [n for n in nodes if dataset.has(n, RDF.type, RG.Student, private=True)]
    # The IRI minted for an id may since have passed to a student with another.
    return [
        n for n in is_student if n != nodes[0] or not dataset.has(n, RG.studentId, private=True)
    ]


def _mentions(dataset: Dataset, node: Node) -> Iterator[Quad]:
    yield from dataset.asserted(node)
    yield from dataset.asserted(value=node)
    if isinstance(node, NamedNode):
        yield from dataset.asserted(predicate=node)


def _is_shared(dataset: Dataset, blank: BlankNode, erased: set[Node]) -> bool:
    """Whether the blank node belongs to the catalogue or to another student as well."""

    def is_a(node: object, *classes: NamedNode) -> bool:
        return isinstance(node, Node) and any(
            dataset.has(node, RDF.type, kind, private=True) for kind in classes
        )

    owners = {quad.subject for quad in dataset.asserted(value=blank)} - erased
    values = {quad.object for quad in dataset.asserted(blank)}
    if is_a(blank, RG.Course, RG.Lesson, RG.StudyPlan):
        return True
    if any(is_a(node, RG.Student, RG.Result) for node in (owners | values | {blank}) - erased):
        return True
    # A course's review that names the student is theirs; a building that they point at is not.
    return values.isdisjoint(erased) and any(isinstance(owner, NamedNode) for owner in owners)
