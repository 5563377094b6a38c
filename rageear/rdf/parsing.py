"""Parse RDF that comes from outside, without fetching anything or exhausting the machine."""

import re

from pyoxigraph import Quad, RdfFormat, parse

from rageear.errors import InputError
from rageear.rdf.nesting import check_nesting

_ENTITY = re.compile(rb"<!ENTITY\s*([^>]*)>")
_PLAIN_ENTITY = re.compile(rb"""[\w.-]+\s+(?:"[^"&]{0,500}"|'[^'&]{0,500}')\s*""")


def parse_rdf(data: bytes, format: RdfFormat, base_iri: str | None) -> list[Quad]:
    """The quads of a document, with blank nodes that no other document shares.

    Raises :class:`InputError` for bad syntax, a remote JSON-LD context or an external entity.
    """
    data = data.removeprefix(b"\xef\xbb\xbf")
    # Protégé abbreviates namespaces with entities. One built of others is a memory bomb.
    entities = _ENTITY.findall(data) if format == RdfFormat.RDF_XML else []
    if not all(map(_PLAIN_ENTITY.fullmatch, entities)):
        raise InputError("an XML entity may only stand for a short, plain text")
    check_nesting(data, format)
    try:
        return list(parse(data, format, base_iri=base_iri, rename_blank_nodes=True))
    except (SyntaxError, ValueError) as error:
        raise InputError(f"not valid {format.name}: {error}") from None
