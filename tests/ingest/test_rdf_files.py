import pytest

from ..graphs import PROLOGUE
from .helpers import codes, graph, of_course, refusal, values

ALGEBRA = "<http://localhost:8000/course/AL100>"
COURSE = """
:c a rg:Course ; rg:code "R1" ; rdfs:label "Rivers" ; rg:language "en" ; rg:credits 6.0 ;
   rg:hasLesson [ a rg:Lesson ; rdfs:label "One" ; rg:hasChunk :k ] .
:k a rg:Chunk ; rg:text "Rivers flow." .
[] rdfs:comment "A remark about nothing" .
"""


@pytest.fixture
def rdf(folder):
    return lambda text, name="data.trig": folder({name: PROLOGUE + text}) / name


def test_blank_nodes_are_not_doubled_by_importing_again(small, rdf):
    small.import_files(rdf(COURSE))
    before = graph(small)
    assert small.import_files(rdf(COURSE + "# saved again", "copy.ttl")).version is None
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


def test_a_correction_in_an_rdf_file_survives_the_next_import_of_the_tables(small, rdf, edited):
    assert small.import_files(rdf(f"{ALGEBRA} rg:credits 8 .")).conflicts == []
    assert small.import_files(edited(), replace=True).conflicts == []
    assert of_course(small, "AL100", "rg:credits") == ["8"]
    assert len(small.import_files(edited(("Algebra,6", "Algebra,9"))).conflicts) == 1


def test_tables_can_refer_to_the_courses_of_an_rdf_file_beside_them(small, rdf, folder):
    rdf(COURSE)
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
