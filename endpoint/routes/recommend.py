"""Recommendations as JSON or RDF."""

import json
from typing import TYPE_CHECKING

from flask import Blueprint, Response, request

from rageear.endpoint import context
from rageear.endpoint.access import require_record
from rageear.endpoint.answer_rdf import answer_triples
from rageear.endpoint.bodies import Body, rdf_body, written
from rageear.endpoint.caching import versioned
from rageear.endpoint.negotiation import JSON, RDF, Wish
from rageear.endpoint.options import OPTIONS, request_of
from rageear.endpoint.readings import note_student
from rageear.errors import InputError
from rageear.recommending import recommend as recommending
from rageear.recommending.request import Request

if TYPE_CHECKING:
    from rageear.snapshot import Snapshot

routes = Blueprint("recommend", __name__)

_OFFERS = {**JSON, **RDF, **JSON}  # plain JSON comes first, and is not JSON-LD here


@routes.route("/recommend", methods=["GET", "POST"])
def recommend() -> Response:
    parameters = request.values if request.method == "POST" else request.args
    questions = parameters.getlist("q")
    # Any other parameter is taken for a filter, so that a misspelt one is refused.
    asked = request_of(
        "".join(questions), parameters, parameters.keys() - {"q", "format", "lang", *OPTIONS}
    )
    if asked.student is not None:
        require_record(asked.student)
    if len(questions) != 1:
        raise InputError("Give the question once, as in /recommend?q=how+computers+learn")
    wish = Wish(request.headers.get("Accept", ""), parameters.get("format", ""))
    # A browser prefers XML to anything but HTML, and its user wants the JSON.
    in_browser = "text/html" in wish.accept and not wish.format
    media_type = "application/json" if in_browser else wish.choose(_OFFERS)
    return versioned(lambda: context.read(_recommend, asked, media_type))


def _recommend(snapshot: Snapshot, asked: Request, media_type: str) -> Body:
    if asked.student is not None:
        note_student(snapshot, asked.student, "recommendations")
    answer = recommending.recommend(snapshot, asked)
    if media_type not in JSON:
        return rdf_body(answer_triples(answer), media_type)
    content = json.dumps(answer.to_json(), ensure_ascii=False).encode()
    return written(lambda file: file.write(content), media_type)
