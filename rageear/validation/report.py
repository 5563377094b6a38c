"""What validation found."""

from dataclasses import dataclass, field

from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, Triple, serialize

from rageear.rdf.triples import TripleIndex, mapped
from rageear.rdf.vocabulary import PREFIXES, RDF, SH, Node, Term


@dataclass(frozen=True)
class Result:
    """One ``sh:ValidationResult``. ``path`` is None unless it is a plain predicate."""

    focus: Term
    path: NamedNode | None
    value: Term | None
    message: str
    severity_iri: NamedNode
    shape: Node
    component: NamedNode

    @property
    def severity(self) -> str:
        """Violation, Warning or Info. A severity of the steward's own counts as a violation."""
        return {SH.Warning: "Warning", SH.Info: "Info"}.get(self.severity_iri, "Violation")


@dataclass(frozen=True)
class Report:
    results: list[Result]
    shapes: TripleIndex = field(repr=False, compare=False)

    @property
    def conforms(self) -> bool:
        """True if nothing is a violation: warnings do not stop a write."""
        return all(result.severity != "Violation" for result in self.results)

    def turtle(self) -> str:
        """A ``sh:ValidationReport``. As SHACL says, any result makes ``sh:conforms`` false."""
        report = BlankNode("report")
        nodes = [BlankNode(f"result{n}") for n in range(1, len(self.results) + 1)]
        triples = [
            Triple(report, RDF.type, SH.ValidationReport),
            Triple(report, SH.conforms, Literal(not self.results)),
            *(Triple(report, SH.result, node) for node in nodes),
        ]
        for node, result in zip(nodes, self.results, strict=True):
            triples += self._describe(node, result)
        prefixes = {prefix: PREFIXES[prefix] for prefix in ("rdf", "rdfs", "rg", "sh", "xsd")}
        return (serialize(triples, format=RdfFormat.TURTLE, prefixes=prefixes) or b"").decode()

    def _describe(self, node: BlankNode, result: Result) -> list[Triple]:
        path = result.path or self.shapes.value(result.shape, SH.path)
        fields = {
            RDF.type: SH.ValidationResult,
            SH.focusNode: result.focus,
            SH.value: result.value,
            SH.resultMessage: Literal(result.message),
            SH.resultSeverity: result.severity_iri,
            SH.sourceShape: result.shape,
            SH.sourceConstraintComponent: result.component,
        }
        triples = [Triple(node, key, value) for key, value in fields.items() if value is not None]
        if path is None:
            return triples
        # Each result gets its own copy of a path's blank nodes.
        return triples + mapped(
            self.shapes.with_blanks([Triple(node, SH.resultPath, path)]),
            lambda x: BlankNode(node.value + x.value) if type(x) is BlankNode and x != node else x,
        )
