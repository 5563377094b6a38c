"""Terms to and from rdflib, on which owlrl and pySHACL run. Importing this is slow."""

import logging
from collections.abc import Iterable
from typing import Any

import rdflib
from pyoxigraph import BlankNode, Literal, NamedNode

from rageear.rdf.vocabulary import XSD, Term

# rdflib logs a traceback for each ill-typed literal, which validation reports in its own words.
logging.getLogger("rdflib.term").setLevel(logging.ERROR)


def to_graph(triples: Iterable[Iterable[Any]]) -> rdflib.Graph:
    graph = rdflib.Graph()
    for subject, predicate, value in triples:
        graph.add((to_rdflib(subject), to_rdflib(predicate), to_rdflib(value)))
    return graph


def to_rdflib(term: Term) -> rdflib.term.Identifier:
    if isinstance(term, NamedNode):
        return rdflib.URIRef(term.value)
    if isinstance(term, BlankNode):
        return rdflib.BNode(term.value)
    if term.language or term.datatype == XSD.string:
        return rdflib.Literal(term.value, lang=term.language)
    return rdflib.Literal(term.value, datatype=term.datatype.value, normalize=False)


def from_rdflib(term: object) -> Any:
    if isinstance(term, rdflib.Literal):
        datatype = NamedNode(term.datatype) if term.datatype else None
        return Literal(str(term), language=term.language, datatype=datatype)
    return BlankNode(str(term)) if isinstance(term, rdflib.BNode) else NamedNode(str(term))
