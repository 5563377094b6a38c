"""Tells axioms and shapes from instance data."""

import re
from collections.abc import Callable

from pyoxigraph import BlankNode, NamedNode, Triple

from rageear.rdf.triples import TripleIndex
from rageear.rdf.vocabulary import OWL, RDF, RDFS, RG, SH, XSD, Namespace

SWRL = Namespace("http://www.w3.org/2003/11/swrl#")


def terms(namespace: Namespace, names: str) -> frozenset[NamedNode]:
    return frozenset(namespace[name] for name in names.split())


AXIOM_PREDICATES = terms(RDFS, "domain range subClassOf subPropertyOf") | terms(
    OWL,
    """allValuesFrom cardinality complementOf datatypeComplementOf disjointUnionOf disjointWith
    distinctMembers equivalentClass equivalentProperty hasKey hasSelf hasValue imports
    intersectionOf inverseOf maxCardinality maxQualifiedCardinality members minCardinality
    minQualifiedCardinality onClass onDataRange onDatatype oneOf onProperty propertyChainAxiom
    propertyDisjointWith qualifiedCardinality someValuesFrom sourceIndividual unionOf
    withRestrictions""",
)
AXIOM_TYPES = (
    terms(
        OWL,
        """AllDifferent AllDisjointClasses AllDisjointProperties AnnotationProperty
        AsymmetricProperty Class DatatypeProperty FunctionalProperty InverseFunctionalProperty
        IrreflexiveProperty NegativePropertyAssertion ObjectProperty Ontology ReflexiveProperty
        Restriction SymmetricProperty TransitiveProperty""",
    )
    | terms(RDFS, "Class Datatype")
    | terms(SWRL, "Imp Variable")
    | {RDF.Property}
)
_SHAPE_TYPES = terms(SH, "ConstraintComponent NodeShape PropertyGroup PropertyShape")
FIELD_ANNOTATIONS = terms(RG, "column otherHeader filter separators upperBound")
_REPORT_PREDICATES = terms(
    SH,
    """conforms detail focusNode result resultMessage resultPath resultSeverity shapesGraph
    sourceConstraint sourceConstraintComponent sourceShape value""",
)
_RESERVED = tuple(map(str, (OWL, RDF, RDFS, XSD)))
_SHACL = str(SH)

_OTHER_SYNTAXES = {
    "OWL/XML": rb"\A(?:\s|<\?[^>]*>|<!(?:[^<>]|<[^<>]*>)*>)*<(?:\w+:)?Ontology[\s>]",
    "OWL Functional Syntax": rb"\A(?:\s|#[^\n]*\n)*(?:Prefix|Ontology)\s*\(",
    "Manchester Syntax": rb"\A(?:\s|#[^\n]*\n)*(?:Prefix:\s+[\w.-]*:\s*<|Ontology:\s)",
    "OBO Format": rb"\A\s*format-version:",
}


def is_reserved(term: object) -> bool:
    """Whether ``term`` belongs to OWL, RDF, RDFS or XSD themselves."""
    return isinstance(term, NamedNode) and term.value.startswith(_RESERVED)


def is_axiom(triple: Triple) -> bool:
    predicate = triple.predicate
    if predicate == RDF.type:
        return triple.object in AXIOM_TYPES
    return predicate in AXIOM_PREDICATES


def _is_definition(triple: Triple) -> bool:
    return is_axiom(triple) or triple.predicate in FIELD_ANNOTATIONS


def is_shape_triple(triple: Triple) -> bool:
    predicate = triple.predicate
    if predicate == RDF.type:
        return triple.object in _SHAPE_TYPES
    return predicate.value.startswith(_SHACL) and predicate not in _REPORT_PREDICATES


def is_schema_triple(triple: Triple) -> bool:
    """Whether ``triple`` states an OWL or RDFS axiom, or part of a field or a SHACL shape."""
    return _is_definition(triple) or is_shape_triple(triple)


def split_schema(triples: list[Triple]) -> tuple[list[Triple], list[Triple]]:
    """The axioms and shapes of a file, with their annotations, and then its instance data."""
    subjects = {triple.subject for triple in triples if is_schema_triple(triple)}
    if not subjects:
        return [], triples
    index = TripleIndex(
        t for t in triples if t.subject in subjects or isinstance(t.subject, BlankNode)
    )
    chosen = [t for subject in subjects for t in _statements(index, subject)]
    # An individual typed by a class expression must stay with that expression's blank node.
    blanks = {subject for subject in subjects if isinstance(subject, BlankNode)}
    chosen += [triple for triple in triples if triple.object in blanks] if blanks else []
    for note, source in index.pairs(OWL.annotatedSource):
        if source in subjects:
            subjects.add(note)
            chosen += index.about(note)
    return _partition(triples, set(index.with_blanks(chosen)).__contains__)


def split_shapes(triples: list[Triple]) -> tuple[list[Triple], list[Triple]]:
    """The shapes among a file's schema triples, and then its axioms."""
    index = TripleIndex(triples)
    chosen: list[Triple] = []
    for subject in {triple.subject for triple in triples if is_shape_triple(triple)}:
        about = index.about(subject)
        chosen += filter(is_shape_triple, about) if any(map(_is_definition, about)) else about
    return _partition(triples, set(index.with_blanks(chosen)).__contains__)


def unsupported_syntax(head: bytes) -> str | None:
    """What to tell someone whose file starts with ``head``, if it is OWL but not RDF."""
    for name, pattern in _OTHER_SYNTAXES.items():
        if re.match(pattern, head.removeprefix(b"\xef\xbb\xbf")):
            return (
                f"This ontology is in {name}, which is not RDF. In Protégé, choose File > Save as "
                "and then Turtle Syntax or RDF/XML Syntax."
            )
    return None


def _statements(index: TripleIndex, subject: object) -> list[Triple]:
    """A term's definition. Of a class that is an individual too, only the axioms."""
    about = index.about(subject)
    punned = not all(map(is_reserved, index.objects(subject, RDF.type)))
    if punned and isinstance(subject, NamedNode) and not any(map(is_shape_triple, about)):
        return list(filter(_is_definition, about))
    return about


def _partition(
    triples: list[Triple], test: Callable[[Triple], bool]
) -> tuple[list[Triple], list[Triple]]:
    return list(filter(test, triples)), [triple for triple in triples if not test(triple)]
