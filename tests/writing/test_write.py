"""Graph and vectors agree after every write, whatever its route."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import rageear
from rageear.rdf.vocabulary import OWL, RG
from rageear.reasoning.layer import Layer

from ..stores import python, values

LAVA, FUGUE = "Magma rises and the volcano erupts.", "Bach wrote a fugue in four voices."
BEST = """SELECT ?code ?text {{
    BIND(rgf:search("{}", "chunks", 1) AS ?search) BIND(rgf:chunk(?search, 1) AS ?chunk)
    ?chunk rg:text ?text ; ^rg:hasChunk/^rg:hasLesson ?course . ?course rg:code ?code
    FILTER(rgf:score(?search, ?course) > 0) }}"""
COURSES = "".join(
    f"""<urn:c{n}> a rg:Course ; rg:code "C{n}" ; rdfs:label "Course {n}" ; rg:language "en" ;
    rg:hasLesson <urn:l{n}> . <urn:l{n}> a rg:Lesson ; rdfs:label "Lesson {n}" ."""
    for n in range(3)
)


def best(university, question):
    return [(row[0].value, row[1].value) for row in university.query(BEST.format(question))]


@pytest.mark.parametrize("graph", ["%s", "GRAPH <urn:g> { %s }"], ids=["default", "named"])
def test_an_update_of_a_chunk_shows_in_the_next_query(empty, graph):
    reader = rageear.open(empty.versions.root)
    empty.update(f"INSERT DATA {{ {COURSES} }}")

    chunk = f'<urn:l0> rg:hasChunk <urn:k> . <urn:k> a rg:Chunk ; rg:text "{LAVA}"'
    empty.update(f"INSERT DATA {{ {graph % chunk} }}")
    assert best(reader, LAVA) == [("C0", LAVA)]

    empty.update(f'DELETE WHERE {{ ?k rg:text ?t }} ; INSERT DATA {{ <urn:k> rg:text "{FUGUE}" }}')
    assert best(reader, FUGUE) == [("C0", FUGUE)]

    moved = empty.update(
        "DELETE WHERE { ?l rg:hasChunk ?k } ; INSERT DATA { <urn:l1> rg:hasChunk <urn:k> }"
    )
    assert (best(reader, FUGUE), moved.embedded) == ([("C1", FUGUE)], 0)

    empty.update("DELETE WHERE { ?l rg:hasChunk ?k . ?k ?p ?o }")
    assert reader.status().counts["chunks"] == 0
    assert not reader.recommend(FUGUE, method="ragear").recommendations


def test_an_imported_chunk_shows_in_the_next_query(empty, folder):
    def load(lessons, text):
        courses = "code,title,language\nA,One,en\nB,Two,en\n"
        files = {
            "courses.csv": courses,
            "lessons.csv": f"course,transcript\n{lessons}",
            "t.txt": text,
            "u.txt": "Hello.",
        }
        return empty.import_files(folder(files), replace=True)

    load("A,t.txt\nB,u.txt\n", LAVA)
    assert best(empty, LAVA) == [("A", LAVA)]
    load("A,t.txt\nB,u.txt\n", FUGUE)
    assert best(empty, FUGUE) == [("A", FUGUE)]
    assert load("A,u.txt\nB,t.txt\n", FUGUE).embedded == 0
    assert best(empty, FUGUE) == [("B", FUGUE)]
    load("A,u.txt\n", FUGUE)
    assert best(empty, FUGUE) == [("A", "Hello.")]


def test_a_chunk_that_follows_from_an_axiom_is_indexed(empty, folder):
    empty.update(
        f'INSERT DATA {{ {COURSES} <urn:k> <urn:in> <urn:l2> ; a rg:Chunk ; rg:text "{LAVA}" }}'
    )
    axiom = f"<urn:in> {OWL.inverseOf} {RG.hasChunk} ."

    empty.import_files(folder({"extension.ttl": axiom}))

    assert best(empty, LAVA) == [("C2", LAVA)]


def test_a_small_update_imports_nothing_heavy(university):
    pytest.importorskip("shacl")
    program = """
import sys, rageear
assert rageear.open(sys.argv[1]).update("INSERT DATA { <course/CS101> rg:level 'Any' }").version
print(sorted({"numpy", "rdflib", "onnxruntime", "urllib.request"} & set(sys.modules)))"""

    assert python(program, university.versions.root) == "[]\n"


def test_a_few_students_are_not_reasoned_over_with_the_whole_store(university, monkeypatch):
    monkeypatch.setattr("rageear.reasoning.inference._BULK", 0)
    monkeypatch.setattr(Layer, "rebuild", lambda _: pytest.fail("The whole store was scanned."))

    university.update('INSERT DATA { <urn:s> rg:studentId "new" }')

    assert university.query("ASK { <urn:s> a rg:Student }")


def test_a_dry_run_changes_and_embeds_nothing(empty):
    empty.update(f"INSERT DATA {{ {COURSES} }}")

    outcome = empty.update(
        f'INSERT DATA {{ <urn:l0> rg:hasChunk [ a rg:Chunk ; rg:text "{LAVA}" ] }}', dry_run=True
    )

    assert (outcome.version, outcome.added, outcome.embedded) == (None, 3, 0)
    assert values(empty.snapshot(), "SELECT ?t { [] rg:text ?t }") == []


EDITS = {
    "write": """DELETE WHERE {{ <urn:k{a}> rg:text ?t }} ;
        DELETE WHERE {{ ?l rg:hasChunk <urn:k{a}> }} ; INSERT DATA {{
        <urn:l{b}> rg:hasChunk <urn:k{a}> . <urn:k{a}> a rg:Chunk ; rg:text "{word}" }}""",
    "edit": 'DELETE {{ ?k rg:text ?t }} INSERT {{ ?k rg:text "{word}" }} '
    "WHERE {{ <urn:l{b}> rg:hasChunk ?k . ?k rg:text ?t }}",
    "delete": "DELETE WHERE {{ ?l rg:hasChunk <urn:k{a}> }} ; DELETE WHERE {{ <urn:k{a}> ?p ?o }}",
    "time": "DELETE WHERE {{ ?k rg:start ?t }} ; "
    "INSERT {{ ?k rg:start {a} }} WHERE {{ <urn:l{b}> rg:hasChunk ?k }}",
    "film": "DELETE WHERE {{ <urn:l{b}> rg:video ?v }} ; "
    'INSERT DATA {{ <urn:l{b}> rg:video "https://example.org/{word}" }}',
    "share": "INSERT DATA {{ <urn:c{a}> rg:hasLesson <urn:l{b}> }}",
    "drop": "DELETE DATA {{ <urn:c{a}> rg:hasLesson <urn:l{b}> }}",
    "retitle": "DELETE WHERE {{ <urn:c{a}> rdfs:label ?t }} ; "
    'INSERT DATA {{ <urn:c{a}> rdfs:label "{word}" }}',
}
NUMBERS = st.integers(0, 2)
EDIT = st.tuples(
    st.sampled_from(["write", "write", *EDITS]),
    NUMBERS,
    NUMBERS,
    st.sampled_from(["lava", "fugue", "tariff"]),
)


def indexed(university):
    index = university.snapshot().index
    lessons = {
        lesson: [
            (index.chunk(row), vector.tobytes(), index.excerpt(row))
            for row, vector in enumerate(index.lesson_vectors(number), index.spans[number, 0])
        ]
        for number, lesson in enumerate(index.layout.lessons)
    }
    return lessons, index.layout.courses, index.course_vectors.tobytes(), university.status().counts


@settings(max_examples=10)
@given(st.lists(st.lists(EDIT, min_size=1, max_size=3), min_size=2, max_size=4))
@example([[("write", 0, 0, "lava")], [("write", 0, 1, "fugue")]])
@example([[("write", 0, 0, "lava")], [("time", 1, 0, "")]])
@example([[("write", 0, 0, "lava")], [("film", 0, 0, "lava")]])
def test_the_index_that_writes_keep_up_equals_a_rebuilt_one(empty, monkeypatch, writes):
    monkeypatch.setattr("rageear.retrieval.build._SMALL", 0)  # several segments, and dead rows
    empty.update(f"CLEAR ALL ; INSERT DATA {{ {COURSES} }}")
    for edits in writes:
        empty.update(
            " ; ".join(EDITS[kind].format(a=a, b=b, word=word) for kind, a, b, word in edits)
        )
    kept_up = indexed(empty)

    assert not empty.check().problems
    assert empty.reindex().embedded == 0
    assert indexed(empty) == kept_up
