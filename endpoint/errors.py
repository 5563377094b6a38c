"""The one place where errors become HTTP answers."""

import logging
from contextlib import suppress

from flask import Response, jsonify, make_response, request
from pyoxigraph import RdfFormat, parse
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from rageear import settings
from rageear.endpoint import pages
from rageear.endpoint.access import caller
from rageear.endpoint.bodies import Body, rdf_body
from rageear.endpoint.negotiation import HTML, JSON, RDF, Wish
from rageear.endpoint.refusal import Refusal
from rageear.endpoint.workers.messages import Bug
from rageear.errors import AccessError, InputError, InvalidData, ModelError, RageearError
from rageear.messages import message
from rageear.rdf.serializing import UnfitFormat

log = logging.getLogger(__name__)

_TEXT = {"text/plain": "text"}


def answer_error(error: Exception) -> Response:
    status, text = _translate(error)
    response = _in_format(error, status, text)
    response.status_code = status
    response.headers["Cache-Control"] = "no-store"
    if status == 401:
        response.headers.add("WWW-Authenticate", 'Basic realm="RAGEAR", charset="UTF-8"')
        response.headers.add("WWW-Authenticate", 'Bearer realm="RAGEAR"')
    elif status == 503:
        response.headers["Retry-After"] = "5"
    elif methods := getattr(error, "valid_methods", None):
        response.headers["Allow"] = ", ".join(methods)
    return response


def _translate(error: Exception) -> tuple[int, str]:
    match error:
        case Refusal():
            return error.status, error.message
        case InvalidData():
            return 422, str(error)
        case UnfitFormat():
            return 406, str(error)
        case InputError():
            return 400, error.message
        case AccessError():
            return 403, str(error)
        case ModelError() if caller().writes:
            return 422, str(error)
        case RageearError():
            log.error("%s", error)
            if caller().writes:  # the message names the server's folders
                return 503, str(error)
            return 503, message(
                "The store or its model cannot be used just now. The server's log says why."
            )
        case RequestEntityTooLarge():
            limits = " or ".join(
                map(settings.variable, ["max_body_kilobytes", "max_write_megabytes"])
            )
            return 413, f"The request's body is past the limit ({limits})."
        case HTTPException():
            return error.code or 500, error.description or error.name
    log.error("A request failed with %s", Bug.of(error))
    return 500, message("The server failed. Its log says where.")


def _in_format(error: Exception, status: int, text: str) -> Response:
    wish = Wish.of_request(by_name=False)
    report = error.report if isinstance(error, InvalidData) else None
    plain = JSON if request.endpoint == "recommend.recommend" else _TEXT
    offers = {**(RDF if report else plain), **_TEXT, **JSON, **HTML}
    media_type = wish.best(offers) or next(iter(offers))
    match offers[media_type]:
        case "html":
            return make_response(pages.error(status, text))
        case "json":
            return jsonify({"error": text} | ({"report": report} if report else {}))
        case "text":
            return Body(f"{text}\n".encode(errors="replace"), media_type).response()
        case format if format != "turtle":
            triples = (quad.triple for quad in parse(report, RdfFormat.TURTLE))
            with suppress(UnfitFormat):  # the report still says why the write was refused
                return rdf_body(triples, media_type).response()
            media_type = "text/turtle"
    comments = "".join(f"# {line}\n" for line in text.splitlines())
    return Body(f"{comments}\n{report}".encode(errors="replace"), media_type).response()
