import pytest

from rageear.errors import InvalidData
from rageear.rdf.vocabulary import INFERRED, PRIVATE, PRIVATE_INFERRED
from rageear.reasoning import inference

from ..graphs import EX, Workbench, extended, quads, triples


def holds(bench, turtle, graph=INFERRED):
    return set(triples(turtle)) <= bench.graph(graph)


def test_a_retraction_breaks_a_circle_of_inferences():
    bench = Workbench(extended())
    bench.write(quads(":a rg:equivalentTo :b . :b rg:equivalentTo :c ."))
    assert holds(bench, ":c rg:equivalentTo :a .")
    bench.write(remove=quads(":a rg:equivalentTo :b . :b rg:equivalentTo :c ."))
    assert bench.graph(INFERRED) == set()


def test_what_rests_on_a_student_record_is_private():
    bench = Workbench(extended())
    bench.write(quads(":s rg:followsPlan :p ."))
    bench.write(quads(":s rg:followsPlan :p .", PRIVATE), quads(":s rg:followsPlan :p ."))
    assert bench.graph(INFERRED) == set()
    assert holds(bench, ":s a rg:Student . :p a rg:StudyPlan .", PRIVATE_INFERRED)


def test_a_new_ontology_replaces_the_old_ones_inferences():
    bench = Workbench(extended(":Seminar rdfs:subClassOf rg:Course ."))
    bench.write(quads(":s a :Seminar ."))
    assert holds(bench, ":s a rg:Course, schema:Course . :Seminar rdfs:subClassOf schema:Course .")
    bench.use(extended(":Seminar rdfs:subClassOf :Event ."))
    assert bench.graph(INFERRED) == set(triples(":s a :Event ."))


def test_a_large_write_gives_the_same_inferences(monkeypatch):
    data = quads(":c rg:hasLesson :l ; rg:excludes :d .") + quads(":s rg:hasResult :r .", PRIVATE)
    small, large = Workbench(extended()), Workbench(extended())
    small.write(data)
    monkeypatch.setattr(inference, "_is_bulk", lambda *_: True)
    large.write(data)
    for graph in (INFERRED, PRIVATE_INFERRED):
        assert large.graph(graph) == small.graph(graph) != set()


@pytest.mark.parametrize(
    ("axioms", "data", "expected"),
    [
        (
            ":r owl:propertyChainAxiom ([ owl:inverseOf :p ] :q) .",
            ":a :p :b ; :q :c .",
            ":b :r :c .",
        ),
        (
            "[ owl:onProperty :v ; owl:hasValue 6.0 ] rdfs:subClassOf :Six .",
            ":a :v 6.00 .",
            ":a a :Six .",
        ),
        (
            "[ owl:onProperty :v ; owl:someValuesFrom xsd:integer ] rdfs:subClassOf :N .",
            ":a :v 1 .",
            ":a a :N .",
        ),
        (":kind rdfs:subPropertyOf rdf:type .", ":a :kind rg:Course .", ":a a schema:Course ."),
        (":p rdfs:range rdfs:Resource, rdf:List .", ":a :p :b .", ":b a rdf:List ."),
        (":name rdfs:subPropertyOf rdfs:label .", ':a :name "A" .', ':a rdfs:label "A" .'),
        (":a a [ owl:onProperty :p ; owl:allValuesFrom :B ] .", ":a :p :b .", ":b a :B ."),
    ],
)
def test_an_axiom_applies_without_owlrl_on_the_data(axioms, data, expected):
    bench = Workbench(extended(axioms))
    bench.write(quads(data))
    assert holds(bench, expected)
    assert bench.schema.slow_parts() == []


def test_an_axiom_that_lets_data_change_the_ontology_is_honoured_through_owlrl():
    bench = Workbench(extended(":kindOf rdfs:subPropertyOf rdfs:subClassOf ."))
    assert "rdfs:subClassOf" in bench.schema.slow_parts()[0]
    bench.write(quads(":Lab :kindOf :Room . :x a :Lab .") + quads(":y a :Lab .", PRIVATE))
    assert holds(bench, ":x a :Room .")
    assert bench.graph(PRIVATE_INFERRED) == set(triples(":y a :Room ."))
    bench.write(remove=quads(":Lab :kindOf :Room ."))
    assert not any(triple.object == EX.Room for triple in bench.graph(INFERRED))


@pytest.mark.parametrize(
    "axiom",
    [
        ":A rdfs:subClassOf [ owl:onProperty :p ; owl:minCardinality 1 ] .",
        ":A rdfs:subClassOf [ owl:onProperty :p ; owl:someValuesFrom :B ] .",
        ":p a owl:ReflexiveProperty .",
    ],
)
def test_an_axiom_outside_the_profile_is_pointed_out(axiom):
    [note] = extended(axiom).inert_parts()
    assert "draws no conclusion" in note


@pytest.mark.parametrize("afresh", [False, True])
@pytest.mark.parametrize(
    ("axioms", "data", "cause"),
    [
        (
            "",
            ':x a rg:Course ; rg:text "words" .',
            'disjoint.*rg:Chunk” follows from.*rg:text "words"',
        ),
        ("", ':x rg:credits "six" .', '"six" as its rg:credits, which must be xsd:decimal'),
        ("", ":x owl:sameAs :y ; owl:differentFrom :y .", "differ from"),
        (":v a owl:FunctionalProperty .", ":x :v 1, 2 .", "may have only one"),
        (":v rdfs:range xsd:positiveInteger .", ":x :v 0 .", "must be xsd:positiveInteger"),
        ("[] a owl:AllDifferent ; owl:members (:x :y) .", ":y owl:sameAs :x .", "different from"),
        (
            "[] owl:sourceIndividual :x ; owl:assertionProperty :p ; owl:targetIndividual :y .",
            ":x :p :y .",
            "denies",
        ),
    ],
)
def test_a_contradiction_is_refused_with_its_cause(axioms, data, cause, afresh, monkeypatch):
    bench = Workbench(extended(axioms))
    monkeypatch.setattr(inference, "_is_bulk", lambda *_: afresh)
    with pytest.raises(InvalidData, match=f"<http://example.org/x>: .*{cause}"):
        bench.write(quads(data))


def test_equal_values_are_no_contradiction():
    bench = Workbench(extended(":v a owl:FunctionalProperty ; rdfs:range xsd:decimal ."))
    bench.write(quads(":x :v 6, 6.0, 6e0 ."))
    assert bench.graph(INFERRED) == set()
