"""A shapes graph, analysed once: its targets, its reach, and the form that an engine runs."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from math import isfinite
from typing import Any

from pyoxigraph import BlankNode, Literal, NamedNode, Triple

from rageear.errors import InputError, RageearError
from rageear.rdf.axioms import terms
from rageear.rdf.triples import TripleIndex
from rageear.rdf.vocabulary import OWL, PREFIXES, RDF, RDFS, SH, XSD, Node, Term, short
from rageear.reasoning.datatypes import INTEGER_RANGES
from rageear.store.dataset import as_stored
from rageear.validation.reach import Reach

Target = tuple[NamedNode, Any]
"""A target's predicate, such as ``sh:targetClass``, and its value."""

_TARGETS = terms(SH, "targetClass targetNode targetObjectsOf targetSubjectsOf")
_KNOWN = _TARGETS | terms(
    SH,
    """alternativePath and ask class closed datatype deactivated declare defaultValue description
    disjoint equals flags group hasValue ignoredProperties in inversePath labelTemplate languageIn
    lessThan lessThanOrEquals maxCount maxExclusive maxInclusive maxLength message minCount
    minExclusive minInclusive minLength name namespace node nodeKind nodeValidator not
    oneOrMorePath optional or order parameter path pattern prefix prefixes property
    propertyValidator qualifiedMaxCount qualifiedMinCount qualifiedValueShape
    qualifiedValueShapesDisjoint select severity sparql suggestedShapesGraph uniqueLang validator
    xone zeroOrMorePath zeroOrOnePath""",
)
_CLASSES = (OWL.Class, RDFS.Class)
_TRUE = Literal(True)


class Shapes:
    def __init__(self, shapes: list[Triple], ontology: list[Triple]) -> None:
        self.stated = shapes
        self.ontology = TripleIndex(ontology)
        self.graph = TripleIndex(chain(shapes, ontology))

    @cached_property
    def targets(self) -> dict[Node, list[Target]]:
        """The active shapes that have targets."""
        targets = defaultdict(list)
        for kind in _TARGETS:
            for shape, value in self.graph.pairs(kind):
                targets[shape].append((kind, as_stored(Triple(shape, kind, value)).object))
        for shape in self.graph.typed(SH.NodeShape) + self.graph.typed(SH.PropertyShape):
            if any(kind in _CLASSES for kind in self.graph.objects(shape, RDF.type)):
                targets[shape].append((SH.targetClass, shape))
        return {shape: found for shape, found in targets.items() if self._active(shape)}

    @cached_property
    def reach(self) -> Reach:
        return Reach(self.graph, self.targets)

    @cached_property
    def unbounded(self) -> frozenset[Node]:
        """The targeted shapes that run SPARQL, which may read anything."""
        graph = self.graph
        parameters = [graph.value(parameter, SH.path) for _, parameter in graph.pairs(SH.parameter)]
        queried = {shape for p in [SH.sparql, *parameters] for shape, _ in graph.pairs(p)}
        return frozenset(
            shape
            for shape in (self.targets if queried else ())
            if not queried.isdisjoint(self.reach.nested(shape))
        )

    @property
    def slow(self) -> list[str]:
        return sorted(
            f"The shape {self.name(shape)} uses SPARQL, so every write checks all of its targets "
            "against all data."
            for shape in self.unbounded
        )

    @cached_property
    def single_valued(self) -> frozenset[NamedNode]:
        graph = self.graph
        properties = [p for shape in self.targets for p in graph.objects(shape, SH.property)]
        return frozenset(
            path
            for shape in filter(self._active, [*self.targets, *properties])
            if isinstance(path := graph.value(shape, SH.path), NamedNode)
            and any(most.value == "1" for most in graph.objects(shape, SH.maxCount))
            and graph.value(shape, SH.severity) not in (SH.Warning, SH.Info)
        )

    @cached_property
    def runnable(self) -> list[Triple]:
        """The shapes without their targets, expecting literals as the store keeps them."""
        # An engine finds constraint components through the class hierarchy.
        context = [triple for triple in self.ontology if triple.predicate == RDFS.subClassOf]
        return [new for triple in self.stated + context for new in self._adapted(triple)]

    def name(self, shape: Term) -> str:
        about = self.graph.objects(shape, *_TARGETS, SH.path)
        return f"for {short(about[0])}" if about and isinstance(shape, BlankNode) else short(shape)

    def check_vocabulary(self) -> None:
        """Refuse what an engine would skip without a word, such as a misspelt constraint."""
        for triple in self.stated:
            if triple.predicate.value.startswith(str(SH)) and triple.predicate not in _KNOWN:
                raise InputError(
                    f"{short(triple.predicate)} is not part of SHACL Core or SHACL-SPARQL, "
                    "so it would not be enforced."
                )

    def _active(self, shape: Node) -> bool:
        return _TRUE not in self.graph.objects(shape, SH.deactivated)

    def _adapted(self, triple: Triple) -> Iterator[Triple]:
        subject, predicate, value = triple
        if (
            predicate in _TARGETS
            or predicate == SH.prefixes
            or (predicate == RDF.type and value in _CLASSES)
        ):
            return
        if predicate in (SH.select, SH.ask):
            yield Triple(
                subject, predicate, Literal(_safe_query(value.value, self._prefixes(subject)))
            )
        elif predicate == SH.uniqueLang:
            yield Triple(subject, predicate, Literal(value == _TRUE))
        elif predicate in (SH.hasValue, RDF.first):
            yield as_stored(triple)
        elif predicate == SH.datatype and value in INTEGER_RANGES:
            yield Triple(subject, predicate, XSD.integer)
            limits = zip((SH.minInclusive, SH.maxInclusive), INTEGER_RANGES[value], strict=True)
            bounds = BlankNode()
            for limit, bound in limits:
                if isfinite(bound):
                    yield Triple(subject, SH.node, bounds)
                    yield Triple(bounds, limit, Literal(str(bound), datatype=XSD.integer))
        elif predicate == SH.datatype and value == XSD.dateTimeStamp:
            yield Triple(subject, predicate, XSD.dateTime)
        else:
            yield triple

    def _prefixes(self, executable: Node) -> dict[str, str]:
        """The usual prefixes, overridden by those that ``sh:prefixes`` leads to."""
        graph = self.graph
        sources = graph.objects(executable, SH.prefixes)
        for source in sources:
            sources += (
                other for other in graph.objects(source, OWL.imports) if other not in sources
            )
        return PREFIXES | {
            prefix.value: namespace.value
            for source in sources
            for declaration in graph.objects(source, SH.declare)
            for prefix in graph.objects(declaration, SH.prefix)
            for namespace in graph.objects(declaration, SH.namespace)
        }


def _safe_query(body: str, prefixes: dict[str, str]) -> str:
    """The whole text for an engine to run. Raises unless it is well-formed and fetches nothing."""
    from rageear.querying.guard import check_query, parse_query

    query = (
        "".join(f"PREFIX {p}: <{iri}>\n" for p, iri in prefixes.items() if f"{p}:" in body) + body
    )
    if re.search(r"\\[uU]00(?:0000)?[0-7]", query):
        # Parsers differ on whether such an escape can end a string or spell a keyword.
        raise InputError("A shape's query must write ASCII characters without \\u escapes.")
    plain = re.sub(r"[$?]PATH\b", "<urn:path>", query)
    try:
        check_query(plain)
    except RageearError as error:
        raise InputError(f"A shape's query cannot be used. {error}") from error
    try:
        # No host is allowed here. Respelled, these words parse unless they are keywords.
        parse_query(re.sub("(?i)service|from", lambda word: word[0][:-1] + "Qz", plain), None)
    except RageearError:
        raise InputError("A shape's query may not use SERVICE or FROM.") from None
    return query
