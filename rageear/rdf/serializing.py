"""Write RDF and XML that read back as what was written, or refuse.

Oxigraph writes whatever it is given, also where the result is not XML or says something else.
"""

import re
import shutil
from collections.abc import Iterable
from functools import lru_cache
from tempfile import SpooledTemporaryFile
from typing import IO, Any, cast
from uuid import uuid4
from xml.etree import ElementTree

from pyoxigraph import BlankNode, NamedNode, RdfFormat, Triple, parse, serialize

from rageear.errors import InputError
from rageear.rdf.vocabulary import PREFIXES, RDF

_NOT_XML = re.compile(rb"[\0-\x08\x0b\x0c\x0e-\x1f]|\xef\xbf[\xbe\xbf]")
_SUSPECT = bytes([*range(9), 11, 12, *range(14, 32), 0xEF])
_PLAIN_LABEL = re.compile(r"[A-Za-z][A-Za-z0-9_.-]*")
_TYPE = f"type{uuid4().hex}"
"""Stands for rdf:type where Oxigraph would name an element after a class that cannot name one."""
_IN_MEMORY = 2**24


class UnfitFormat(InputError):
    """The data cannot be written in the format that was asked for."""


def write_rdf(triples: Iterable[Triple], output: IO[bytes], format: RdfFormat) -> None:
    """If this raises :class:`UnfitFormat`, ``output`` may hold the start of a document."""
    if format == RdfFormat.RDF_XML:
        triples, output = map(_for_xml, triples), xml_output(output)
    serialize(triples, output, format, prefixes=PREFIXES)


def write_rdf_whole(triples: Iterable[Triple], output: IO[bytes], format: RdfFormat) -> None:
    """:func:`write_rdf`, for an ``output`` from which nothing can be taken back."""
    if format != RdfFormat.RDF_XML:
        write_rdf(triples, output, format)
        return
    with SpooledTemporaryFile(_IN_MEMORY) as draft:
        write_rdf(triples, draft, format)
        draft.seek(0)
        shutil.copyfileobj(draft, output)


def xml_output(output: IO[bytes]) -> IO[bytes]:
    """A file for Oxigraph to write XML to, which passes it on to ``output`` checked."""
    return cast(IO[bytes], _XmlOutput(output))


class _XmlOutput:
    def __init__(self, output: IO[bytes]) -> None:
        self._output = output
        self._waiting = bytearray()

    def write(self, data: bytes, /) -> int:
        """Only what ends in a whole tag goes on, since a write may end inside a character."""
        head, bracket, rest = data.rpartition(b">")
        if bracket:
            self._output.write(_checked(bytes(self._waiting) + head + bracket))
            self._waiting.clear()
        self._waiting += rest
        return len(data)

    def flush(self) -> None:
        self._output.flush()


def _checked(xml: bytes) -> bytes:
    if len(xml.translate(None, _SUSPECT)) < len(xml) and (found := _NOT_XML.search(xml)):
        before = xml[: found.start()].rpartition(b">")[2][-60:].decode(errors="ignore")
        where = f'after "{before}"' if before else "at its start"
        raise UnfitFormat(
            f"XML cannot hold the character U+{ord(found[0].decode()):04X}, which a text has "
            f"{where}. Ask for another format, such as JSON or Turtle."
        )
    # A parser would read a bare carriage return as a line feed.
    return xml.replace(b"\r", b"&#13;").replace(f"<rdf:{_TYPE} ".encode(), b"<rdf:type ")


def _for_xml(term: Any) -> Any:
    if isinstance(term, BlankNode) and not _PLAIN_LABEL.fullmatch(term.value):
        return BlankNode(f"_{term.value.encode().hex()}")  # rdf:nodeID takes XML names only
    if not isinstance(term, Triple):
        return term
    subject, predicate, value = term.subject, term.predicate, term.object
    if not _names_an_element(predicate):
        raise UnfitFormat(
            f"RDF/XML cannot express the property {predicate}, which does not end in a name that "
            "it allows. Ask for another format, such as Turtle."
        )
    if isinstance(value, NamedNode) and predicate == RDF.type and not _names_an_element(value):
        return Triple(_for_xml(subject), RDF[_TYPE], value)
    if isinstance(subject, BlankNode) or isinstance(value, BlankNode | Triple):
        return Triple(_for_xml(subject), predicate, _for_xml(value))
    return term


@lru_cache(maxsize=4_096)
def _names_an_element(iri: NamedNode) -> bool:
    """The rules of XML, of its namespaces and of RDF/XML each bar some, so try it."""
    try:
        xml = serialize([Triple(iri, iri, iri)], format=RdfFormat.RDF_XML) or b""
        ElementTree.fromstring(xml)
        return bool(list(parse(xml, RdfFormat.RDF_XML)))
    except OSError, SyntaxError:
        return False
