"""Turn a template into a page, with the headers that every page needs."""

import re
import zlib
from collections.abc import Hashable, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

from flask import Blueprint, Response, g, request, send_from_directory
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from rageear import text
from rageear.endpoint import context
from rageear.endpoint.pages import wording
from rageear.endpoint.pages.strip import strip
from rageear.links import clock

routes = Blueprint("assets", __name__)

_STATIC = Path(__file__).parent / "static"
_YEAR = 365 * 24 * 3600
_DEREFERENCEABLE = re.compile(r"(?:course|lesson|chunk|discipline|plan)/[^?#]+")
_POLICY = {
    "default-src": "'none'",
    "style-src": "'self'",
    "img-src": "'self'",
    "form-action": "'self'",
    "base-uri": "'none'",
    "frame-ancestors": "'none'",
}


def page(
    template: str,
    /,
    status: int = 200,
    *,
    private: bool = False,
    policy: Mapping[str, str] | None = None,
    **values: Any,
) -> Response:
    """``private`` marks a page that depends on who is signed in. ``policy`` widens the CSP."""
    html = _templates.get_template(template).render(values, status=status, path=request.path)
    directives = {**_POLICY, **(policy or {})}
    headers = {
        "Content-Security-Policy": "; ".join(f"{k} {v}" for k, v in directives.items()),
        # An address can hold a question or a student's id, which no video host should learn.
        "Referrer-Policy": "same-origin",
        "Cache-Control": "private, no-store" if private else "no-cache",
    }
    return Response(html.encode(errors="replace"), status, headers, mimetype="text/html")


@lru_cache(maxsize=32)
def fragment(template: str, /, **values: Hashable) -> Markup:
    """A part of a page that depends on ``values`` alone, and is the same for most requests."""
    return Markup(_templates.get_template(template).render(values))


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


@routes.get("/assets/<name>")
def asset(name: str) -> Response:
    return send_from_directory(_STATIC, name, max_age=_YEAR)


def _asset_address(name: str) -> str:
    return f"{root()}/assets/{name}?v={_checksum(name)}"


@cache
def _checksum(name: str) -> str:
    return f"{zlib.crc32((_STATIC / name).read_bytes()):08x}"


_templates = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.globals.update(root=root, href=href, strip=strip, asset=_asset_address)
_templates.filters.update(
    amount=text.amount,
    clock=clock,
    counted=text.counted,
    language_name=text.language_name,
    ordinal=wording.ordinal,
    sentence=wording.sentence,
)
