"""The site's styles, scripts and images, and those of its theme."""

import zlib
from functools import cache
from pathlib import Path

from flask import Blueprint, Response, abort, current_app, send_from_directory

from rageear.endpoint.pages.addresses import root
from rageear.endpoint.pages.theme import FILE_KINDS, Theme

routes = Blueprint("assets", __name__)

_STATIC = Path(__file__).parent / "static"
_YEAR = 365 * 24 * 3600


def theme() -> Theme:
    found: Theme = current_app.extensions["rageear.theme"]
    return found


@routes.get("/assets/<name>")
def asset(name: str) -> Response:
    return send_from_directory(_STATIC, name, max_age=_YEAR)


@routes.get("/theme/<name>")
def theme_file(name: str) -> Response:
    """A browser asks again each time, so a changed file shows at once."""
    if not (folder := theme().folder) or not name.lower().endswith(FILE_KINDS):
        abort(404)
    response = send_from_directory(folder, name)
    response.headers["Content-Security-Policy"] = "default-src 'none'; style-src 'unsafe-inline'"
    return response


@routes.get("/theme.css")
def colours() -> Response:
    return Response(theme().colours, mimetype="text/css", headers={"Cache-Control": "no-cache"})


def address(name: str) -> str:
    return f"{root()}/assets/{name}?v={_checksum(name)}"


@cache
def _checksum(name: str) -> str:
    return f"{zlib.crc32((_STATIC / name).read_bytes()):08x}"
