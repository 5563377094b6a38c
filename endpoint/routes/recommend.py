"""Recommendations as JSON or RDF."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

from flask import Blueprint, Response, request

from rageear import suggestions
from rageear.endpoint import context
from rageear.endpoint.access import require_private
from rageear.endpoint.answer_rdf import answer_triples
from rageear.endpoint.bodies import Body, rdf_body, written
from rageear.endpoint.caching import versioned
from rageear.endpoint.negotiation import JSON, RDF, Wish
from rageear.endpoint.options import RECOMMEND_OPTIONS, recommend_options
from rageear.errors import InputError
from rageear.recommending import recommend as recommending

if TYPE_CHECKING:
    from rageear.snapshot import Snapshot

routes = Blueprint("recommend", __name__)

_OFFERS = {**JSON, **RDF, **JSON}  # plain JSON comes first, and is not JSON-LD here
_PARAMETERS = {"q", "format", *RECOMMEND_OPTIONS}


@routes.route("/recommend", methods=["GET", "POST"])
def recommend() -> Response:
    parameters = request.values if request.method == "POST" else request.args
    # A misspelt filter must not pass for no filter.
    for name in parameters.keys() - _PARAMETERS:
        raise InputError(
            f'There is no parameter "{name[:40]}".{suggestions.near(name, _PARAMETERS)}'
        )
    options = recommend_options(parameters)
    if "student" in options:
        require_private()
    if len(questions := parameters.getlist("q")) != 1:
        raise InputError("Give the question once, as in /recommend?q=how+computers+learn")
    wish = Wish(request.headers.get("Accept", ""), parameters.get("format", ""))
    # A browser prefers XML to anything but HTML, and its user wants the JSON.
    in_browser = "text/html" in wish.accept and not wish.format
    media_type = "application/json" if in_browser else wish.choose(_OFFERS)
    return versioned(lambda: context.read(_recommend, questions[0], options, media_type))


def _recommend(snapshot: Snapshot, question: str, options: dict[str, Any], media_type: str) -> Body:
    answer = recommending.recommend(snapshot, question, **options)
    if media_type not in JSON:
        return rdf_body(answer_triples(answer), media_type)
    content = json.dumps(answer.to_json(), ensure_ascii=False).encode()
    return written(lambda file: file.write(content), media_type)
