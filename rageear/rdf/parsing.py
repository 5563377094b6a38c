"""Parse RDF that comes from outside, without fetching anything or exhausting the machine."""

from __future__ import annotations

import re

from pyoxigraph import Quad, RdfFormat, parse

from rageear import settings
from rageear.errors import InputError, LimitError

_ENTITY = re.compile(rb"<!ENTITY\s*([^>]*)>")
_PLAIN_ENTITY = re.compile(rb"""[\w.-]+\s+(?:"[^"&]{0,500}"|'[^'&]{0,500}')\s*""")
_JSON_BRACKET = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|([\[{])|([\]}])', re.DOTALL)
_TURTLE_BRACKET = re.compile(
    rb"""(<<) | (>>) | <[^<>\s]*+> | \#[^\r\n]*+ | \\.
       | "{3}(?:[^"\\]++|\\.|"(?!""))*+(?:"{3})? | '{3}(?:[^'\\]++|\\.|'(?!''))*+(?:'{3})?
       | "(?:[^"\\]++|\\.)*+"? | '(?:[^'\\]++|\\.)*+'?""",
    re.VERBOSE | re.DOTALL,
)


def parse_rdf(data: bytes, format: RdfFormat, base_iri: str | None) -> list[Quad]:
    """The quads of a document, with blank nodes that no other document shares.

    Raises :class:`InputError` for bad syntax, a remote JSON-LD context or an external entity.
    """
    data = data.removeprefix(b"\xef\xbb\xbf")
    if format == RdfFormat.RDF_XML:
        # Protégé abbreviates namespaces with entities. One built of others is a memory bomb.
        if not all(_PLAIN_ENTITY.fullmatch(entity) for entity in _ENTITY.findall(data)):
            raise InputError("an XML entity may only stand for a short, plain text")
    elif format.file_extension == "jsonld":
        _check_nesting(data, _JSON_BRACKET)
    elif data.count(b"<<") > settings.get("max_nesting"):
        _check_nesting(data, _TURTLE_BRACKET)
    try:
        return list(parse(data, format, base_iri=base_iri, rename_blank_nodes=True))
    except (SyntaxError, ValueError) as error:
        raise InputError(f"not valid {format.name}: {error}") from None


def _check_nesting(data: bytes, brackets: re.Pattern[bytes]) -> None:
    depth, deepest = 0, settings.get("max_nesting")
    for bracket in brackets.finditer(data):
        depth = max(0, depth + bool(bracket[1]) - bool(bracket[2]))
        if depth > deepest:
            limit = settings.variable("max_nesting")
            raise LimitError(f"it is nested deeper than the limit of {deepest} ({limit})")
