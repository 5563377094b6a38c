"""The round trip through Protégé, whose parser is the OWL API."""

import shutil
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

from rageear.cli.ontology import ontology
from rageear.errors import InputError, InvalidData
from rageear.ingest.readers.rdf import read_rdf
from rageear.protege import write_folder
from rageear.rdf.axioms import split_schema
from rageear.schema import Schema

from .graphs import PROLOGUE, extended

BASE = "http://localhost:8000/"
JARS = Path("/usr/share/java")
EXTENSION = """:o a owl:Ontology . :Lab a owl:Class ; rdfs:subClassOf rg:Course,
    [ a owl:Restriction ; owl:onProperty :room ; owl:maxCardinality "1"^^xsd:nonNegativeInteger ] .
:room a owl:ObjectProperty ."""


def reimported(schema, path):
    axioms, _ = split_schema([quad.triple for quad in read_rdf(path, BASE)])
    return schema.with_extension(axioms, path.name)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """What the OWL API said of an exported extension, and the folder of the copies it saved."""
    if not (shutil.which("javac") and (JARS / "owlapi-api.jar").exists()):
        pytest.skip("This needs a JDK and Debian's libowlapi-java.")
    folder, copies = tmp_path_factory.mktemp("ontology"), tmp_path_factory.mktemp("saved")
    [extension] = write_folder(folder, extended(EXTENSION), BASE)
    program = Path(__file__).with_name("RoundTrip.java")
    arguments = ["java", "-cp", JARS / "*", program, folder, extension.name, copies]
    run = subprocess.run(arguments, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    return run.stdout, copies


def test_core_and_extension_parse_whole_and_are_in_dl_and_rl(saved):
    assert saved[0] == ""


@pytest.mark.parametrize("syntax", ["RDFXML", "Turtle"])
def test_the_core_saved_again_is_still_the_core(saved, syntax):
    core = Schema.load(None)
    assert reimported(core, saved[1] / f"core-{syntax}.owl").digest == core.digest


@pytest.mark.parametrize("syntax", ["RDFXML", "Turtle"])
def test_a_member_of_a_subclass_added_there_is_recommended(saved, syntax, university):
    university.import_files([saved[1] / f"extension-{syntax}.owl"])
    answer = university.recommend("keeping honey bees", method="metadata")
    assert answer.recommendations[0].code == "BEE1"
    assert university.query(
        "ASK { [] owl:onProperty <http://example.org/room> ; owl:maxCardinality 1 }"
    )


@pytest.mark.parametrize("syntax", ["OWLXML", "FunctionalSyntax", "ManchesterSyntax"])
def test_another_syntax_gets_advice_on_saving(saved, syntax, empty):
    with pytest.raises((InputError, InvalidData), match="Save as"):
        empty.import_files([saved[1] / f"extension-{syntax}.owl"])


def test_the_command_writes_a_starter_and_a_catalog(university, tmp_path):
    arguments = [str(tmp_path / "o"), "--store", str(university.versions.root)]
    assert "extension.ttl" in CliRunner().invoke(ontology, arguments).output
    assert 'uri="core/ontology/rageear.ttl"' in (tmp_path / "o" / "catalog-v001.xml").read_text()
    university.import_files([tmp_path / "o"])
    assert list(university.snapshot().schema.extensions) == [f"{BASE}extension"]


def test_a_stewards_shape_is_enforced_from_then_on(university, folder):
    shape = """:S sh:targetClass rg:Course ; sh:property
        [ sh:path rg:provider ; sh:not [ sh:hasValue "Nobody" ] ; sh:message "Not them." ] ."""
    university.import_files([folder({"ours.ttl": PROLOGUE + shape})])
    with pytest.raises(InvalidData, match="Not them"):
        university.update('INSERT { ?c rg:provider "Nobody" } WHERE { ?c rg:code "CS101" }')


def test_an_exported_extension_replaces_itself(tmp_path):
    schema = extended(":Lab rdfs:subClassOf rg:Course .")
    [path] = write_folder(tmp_path, schema, BASE)
    assert list(reimported(schema, path).extensions) == list(schema.extensions)


def test_edits_that_were_never_imported_are_not_written_over(tmp_path):
    core = Schema.load(None)
    [path] = write_folder(tmp_path, core, BASE)
    assert write_folder(tmp_path, core, BASE) == [path]
    edited = path.read_text() + "<urn:Lab> rdfs:subClassOf rg:Course ."
    path.write_text(edited)
    with pytest.raises(InputError, match="edits that are not in the store"):
        write_folder(tmp_path, core, BASE)
    write_folder(tmp_path, reimported(core, path), BASE)
    assert path.read_text() == edited
    write_folder(tmp_path, core, BASE, force=True)
    assert "urn:Lab" not in path.read_text()
