"""Tell of the parts that a write leaves without their whole. Nothing is deleted unasked."""

from typing import Any

from rageear.rdf.vocabulary import RDF, Node
from rageear.writing.draft import Draft
from rageear.writing.problems import PARTS, listed

_REMOVAL = "DELETE { ?part ?p ?o } WHERE { SERVICE rgq:orphans { } ?part ?p ?o }"


def notes(draft: Draft) -> list[str]:
    """For example, of the lessons of a course that an update has deleted."""
    dataset = draft.dataset
    cut: list[Any] = [quad for quad in dataset.changes.removed if quad.predicate in PARTS]
    left = {
        link.object
        for link in cut
        if isinstance(link.object, Node)
        and dataset.has(link.object, RDF.type)
        and not dataset.has(None, link.predicate, link.object, private=True)
    }
    if not (left and draft.base):
        return []
    names = listed(left, [draft.base.dataset, dataset])
    return [
        f"These now belong to nothing, but stay in the graph with their parts: {names}. "
        f"`rageear query orphans` lists all such, and this update deletes them: {_REMOVAL}"
    ]
