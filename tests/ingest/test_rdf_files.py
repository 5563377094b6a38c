import pytest

from ..graphs import PROLOGUE
from .helpers import codes, graph, of_course, refusal, said, values

ALGEBRA = "<http://localhost:8000/course/AL100>"
COURSE = """
:c a rg:Course ; rg:code "R1" ; rdfs:label "Rivers" ; rg:language "en" ; rg:credits 6.0 ;
   rg:hasLesson [ a rg:Lesson ; rdfs:label "One" ; rg:hasChunk :k ] .
:k a rg:Chunk ; rg:text "Rivers flow." .
[] rdfs:comment "A remark about nothing" .
"""


@pytest.fixture
def rdf(folder):
    return lambda text, name="data.trig", at="rdf": folder({name: PROLOGUE + text}, at) / name


def test_blank_nodes_are_not_doubled_by_importing_again(small, rdf):
    small.import_files(rdf(COURSE))
    before = graph(small)
    assert small.import_files(rdf(COURSE + "# saved again", "copy.ttl")).changes == []
    assert graph(small) == before
    report = small.import_files(rdf(COURSE.replace('"One"', '"First"').replace("6.0", "9")))
    assert report.conflicts == []
    assert of_course(small, "R1", "rg:credits|rg:hasLesson/rdfs:label") == ["9", "First"]


def test_replace_removes_what_the_file_no_longer_has(small, rdf):
    before = graph(small)
    small.import_files(rdf(COURSE))
    small.import_files(rdf(f'{ALGEBRA} rdfs:comment "Kept" .', "other.ttl"))
    small.import_files(rdf(""), replace=True)
    assert [quad.object.value for quad in graph(small) ^ before] == ["Kept"]


def test_named_graphs_are_kept_and_students_are_private_wherever_they_stand(small, rdf):
    small.import_files(
        rdf(
            f':g {{ {ALGEBRA} :room "4" ; :tutor :s . :s a rg:Student ; :home [ :city "Pisa" ] }}'
            f'rgg:private {{ {ALGEBRA} rdfs:label "Secret"@it }} {ALGEBRA} rdfs:label "Open"@it .'
        )
    )
    assert values(small, "GRAPH <http://example.org/g> { ?s ?p ?x }") == ["4"]
    public = str(graph(small, students=False))
    assert "Open" in public
    assert not any(secret in public for secret in ("Pisa", "example.org/s>", "Secret"))


def test_a_correction_in_an_rdf_file_stands_until_the_table_changes(small, rdf, edited):
    assert small.import_files(rdf(f"{ALGEBRA} rg:credits 8 .")).conflicts == []
    assert small.import_files(edited(), replace=True).conflicts == []
    assert of_course(small, "AL100", "rg:credits") == ["8"]
    small.import_files(edited(("Algebra,6", "Algebra,9")))
    assert of_course(small, "AL100", "rg:credits") == ["9"]


def test_an_rdf_file_corrects_the_tables_beside_it(empty, rdf, edited):
    rdf(f"{ALGEBRA} rg:credits 8 .", at="source")
    assert "An RDF file of this source corrects this" in said(empty.import_files(edited()).notes)
    empty.import_files(edited(("Algebra,6", "Algebra,9")))
    assert of_course(empty, "AL100", "rg:credits") == ["8"]


def test_a_table_and_an_rdf_file_each_keep_their_values_of_one_property(small, rdf, folder):
    def terms(cell):
        small.import_files(folder({"courses.csv": f"code,title,terms\nAL100,Algebra,{cell}"}, "t"))
        return of_course(small, "AL100", "rg:offeredIn")

    terms("Autumn")
    small.import_files(rdf(f'{ALGEBRA} rg:offeredIn "Summer", "Spring" .'))
    assert terms("Winter; Spring") == ["Spring", "Summer", "Winter"]
    assert terms("") == ["Spring", "Summer"]
    terms("Spring")
    small.import_files(rdf(""), replace=True)
    assert of_course(small, "AL100", "rg:offeredIn") == ["Spring"]


def test_withdrawing_a_copy_in_rdf_leaves_what_the_tables_claim(small, rdf):
    before = graph(small)
    small.import_files(rdf("".join(f"{quad.triple} ." for quad in before)))
    assert small.import_files(rdf(""), replace=True).changes == []
    assert graph(small) == before


def test_one_sources_blank_results_do_not_replace_anothers(small, rdf):
    def result(course, status):
        said = f'a rg:Result ; rg:resultCourse <course/{course}> ; rg:status "{status}"'
        return f'<student/S1> rg:hasResult [ {said} ; rg:term "2027" ] .'

    def statuses():
        return values(small, '[ rg:term "2027" ; rg:status ?x ]')

    small.import_files(rdf(result("BO200", "passed"), "autumn.ttl"))
    small.import_files(rdf(result("ZO300", "enrolled"), "spring.ttl"))
    assert small.import_files(rdf(result("ZO300", "failed"), "spring.ttl")).conflicts == []
    assert statuses() == ["failed", "passed"]
    small.import_files(rdf("", "autumn.ttl"), replace=True)
    assert statuses() == ["failed"]


def test_a_result_in_a_named_graph_can_be_corrected_and_withdrawn(small, rdf):
    result = """:g { <student/S1> rg:hasResult :r .
        :r a rg:Result ; rg:resultCourse <course/BO200> ; rg:status "%s" }"""
    small.import_files(rdf(result % "passed"))
    assert small.import_files(rdf(result % "failed")).conflicts == []
    assert values(small, "<http://example.org/r> rg:status ?x") == ["failed"]
    assert small.import_files(rdf(""), replace=True).removed == {"result": 1}


def test_a_private_value_stays_private_when_it_comes_back_into_force(small, rdf):
    label = f'{ALGEBRA} rdfs:label "%s"@it .'
    small.import_files(rdf(label % "Secret", "a.trig"))
    small.import_files(rdf(f"rgg:private {{ {label % 'Secret'} }}", "a.trig"))
    assert "Secret" not in str(graph(small, students=False))
    small.import_files(rdf(label % "Open", "b.trig"))
    small.import_files(rdf("", "b.trig"), replace=True)
    assert "Secret" in str(graph(small) - graph(small, students=False))


def test_tables_can_refer_to_the_courses_of_an_rdf_file_beside_them(small, rdf, folder):
    rdf(COURSE, at="source")
    small.import_files(folder({"results.csv": "student,course,status\nS1,R1,passed\n"}))
    assert small.query("ASK { [] rg:resultCourse <http://example.org/c> }")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (":a :b .", "data.trig: not valid TriG"),
        ("rgg:inferred { :a :b :c }", "is managed by RAGEAR"),
        (":a :b <<( :c :d :e )>> .", "triple terms"),
        (':c a rg:Course ; rg:code "AL100" ; rdfs:label "Again" .', "cannot share a code"),
    ],
)
def test_a_bad_file_is_refused_whole(small, rdf, text, cause):
    assert cause in "".join(refusal(small, rdf(COURSE.replace(":c a", ":d a") + text)))
    assert "R1" not in codes(small)


def test_a_forgotten_student_leaves_no_name_in_the_record_of_imports(small, rdf):
    small.import_files(rdf(f"{ALGEBRA} :tutor <http://localhost:8000/student/S1> ."))
    small.forget("S1")
    assert "/S1" not in "".join(map(str, small.snapshot().dataset.store))
