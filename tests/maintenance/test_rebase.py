"""Moving a store to its public address."""

import io

import pytest

from rageear.errors import InputError, InvalidData

OLD, NEW = "http://localhost:8000/", "https://example.edu/courses/"
PREFIXES = """@prefix rg: <https://w3id.org/rageear/ontology#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix sh: <http://www.w3.org/ns/shacl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> ."""


def exported(university):
    output = io.BytesIO()
    university.export(output, format="nquads", students=True)
    return output.getvalue().decode()


def test_all_moves_nothing_is_embedded_and_importing_again_changes_nothing(university):
    university.update(
        "INSERT DATA { GRAPH <notes> { <course/CS101> <noted> '1'^^<unit> } } ; CREATE GRAPH <none>"
    )
    university.update("INSERT DATA { <course/HI150> rg:offeredIn 'Summer' }")
    before, answer = exported(university), university.recommend("neural networks", student="S2")

    assert university.rebase(NEW).embedded == 0

    assert set(exported(university).splitlines()) == set(before.replace(OLD, NEW).splitlines())
    assert not any(OLD in str(quad) for quad in university.snapshot().dataset.store)
    assert university.query("ASK { GRAPH <none> {} <course/CS101> a schema:Course }")
    after = university.recommend("neural networks", student="S2")
    assert str(after.to_json()) == str(answer.to_json()).replace(OLD, NEW)
    with university.snapshot().query("ASK { <student/S2> ?p ?o }", private=False) as public:
        assert not public
    report = university.import_demo()
    assert not any([report.added, report.updated, report.conflicts])
    assert set(exported(university).splitlines()) == set(before.replace(OLD, NEW).splitlines())


def test_an_extension_moves_and_stays_in_force(empty, folder):
    source = folder(
        {
            "own.ttl": f"""{PREFIXES} <extension> a owl:Ontology .
                <extension#Lab> a owl:Class ; rdfs:subClassOf <extension#Room> .
                <extension#shape> a sh:NodeShape ; sh:targetClass <extension#Room> ;
                    sh:property [ sh:path rdfs:label ; sh:minCount 1 ] .""",
            "rooms.ttl": f"{PREFIXES} <room/1> a <extension#Lab> ; rdfs:label 'One' .",
        }
    )
    empty.import_files(source)
    empty.rebase(NEW)
    assert empty.query(f"ASK {{ <{NEW}room/1> a <{NEW}extension#Room> }}")
    assert not any(OLD in str(quad) for quad in empty.snapshot().dataset.store)
    with pytest.raises(InvalidData):
        empty.update("INSERT DATA { <room/2> a <extension#Lab> }")
    before = exported(empty)
    empty.import_files(source)
    assert exported(empty) == before


def test_the_sparql_in_a_shape_moves_too(empty, folder):
    shape = f"""<urn:shape> a sh:NodeShape ; sh:targetSubjectsOf <seats> ;
        sh:sparql [ sh:select "SELECT $this {{ $this <{OLD}seats> 0 }}" ] ."""
    empty.import_files(folder({"a.ttl": f"{PREFIXES} {shape}"}))
    empty.rebase(NEW)
    with pytest.raises(InvalidData):
        empty.update("INSERT DATA { <room/1> <seats> 0 }")


def test_blank_nodes_from_a_file_are_recognised_after_the_move(empty, folder):
    source = folder({"rooms.ttl": "<room/1> <has> [ <seats> 30 ] . [] <near> <room/1> ."})
    empty.import_files(source)
    empty.rebase(NEW)
    before = exported(empty)
    empty.import_files(source)
    assert exported(empty) == before


def test_a_move_that_breaks_a_shape_is_refused(empty, folder):
    shape = """<urn:shape> a sh:NodeShape ; sh:targetSubjectsOf <urn:p> ; sh:pattern "^http:" ."""
    empty.import_files(folder({"a.ttl": f"{PREFIXES} {shape} <a> <urn:p> 1 ."}))
    with pytest.raises(InvalidData):
        empty.rebase(NEW)
    assert empty.status().base_iri == OLD


@pytest.mark.parametrize("path", ["a", "student/S1"])
def test_a_move_that_would_merge_things_or_make_a_student_is_refused(empty, path):
    empty.update(f"INSERT DATA {{ <a> <urn:p> 1 . <{NEW}{path}> <urn:p> 2 }}")
    with pytest.raises(InputError, match="already uses"):
        empty.rebase(NEW)


def test_the_command_moves_beneath_the_old_base_and_checks_its_argument(command, empty):
    assert "no store" in command(empty, "rebase", NEW).output
    empty.update("INSERT DATA { <a> <urn:p> <uni/a> }")
    assert "cannot be a base IRI" in command(empty, "rebase", "example.edu").output
    assert "Moved" in command(empty, "rebase", f"{OLD}uni").output
    assert empty.query(f"ASK {{ <{OLD}uni/a> <urn:p> <{OLD}uni/uni/a> }}")
    assert "already" in command(empty, "rebase", f"{OLD}uni/").output
