"""SPARQL that would crash Oxigraph, or make it fetch, is refused without being run."""

import subprocess
import sys

import pytest
from pyoxigraph import Store

from rageear.errors import AccessError, LimitError, QueryError
from rageear.querying import guard, library

from ..mock_host import mock_host

CRASHING = {
    "braces": "ASK " + "{" * 5_000 + "}" * 5_000,
    "parentheses": "ASK { FILTER" + "(" * 9_000 + "1" + ")" * 9_000 + "}",
    "blank nodes": "ASK { ?s ?p " + "[ ?p " * 5_000 + "1" + "]" * 5_000 + "}",
    "a sum": "ASK { FILTER(1" + "+1" * 20_000 + ") }",
    "unions": "ASK { {}" + " UNION {}" * 20_000 + " }",
    "reified triples": "ASK { " + "<< " * 50_000 + "}",
    "things to describe": "DESCRIBE " + "<urn:a> " * 3_900,
    "a collection": "ASK { ?s ?p (" + "1 " * 3_900 + ") }",
    "brackets that look like IRIs": "ASK { FILTER(" + f"1<{'(' * 90}1>(" * 300 + ") }",
    "a sum that looks like an IRI": "ASK { FILTER(" + f"(1<1{'+1' * 400}&&1>1)&&" * 99 + "1) }",
    "a sum that looks like a name": "PREFIX : <a:> ASK { FILTER(:" + "-1" * 20_000 + ") }",
    "a sum that looks like prefixes": "ASK { FILTER(" + ("true-" * 39 + ":x+") * 1_900 + "1) }",
    "a sum after a language tag": 'ASK { FILTER("a"@data' + "+1" * 20_000 + ") }",
    "a sum after VALUES": "ASK { VALUES ?x { 1 } FILTER(1" + "+1" * 20_000 + ") }",
}
FETCHING = [
    "ASK { SERVICE <URL> { ?s ?p ?o } }",
    "ASK { service silent <URL> { ?s ?p ?o } }",
    "ASK{SERVICE<URL>{?s?p?o}}",
    "PREFIX : <URL> ASK{SERVICE:x{?s?p?o}}",
    "PREFIX service: <urn:> PREFIX : <URL> ASK{service:x{?s?p?o}}",
    "ASK{SERVICESILENT<URL>{?s?p?o}}",
    "ASK { SERVICE # comment\n <URL> { ?s ?p ?o } }",
    "ASK { VALUES ?x { <URL> } LATERAL { SERVICE ?x { ?s ?p ?o } } }",
    "ASK { FILTER NOT EXISTS { SERVICE <URL> { ?s ?p ?o } } }",
    "PREFIX : <URL> PREFIX trueservice: <a:> ASK { OPTIONAL { ?s ?p trueservicE:x {?s?p?o} } }",
]


@pytest.fixture
def mock():
    with mock_host() as mock:
        yield mock


@pytest.mark.parametrize("kind", CRASHING)
def test_what_would_end_the_stack_is_refused(kind):
    with pytest.raises(LimitError, match="RAGEEAR_MAX_"):
        guard.check_query(CRASHING[kind])


@pytest.mark.parametrize("start", ["1<'>'||", "1<2#>'''\n||"])
def test_a_comparison_cannot_hide_brackets_in_a_seeming_string(start):
    with pytest.raises(QueryError, match="two ways"):
        guard.check_query(f"ASK {{ FILTER({start}{'(' * 9_000}1{')' * 9_000}||'''''') }}")


def test_oxigraph_survives_the_largest_queries_that_are_let_through():
    largest = [
        "ASK { FILTER(?x" + "+1" * 2_490 + ") }",
        "ASK { FILTER(" + "!" * 4_990 + "?x) }",
        "ASK { {}" + " UNION {}" * 1_640 + " }",
        "ASK { ?s a" + "|a" * 2_490 + " ?o }",
        "ASK " + "{" * 100 + "}" * 100,
        "DESCRIBE " + "<urn:a> " * 1_245,
    ]
    script = """
import sys, pyoxigraph
from rageear.querying import guard
for query in sys.stdin:
    guard.check_query(query)
    pyoxigraph.Store().query(query).serialize(
        format=pyoxigraph.QueryResultsFormat.JSON if "ASK" in query else pyoxigraph.RdfFormat.TURTLE
    )
"""
    subprocess.run([sys.executable, "-Pc", script], input="\n".join(largest), text=True, check=True)


def test_the_command_refuses_a_query_that_would_crash_it(command, demo):
    result = command(demo, "query", CRASHING["braces"])
    assert (result.exit_code, "RAGEEAR_MAX_NESTING" in result.output) == (2, True)


@pytest.mark.parametrize(
    "query",
    [
        "SELECT * { VALUES (?a ?b) {" + " (<urn:a#b> <urn:c#d>)" * 20_000 + " } }",
        "ASK { ?s ?p '" + "{(" * 5_000 + "' } # " + "(" * 5_000,
        "ASK { FILTER((?a<1)&&(?b>2)) FILTER(?a IN (<urn:a#b>, <urn:it's>)) }",
        "ASK { FILTER(EXISTS { ?s <urn:a#b> <#c> }) ?s ?p (<http://a/#b> <http://a/#c>) }",
        "PREFIX service: <urn:load> SELECT ?service { ?service service:load 'SERVICE <a:b> {}' }",
        "PREFIX from: <urn:from> SELECT ?from FROM from:from { ?from from:using 'FROM <a:b>' }",
        "PREFIX é: <urn:> SELECT ?名前 { ?名前 é:données 'a'@en-GB }",
    ],
    ids=lambda query: query[:40],
)
def test_long_data_and_harmless_look_alikes_pass(query):
    assert guard.check_query(query, "http://example.org/")


def test_the_library_is_well_within_the_limits(monkeypatch):
    monkeypatch.setenv("RAGEEAR_MAX_SPARQL_TOKENS", "2500")
    for query in library.for_stewards():
        assert guard.check_query(library.text(query.name))


@pytest.mark.parametrize("query", FETCHING)
def test_no_spelling_of_service_fetches(demo, mock, query):
    with pytest.raises(AccessError, match="RAGEEAR_ALLOWED_HOSTS"):
        demo.query(query.replace("URL", f"{mock.url}/sparql"))
    assert mock.fetched == []


def test_the_mock_would_notice_an_unguarded_query(mock):
    assert Store().query(FETCHING[3].replace("URL", f"{mock.url}/sparql"))
    assert mock.fetched


def test_an_allowed_host_is_asked_once_and_allows_no_other(demo, mock, monkeypatch):
    monkeypatch.setenv("RAGEEAR_ALLOWED_HOSTS", mock.host)
    allowed = f"SERVICE <{mock.url}/sparql> {{ ?far ?p ?o }}"
    assert demo.query(f"SELECT ?far {{ {allowed} }}")[0]["far"].value == "from the mock"
    with mock_host() as other:
        for target in (f"<{other.url}/sparql>", f"<http://{mock.host}@{other.host}/>", ":sparql"):
            with pytest.raises(AccessError):
                demo.query(f"PREFIX : <{other.url}/> ASK {{ {allowed} SERVICE {target} {{}} }}")
    assert (len(mock.fetched), other.fetched) == (1, [])


@pytest.mark.parametrize(
    "query", ["ASK FROMNAMED<urn:g>{}", "PREFIX : <urn:> ASK FROM:g{}", "ASKFROM<urn:g>{}"]
)
def test_a_glued_dataset_clause_is_refused_and_not_ignored(demo, query):
    with pytest.raises(QueryError, match="spaces"):
        demo.query(query)


def test_from_is_honoured_although_graphs_are_hidden(demo):
    assert demo.query("ASK FROM rgg:ontology { rg:Course a owl:Class }")
    assert not demo.query("ASK FROM rgg:ontology { ?course rg:code ?code }")
    assert not demo.query("ASK FROM NAMED rgg:shapes { GRAPH rgg:ontology { ?s ?p ?o } }")
    assert not demo.query("ASK FROM rgg:ledger { ?s ?p ?o }")
