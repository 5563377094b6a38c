"""Dereference the store's IRIs, the ontology and the shapes."""

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING
from urllib.parse import quote

from flask import Blueprint, Response, make_response
from pyoxigraph import BlankNode, NamedNode, Triple

from rageear.endpoint import context, pages
from rageear.endpoint.access import caller
from rageear.endpoint.bodies import Body, rdf_body
from rageear.endpoint.caching import versioned
from rageear.endpoint.negotiation import HTML, RDF, Wish
from rageear.endpoint.readings import note_nodes
from rageear.endpoint.refusal import Refusal
from rageear.rdf.vocabulary import ONTOLOGY, SHAPES, Node

if TYPE_CHECKING:
    from rageear.snapshot import Snapshot
    from rageear.store.dataset import Dataset

routes = Blueprint("resources", __name__)

_RDF_OR_HTML = {**RDF, **HTML}
PATH_SIGNS = "/:@!$&'()*+,;="
"""Those that may stand unencoded in a path."""


@routes.get("/ontology")
def ontology() -> Response:
    media_type = Wish.of_request().choose(_RDF_OR_HTML)
    if media_type in HTML:
        return make_response(pages.ontology())
    return versioned(lambda: context.read(_managed_graph, ONTOLOGY, media_type))


@routes.get("/shapes")
def shapes() -> Response:
    media_type = Wish.of_request().choose(_RDF_OR_HTML)
    if media_type not in HTML:
        return versioned(lambda: context.read(_managed_graph, SHAPES, media_type))
    # Shapes have no page, and a browser shows text where it would download Turtle.
    response = versioned(lambda: context.read(_managed_graph, SHAPES, "text/turtle"))
    response.mimetype = "text/plain"
    return response


@routes.get("/<path:path>")
def resource(path: str) -> Response:
    media_type, private = Wish.of_request().choose(_RDF_OR_HTML), caller().sees_students
    if media_type in HTML:
        return make_response(pages.resource(context.read(_iri, path, private=private).value))
    return versioned(lambda: context.read(_describe, path, media_type, private=private))


def _managed_graph(snapshot: Snapshot, graph: NamedNode, media_type: str) -> Body:
    return rdf_body((quad.triple for quad in snapshot.dataset.graph(graph)), media_type)


def _iri(snapshot: Snapshot, path: str, *, private: bool) -> NamedNode:
    """The server decodes a path. Tables' IRIs encode all they can, and those in RDF may not."""
    nodes = []
    for spelling in (quote(path, safe="/!"), quote(path, safe=PATH_SIGNS), path):
        with suppress(ValueError):
            nodes.append(NamedNode(snapshot.manifest.base_iri + spelling))
    return next((node for node in nodes if snapshot.dataset.has(node, private=private)), nodes[0])


def _describe(snapshot: Snapshot, path: str, media_type: str, *, private: bool) -> Body:
    node = _iri(snapshot, path, private=private)
    triples = list(_about(snapshot.dataset, node, private=private))
    triples += [quad.triple for quad in snapshot.dataset.match(value=node, private=private)]
    if not triples:
        raise Refusal(404, "Nothing is known at this address.")
    if private:
        note_nodes(snapshot, {triple.subject for triple in triples})
    return rdf_body(dict.fromkeys(triples), media_type)


def _about(dataset: Dataset, node: Node, *, private: bool) -> Iterator[Triple]:
    """The triples of ``node``, and of the blank nodes that hang from it."""
    waiting, seen = [node], {node}
    while waiting:
        for quad in dataset.match(waiting.pop(), private=private):
            yield quad.triple
            if isinstance(quad.object, BlankNode) and quad.object not in seen:
                seen.add(quad.object)
                waiting.append(quad.object)
