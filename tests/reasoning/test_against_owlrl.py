"""After random inserts and deletes, the inferred graphs are what owlrl derives from scratch."""

import random

import owlrl
import pytest
from owlrl.Namespaces import ERRNS
from pyoxigraph import Literal, Quad, Triple

from rageear.errors import InvalidData
from rageear.rdf.rdflib_terms import from_rdflib, to_graph
from rageear.rdf.vocabulary import DEFAULT, INFERRED, OWL, PRIVATE, PRIVATE_INFERRED, RDF, RDFS, RG
from rageear.reasoning import infer

from ..graphs import EX, Workbench, extended

NODES = [EX[f"n{n}"] for n in range(5)]
GRAPHS = [DEFAULT, DEFAULT, EX.named, PRIVATE]
OWN = ([EX.A, EX.B, EX.C, EX.D], [EX.p, EX.q, EX.r])
CASES = {
    "core": ("", [RG.Course], [RG.equivalentTo, RG.excludes, RG.corequisite, RG.gradeScale]),
    "core with disjoint classes": ("", [RG.Course, RG.Lesson], [RG.hasLesson, RG.followsPlan]),
    "properties": (
        """:p a owl:TransitiveProperty ; owl:inverseOf :q . :q rdfs:subPropertyOf :s .
        :s owl:equivalentProperty :t . :t rdfs:range :A ; a owl:SymmetricProperty .
        :u owl:propertyChainAxiom (:p :r :t) ; rdfs:domain :B .
        :A rdfs:subClassOf :C . :C owl:equivalentClass :D .""",
        *OWN,
    ),
    "chains": (
        """:p a owl:TransitiveProperty, owl:SymmetricProperty . :q a owl:TransitiveProperty .
        :r owl:propertyChainAxiom (:r :q) . :s owl:propertyChainAxiom (:p :q) .""",
        *OWN,
    ),
    "class expressions": (
        """:E owl:equivalentClass [ owl:intersectionOf (:A [ owl:onProperty :p ;
            owl:someValuesFrom :B ]) ] ; rdfs:subClassOf :B .
        [ owl:unionOf (:C :E) ] rdfs:subClassOf [ owl:onProperty :q ; owl:allValuesFrom :A ] .
        :D owl:equivalentClass [ owl:onProperty :r ; owl:hasValue :n0 ] .
        [ owl:onProperty :r ; owl:someValuesFrom owl:Thing ] rdfs:subClassOf :C .
        [ owl:oneOf (:n1) ] rdfs:subClassOf :B .""",
        *OWN,
    ),
    "asserted equality": (":p rdfs:range :A .", [EX.B], [EX.p, EX.q, EX.r, OWL.sameAs]),
    "inferred equality": (
        """:p a owl:FunctionalProperty . :q a owl:InverseFunctionalProperty .
        :A owl:hasKey (:r) . :B rdfs:subClassOf [ owl:onProperty :r ; owl:maxCardinality 1 ] .
        :C rdfs:subClassOf [ owl:onProperty :r ; owl:maxQualifiedCardinality 1 ;
            owl:onClass :D ] .""",
        *OWN,
    ),
    "contradictions": (
        """:p a owl:IrreflexiveProperty . :q a owl:AsymmetricProperty ; rdfs:range :B .
        :q owl:propertyDisjointWith :r . :A owl:disjointWith :B . :C owl:complementOf :A .
        :D rdfs:subClassOf [ owl:onProperty :r ; owl:maxCardinality 0 ] .""",
        *OWN,
    ),
}


def by_owlrl(schema, quads):
    """The triples about our nodes, less those that hold of anything, and whether all is well."""
    axioms = [
        triple for triple in schema.ontology if triple.predicate not in (RDFS.label, RDFS.comment)
    ]
    graph = to_graph([*axioms, *(quad.triple for quad in quads)])
    owlrl.DeductiveClosure(owlrl.OWLRL_Semantics).expand(graph)
    facts = [fact for fact in (tuple(map(from_rdflib, fact)) for fact in graph) if fact[0] in NODES]
    return {
        Triple(s, p, o)
        for s, p, o in facts
        if (p, o) not in ((RDF.type, OWL.Thing), (OWL.sameAs, s)) and not isinstance(o, Literal)
    }, (None, ERRNS.error, None) not in graph


def inferred(bench):
    return [{t for t in bench.graph(g) if t.subject in NODES} for g in (INFERRED, PRIVATE_INFERRED)]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("case", CASES)
def test_inferences_follow_random_edits(case, seed):
    ontology, classes, properties = CASES[case]
    chance = random.Random(f"{case}{seed}")
    bench, asserted = Workbench(extended(ontology)), set()

    def any_quad():
        if chance.random() < 0.2 and (known := inferred(bench)[0] | {q.triple for q in asserted}):
            return Quad(*chance.choice(sorted(known, key=str)), chance.choice(GRAPHS))
        link = chance.choice(properties), chance.choice(NODES)
        rest = (RDF.type, chance.choice(classes)) if chance.random() < 0.3 else link
        return Quad(chance.choice(NODES), *rest, chance.choice(GRAPHS))

    for step in range(1, 31):
        added = {any_quad() for _ in range(chance.randint(0, 3))} - asserted
        removed = {quad for quad in sorted(asserted, key=str) if chance.random() < 0.15}
        asserted = asserted - removed | added
        try:
            bench.write(added, removed)
        except InvalidData:
            if step % 3 == 0:
                assert not by_owlrl(bench.schema, asserted)[1]
            asserted = asserted - added | removed
            bench.write(removed, added)
        kept = inferred(bench)
        infer(bench.dataset, bench.schema, None)
        assert inferred(bench) == kept
        if step % 15 == 0:
            public = {quad for quad in asserted if quad.graph_name != PRIVATE}
            from_public, _ = by_owlrl(bench.schema, public)
            from_all, consistent = by_owlrl(bench.schema, asserted)
            assert consistent
            assert kept[0] == from_public - {quad.triple for quad in public}
            assert kept[1] == from_all - from_public - {quad.triple for quad in asserted}
