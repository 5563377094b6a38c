"""The SPARQL console: a plain form, which YASGUI replaces where it can load."""

from collections.abc import Iterable
from itertools import islice
from typing import Any, NamedTuple

from flask import Blueprint, Response, request
from pyoxigraph import Literal, QueryBoolean, QuerySolutions

from rageear.endpoint import context
from rageear.endpoint.access import caller
from rageear.endpoint.negotiation import Wish
from rageear.endpoint.pages import search
from rageear.endpoint.pages.addresses import root
from rageear.endpoint.pages.examples import examples
from rageear.endpoint.pages.rendering import page
from rageear.endpoint.pages.results import Given, requested
from rageear.endpoint.pages.signing_in import refuse
from rageear.endpoint.readings import note_query
from rageear.endpoint.refusal import Refusal
from rageear.endpoint.routes.sparql import answer_query
from rageear.errors import AccessError, InputError, LimitError
from rageear.messages import message
from rageear.querying import library, results
from rageear.rdf.vocabulary import PREFIXES
from rageear.recommending.recommend import recommend
from rageear.snapshot import Snapshot

routes = Blueprint("console", __name__)

_BUILD = "https://cdn.jsdelivr.net/npm/@zazuko/yasgui@4.6.2/build"
YASGUI = {
    "script": {
        "src": f"{_BUILD}/yasgui.min.js",
        "integrity": "sha384-PHnh6NwOkxapuqrOSGWoU3gL5yzpM3UyH8b61pBZa2CGVBIx3zaMRua0OjVzxTE5",
    },
    "link": {
        "href": f"{_BUILD}/yasgui.min.css",
        "integrity": "sha384-XrXS+j7Q5QPO5/8oDm3teEl9OpxieOPoG+28Qw1GpFjZcEGvZw++uYGBsSy/E3df",
    },
}
_POLICY = {
    "script-src": f"'self' {YASGUI['script']['src']}",
    # YASGUI's table and editor set styles on their elements.
    "style-src": f"'self' 'unsafe-inline' {YASGUI['link']['href']}",
    "img-src": "'self' data:",
    "connect-src": "'self'",
}
_ROWS = 1_000
_CHARACTERS = 4_000_000


class Table(NamedTuple):
    header: list[str]
    rows: list[list[str]]
    more: bool


@routes.get("/console")
def console() -> Response:
    """Opens a query, a query of the library, or that of a search. It runs none of them."""
    given = search.parameters()
    if "student" in given and not caller().sees_students:
        return refuse(message("Only advisers’ queries see student records."))
    if request.args.get("q", "").strip():
        # A search's query is too long for an address, so the search is made again.
        return _page(context.read(_query_of_search, given))
    if name := request.args.get("example"):
        return _page(library.named(name).source)
    return _page(request.args.get("query") or context.read(_first_query))


@routes.post("/console")
def run() -> Response:
    query = request.form.get("query", "")
    try:
        table = context.read_open(_table, query, private=caller().sees_students)
    except (InputError, AccessError, Refusal) as error:
        return _page(query, getattr(error, "status", 400), problem=error.message)
    return _page(query, table=table)


@routes.post("/console/results")
def run_for_editor() -> Response:
    """The editor cannot ask ``/sparql``, which ignores a sign-in with a token."""
    query, private = request.form.get("query", ""), caller().sees_students
    response = context.read_open(answer_query, query, None, Wish(), private=private).response()
    response.headers["Cache-Control"] = "private, no-store"
    return response


def _page(
    query: str, status: int = 200, *, table: Table | None = None, problem: str | None = None
) -> Response:
    return page(
        "console.html",
        status,
        private=True,
        policy=_POLICY,
        query=query,
        table=table,
        problem=problem,
        library=library.for_stewards(),
        chosen=request.args.get("example"),
        editor={"root": root(), "files": YASGUI, "prefixes": PREFIXES, "writes": caller().writes},
    )


def _query_of_search(snapshot: Snapshot, given: Given) -> str:
    return recommend(snapshot, requested(snapshot, given)).query


def _first_query(snapshot: Snapshot) -> str:
    questions = [Literal(topic) for topic in examples(snapshot)[:1]]
    return library.bind(library.named("first-query").source, {"question": questions})


def _table(snapshot: Snapshot, query: str, *, private: bool) -> Table:
    header = ["subject", "predicate", "object"]
    rows: Iterable[Any]
    with snapshot.query(query, private=private) as found:
        if private:
            note_query(snapshot, query)
        if isinstance(found, QueryBoolean):
            header, rows = ["answer"], [[Literal(bool(found))]]
        else:
            rows = islice(found, _ROWS + 1)
        if isinstance(found, QuerySolutions):
            header = [variable.value for variable in found.variables]
        cells = [list(map(results.as_text, row)) for row in rows]
    if sum(len(cell) for row in cells for cell in row) > _CHARACTERS:
        raise LimitError(
            message("The results are too long for a page. Ask for less, or send it to /sparql.")
        )
    return Table(header, cells[:_ROWS], len(cells) > _ROWS)
