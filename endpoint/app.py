"""Put the app together, with what holds for every request."""

import logging
import os
import time
import weakref

from flask import Flask, Response, g, request

from rageear import settings
from rageear.endpoint import pages
from rageear.endpoint.access import Level, access, check_tokens
from rageear.endpoint.errors import answer_error
from rageear.endpoint.proxy import FORWARDED_HEADERS, PublicAddress
from rageear.endpoint.routes import description, graph_store, recommend, resources, sparql
from rageear.endpoint.service import Service

log = logging.getLogger("rageear.requests")

_ROUTES = {
    module.routes.name: module.routes
    for module in (sparql, graph_store, recommend, description, resources)
}


def build(store: str | os.PathLike[str] | None, workers: int | None) -> Flask:
    for name in settings.NUMBERS:
        settings.get(name)  # a mistyped limit stops the start, and not some later request
    check_tokens()
    size = workers or settings.get("workers") or min(8, settings.cores())
    service = Service(settings.store_folder(store), size)
    app = Flask("rageear.endpoint", static_folder=None)
    app.extensions["rageear"] = service
    weakref.finalize(app, service.close)
    app.url_map.merge_slashes = False
    app.config["MAX_FORM_MEMORY_SIZE"] = None  # the limit on the body covers it
    app.wsgi_app = PublicAddress(app.wsgi_app, service.base_iri)  # type: ignore[method-assign, assignment]
    app.before_request(_admit)
    app.after_request(_finish)
    app.register_error_handler(Exception, answer_error)
    for routes in _ROUTES.values():
        app.register_blueprint(routes)
    pages.register(app)
    return app


def _admit() -> None:
    g.started = time.perf_counter()
    if access() is Level.STEWARD:
        request.max_content_length = settings.get("max_write_megabytes") * 2**20
    else:
        request.max_content_length = settings.get("max_body_kilobytes") * 2**10


def _finish(response: Response) -> Response:
    headers, level = response.headers, access()
    headers["X-Content-Type-Options"] = "nosniff"
    headers.add("Vary", f"Accept, Authorization, {FORWARDED_HEADERS}")
    if request.blueprint in _ROUTES:  # a browser must not run markup inside an XML answer
        headers.setdefault(
            "Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'"
        )
    if level.private:
        headers["Cache-Control"] = "private, no-store"
    elif request.blueprint in _ROUTES:
        _share_with_other_sites(response)
    # The route's pattern, since a path or its parameters may hold a question or a student's id.
    route = request.url_rule.rule if request.url_rule else "-"
    milliseconds = (time.perf_counter() - g.started) * 1000
    log.info(
        "%s %s %d %s %.0f ms", request.method, route, response.status_code, level, milliseconds
    )
    return response


def _share_with_other_sites(response: Response) -> None:
    """Any page may read public data. None may send a token, or use PUT or DELETE."""
    response.headers["Access-Control-Allow-Origin"] = "*"
    response.headers["Access-Control-Expose-Headers"] = "ETag"
    if request.method == "OPTIONS":
        response.headers["Access-Control-Allow-Methods"] = "GET, HEAD, POST"
        response.headers["Access-Control-Allow-Headers"] = "Accept, Content-Type, If-None-Match"
        response.headers["Access-Control-Max-Age"] = "86400"
