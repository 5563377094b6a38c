"""Fetch the document that a SPARQL ``LOAD`` names, from an allowed host only."""

import urllib.request
from typing import Any

from pyoxigraph import Quad, RdfFormat

from rageear import settings
from rageear.querying import guard
from rageear.rdf.parsing import parse_rdf

_ACCEPT = {"Accept": "text/turtle, application/n-triples, application/rdf+xml"}


class _AllowedRedirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *arguments: Any) -> urllib.request.Request | None:
        guard.check_host(arguments[-1])
        return super().redirect_request(*arguments)


def fetch(url: str) -> list[Quad]:
    guard.check_host(url)
    most = settings.get("max_file_megabytes") * 2**20
    opener = urllib.request.build_opener(_AllowedRedirects)
    with opener.open(urllib.request.Request(url, headers=_ACCEPT), timeout=30) as response:
        format = RdfFormat.from_media_type(response.headers.get_content_type())
        data = response.read(most + 1)
    settings.check("max_file_megabytes", len(data) / 2**20, f"The size in MB of <{url}>")
    return parse_rdf(data, format or RdfFormat.TURTLE, url)
