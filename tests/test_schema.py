import subprocess
import sys

import pytest
from pyoxigraph import NamedNode

from rageear.errors import InputError
from rageear.rdf.axioms import is_schema_triple, split_schema, unsupported_syntax
from rageear.rdf.triples import TripleIndex, from_text
from rageear.rdf.vocabulary import OWL, RDFS, RG, SH
from rageear.schema import Schema, core_files

from .graphs import EX, extended, triples

HEADER = ":o a owl:Ontology ; owl:imports <https://w3id.org/rageear/ontology> ."
EXTENSION = f"""{HEADER} :Lab rdfs:subClassOf [ owl:onProperty :room ;
    owl:maxCardinality "1"^^xsd:nonNegativeInteger ] .
:S sh:targetClass :Lab ; sh:property [ sh:path :room ; sh:maxCount 1 ] ."""
CORE = Schema.load(None)


def test_every_core_term_has_a_label_and_a_definition():
    graph = TripleIndex(CORE.ontology)
    own = {t.subject for t in graph if t.subject.value.startswith(str(RG))}
    assert RG.Course in own
    assert all(graph.value(t, RDFS.label) and graph.value(t, RDFS.comment) for t in own)


def test_the_core_is_quick_and_wholly_in_effect():
    assert CORE.slow_parts() == CORE.inert_parts() == []


def test_reading_the_ontology_loads_neither_reasoning_nor_validation(tmp_path):
    extended(EXTENSION).save(tmp_path)
    script = """import pathlib, sys
from rageear.schema import Schema
assert Schema.load(pathlib.Path(sys.argv[1])).ontology
print(*sys.modules)"""

    loaded = subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True).split()

    assert {"rageear.reasoning", "rageear.validation", "rdflib", "numpy"}.isdisjoint(loaded)


def test_single_valued_predicates_come_from_the_shapes():
    single = extended(EXTENSION).single_valued
    assert {RG.code, RG.credits, EX.room} <= single
    assert single.isdisjoint({RDFS.label, RG.hasLesson, RG.hasChunk})


def test_an_extension_survives_saving_with_its_literals_and_labels(tmp_path):
    schema = extended(EXTENSION)
    schema.save(tmp_path)
    loaded = Schema.load(tmp_path)
    assert loaded.digest == schema.digest == extended(EXTENSION).digest != CORE.digest
    assert (loaded.ontology, loaded.shapes, loaded.rules) == (
        schema.ontology,
        schema.shapes,
        schema.rules,
    )
    assert "nonNegativeInteger" in str(TripleIndex(loaded.ontology).pairs(OWL.maxCardinality))
    assert EX.S in {t.subject for t in loaded.shapes} - {t.subject for t in loaded.ontology}


def test_saving_does_not_write_through_a_hard_link(tmp_path):
    CORE.save(tmp_path)
    (tmp_path / "older").hardlink_to(tmp_path / "schema" / "rules.json")
    extended(EXTENSION).save(tmp_path)
    assert (tmp_path / "older").read_text().startswith(CORE.digest)


def test_an_extension_replaces_its_old_version_by_iri_or_else_by_file_name():
    schema = extended(EXTENSION).with_extension(triples(":A a owl:Class ."), "a/plain.ttl")
    schema = schema.with_extension(triples(HEADER + ":B a owl:Class ."), "renamed.owl")
    schema = schema.with_extension(triples(":C a owl:Class ."), "b/plain.ttl")
    subjects = {triple.subject for triple in schema.ontology + schema.shapes}
    assert subjects & {EX.Lab, EX.S, EX.A, EX.B, EX.C} == {EX.B, EX.C}


@pytest.mark.parametrize("name", core_files())
def test_a_copy_of_the_core_changes_nothing(name):
    assert CORE.with_extension(from_text(core_files()[name]), name).digest == CORE.digest


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("ontology/rageear.ttl", '"course"@en', '"module"@en'),
        ("ontology/rageear.ttl", "skos:Concept a owl:Class .", ""),
        ("shapes/catalogue.ttl", "sh:maxExclusive 10000000", "sh:maxExclusive 5"),
        ("shapes/students.ttl", "sh:targetClass rg:Result", "sh:deactivated true"),
    ],
)
def test_an_edited_core_is_refused(name, old, new):
    with pytest.raises(InputError, match="changes the core"):
        CORE.with_extension(from_text(core_files()[name].replace(old, new)), name)


def test_only_loaded_ontologies_may_be_imported():
    second = triples(":second a owl:Ontology ; owl:imports :o .")
    with pytest.raises(InputError, match=r"second\.ttl: it imports .* nothing is fetched"):
        CORE.with_extension(second, "second.ttl")
    assert len(extended(EXTENSION).with_extension(second, "second.ttl").extensions) == 2


@pytest.mark.parametrize(
    "axiom",
    [
        ":A owl:unionOf _:a . _:a rdf:first :B ; rdf:rest _:a .",
        ":A owl:intersectionOf :B .",
        ':A owl:onProperty "p" ; owl:someValuesFrom :B .',
        ':p owl:inverseOf "a" .',
    ],
)
def test_a_malformed_axiom_is_refused(axiom):
    with pytest.raises(InputError, match=r"extension\.ttl: "):
        extended(axiom)


def test_renaming_moves_an_extension_and_its_key():
    def move(iri):
        return NamedNode(iri.value.replace("example.org", "example.edu"))

    moved = extended(EXTENSION).renamed(move)
    assert list(moved.extensions) == ["http://example.edu/o"]
    assert "example.org" not in str(moved.ontology + moved.shapes)
    assert TripleIndex(moved.shapes).value(move(EX.S), SH.targetClass) == move(EX.Lab)


def test_a_file_splits_into_schema_and_individuals():
    schema = triples(
        EXTENSION + ':Lab rdfs:label "Lab" . :Maths a owl:Class .'
        '[] a owl:Axiom ; owl:annotatedSource :Lab ; rdfs:comment "why" .'
    )
    data = triples(
        ':x a owl:NamedIndividual, :Lab ; rdfs:label "X" ; owl:sameAs :y ; :p [ :q (1 2) ] .'
        ':Maths a rg:Discipline ; rdfs:label "Maths" .'
    )
    assert split_schema(data[:3] + schema + data[3:]) == (schema, data)
    assert split_schema(data) == ([], data)


def test_only_axioms_and_shapes_are_schema_triples():
    assert all(
        map(
            is_schema_triple, triples(":a a owl:Class, sh:NodeShape ; rdfs:range :b ; sh:path :p .")
        )
    )
    data = ':a a owl:NamedIndividual ; owl:differentFrom :b ; sh:focusNode :c ; rdfs:label "A" .'
    assert not any(map(is_schema_triple, triples(data)))


@pytest.mark.parametrize(
    ("head", "name"),
    [
        (
            b'<?xml version="1.0"?>\n<!DOCTYPE Ontology [<!ENTITY a "b">]>\n<Ontology xmlns="x">',
            "OWL/XML",
        ),
        (b"\xef\xbb\xbfPrefix(:=<http://example.org/>)", "Functional"),
        (b"Prefix: : <http://example.org/>", "Manchester"),
        (b"format-version: 1.2", "OBO"),
        (b'<?xml version="1.0"?>\n<rdf:RDF>\n<owl:Ontology rdf:about="x"/>', None),
        (b"PREFIX : <http://example.org/>\n:a a :Ontology .", None),
    ],
)
def test_other_owl_syntaxes_get_advice(head, name):
    message = unsupported_syntax(head)
    assert name in message and "Save as" in message if name else message is None
