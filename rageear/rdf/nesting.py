"""Measure how deeply an RDF document nests, without parsing it.

Each pattern passes over all that does not nest, and then matches one opening or one closing. So
Python has a step for each bracket only, and a flat file is read in a single match.
"""

import re

from pyoxigraph import RdfFormat

from rageear import settings
from rageear.errors import LimitError


def _pattern(flat: bytes, opening: bytes, closing: bytes) -> re.Pattern[bytes]:
    return re.compile(rb"(?:%b)*+(?:(%b)|(%b)|.|\Z)" % (flat, opening, closing), re.X | re.S)


_STRING = rb'"[^"]*+(?<!\\)" | "(?:[^"\\]++|\\.)*+"?'
"""The first form reads most strings, and several times as fast."""
_JSON = _pattern(rb'[^"\[\]{}]++ | %b' % _STRING, rb"[\[{]", rb"[\]}]")
_TURTLE = _pattern(
    rb"""[^<>"'\#\\()\[\]{}]++ | <(?!<)[^>]*+>? | \#[^\r\n]*+ | \\.
       | "{3}(?:[^"\\]++|\\.|"(?!""))*+(?:"{3})? | %b
       | '{3}(?:[^'\\]++|\\.|'(?!''))*+(?:'{3})? | '(?:[^'\\]++|\\.)*+'?"""
    % _STRING,
    rb"<<\(? | [(\[{]",
    rb"\)?>> | [)\]}]",
)
_TAG = rb"""<(?![/!?])(?:[^>"']++|"[^"]*+"?|'[^']*+'?)*+"""
_XML = _pattern(
    rb"""[^<]++ | %b(?: (?<=/)> | >[^<]*+</[^>]*+>? )
       | <!--.*?(?:-->|\Z) | <!\[CDATA\[.*?(?:\]\]>|\Z) | <\?.*?(?:\?>|\Z) | <!"""
    % _TAG,
    _TAG,
    rb"</",
)


def check_nesting(data: bytes, format: RdfFormat) -> None:
    deepest = most = settings.get("max_nesting")
    if format == RdfFormat.RDF_XML:
        # A level is a node and a property. Around them are rdf:RDF, a node and a property.
        pattern, most = _XML, 2 * deepest + 3
    elif format.file_extension == "jsonld":
        pattern = _JSON
    elif sum(map(data.count, _openings(format))) > deepest:
        pattern = _TURTLE
    else:
        return
    depth = 0
    for bracket in pattern.finditer(data):
        if bracket.lastindex == 2:
            depth = max(0, depth - 1)
        elif bracket.lastindex == 1 and (depth := depth + 1) > most:
            limit = settings.variable("max_nesting")
            raise LimitError(f"it is nested deeper than the limit of {deepest} ({limit})")


def _openings(format: RdfFormat) -> list[bytes]:
    by_line = format in (RdfFormat.N_TRIPLES, RdfFormat.N_QUADS)
    return [b"<<"] if by_line else [b"<<", b"(", b"[", b"{"]
