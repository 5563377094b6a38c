"""ETags from the store's version, and what shared caches may keep."""

import zlib
from collections.abc import Callable

from flask import Response, request

from rageear import __version__
from rageear.endpoint import context
from rageear.endpoint.access import caller
from rageear.endpoint.bodies import Body


def versioned(answer: Callable[[], Body]) -> Response:
    """An answer that depends only on the request and the version; 304 if the caller has it.

    The version is read first. So a tag may be older than its answer, but never newer.
    """
    if request.method == "POST":
        return answer().response()
    variant = f"{__version__} {caller().role} {request.headers.get('Accept')}"
    tag = f"{context.manifest().id}-{zlib.crc32(variant.encode()):08x}"
    known = "If-None-Match" in request.headers and tag in request.if_none_match.as_set(True)
    response = Response(status=304) if known else answer().response()
    response.headers["ETag"] = f'"{tag}"'
    response.headers["Cache-Control"] = "no-cache"
    return response


def expected_versions() -> set[str] | None:
    """The ids of the versions that ``If-Match`` lets a write change; None for any."""
    if "If-Match" not in request.headers or request.if_match.star_tag:
        return None
    return {tag.partition("-")[0] for tag in request.if_match.as_set(include_weak=True)}
