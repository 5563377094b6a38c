"""Put the app together, with what holds for every request."""

import logging
import os
import time
import weakref

from flask import Flask, Response, g, request

from rageear import settings, suggestions
from rageear.endpoint import pages
from rageear.endpoint.access import caller
from rageear.endpoint.caller import Caller, student_pattern
from rageear.endpoint.errors import answer_error
from rageear.endpoint.identity import demo, header, provider, tokens
from rageear.endpoint.proxy import FORWARDED_HEADERS, PublicAddress
from rageear.endpoint.routes import description, graph_store, recommend, resources, sparql
from rageear.endpoint.service import Service

log = logging.getLogger("rageear.requests")

_ROUTES = {
    module.routes.name: module.routes
    for module in (sparql, graph_store, recommend, description, resources)
}


def build(store: str | os.PathLike[str] | None, workers: int | None, *, demo_roles: bool) -> Flask:
    for name in settings.NUMBERS:
        settings.get(name)  # a mistyped limit stops the start, and not some later request
    known = list(map(settings.variable, [*settings.NUMBERS, *settings.TEXTS]))
    for name in sorted(os.environ.keys() - known):
        if name.startswith(settings.variable("")):
            log.warning("%s is no setting.%s", name, suggestions.near(name, known, choices=False))
    tokens.check()
    header.check()
    student_pattern()
    size = workers or settings.get("workers") or min(8, settings.cores())
    service = Service(settings.store_folder(store), size)
    app = Flask("rageear.endpoint", static_folder=None)
    app.extensions["rageear"] = service
    weakref.finalize(app, service.close)
    if demo_roles:
        demo.check(service.manifest())
    app.config["DEMO_ROLES"] = demo_roles
    provider.prepare(app)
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
    if request.blueprint == "assets":  # they are the same for all, and a refusal needs them too
        g.caller = Caller()
    if caller().writes:
        request.max_content_length = settings.get("max_write_megabytes") * 2**20
    else:
        request.max_content_length = settings.get("max_body_kilobytes") * 2**10


def _finish(response: Response) -> Response:
    headers = response.headers
    headers["X-Content-Type-Options"] = "nosniff"
    if request.blueprint != "assets":
        varied = ["Accept, Authorization, Cookie", *header.names(), FORWARDED_HEADERS]
        headers.add("Vary", ", ".join(varied))
    if request.blueprint in _ROUTES:  # a browser must not run markup inside an XML answer
        headers.setdefault(
            "Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'"
        )
    if caller().user:
        headers["Cache-Control"] = "private, no-store"
    elif request.blueprint in _ROUTES:
        _share_with_other_sites(response)
    # The route's pattern, since a path or its parameters may hold a question or a student's id.
    route = request.url_rule.rule if request.url_rule else "-"
    milliseconds = (time.perf_counter() - g.started) * 1000
    log.info(
        "%s %s %d %s %.0f ms",
        request.method,
        route,
        response.status_code,
        caller().role,
        milliseconds,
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
