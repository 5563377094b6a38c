"""Read an RDF file."""

from __future__ import annotations

import re
from pathlib import Path

from pyoxigraph import Quad, RdfFormat

from rageear.errors import InputError
from rageear.ingest.readers import files
from rageear.rdf.axioms import unsupported_syntax
from rageear.rdf.parsing import parse_rdf

_XML = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:\?xml|!DOCTYPE|!--|[\w.-]*:?RDF\b)")


def read_rdf(path: Path, base_iri: str) -> list[Quad]:
    """Protégé saves any syntax under any name, so the content decides, not the extension."""
    data = files.read_bytes(path, "max_rdf_megabytes")
    if advice := unsupported_syntax(data[:4096]):
        raise InputError(advice)
    if _XML.match(data):
        format = RdfFormat.RDF_XML
    elif path.suffix.lower() in {".jsonld", ".json"}:
        format = RdfFormat.JSON_LD
    else:
        format = RdfFormat.N_QUADS if path.suffix.lower() == ".nq" else RdfFormat.TRIG
    return parse_rdf(data, format, base_iri)
