"""XML reads back as what was written, in another parser than Oxigraph's, or is refused."""

import io
from xml.etree import ElementTree

import pytest
import rdflib

from rageear.errors import InputError

UNFIT = [*range(9), 0xB, 0xC, *range(0xE, 0x20), 0xFFFE, 0xFFFF]
RDF = str(rdflib.RDF)


def exported(university, output):
    university.export(output, format="rdfxml")
    return rdflib.Graph().parse(data=output.getvalue(), format="xml")


@pytest.mark.parametrize("query", ["SELECT (@ AS ?x) {}", "CONSTRUCT { <urn:a> <urn:b> @ } {}"])
def test_the_command_refuses_each_character_that_xml_cannot_hold(command, demo, query):
    for code in UNFIT:
        text = query.replace("@", f'"page\\u{code:04X}"')
        result = command(demo, "query", text, "--format", "xml")
        assert (result.exit_code, result.stdout) == (2, "")
        assert f'U+{code:04X}, which a text has after "page"' in result.stderr
    assert command(demo, "query", text, "--format", "json").exit_code == 0


def test_a_character_is_found_where_one_write_ends_and_the_next_begins(command, demo):
    for length in range(7_950, 8_200):
        query = f'SELECT ("{"a" * length}\\uFFFF" AS ?x) {{}}'
        assert command(demo, "query", query, "--format", "xml").exit_code == 2


def test_results_keep_every_character_that_xml_can_hold(command, demo):
    query = 'SELECT ("a\\r\\nb\\rc\\t\\u0085\\uFFFD<&>\\U0001F600" AS ?x) {}'
    result = command(demo, "query", query, "--format", "xml")
    literal = ElementTree.fromstring(result.stdout_bytes).find(".//{*}literal")
    assert literal.text == "a\r\nb\rc\t\x85\ufffd<&>\U0001f600"


@pytest.mark.parametrize(
    ("statement", "cause"),
    [('<urn:b> "\\u000B"', r"U\+000B"), ("<http://example.org/1> 1", "example.org/1")],
)
def test_a_refused_export_writes_nothing(university, statement, cause):
    university.update(f"INSERT DATA {{ GRAPH <urn:last> {{ <urn:a> {statement} }} }}")
    with pytest.raises(InputError, match=cause):
        exported(university, output := io.BytesIO())
    assert output.getvalue() == b""


@pytest.mark.parametrize(
    "iri",
    ["urn:a:1", "http://a.example/", f"{RDF}li", f"{RDF}bagID", "http://www.w3.org/2000/xmlns/a"],
)
def test_what_cannot_name_an_element_is_refused_as_a_property_and_kept_as_a_class(
    command, demo, iri
):
    def construct(template):
        return command(demo, "query", f"CONSTRUCT {{ {template} }} {{}}", "--format", "rdfxml")

    refused = construct(f"<urn:a> <{iri}> 1")
    assert (refused.exit_code, f"cannot express the property <{iri}>" in refused.stderr) == (
        2,
        True,
    )
    graph = rdflib.Graph().parse(data=construct(f"<urn:a> a <{iri}>").stdout, format="xml")
    assert [tuple(map(str, triple)) for triple in graph] == [("urn:a", f"{RDF}type", iri)]


def test_blank_nodes_stay_apart_whatever_their_labels(command, demo):
    query = """CONSTRUCT { ?a <urn:p> ?b . ?b <urn:p> ?a }
               { BIND(BNODE("1") AS ?a) BIND(BNODE("_31") AS ?b) }"""
    result = command(demo, "query", query, "--format", "rdfxml")
    first, second = rdflib.Graph().parse(data=result.stdout, format="xml")
    assert first[::-1] == second != first


def test_an_export_keeps_carriage_returns(university):
    university.update('INSERT DATA { <urn:a> <urn:b> "one\\r\\ntwo" }')
    graph = exported(university, io.BytesIO())
    assert list(map(str, graph.objects(rdflib.URIRef("urn:a")))) == ["one\r\ntwo"]
