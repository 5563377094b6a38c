import io
import re
import shutil

import pytest
from pyoxigraph import RdfFormat, parse

import rageear

from .graphs import PROLOGUE
from .ingest.helpers import FILES, ZOOLOGY, ZOOLOGY_LESSON, codes, correct, graph, of_course

BASE = "https://courses.example.edu/catalogue/"
EXTENSION = """
:ontology a owl:Ontology . :Seminar a owl:Class ; rdfs:subClassOf rg:Course .
:Shape a sh:NodeShape ; sh:targetClass :Seminar ;
  sh:property [ sh:path rg:credits ; sh:minCount 1 ] .
"""
DATA = """PREFIX : <http://example.org/> INSERT DATA {
  :s a :Seminar ; rg:code "SE1" ; rdfs:label "Seminar"@en ; rg:credits 2 ; :room [ :seats 12 ] .
  GRAPH :g { :s rdfs:comment "In a graph", "In two" } :s rdfs:comment "In two" .
  GRAPH rgg:private { :s :grumble "Confidential", [ :why "Confidential too" ] }
}"""


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("source")
    for name, text in FILES.items():
        (folder / name).write_text(text)
    return folder


@pytest.fixture(scope="module")
def original(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    (folder / "own.ttl").write_text(PROLOGUE + EXTENSION)
    university = rageear.open(folder / "store")
    university.import_files([source, folder / "own.ttl"], base_iri=BASE)
    university.update(DATA)
    correct(university, "AL100", "rg:credits", 8)
    return university


def exported(university, format="trig", **options):
    university.export(output := io.BytesIO(), format=format, **options)
    return output.getvalue()


@pytest.mark.parametrize(("format", "name"), [("trig", "a.trig"), ("jsonld", "a.jsonld")])
def test_an_export_rebuilds_an_equal_store(original, empty, folder, format, name):
    empty.import_files(folder({name: exported(original, format, students=True)}))
    assert graph(empty) == graph(original)
    assert empty.snapshot().schema.extensions.keys() == {"http://example.org/ontology"}
    for field in ("base_iri", "model", "counts", "schema_digest"):
        assert getattr(empty.status(), field) == getattr(original.status(), field)
    assert empty.recommend("plants").to_json() == original.recommend("plants").to_json()


@pytest.mark.parametrize(
    ("name", "format"), [("a.JSON", RdfFormat.JSON_LD), ("a.xml", RdfFormat.RDF_XML)]
)
def test_the_files_extension_picks_the_syntax(original, command, tmp_path, name, format):
    assert command(original, "export", tmp_path / name).exit_code == 0
    assert "Algebra" in str(list(parse(path=tmp_path / name, format=format)))


def test_a_format_without_graphs_keeps_every_triple(original, empty, folder):
    empty.import_files(folder({"a.rdf": exported(original, "rdfxml", students=True)}))
    asked = "SELECT DISTINCT ?s ?p ?o { ?s ?p ?o FILTER(!isBlank(?s) && !isBlank(?o)) }"
    assert set(map(tuple, empty.query(asked))) == set(map(tuple, original.query(asked)))


@pytest.mark.parametrize("format", ["trig", "turtle", "nquads", "ntriples", "jsonld", "rdfxml"])
def test_private_data_is_left_out_unless_asked_for(original, format):
    public, whole = exported(original, format), exported(original, format, students=True)
    for secret in (b"Student One", b"/S1", b"Confidential"):
        assert secret in whole
        assert secret not in public


@pytest.mark.parametrize("name", ["a.trig", "a.ttl", "a.nq", "a.nt", "a.jsonld", "a.rdf"])
def test_importing_an_export_publishes_nothing_private(original, empty, command, tmp_path, name):
    def triples(university, **options):
        return sorted(re.sub(r"_:\w+", "_", str(q.triple)) for q in graph(university, **options))

    command(original, "export", tmp_path / name, "--students")
    empty.import_files(tmp_path / name)

    assert set(triples(empty, students=False)) == set(triples(original, students=False))
    assert set(triples(empty)) == set(triples(original))


def test_an_export_holds_nothing_inferred_or_hidden(original):
    quads = list(parse(exported(original, "nquads", students=True), RdfFormat.N_QUADS))
    assert {str(quad.graph_name).rpartition("/graph/")[2][:9] for quad in quads} == {
        *("DEFAULT", "<http://e", "private>", "extension")
    }
    assert "schema.org" not in str(quads)


def test_importing_an_export_into_its_own_store_changes_nothing(original, tmp_path, folder):
    same = rageear.open(shutil.copytree(original.versions.root, tmp_path / "same"))
    report = same.import_files(folder({"a.trig": exported(same, students=True)}))
    assert (report.changes, report.conflicts) == ([], [])
    assert graph(same) == graph(original)


def test_tables_take_over_a_rebuilt_store_and_spare_the_stewards_edit(original, empty, folder):
    empty.import_files(folder({"a.trig": exported(original, students=True)}, "export"))
    report = empty.import_files(folder(FILES))
    assert report.changes == []
    assert [c.where for c in report.conflicts] == ["courses.csv, row 2, course AL100, credits"]

    later = {name: text.replace("Botany", "Plants") for name, text in FILES.items()}
    later = {n: text.replace(ZOOLOGY, "").replace(ZOOLOGY_LESSON, "") for n, text in later.items()}
    empty.import_files(folder(later), replace=True)
    assert codes(empty) == ["AL100", "BO200", "SE1"]
    assert of_course(empty, "BO200", "rdfs:label") == ["Plants"]
    assert of_course(empty, "AL100", "rg:credits") == ["8"]
    assert empty.status().counts["chunks"] == 2
