"""Build the RDF that the server itself says."""

from collections.abc import Mapping
from typing import Any

from pyoxigraph import Literal, NamedNode, Triple

from rageear.rdf.vocabulary import Namespace, Node, Term

SD = Namespace("http://www.w3.org/ns/sparql-service-description#")
VOID = Namespace("http://rdfs.org/ns/void#")


def statements(subject: Node, values: Mapping[NamedNode, Any]) -> list[Triple]:
    """A list gives a triple for each item, None gives none, and a Python value is a literal."""
    return [
        Triple(subject, predicate, value if isinstance(value, Term) else Literal(value))
        for predicate, given in values.items()
        for value in (given if isinstance(given, list) else [given])
        if value is not None
    ]
