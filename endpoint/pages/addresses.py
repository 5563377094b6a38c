"""Addresses on this server."""

import re
from urllib.parse import quote, urlencode

from flask import Response, g, request

from rageear.endpoint import context

_DEREFERENCEABLE = re.compile(r"(?:course|lesson|chunk|discipline|plan)/[^?#]+")
_OWN_PAGE = re.compile(r"/(?![/\\]|sign-)[!-~]*")


def root() -> str:
    """The path at which this server stands, without a closing slash."""
    return quote(request.script_root)


def href(iri: str) -> str:
    """The page of any node. It is always on this server, so no IRI can be a harmful link."""
    if "own_iris" not in g:  # a page has hundreds of links, and each look at the version costs
        g.own_iris = context.manifest().base_iri, f"{root()}/"
    base, here = g.own_iris
    if iri.startswith(base) and _DEREFERENCEABLE.fullmatch(iri, len(base)):
        return f"{here}{iri[len(base) :]}"
    return f"{here}resource?{urlencode({'iri': iri})}"


def here(**changed: str) -> str:
    """The request's own page, below the root, with these parameters changed."""
    path = (
        "/sign-in" if request.path.startswith("/sign-") else f"/{quote(request.path.lstrip('/'))}"
    )
    is_callback = request.endpoint == "signing_in.callback"
    kept = [pair for pair in request.args.items(multi=True) if pair[0] not in changed]
    query = urlencode([*kept * (not is_callback), *changed.items()])
    return f"{path}?{query}" if query else path


def own_page(address: str) -> str:
    """``address`` if it is a page to go on to, as :func:`here` gives them; else nothing."""
    return address if _OWN_PAGE.fullmatch(address) else ""


def redirect(address: str) -> Response:
    return Response(status=303, headers={"Location": address, "Cache-Control": "no-store"})
