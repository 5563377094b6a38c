"""The W3C SHACL 1.0 suite, through the store, inference and the validator as a write calls it."""

import re
from collections import Counter
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest
from pyoxigraph import BlankNode, RdfFormat, Store, parse

from rageear.errors import InputError
from rageear.rdf.axioms import split_schema, split_shapes
from rageear.rdf.triples import TripleIndex, from_text
from rageear.rdf.vocabulary import DEFAULT, RDFS, SH, Namespace
from rageear.reasoning import infer
from rageear.schema import Schema
from rageear.store.dataset import as_stored, in_graph
from rageear.store.editing import EditableDataset
from rageear.validation import validate
from rageear.validation.shapes import Shapes
from rageear.validation.validator import check_shapes

SUITE = Path(__file__).resolve().parents[3] / "shared" / "w3c" / "shacl"
MF = Namespace("http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#")
SHT = Namespace("http://www.w3.org/ns/shacl-test#")
FIELDS = (
    SH.focusNode,
    SH.resultPath,
    SH.value,
    SH.sourceConstraintComponent,
    SH.resultSeverity,
    SH.sourceShape,
)

EXCLUDED = {
    "core/property/datatype-ill-formed": "The store keeps an xsd:byte as an xsd:integer.",
    ("sparql/pre-binding/shapesGraph-001", "pyshacl"): "pySHACL has no $shapesGraph.",
}


def read(path):
    # One test names a real host, which must never be called.
    text = re.sub(r"SERVICE <[^>]*>", "SERVICE <urn:nowhere>", path.read_text("utf-8"))
    return [quad.triple for quad in parse(text, RdfFormat.TURTLE, base_iri=path.as_uri())]


def path_of(iri):
    return Path(url2pathname(urlsplit(iri.value).path))


def cases(manifest):
    graph = TripleIndex(read(manifest))
    for _, included in graph.pairs(MF.include):
        yield from cases(path_of(included))
    if graph.pairs(MF.entries):
        yield manifest.relative_to(SUITE).with_suffix("").as_posix()


def summary(graph, report):
    """A report's results, with literals as the store keeps them and blank nodes unnamed."""

    def field(result, name):
        values = (as_stored(t).object for t in graph.about(result) if t.predicate == name)
        return tuple("blank" if isinstance(value, BlankNode) else value for value in values)

    return Counter(
        tuple(field(r, name) for name in FIELDS) for r in graph.objects(report, SH.result)
    )


def run(shapes, data, check=False):
    """``check`` adds what an import does, which also refuses two tests' ill-formed shapes."""
    hierarchy = [triple for triple in data if triple.predicate == RDFS.subClassOf]
    schema = Schema({"hierarchy": hierarchy})
    schema.compiled_shapes = Shapes(*split_shapes(split_schema(shapes)[0]))
    if check:
        check_shapes(schema.compiled_shapes)
    dataset = EditableDataset(Store())
    dataset.add(in_graph(triple, DEFAULT) for triple in data)
    infer(dataset, schema, None)
    return validate(dataset, schema)


@pytest.mark.skipif(not SUITE.exists(), reason="The W3C suites are not in ../shared.")
@pytest.mark.parametrize("name", list(cases(SUITE / "manifest.ttl")) if SUITE.exists() else [""])
def test_w3c_suite(name, engine, request):
    if reason := EXCLUDED.get(name) or EXCLUDED.get((name, engine)):
        request.applymarker(pytest.mark.xfail(reason=reason, strict=True))
    manifest = TripleIndex(read(SUITE / f"{name}.ttl"))
    [(test, action)] = manifest.pairs(MF.action)
    shapes, data = (
        read(path_of(manifest.value(action, g))) for g in (SHT.shapesGraph, SHT.dataGraph)
    )
    expected = manifest.value(test, MF.result)
    if expected == SHT.Failure:
        with pytest.raises(InputError):
            run(shapes, data, check=True)
        return
    report = TripleIndex(from_text(run(shapes, data).turtle()))
    [root] = report.typed(SH.ValidationReport)
    assert report.value(root, SH.conforms) == manifest.value(expected, SH.conforms)
    assert summary(report, root) == summary(manifest, expected)
