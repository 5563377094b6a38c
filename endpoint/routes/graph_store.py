"""The SPARQL 1.1 Graph Store HTTP Protocol."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote
from uuid import uuid4

from flask import Blueprint, Response, request
from pyoxigraph import NamedNode, Quad, RdfFormat
from werkzeug.datastructures import FileStorage

from rageear.endpoint import context
from rageear.endpoint.access import caller, require_steward
from rageear.endpoint.bodies import Body, after_write, rdf_body
from rageear.endpoint.caching import expected_versions, versioned
from rageear.endpoint.negotiation import RDF, Wish
from rageear.endpoint.refusal import Refusal
from rageear.endpoint.routes.resources import PATH_SIGNS
from rageear.endpoint.routes.sparql import graph_named
from rageear.errors import InputError
from rageear.querying.results import RDF_FORMATS
from rageear.rdf.parsing import parse_rdf
from rageear.rdf.vocabulary import DEFAULT, Graph
from rageear.store.dataset import in_graph
from rageear.store.private_nodes import PrivateNodes
from rageear.store.withheld import Homes
from rageear.writing.privacy import withheld_records

if TYPE_CHECKING:
    from rageear.api import University
    from rageear.snapshot import Snapshot
    from rageear.writing.draft import Draft

routes = Blueprint("graph_store", __name__)

_METHODS = ["GET", "PUT", "POST", "DELETE"]
_NO_GRAPH = "There is no such graph."


class _Document(NamedTuple):
    content: bytes
    media_type: str


@dataclass(frozen=True)
class _Change:
    method: str
    graph: Graph
    documents: list[_Document]
    versions: set[str] | None
    """From If-Match."""
    must_exist: bool
    must_be_new: bool


@routes.route("/store", methods=_METHODS)
@routes.route("/store/<path:path>", methods=_METHODS)
def store(path: str | None = None) -> Response:
    graph = _graph(path)
    if request.method in {"GET", "HEAD"}:
        media_type, private = Wish.of_request().choose(RDF), caller().sees_students
        if private:
            context.note_reading("query", detail="a whole graph")
        return versioned(lambda: context.read_open(_get, graph, media_type, private=private))
    require_steward()
    change = _Change(
        request.method,
        graph,
        [] if request.method == "DELETE" else _documents(),
        expected_versions(),
        must_exist="If-Match" in request.headers,
        must_be_new=request.if_none_match.star_tag,
    )
    is_new, notes = context.write(_write, change)
    if not (is_new and isinstance(graph, NamedNode)):
        return after_write(notes)
    response = after_write(notes, created=True)
    if path or "graph" not in request.args:
        response.location = graph.value
    return response


def _graph(path: str | None) -> Graph:
    here = context.own_url("/store/").value
    graphs: list[Graph] = [graph_named(iri) for iri in request.args.getlist("graph")]
    graphs += [DEFAULT] * ("default" in request.args)
    graphs += [graph_named(here + quote(path, safe=PATH_SIGNS))] if path else []
    if not graphs and request.method == "POST":
        return graph_named(here + uuid4().hex)
    if len(graphs) != 1:
        raise InputError("Name one graph: /store?default, /store?graph=IRI or /store/NAME.")
    return graphs[0]


def _documents() -> list[_Document]:
    if request.mimetype != "multipart/form-data":
        documents = [_Document(request.get_data(), request.mimetype)]
    elif request.form or not request.files:
        raise InputError("Each part of the upload must be a file, with a name and a media type.")
    else:
        files = [file for _, file in request.files.items(multi=True)]
        documents = [_Document(file.read(), _media_type(file)) for file in files]
    if any(document.media_type not in RDF for document in documents):
        raise Refusal(415, f"A graph is sent as one of {', '.join(RDF)}.")
    return documents


def _media_type(file: FileStorage) -> str:
    """Browsers and curl do not know RDF's media types."""
    format = RdfFormat.from_extension((file.filename or "").rpartition(".")[2])
    return format.media_type if format and file.mimetype not in RDF else file.mimetype


def _get(snapshot: Snapshot, graph: Graph, media_type: str, *, private: bool) -> Body:
    if graph != DEFAULT and graph not in snapshot.dataset.named_graphs(private=private):
        raise Refusal(404, _NO_GRAPH)
    quads = snapshot.dataset.graph(graph)
    if private:  # or a graph that is read, edited and put back would lose its student records
        dataset, base_iri = snapshot.dataset, snapshot.manifest.base_iri
        homes, nodes = Homes(dataset, base_iri), PrivateNodes(dataset, base_iri)
        quads = chain(quads, withheld_records(homes, nodes, graph))
    return rdf_body((quad.triple for quad in quads), media_type)


def _write(university: University, change: _Change) -> tuple[bool, Sequence[str]]:
    """Say whether the graph is new, and give the write's notes."""
    is_new = False

    def edit(draft: Draft) -> None:
        nonlocal is_new
        is_new, draft.is_upload = not draft.has_graph(change.graph), True
        _check_conditions(draft, change, is_new=is_new)
        if change.method == "DELETE":
            draft.drop(change.graph)
            return
        quads = _quads(change, draft.manifest.base_iri)
        if change.method == "PUT":
            draft.clear(change.graph)
        draft.create(change.graph)
        draft.rdf_sources.add(str(change.graph))
        draft.insert(quads)

    outcome = university.write(f"{change.method} of a graph over HTTP", edit)
    return is_new, outcome.notes


def _check_conditions(draft: Draft, change: _Change, *, is_new: bool) -> None:
    if is_new and change.method == "DELETE":
        raise Refusal(404, _NO_GRAPH)
    changed = change.versions is not None and draft.manifest.id not in change.versions
    if changed or (change.must_exist if is_new else change.must_be_new):
        raise Refusal(412, "The store is not as the request's condition says. Nothing was changed.")


def _quads(change: _Change, base_iri: str) -> list[Quad]:
    base = change.graph.value if isinstance(change.graph, NamedNode) else base_iri
    quads = []
    for content, media_type in change.documents:
        try:
            quads += parse_rdf(content, RDF_FORMATS[RDF[media_type]], base)
        except InputError as error:
            raise InputError(f"The upload is refused: {error}. Nothing was changed.") from None
    if any(quad.graph_name not in (DEFAULT, change.graph) for quad in quads):
        raise InputError(
            "The upload names other graphs. Send each on its own. Nothing was changed."
        )
    return [in_graph(quad, change.graph) for quad in quads]
