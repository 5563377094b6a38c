"""Read an RDF file."""

import re
from pathlib import Path

from pyoxigraph import Quad, RdfFormat

from rageear.errors import InputError
from rageear.ingest.readers import files
from rageear.rdf.axioms import unsupported_syntax
from rageear.rdf.parsing import parse_rdf

SUFFIXES = {
    *(".ttl", ".trig", ".nt", ".nq", ".n3", ".jsonld", ".rdf", ".owl", ".rdfs"),
    *(".owx", ".ofn", ".omn", ".obo"),
}
_TURTLE = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:\s|#[^\n]*+)*+(?:@?(?i:prefix|base)\s|(?i:graph\s*)?<[^\s<>]*>\s*(?:<[^\s<>]*[:/]|a\s|\{)|_:|\[\s*\]?\s*(?:<|a\s))"
)
_XML = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:\?xml|!DOCTYPE|!--|[\w.-]*:?RDF\b)")
_UNKNOWN = (
    "this kind of file is unknown. An import reads tables (.csv, .tsv, .xlsx, .xls, .ods, .json), "
    "RDF (.ttl, .trig, .nt, .nq, .rdf, .owl, .jsonld), and folders of those or of transcripts"
)


def read_rdf(path: Path, base_iri: str) -> list[Quad]:
    """Protégé saves any syntax under any name, so the content decides, not the extension."""
    data = files.read_bytes(path, "max_rdf_megabytes")
    if advice := unsupported_syntax(data[:4096]):
        raise InputError(advice)
    if _XML.match(data) and (path.suffix.lower() in SUFFIXES or b"22-rdf-syntax-ns#" in data):
        format = RdfFormat.RDF_XML
    elif path.suffix.lower() in {".jsonld", ".json"}:
        format = RdfFormat.JSON_LD
    elif path.suffix.lower() in SUFFIXES or _TURTLE.match(data):
        format = RdfFormat.N_QUADS if path.suffix.lower() == ".nq" else RdfFormat.TRIG
    else:
        raise InputError(_UNKNOWN)
    return parse_rdf(data, format, base_iri)
