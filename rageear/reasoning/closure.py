"""The OWL 2 RL closure as owlrl computes it. Importing this is slow."""

from collections.abc import Iterable
from typing import Any

from owlrl import OWLRL_Semantics
from owlrl.Namespaces import ERRNS
from pyoxigraph import Literal, NamedNode, Triple

from rageear.rdf.axioms import is_axiom, is_reserved
from rageear.rdf.rdflib_terms import from_rdflib, to_graph
from rageear.rdf.vocabulary import OWL, RDF, RDFS
from rageear.reasoning.rules import Atom

_HIERARCHY = {RDFS.subClassOf, RDFS.subPropertyOf, OWL.equivalentClass, OWL.equivalentProperty}


def close(triples: Iterable[Iterable[Any]]) -> tuple[list[Triple], list[str]]:
    """``triples`` with all that follows from them, and the contradictions among them."""
    graph = to_graph(triples)
    OWLRL_Semantics(graph, False, False, False).closure()
    errors = dict(graph.subject_objects(ERRNS.error))
    facts = (tuple(map(from_rdflib, fact)) for fact in graph if fact[0] not in errors)
    closed = [Triple(*fact) for fact in facts if is_rdf(fact)]
    return sorted(closed, key=str), sorted(map(str, errors.values()))


def is_rdf(fact: Atom) -> bool:
    return not isinstance(fact[0], Literal) and isinstance(fact[1], NamedNode)


def is_informative(triple: Triple) -> bool:
    """False for what holds of everything, and for axioms restated in weaker forms."""
    subject, predicate, value = triple
    if predicate in _HIERARCHY:
        named = all(isinstance(x, NamedNode) and not is_reserved(x) for x in (subject, value))
        return named and subject != value
    if predicate == OWL.sameAs:
        return subject != value and not isinstance(value, Literal)
    return not is_axiom(triple) and (predicate, value) != (RDF.type, OWL.Thing)
