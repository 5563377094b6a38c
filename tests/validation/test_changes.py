"""Validating what changed finds exactly what a full pySHACL run newly finds."""

import random

import pyshacl
import pytest
from pyoxigraph import BlankNode, Literal, Quad

from rageear.rdf.rdflib_terms import from_rdflib, to_graph, to_rdflib
from rageear.rdf.triples import TripleIndex
from rageear.rdf.vocabulary import DEFAULT, PRIVATE, RDF, RDFS, RG, SH
from rageear.validation import engines, validate, validator

from ..graphs import EX, Workbench, extended, quads

NODES = [*(EX[f"n{n}"] for n in range(4)), BlankNode("n4")]
STEWARDS = """
:B rdfs:subClassOf :A .
:Paths sh:targetClass :A ; sh:property
    [ sh:path (:p :q) ; sh:maxCount 1 ],
    [ sh:path [ sh:inversePath (:q [ sh:zeroOrMorePath :p ]) ] ; sh:maxCount 2 ],
    [ sh:path [ sh:oneOrMorePath [ sh:alternativePath (:r [ sh:inversePath :q ]) ] ] ;
      sh:class :A ],
    [ sh:path ([ sh:zeroOrOnePath :r ] :v) ; sh:minCount 1 ] .
:Pairs sh:targetSubjectsOf :p ; sh:property [ sh:path :p ; sh:disjoint :r ],
    [ sh:path (:q :v) ; sh:lessThan :v ] .
:Logic sh:targetObjectsOf :q ; sh:xone ([ sh:class :C ] [ sh:path :r ; sh:node :Inner ]) ;
    sh:not [ sh:path [ sh:inversePath :p ] ; sh:hasValue :n0 ] .
:Inner sh:property [ sh:path :p ; sh:class :B ; sh:property [ sh:path :v ; sh:maxInclusive 1 ] ] .
:Closed sh:targetClass :C ; sh:closed true ; sh:ignoredProperties (rdf:type :v) ;
    sh:property [ sh:path :p ] .
:Qualified sh:targetNode :n1 ; sh:property
    [ sh:path :p ; sh:qualifiedMinCount 1 ; sh:qualifiedValueShapesDisjoint true ;
      sh:qualifiedValueShape [ sh:class :A ] ],
    [ sh:path :r ; sh:qualifiedMaxCount 0 ;
      sh:qualifiedValueShape [ sh:path :v ; sh:minCount 1 ] ] .
:Literals sh:targetObjectsOf :v ; sh:property [ sh:path [ sh:inversePath :v ] ; sh:maxCount 1 ] .
"""
SPARQL = """:Rival sh:targetSubjectsOf :p, :q, :r ; sh:sparql [ sh:select
    "SELECT DISTINCT $this WHERE { ?a a ?kind ; ?any $this }" ] ."""
LINKS = {EX.p: NODES, EX.q: NODES, EX.r: NODES}
OWN = {**LINKS, EX.v: [Literal(n) for n in range(3)], RDF.type: [EX.A, EX.B, EX.C]}
CASES = {"stewards": (STEWARDS, OWN), "sparql": (SPARQL, OWN)}

CATALOGUE = """
:c a rg:Course ; rg:code "C" ; rdfs:label "C" ; rg:credits 6 ; rg:hasLesson :l ; rg:requires :q .
:d a rg:Course ; rg:code "D" ; rdfs:label "D" .
:l a rg:Lesson ; rdfs:label "L" ; rg:hasChunk :k .
:k a rg:Chunk ; rg:text "words" ; rg:start 1 ; rg:end 2 .
:q a rg:Requirement ; rg:atLeast 1 ; rg:option :o . :o a rg:Option ; rg:optionCourse :d .
"""
RECORDS = """:s a rg:Student ; rg:studentId "1" ; rg:hasResult :r .
:r a rg:Result ; rg:resultCourse :d ; rg:status "passed" ."""


def found(report):
    return {(r.focus, r.value, r.shape, r.component) for r in report.results}


def by_pyshacl(bench, asserted):
    """pySHACL alone, on asserted triples and the class hierarchy. Inferred types add targets."""
    schema = bench.schema
    hierarchy = [triple for triple in schema.ontology if triple.predicate == RDFS.subClassOf]
    targets = [
        (shape, SH.targetNode, member)
        for shape, kind in TripleIndex(schema.shapes).pairs(SH.targetClass)
        for member in bench.dataset.subjects(RDF.type, kind, private=True)
        if not isinstance(member, BlankNode)
    ]
    data = to_graph([*hierarchy, *(quad.triple for quad in asserted)])
    _, report, _ = pyshacl.validate(data, shacl_graph=to_graph([*schema.shapes, *targets]))
    fields = (SH.focusNode, SH.value, SH.sourceShape, SH.sourceConstraintComponent)
    rows = (
        [report.value(r, to_rdflib(f)) for f in fields]
        for r in report.objects(None, to_rdflib(SH.result))
    )
    return {tuple(None if term is None else from_rdflib(term) for term in row) for row in rows}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("case", CASES)
def test_stewards_shapes_follow_random_edits(case, seed, monkeypatch):
    monkeypatch.setattr(validator, "_BATCH", 7)
    shapes, values = CASES[case]
    chance = random.Random(seed)
    # With a blank node the results come from pySHACL, so most runs go without.
    nodes = NODES if seed == 0 else NODES[:-1]
    bench, asserted = Workbench(extended(shapes)), set()
    before, ever = by_pyshacl(bench, asserted), set()
    for _ in range(30):
        predicate = chance.choice(list(values))
        value = chance.choice(nodes if predicate in LINKS else values[predicate])
        quad = Quad(chance.choice(nodes), predicate, value, chance.choice([DEFAULT, EX.g, PRIVATE]))
        if len(asserted) > chance.randint(8, 20):
            quad = chance.choice(sorted(asserted, key=str))
        report = bench.check(remove=[quad]) if quad in asserted else bench.check(add=[quad])
        asserted ^= {quad}
        after = by_pyshacl(bench, asserted)
        assert after - before <= found(report) <= after
        before, ever = after, ever | after
    assert found(validate(bench.dataset, bench.schema)) == before
    assert ever


def test_shipped_shapes_give_the_verdict_of_pyshacl_on_random_edits():
    chance = random.Random(0)
    bench, asserted = Workbench(extended()), {*quads(CATALOGUE), *quads(RECORDS, PRIVATE)}
    assert bench.check(asserted).conforms
    original, verdicts = sorted(asserted, key=str), set()
    for _ in range(80):
        quad = chance.choice(original)
        # Values and subjects move among their like, so that no axiom gives a node a new class.
        twin = chance.choice([q for q in original if q.predicate == quad.predicate])
        value = quad.object if quad.predicate == RDF.type else twin.object
        if isinstance(value, Literal) and chance.random() < 0.5:
            value = chance.choice([Literal(5), Literal("passed"), Literal(" ")])
        quad = Quad(quad.subject, quad.predicate, value, quad.graph_name)
        edit = ([], [quad]) if quad in asserted else ([quad], [])
        conforms = bench.check(*edit).conforms
        assert conforms == (not by_pyshacl(bench, asserted ^ {quad}))
        assert conforms == validate(bench.dataset, bench.schema).conforms
        verdicts.add(conforms)
        if conforms:
            asserted ^= {quad}
        else:
            bench.check(*reversed(edit))
    assert verdicts == {True, False}


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (':d rg:level "Master" .', {EX.d}),
        (':r rg:grade "A" .', {EX.r}),
        (":k rg:number 1 .", {EX.k}),
        (':x a rg:Course ; rg:code "X" ; rdfs:label "X" .', {EX.x, Literal("X")}),
        (":d :note 1 .", set()),
    ],
)
def test_an_edit_revalidates_only_what_it_can_affect(edit, expected, monkeypatch):
    bench = Workbench(extended())
    bench.write([*quads(CATALOGUE), *quads(RECORDS, PRIVATE)])
    checked, run = set(), engines.run

    def spy(shapes, data, focus):
        checked.update(*focus.values())
        return run(shapes, data, focus)

    monkeypatch.setattr(engines, "run", spy)
    assert bench.check(quads(edit, PRIVATE if edit.startswith(":r") else DEFAULT)).conforms
    assert checked == expected


def test_deleting_a_course_finds_what_still_names_it():
    bench = Workbench(extended())
    bench.write([*quads(CATALOGUE), *quads(RECORDS, PRIVATE)])
    report = bench.check(remove=list(bench.dataset.asserted(EX.d)))
    assert {(r.focus, r.path) for r in report.results} == {
        (EX.o, RG.optionCourse),
        (EX.r, RG.resultCourse),
    }
