"""The folder in which a steward edits the institution's extensions, offline, in Protégé."""

import hashlib
import re
from pathlib import Path
from xml.etree import ElementTree

from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, Triple, serialize

from rageear.errors import InputError
from rageear.ingest.readers.rdf import read_rdf
from rageear.rdf.axioms import is_axiom, split_schema
from rageear.rdf.triples import TripleIndex
from rageear.rdf.vocabulary import OWL, PREFIXES, RDF, RDFS
from rageear.schema import CORE, Schema, core_files

CATALOG = "catalog-v001.xml"
_CORE_FILE = "core/ontology/rageear.ttl"
_CATALOG_NAMESPACE = "urn:oasis:names:tc:entity:xmlns:xml:catalog"


def write_folder(folder: Path, schema: Schema, base_iri: str, *, force: bool = False) -> list[Path]:
    """Write the extensions, the core and a catalog that links them. Returns the extensions' files.

    Raises :class:`InputError`, having written nothing, if that would lose edits that were never
    imported; ``force`` discards them.
    """
    extensions = _extensions(schema, base_iri)
    turtle = {f"core/{name}": text for name, text in core_files().items()}
    turtle |= {name: _turtle(triples) for name, triples in extensions.items()}
    texts = {name: _seal(text) + text for name, text in turtle.items()}
    for name in [] if force else [name for name in texts if _edited(folder / name)]:
        if not _imported(folder / name, schema, base_iri):
            raise InputError(
                f"{folder / name} has edits that are not in the store. Import it first, choose "
                "another folder, or discard them with --force. Nothing was written."
            )
        # It may also hold individuals, which the store keeps as data.
        del texts[name]
    texts[CATALOG] = _catalog(extensions)
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return [folder / name for name in extensions]


def _extensions(schema: Schema, base_iri: str) -> dict[str, list[Triple]]:
    """Each extension by file name, and a starter if none is there to hold axioms."""
    extensions = dict(schema.extensions)
    if not any(is_axiom(triple) for triples in extensions.values() for triple in triples):
        starter = NamedNode(f"{base_iri}extension")
        extensions[starter.value] = [
            Triple(starter, RDF.type, OWL.Ontology),
            Triple(starter, RDFS.label, Literal("Our extension of RAGEAR", language="en")),
        ]
    # One that has no IRI is known by its file name, so it chooses first.
    by_name = sorted(extensions.items(), key=lambda item: bool(_iris(item[1])))
    files: dict[str, list[Triple]] = {}
    for key, triples in by_name:
        name = _file_name(key) if _iris(triples) else key
        while name in files:
            name = f"other-{name}"
        files[name] = _importing_core(triples)
    return files


def _iris(triples: list[Triple]) -> list[NamedNode]:
    """The IRIs by which other ontologies can import this one."""
    graph = TripleIndex(triples)
    iris = [*graph.typed(OWL.Ontology), *(iri for _, iri in graph.pairs(OWL.versionIRI))]
    return [iri for iri in iris if isinstance(iri, NamedNode)]


def _file_name(iri: str) -> str:
    last = re.split("[/:]", iri.rstrip("/#"))[-1].removesuffix(".ttl").removesuffix(".owl")
    return "-".join(re.findall(r"\w+", last) or ["extension"])[:60] + ".ttl"


def _importing_core(triples: list[Triple]) -> list[Triple]:
    """Without the core's declarations, Protégé would take its properties for annotations."""
    graph = TripleIndex(triples)
    if graph.pairs(OWL.imports) or not any(map(is_axiom, triples)):
        return triples
    header = next(iter(graph.typed(OWL.Ontology)), BlankNode("ontology"))
    added = [Triple(header, RDF.type, OWL.Ontology), Triple(header, OWL.imports, CORE)]
    return list(dict.fromkeys(added + triples))


def _turtle(triples: list[Triple]) -> str:
    prefixes = {p: PREFIXES[p] for p in ("owl", "rdf", "rdfs", "rg", "sh", "skos", "xsd")}
    return (serialize(triples, format=RdfFormat.TURTLE, prefixes=prefixes) or b"").decode()


def _catalog(extensions: dict[str, list[Triple]]) -> str:
    catalog = ElementTree.Element("catalog", prefer="public", xmlns=_CATALOG_NAMESPACE)
    files = {iri: name for name, triples in extensions.items() for iri in _iris(triples)}
    for iri, name in {CORE: _CORE_FILE, **files}.items():
        ElementTree.SubElement(catalog, "uri", name=iri.value, uri=name)
    ElementTree.indent(catalog)
    return ElementTree.tostring(catalog, "unicode", xml_declaration=True) + "\n"


def _seal(text: str) -> str:
    """A first line by which a later run knows that nobody has changed the rest."""
    return f"# Written by `rageear ontology`, {hashlib.sha256(text.encode()).hexdigest()[:16]}\n"


def _edited(path: Path) -> bool:
    if not path.exists():
        return False
    text = path.read_bytes().decode(errors="replace")
    return not text.startswith(_seal(text.partition("\n")[2]))


def _imported(path: Path, schema: Schema, base_iri: str) -> bool:
    try:
        axioms, _ = split_schema([quad.triple for quad in read_rdf(path, base_iri)])
        return schema.with_extension(axioms, path.name).digest == schema.digest
    except InputError:
        return False
