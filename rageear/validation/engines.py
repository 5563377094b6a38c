"""Runs shapes on given focus nodes: with `shacl` where it is installed, else with pySHACL."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from importlib.util import find_spec
from threading import Lock
from typing import Any

from pyoxigraph import BlankNode, NamedNode, Triple

from rageear.errors import InputError
from rageear.rdf.triples import TripleIndex, from_text, mapped, to_text
from rageear.rdf.vocabulary import SH, Node, Term, short
from rageear.validation.report import Result

_BLANK_SHAPE = "urn:rageear:shape:"
_FOCUS = "urn:rageear:focus:"
# pySHACL and rdflib keep global state.
_PYSHACL = Lock()


def run(
    shapes: list[Triple],
    data: str,
    focus: Mapping[Node, Iterable[Term]],
    *,
    fast: bool = True,
) -> list[Result]:
    """Validate N-Triples, with each shape in ``focus`` also targeting the nodes given for it."""
    targets, markers = [], []
    for number, (shape, nodes) in enumerate(focus.items()):
        # A blank node in one graph cannot be named from another, so the data points it out.
        marker = NamedNode(f"{_FOCUS}{number}")
        targets.append(Triple(shape, SH.targetObjectsOf, marker))
        for node in nodes:
            if isinstance(node, BlankNode):
                markers.append(Triple(marker, marker, node))
            else:
                targets.append(Triple(shape, SH.targetNode, node))
    # Engines relabel blank nodes, so the shapes that a result can name get IRIs.
    sources = {*focus, *(triple.object for triple in shapes if triple.predicate == SH.property)}
    names = {s: NamedNode(_BLANK_SHAPE + s.value) for s in sources if isinstance(s, BlankNode)}
    shapes_text = to_text(mapped(shapes, lambda term: names.get(term, term)))
    shapes_text += to_text(Triple(names.get(s, s), p, o) for s, p, o in targets)
    data_text = data + to_text(markers)
    if fast and has_fast_engine():
        results = list(_run_shacl(shapes_text, data_text))
        # It does not say which blank node it means, and pySHACL does.
        if not any(isinstance(x, BlankNode) for r in results for x in (r.focus, r.value)):
            return _explained(results, shapes)
    with _PYSHACL:
        return _explained(list(_run_pyshacl(shapes_text, data_text)), shapes)


def has_fast_engine() -> bool:
    return find_spec("shacl") is not None


def _run_shacl(shapes: str, data: str) -> Iterator[Result]:
    import shacl

    def term(text: str | None) -> Any:
        return from_text(f"[] a {text} .")[0].object if text else None

    try:
        report = shacl.Shapes.from_text(shapes, "ntriples").validate_text(data, "ntriples")
    except ValueError as error:
        raise InputError(f"A shape cannot be run: {error}") from error
    for found in report.results:
        path = found.path or ""
        yield _result(
            term(found.focus_node),
            term(path) if path.startswith("<") and path.find(">") == len(path) - 1 else None,
            term(found.value),
            found.messages,
            NamedNode(found.severity_iri),
            term(found.source_shape),
            NamedNode(found.component_iri),
        )


def _run_pyshacl(shapes: str, data: str) -> Iterator[Result]:
    import pyshacl

    from rageear.rdf.rdflib_terms import from_rdflib, to_graph

    try:
        _, report, _ = pyshacl.validate(
            to_graph(from_text(data)), shacl_graph=to_graph(from_text(shapes)), inplace=True
        )
        if isinstance(report, Exception):
            raise report
    except Exception as error:  # Whatever rdflib's parser or a regular expression raises, too.
        raise InputError(f"A shape cannot be run: {error}") from error
    graph = TripleIndex(Triple(*map(from_rdflib, triple)) for triple in report)
    for _, found in graph.pairs(SH.result):
        path = graph.value(found, SH.resultPath)
        yield _result(
            graph.value(found, SH.focusNode),
            path if isinstance(path, NamedNode) else None,
            graph.value(found, SH.value),
            [message.value for message in graph.objects(found, SH.resultMessage)],
            graph.value(found, SH.resultSeverity),
            graph.value(found, SH.sourceShape),
            graph.value(found, SH.sourceConstraintComponent),
        )


def _result(
    focus: Term,
    path: NamedNode | None,
    value: Term | None,
    messages: list[str],
    severity: NamedNode,
    shape: Node,
    component: NamedNode,
) -> Result:
    if shape.value.startswith(_BLANK_SHAPE):
        shape = BlankNode(shape.value.removeprefix(_BLANK_SHAPE))
    return Result(focus, path, value, min(messages, default=""), severity, shape, component)


def _explained(results: list[Result], shapes: list[Triple]) -> list[Result]:
    """``results``, with the broken constraint as the message where a shape gives none."""
    graph = TripleIndex(shapes if results else ())

    def message(result: Result) -> str:
        name = short(result.component).removesuffix("ConstraintComponent").lower()
        stated = (t for t in graph.about(result.shape) if short(t.predicate).lower() == name)
        rule = next(
            (f"{short(p)} {'…' if type(o) is BlankNode else short(o)}" for _, p, o in stated), None
        )
        return f"This does not meet {rule or short(result.component)}."

    return [
        result if result.message else replace(result, message=message(result)) for result in results
    ]
