"""The ontology's reference, read from the ontology in force with its extensions."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from pyoxigraph import BlankNode, Literal, NamedNode

from rageear.messages import message
from rageear.rdf.triples import TripleIndex
from rageear.rdf.vocabulary import OWL, RDF, RDFS, RG, SKOS, preferred, short
from rageear.snapshot import Snapshot, per_version

_SECTIONS = {
    message("Classes"): (OWL.Class, RDFS.Class),
    message("Object properties"): (OWL.ObjectProperty,),
    message("Data properties"): (OWL.DatatypeProperty,),
    message("Other properties"): (OWL.AnnotationProperty, RDF.Property),
}
_RELATIONS = {
    message("Subclass of"): RDFS.subClassOf,
    message("Subproperty of"): RDFS.subPropertyOf,
    message("Equivalent class"): OWL.equivalentClass,
    message("Equivalent property"): OWL.equivalentProperty,
    message("Domain"): RDFS.domain,
    message("Range"): RDFS.range,
    message("Inverse of"): OWL.inverseOf,
    message("Chain"): OWL.propertyChainAxiom,
    message("Disjoint with"): OWL.disjointWith,
    message("Close match"): SKOS.closeMatch,
}
_DECLARATIONS = {kind for kinds in _SECTIONS.values() for kind in kinds}


class Name(NamedTuple):
    text: str
    anchor: str | None
    """Where this page defines it."""


@dataclass(frozen=True)
class Definition:
    name: Name
    iri: str
    label: str
    comment: str
    relations: dict[str, list[Name]]


@dataclass(frozen=True)
class Reference:
    ontologies: list[Definition]
    sections: dict[str, list[Definition]]


@per_version
def reference(snapshot: Snapshot) -> Reference:
    return _read(TripleIndex(snapshot.schema.ontology))


def _read(index: TripleIndex) -> Reference:
    def declared(*kinds: NamedNode) -> list[NamedNode]:
        terms = {term for kind in kinds for term in index.typed(kind) if type(term) is NamedNode}
        # A borrowed term is declared for the OWL API's sake, and has nothing more said of it.
        return sorted((term for term in terms if len(index.about(term)) > 1), key=short)

    sections = {title: declared(*kinds) for title, kinds in _SECTIONS.items()}
    # A core term's anchor is its IRI's fragment, so that the IRI leads to its definition.
    anchors = {t: t.value.removeprefix(str(RG)) for terms in sections.values() for t in terms}

    def name(term: Any) -> Name:
        return Name(_expression(index, term), anchors.get(term))

    def said(term: NamedNode, predicate: NamedNode) -> str:
        return preferred([o for o in index.objects(term, predicate) if isinstance(o, Literal)])

    def define(term: NamedNode) -> Definition:
        relations = {title: index.objects(term, p) for title, p in _RELATIONS.items()}
        relations[message("Is")] = list(set(index.objects(term, RDF.type)) - _DECLARATIONS)
        relations[message("Properties")] = [
            p for p, domain in index.pairs(RDFS.domain) if domain == term
        ]
        named = {title: sorted(map(name, terms), key=str) for title, terms in relations.items()}
        label, comment = said(term, RDFS.label), said(term, RDFS.comment)
        return Definition(name(term), term.value, label, comment, named)

    return Reference(
        ontologies=[define(term) for term in declared(OWL.Ontology)],
        sections={title: list(map(define, terms)) for title, terms in sections.items() if terms},
    )


def _expression(index: TripleIndex, term: Any, depth: int = 0) -> str:
    """A term, a list or an anonymous class, much as Turtle writes it."""
    if not isinstance(term, BlankNode):
        return short(term)
    if depth > 4:
        return "…"
    if index.value(term, RDF.first) is not None:
        return f"({' '.join(_expression(index, item, depth + 1) for item in index.items(term))})"
    parts = [
        f"{short(triple.predicate)} {_expression(index, triple.object, depth + 1)}"
        for triple in index.about(term)
        if triple.predicate != RDF.type
    ]
    return f"[{'; '.join(sorted(parts))}]"
