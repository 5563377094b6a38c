"""The SPARQL 1.1 Protocol."""

import re
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl

from flask import Blueprint, Response, request
from pyoxigraph import NamedNode, QueryTriples
from werkzeug.datastructures import MultiDict
from werkzeug.exceptions import MethodNotAllowed

from rageear.endpoint import context
from rageear.endpoint.access import caller, require_steward
from rageear.endpoint.bodies import Body, after_write, written
from rageear.endpoint.caching import versioned
from rageear.endpoint.negotiation import RDF, TABLE, Wish
from rageear.endpoint.readings import note_query
from rageear.endpoint.refusal import Refusal
from rageear.endpoint.routes.description import service_description
from rageear.errors import InputError
from rageear.querying import results
from rageear.querying.execute import GraphChoice

if TYPE_CHECKING:
    from rageear.api import University
    from rageear.snapshot import Snapshot

routes = Blueprint("sparql", __name__)

_FORM = "application/x-www-form-urlencoded"
_DIRECT = {"application/sparql-query": "query", "application/sparql-update": "update"}
_MOST_PARAMETERS = 1_000
# A false alarm costs only an ETag, so a pattern is good enough here.
_MAY_VARY = re.compile(r"(?:now|rand|uuid|bnode)\s*[(#]|service(?!\s*rgq:)", re.IGNORECASE)


@routes.route("/sparql", methods=["GET", "POST"])
@routes.route("/sparql/", methods=["GET", "POST"])
def sparql() -> Response:
    parameters = _parameters()
    queries, updates = parameters.getlist("query"), parameters.getlist("update")
    if request.method != "POST":
        if updates:
            raise MethodNotAllowed(["POST"], "An update is sent with POST.")
        if not queries:
            return service_description()
    if len(queries) + len(updates) != 1:
        raise InputError('Send exactly one "query" or one "update".')
    if updates:
        require_steward()
        graphs = _graphs(parameters, "using-graph-uri", "using-named-graph-uri")
        return after_write(context.write(_update, updates[0], graphs))
    graphs = _graphs(parameters, "default-graph-uri", "named-graph-uri")
    wish = Wish(request.headers.get("Accept", ""), parameters.get("format", ""))

    def answer() -> Body:
        return context.read_open(
            answer_query, queries[0], graphs, wish, private=caller().sees_students
        )

    return answer().response() if _MAY_VARY.search(queries[0]) else versioned(answer)


def _parameters() -> MultiDict[str, str]:
    """Those of the URL and the body. Werkzeug would let bytes that are not UTF-8 pass as others."""
    try:
        pairs = _decoded(request.query_string)
        if request.method == "POST":
            charset = request.mimetype_params.get("charset", "utf-8").lower()
            if request.mimetype not in {_FORM, *_DIRECT} or charset not in {"utf-8", "utf8"}:
                raise Refusal(415, f"The body must be {', '.join(_DIRECT)} or {_FORM}, in UTF-8.")
            if request.mimetype == _FORM:
                pairs += _decoded(request.get_data())
            else:
                pairs.append((_DIRECT[request.mimetype], request.get_data().decode("utf-8-sig")))
    except UnicodeDecodeError:
        raise InputError("The request is not valid UTF-8.") from None
    return MultiDict(pairs)


def _decoded(form: bytes) -> list[tuple[str, str]]:
    if form.count(b"&") > _MOST_PARAMETERS:
        raise InputError(f"A request takes at most {_MOST_PARAMETERS:,} parameters.")
    return parse_qsl(form.decode(), keep_blank_values=True, errors="strict")


def _graphs(parameters: MultiDict[str, str], *names: str) -> GraphChoice | None:
    default, named = (
        [graph_named(iri) for iri in parameters.getlist(name) if iri] for name in names
    )
    return GraphChoice(default, named) if default or named else None


def graph_named(iri: str) -> NamedNode:
    try:
        return NamedNode(iri)
    except ValueError as error:
        raise InputError(f'A graph is named by a full IRI, not "{iri[:80]}": {error}') from None


def answer_query(
    snapshot: Snapshot, text: str, graphs: GraphChoice | None, wish: Wish, *, private: bool
) -> Body:
    try:
        with snapshot.query(text, private=private, graphs=graphs) as found:
            if private:
                note_query(snapshot, text)
            offers = RDF if isinstance(found, QueryTriples) else TABLE
            media_type = wish.choose(offers)
            return written(lambda file: results.write(found, file, offers[media_type]), media_type)
    except ConnectionError as error:
        raise Refusal(502, f"The endpoint that SERVICE names did not answer: {error}") from None


def _update(university: University, text: str, graphs: GraphChoice | None) -> Sequence[str]:
    from rageear.writing.update import run_update

    edit = partial(run_update, text=text, graphs=graphs)
    return university.write("update over HTTP", edit).notes
