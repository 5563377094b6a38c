"""Pick the format that a caller asks for."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from flask import request
from werkzeug.http import parse_accept_header

from rageear.endpoint.refusal import Refusal

Offers = Mapping[str, str]
"""Media types, best first, each with the name of its format."""

TABLE: Offers = {
    "application/sparql-results+json": "json",
    "application/sparql-results+xml": "xml",
    "text/tab-separated-values": "tsv",
    "text/csv": "csv",
    "application/json": "json",
    "application/xml": "xml",
}
RDF: Offers = {
    "text/turtle": "turtle",
    "application/n-triples": "ntriples",
    "application/ld+json": "jsonld",
    "application/rdf+xml": "rdfxml",
    "application/n-quads": "nquads",
    "application/trig": "trig",
    "application/json": "jsonld",
    "application/xml": "rdfxml",
    "application/x-turtle": "turtle",
    "text/n3": "turtle",
    "text/plain": "ntriples",
}
HTML: Offers = {"text/html": "html"}
JSON: Offers = {"application/json": "json"}


class Wish(NamedTuple):
    """What a request asks for. It goes to the worker, which knows what kind the answer is."""

    accept: str = ""
    format: str = ""

    @classmethod
    def of_request(cls, *, by_name: bool = True) -> Wish:
        format = request.args.get("format", "") if by_name else ""
        return cls(request.headers.get("Accept", ""), format)

    def best(self, offers: Offers) -> str | None:
        """A ``format`` that is not on offer is ignored, since clients add their own."""
        named = (kind for kind, name in offers.items() if self.format in {name, kind})
        return next(named, None) or _best(self.accept or "*/*", tuple(offers))

    def choose(self, offers: Offers) -> str:
        if media_type := self.best(offers):
            return media_type
        raise Refusal(406, f"This comes as {', '.join(offers)}, and Accept allows none of them.")


@lru_cache(maxsize=64)
def _best(accept: str, offers: tuple[str, ...]) -> str | None:
    """Werkzeug's own match would refuse ``text/turtle; charset=utf-8`` for its parameter."""
    qualities: dict[str, float] = {}
    for wanted, quality in parse_accept_header(accept[:2_000]):
        qualities.setdefault(wanted.partition(";")[0].strip().lower(), quality)

    def rank(offer: str) -> tuple[float, int]:
        patterns = enumerate([offer, f"{offer.partition('/')[0]}/*", "*/*", "*"])
        return next(((qualities[p], -vague) for vague, p in patterns if p in qualities), (0, 0))

    best = max(offers, key=rank)
    return best if rank(best)[0] else None
