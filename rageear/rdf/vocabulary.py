"""The IRIs that the code names: terms, prefixes and the graphs that RAGEAR manages."""

from collections.abc import Sequence

from pyoxigraph import BlankNode, DefaultGraph, Literal, NamedNode

from rageear.messages import label

Node = NamedNode | BlankNode
Term = NamedNode | BlankNode | Literal
Graph = NamedNode | BlankNode | DefaultGraph


class Namespace:
    """``RG.Course`` and ``RG["Course"]`` are the term of that name."""

    def __init__(self, iri: str) -> None:
        self._iri = iri

    def __str__(self) -> str:
        return self._iri

    def __getitem__(self, name: str) -> NamedNode:
        return NamedNode(self._iri + name)

    def __getattr__(self, name: str) -> NamedNode:
        if name.startswith("_"):
            raise AttributeError(name)
        term = self.__dict__[name] = self[name]
        return term


PREFIXES = {
    "rg": "https://w3id.org/rageear/ontology#",
    "rgf": "https://w3id.org/rageear/function#",
    "rgg": "https://w3id.org/rageear/graph/",
    "rgq": "https://w3id.org/rageear/query/",
    "dcterms": "http://purl.org/dc/terms/",
    "owl": "http://www.w3.org/2002/07/owl#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "schema": "https://schema.org/",
    "sh": "http://www.w3.org/ns/shacl#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
}

RG, RGF, RGG, DCTERMS, OWL, RDF, RDFS, SCHEMA, SH, SKOS, XSD = (
    Namespace(PREFIXES[prefix])
    for prefix in (
        "rg",
        "rgf",
        "rgg",
        "dcterms",
        "owl",
        "rdf",
        "rdfs",
        "schema",
        "sh",
        "skos",
        "xsd",
    )
)

DEFAULT = DefaultGraph()
ONTOLOGY = RGG.ontology
SHAPES = RGG.shapes
INFERRED = RGG.inferred
PRIVATE = RGG.private
PRIVATE_INFERRED = RGG["private-inferred"]
MEMBERS = RGG.members
"""Where a query finds the words and videos of the lessons that are for members."""

MANAGED_GRAPHS = frozenset({ONTOLOGY, SHAPES, INFERRED, PRIVATE_INFERRED})
"""Graphs that only the write path changes."""
PRIVATE_GRAPHS = frozenset({PRIVATE, PRIVATE_INFERRED})
"""Graphs that only a caller with access to student records sees."""


def node_named(name: str) -> Node:
    """The node whose N-Triples form, ``str(node)``, is ``name``."""
    return NamedNode(name[1:-1]) if name.startswith("<") else BlankNode(name[2:])


def short(term: object) -> str:
    """A term as a message shows it: prefixed where a prefix is predeclared."""
    if isinstance(term, NamedNode):
        for prefix, iri in PREFIXES.items():
            if term.value.startswith(iri):
                return f"{prefix}:{term.value.removeprefix(iri)}"
    if isinstance(term, Literal):
        return f'"{term.value}"' if len(term.value) <= 60 else f'"{term.value[:59]}…"'
    return str(term)


def preferred(labels: Sequence[Literal]) -> str:
    """Of several labels, the one with no language tag; then the English one.

    It remembers the others, for a page in another language.
    """
    ranked = ((bool(x.language), x.language != "en", x.value) for x in labels)
    text = min(ranked, default=(False, False, ""))[2]
    if len(labels) < 2:
        return text
    tagged = sorted(((x.language, x.value) for x in labels if x.language), reverse=True)
    return label(text, {tag.partition("-")[0]: value for tag, value in tagged})
