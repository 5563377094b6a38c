import pytest
from pyoxigraph import BlankNode, Literal, Quad

from rageear.errors import InputError
from rageear.rdf.triples import TripleIndex, from_text
from rageear.rdf.vocabulary import PRIVATE, RDFS, RG, SH
from rageear.validation import validate

from ..graphs import EX, Workbench, extended, quads

COURSE = ':c a rg:Course ; rg:code "C" ; rdfs:label "A course" .'


def check(data, extension=""):
    return Workbench(extended(extension)).check(quads(data))


def faults(report):
    return {(result.focus, result.path) for result in report.results}


def test_the_least_course_lesson_and_chunk_are_valid(engine):
    lesson = ':c rg:hasLesson :l . :l a rg:Lesson ; rdfs:label "L" ; rg:hasChunk :k .'
    assert check(COURSE + lesson + ':k a rg:Chunk ; rg:text "words" .').results == []


def test_a_range_axiom_does_not_satisfy_a_class_constraint(engine):
    report = check(COURSE + ':c rg:hasLesson :typo . :typo rdfs:label "Not declared a lesson" .')
    assert faults(report) == {(EX.c, RG.hasLesson)}


def test_a_type_that_is_left_only_inferred_is_missed():
    bench = Workbench(extended())
    bench.write(quads(COURSE + ':c rg:hasLesson :l . :l a rg:Lesson ; rdfs:label "L" .'))
    assert faults(bench.check(remove=quads(":l a rg:Lesson ."))) == {(EX.c, RG.hasLesson)}


def test_an_inferred_course_must_meet_the_course_shape(engine):
    assert faults(check(':x rg:level "Master" .')) == {(EX.x, RG.code), (EX.x, RDFS.label)}


@pytest.mark.parametrize("axiom", ["rdfs:subClassOf", "owl:equivalentClass"])
def test_members_of_a_subclass_are_courses(axiom, engine):
    data = COURSE + ':c rg:corequisite :s . :s a :Seminar ; rdfs:label "S" .'
    assert faults(check(data, f":Seminar {axiom} rg:Course .")) == {(EX.s, RG.code)}


def test_inferred_values_count():
    report = check(COURSE + ':c :oldCode "B" .', ":oldCode rdfs:subPropertyOf rg:code .")
    assert faults(report) == {(EX.c, RG.code)}


def test_student_records_are_validated():
    report = Workbench(extended()).check(quads(":s a rg:Student ; rg:studentId 7 .", PRIVATE))
    assert faults(report) == {(EX.s, RG.studentId)}


def test_the_ontologys_own_terms_are_not_targets():
    shape = ":S sh:targetSubjectsOf rdfs:label ; sh:class rg:Course ."
    bench = Workbench(extended(shape))
    bench.write(quads(COURSE + ':x rdfs:label "Stray" .'))
    assert faults(validate(bench.dataset, bench.schema)) == {(EX.x, None)}


def test_a_warning_is_reported_and_does_not_block(engine):
    shape = """:S sh:targetClass rg:Course ;
        sh:property [ sh:path rg:credits ; sh:minCount 1 ; sh:severity sh:Warning ] ."""
    report = check(COURSE, shape)
    assert report.conforms
    assert [result.severity for result in report.results] == ["Warning"]


def test_a_shape_without_a_message_names_its_constraint():
    shape = ":S sh:targetClass rg:Course ; sh:property [ sh:path rg:credits ; sh:minCount 1 ] ."
    assert "1" in check(COURSE, shape).results[0].message


def test_a_result_names_its_blank_node(engine):
    [result] = check('_:mine a rg:Chunk ; rg:text " " .').results
    assert (result.focus, result.value) == (BlankNode("mine"), Literal(" "))


@pytest.mark.parametrize(
    ("constraint", "value", "conforms"),
    [
        ("sh:datatype xsd:nonNegativeInteger", '"3"^^xsd:nonNegativeInteger', True),
        ("sh:datatype xsd:nonNegativeInteger", "-3", False),
        ("sh:datatype xsd:int", '"3"', False),
        ("sh:in (6.0 7.50)", "7.50", True),
        ("sh:hasValue 6.0", "6.0", True),
    ],
)
def test_shapes_allow_for_normalised_literals(constraint, value, conforms, engine):
    shape = f":S sh:targetSubjectsOf :v ; sh:property [ sh:path :v ; {constraint} ] ."
    assert check(f":x :v {value} .", shape).conforms == conforms


def test_the_report_is_a_shacl_report_with_whole_paths(engine):
    report = check(COURSE + COURSE.replace(":c ", ":d "))
    graph = TripleIndex(from_text(report.turtle()))
    [(root, result)] = graph.pairs(SH.result)
    assert graph.value(root, SH.conforms) == Literal(False)
    assert graph.value(result, SH.resultMessage) == Literal("Two courses cannot share a code.")
    assert graph.value(graph.value(result, SH.resultPath), SH.inversePath) == RG.code


def sparql_shape(query):
    constraint = f'sh:message "No {{?code}}" ; sh:select """{query}"""'
    return f":S sh:targetClass rg:Course ; sh:sparql [ {constraint} ] ."


def test_a_sparql_shape_is_named_as_slow_and_sees_distant_changes(engine):
    schema = extended(
        sparql_shape("SELECT $this ?code { $this rg:code ?code . [] rdfs:seeAlso ?code }")
    )
    assert "<http://example.org/S> uses SPARQL" in "".join(schema.slow_parts())
    bench = Workbench(schema)
    assert bench.check(quads(COURSE)).conforms
    [result] = bench.check(quads(':far rdfs:seeAlso "C" .')).results
    assert (result.focus, result.message) == (EX.c, "No C")


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT $this { SERVICE <urn:nowhere> { $this ?p ?o } }", "Nothing is fetched"),
        ("SELECT $this { SERVICErg:x{ $this ?p ?o } }", "SERVICE"),
        (r"SELECT $this { \\u0053ERVICE <urn:nowhere> { $this ?p ?o } }", "escapes"),
        ("SELECT $this FROM <urn:nowhere> { $this ?p ?o }", "FROM"),
        ("SELECT $this " + "{" * 5000 + "}" * 5000, "past the limit"),
        ("SELECT $this { $this", "not valid SPARQL"),
        ("SELECT $this { $this ?p ?o MINUS { ?o ?p $this } }", "cannot be run"),
    ],
    ids=["service", "unspaced", "escaped", "from", "deep", "malformed", "minus"],
)
def test_an_unsafe_query_is_refused(query, message):
    with pytest.raises(InputError, match=message):
        extended(sparql_shape(query))


def test_a_query_may_mention_service_and_from_in_a_string():
    query = 'SELECT $this { $this rdfs:label "Learning from service" }'
    assert check(COURSE, sparql_shape(query)).conforms


@pytest.mark.parametrize(
    ("shape", "message"),
    [
        ("sh:property [ sh:path :p ; sh:mincount 1 ]", "sh:mincount is not part of SHACL"),
        ("sh:rule [ a sh:TripleRule ]", "sh:rule is not part of SHACL"),
        ('sh:property [ sh:path :p ; sh:minCount "one" ]', 'sh:minCount "one"'),
        ("sh:minCount 1", "Is its sh:path missing"),
        ('sh:property [ sh:path :p ; sh:pattern "(" ]', "cannot be run"),
        ("sh:or _:a . _:a rdf:first :T ; rdf:rest _:a", "circular"),
        ("sh:property [ sh:path _:a ] . _:a sh:inversePath _:a", "nested more than"),
        ("sh:not [ " * 3000 + "sh:class :C" + "]" * 3000, "nested more than"),
    ],
    ids=["typo", "rule", "value", "no path", "pattern", "list", "path", "deep"],
)
def test_a_shape_that_cannot_be_enforced_is_refused(shape, message, engine):
    with pytest.raises(InputError, match=message):
        extended(f":S sh:targetClass rg:Course ; {shape} .")


def test_a_recursive_shape_follows_a_chain():
    shape = """:S sh:targetNode :n0 ; sh:property [ sh:path :next ; sh:node :S ],
        [ sh:path :bad ; sh:maxCount 0 ] ."""
    bench = Workbench(extended(shape))
    assert bench.check(quads(":n0 :next :n1 . :n1 :next :n2 .")).conforms
    assert faults(bench.check(quads(":n2 :bad true ."))) == {(EX.n0, EX.next)}


@pytest.mark.parametrize("code", ['a" } #', r"a\u0022 } #", "a\\", "a\n\x00\x7f\u2028"])
def test_any_text_can_be_a_focus_node(code):
    courses = [EX.c, EX.d]
    data = quads(':c a rg:Course ; rdfs:label "C" . :d a rg:Course ; rdfs:label "D" .')
    report = Workbench(extended()).check(data + [Quad(c, RG.code, Literal(code)) for c in courses])
    assert faults(report) == {(Literal(code), None)}
