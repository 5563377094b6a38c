"""The catalogue, the page of each IRI, the ontology's reference, and errors."""

from flask import Blueprint, Response, request
from werkzeug.http import HTTP_STATUS_CODES

from rageear.endpoint import context
from rageear.endpoint.pages.reference import reference
from rageear.endpoint.pages.rendering import page
from rageear.endpoint.pages.resources import view_of, whole_catalogue

routes = Blueprint("browse", __name__)


@routes.get("/catalogue")
def catalogue() -> Response:
    return page("catalogue.html", **context.read(whole_catalogue))


@routes.get("/resource")
def named_elsewhere() -> Response:
    """For a node whose IRI is not an address on this server."""
    return resource(request.args.get("iri", ""))


def resource(iri: str) -> Response:
    """Shows public data only, whoever asks."""
    view = context.read(view_of, iri)
    if view is None:
        return error(404, "The catalogue has nothing at this address.")
    return page(view.template, iri=iri, **view.values)


def ontology() -> Response:
    return page("ontology.html", reference=context.read(reference))


def error(status: int, message: str) -> Response:
    """Needs no store, which may be what failed."""
    heading = HTTP_STATUS_CODES.get(status, "Error").capitalize()
    return page("error.html", status, private=True, heading=heading, message=message)
