"""The catalogue, the page of each IRI, the ontology's reference, and errors."""

from flask import Blueprint, Response, request

from rageear.endpoint import context
from rageear.endpoint.pages.reference import reference
from rageear.endpoint.pages.rendering import page
from rageear.endpoint.pages.resources import view_of, whole_catalogue
from rageear.messages import message

routes = Blueprint("browse", __name__)

_HEADINGS = {
    401: message("Not signed in"),
    403: message("Not allowed"),
    404: message("Not found"),
    502: message("No answer"),
    503: message("Not available just now"),
}


@routes.get("/catalogue")
def catalogue() -> Response:
    return page("catalogue.html", **context.read(whole_catalogue))


@routes.get("/resource")
def named_elsewhere() -> Response:
    """For a node whose IRI is not an address on this server."""
    return resource(request.args.get("iri", ""))


def resource(iri: str) -> Response:
    """Shows no student's record, whoever asks."""
    view = context.read(view_of, iri)
    if view is None:
        return error(404, message("The catalogue has nothing at this address."))
    return page(view.template, iri=iri, **view.values)


def ontology() -> Response:
    return page("ontology.html", reference=context.read(reference))


def error(status: int, text: str) -> Response:
    """Needs no store, which may be what failed."""
    usual = message("The server failed") if status >= 500 else message("Bad request")
    return page("error.html", status, private=True, heading=_HEADINGS.get(status, usual), text=text)
