"""Real clients, against the running server."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import rdflib
from pyoxigraph import Store
from rdflib.plugins.stores.sparqlstore import SPARQLUpdateStore
from SPARQLWrapper import CSV, JSON, POST, TURTLE, XML, SPARQLWrapper

from rageear.rdf.vocabulary import PREFIXES

from .servers import ADVISER_TOKEN, TOKEN

# rdflib and SPARQLWrapper leave their responses for the collector to close.
pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning")

QUESTION = "how do computers learn from examples?"
PROLOGUE = "".join(f"PREFIX {name}: <{PREFIXES[name]}> " for name in ("rg", "rgf"))
BEST = f"""SELECT ?code WHERE {{ ?course a rg:Course ; rg:code ?code .
    BIND(rgf:score("{QUESTION}", ?course) AS ?score) FILTER(?score > 0) }}
    ORDER BY DESC(?score) LIMIT 3"""


@pytest.fixture(scope="module")
def best(demo):
    return [row["code"].value for row in demo.query(BEST)]


def output(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_sparqlwrapper_reads_each_format_and_writes(writable, best):
    client = SPARQLWrapper(f"{writable.url}/sparql")

    def answer(query, format):
        client.setQuery(query)
        client.setReturnFormat(format)
        return client.queryAndConvert()

    assert [row["code"]["value"] for row in answer(BEST, JSON)["results"]["bindings"]] == best
    assert answer(BEST, CSV).decode().split() == ["code", *best]
    assert len(answer(BEST, XML).getElementsByTagName("result")) == 3
    assert b'"CS101"' in answer("DESCRIBE <course/CS101>", TURTLE)
    client.setMethod(POST)
    client.setCredentials("steward", TOKEN)
    client.setQuery("INSERT DATA { <urn:wrapper> <urn:wrote> 'né' }")
    client.query().response.close()
    assert writable.ask("<urn:wrapper> <urn:wrote> 'né'")


def test_rdflib_uses_it_as_a_store(writable, best):
    endpoint = f"{writable.url}/sparql"
    store = SPARQLUpdateStore(endpoint, endpoint, auth=("steward", TOKEN))
    graph = rdflib.Graph(store, identifier=rdflib.URIRef("urn:rdflib"))
    thing, name = rdflib.URIRef("urn:thing"), rdflib.URIRef("urn:name")
    graph.add((thing, name, rdflib.Literal("一")))
    graph.set((thing, name, rdflib.Literal("二", lang="ja")))
    assert list(graph) == [(thing, name, rdflib.Literal("二", lang="ja"))]
    graph.remove((thing, None, None))
    assert len(graph) == 0
    assert [str(row.code) for row in store.query(BEST)] == best


def test_rdflib_dereferences_an_iri(server):
    graph = rdflib.Graph().parse(f"{server.url}/course/CS101")
    assert (None, None, rdflib.Literal("CS101")) in graph


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")
def test_curl_queries_uploads_and_recommends(writable, best, tmp_path):
    curl, url = ["curl", "--silent", "--fail-with-body", "--noproxy", "*"], writable.url
    rows = output(*curl, "-HAccept: text/csv", "--data-urlencode", f"query={BEST}", f"{url}/sparql")
    assert rows.split() == ["code", *best]
    (file := tmp_path / "notes.ttl").write_text("<urn:curl> <urn:sent> 1 .")
    output(*curl, "-u", f":{TOKEN}", "-F", f"file=@{file}", f"{url}/store?graph=urn:form")
    upload = ["-T", file, "-HContent-Type: text/turtle", f"{url}/store?graph=urn:put"]
    output(*curl, "--anyauth", "-u", f"steward:{TOKEN}", *upload)
    assert writable.ask("GRAPH <urn:form> { <urn:curl> ?p 1 } GRAPH <urn:put> { <urn:curl> ?p 1 }")
    answer = output(*curl, "--oauth2-bearer", ADVISER_TOKEN, f"{url}/recommend?q=data&student=S2")
    assert json.loads(answer)["recommendations"]


def test_comunica_discovers_the_endpoint_and_follows_an_iri(server, best):
    comunica = Path(__file__).parent / "node_modules" / ".bin" / "comunica-sparql"
    if not (comunica.exists() and shutil.which("node")):
        pytest.skip("Comunica is not installed: run `npm install` in tests/endpoint")
    rows = json.loads(output(comunica, f"{server.url}/sparql", PROLOGUE + BEST))
    assert [json.loads(row["code"]) for row in rows] == best
    credits = PROLOGUE + "SELECT ?code { ?course rg:code ?code }"
    assert "CS101" in output(comunica, f"{server.url}/course/CS101", credits)


def test_another_oxigraph_federates_for_a_recommendation(server, best):
    other = Store()
    other.update(f"INSERT DATA {{ <urn:room7> <urn:hosts> '{best[0]}' }}")
    rows = other.query(
        f"""{PROLOGUE} SELECT ?room ?code {{
            SERVICE <{server.url}/sparql> {{ {BEST} }} OPTIONAL {{ ?room <urn:hosts> ?code }} }}"""
    )
    rooms = {row["code"].value: row["room"] and row["room"].value for row in rows}
    assert rooms == dict.fromkeys(best) | {best[0]: "urn:room7"}


def test_schemathesis_finds_no_server_error_and_no_answer_off_the_description(server, tmp_path):
    pytest.importorskip("schemathesis")
    checks = ["not_a_server_error", "status_code_conformance", "response_schema_conformance"]
    report = output(
        *(sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json"),
        *("--url", server.url, "--checks", ",".join(checks), "--seed", "1", "--max-examples", "40"),
        *("--header", f"Authorization: Bearer {ADVISER_TOKEN}", "--no-color"),
        *("--suppress-health-check", "all", "--request-timeout", "60"),
        cwd=tmp_path,
        env=os.environ | {"NO_PROXY": "*"},
    )
    assert "Tested: 3" in report
