"""Formats, linked data, caching, proxies and writes."""

import io
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from pyoxigraph import (
    Literal,
    NamedNode,
    QueryResultsFormat,
    RdfFormat,
    Store,
    parse,
    parse_query_results,
)

from rageear.endpoint import create_app
from rageear.rdf.vocabulary import PREFIXES

from ..mock_host import mock_host
from .servers import STEWARD, TOKEN

BASE = "http://localhost:8000/"
RDF_TYPES = ["text/turtle", "application/ld+json", "application/rdf+xml", "application/n-triples"]
BROWSER = {"Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"}
TURTLE = STEWARD | {"Content-Type": "text/turtle"}


def quads(response):
    response.raise_for_status()
    return parse(response.content, RdfFormat.from_media_type(response.headers["Content-Type"]))


def ask(response, pattern):
    store = Store()
    store.extend(quads(response))
    prefixes = PREFIXES | {"void": "http://rdfs.org/ns/void#"}
    return bool(store.query(f"ASK {{ {pattern} }}", prefixes=prefixes, base_iri=BASE))


@pytest.mark.parametrize("name", ["JSON", "XML", "TSV"])
def test_a_table_comes_in_the_format_that_is_accepted(server, name):
    format = getattr(QueryResultsFormat, name)
    response = server.query("SELECT ('né'@fr AS ?x) {}", {"Accept": format.media_type})
    (row,) = parse_query_results(response.content, format)
    assert row["x"] == Literal("né", language="fr")


@pytest.mark.parametrize(
    ("accept", "parameters", "expected"),
    [
        ("", {}, "application/sparql-results+json"),
        ("text/csv;q=0.9, */*;q=0.1", {}, "text/csv"),
        ("*/*, text/csv", {}, "text/csv"),
        (
            "application/sparql-results+json;q=0, application/*",
            {},
            "application/sparql-results+xml",
        ),
        ("application/json", {"format": "csv"}, "text/csv"),
        ("text/csv", {"format": "other", "output": "a", "results": "b"}, "text/csv"),
    ],
)
def test_the_best_accepted_format_wins(server, accept, parameters, expected):
    response = server.query("SELECT * {}", {"Accept": accept}, **parameters)
    assert response.headers["Content-Type"].startswith(expected)


@pytest.mark.parametrize(
    ("method", "path", "status", "words"),
    [
        ("GET", "/sparql?query=ASK{", 400, "not valid SPARQL"),
        ("GET", "/sparql?query=ASK{?s ?p '%FF'}", 400, "UTF-8"),
        ("GET", "/sparql?query=ASK{}&default-graph-uri=no iri", 400, "full IRI"),
        ("GET", "/sparql?query=SELECT (rgf:score(1) AS ?x) {}", 400, "rgf:score"),
        ("GET", "/sparql?update=CLEAR ALL", 405, "POST"),
        ("POST", "/sparql", 415, "application/sparql-query"),
        ("GET", "/store", 400, "Name one graph"),
        ("GET", "/store?default&graph=urn:a", 400, "Name one graph"),
        ("GET", "/course/NONE", 404, "Nothing is known"),
        ("GET", "/%00%FF<>", 404, "Nothing is known"),
        ("GET", "/recommend", 400, "question"),
        ("GET", "/recommend?q=a&top=many", 400, "whole number"),
        ("GET", "/recommend?q=a&top=1&top=2", 400, "more than once"),
        ("GET", "/recommend?q=a&max_credts=6", 400, "max_credits"),
        ("GET", "/recommend?q=a&passed=CS1O1", 400, "CS101"),
        ("GET", "/recommend?q=" + "a" * 4001, 400, "RAGEEAR_MAX_QUESTION_CHARACTERS"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_request_is_told_why(server, method, path, status, words):
    response = server.request(method, path)
    assert (response.status_code, words in response.text) == (status, True), response.text


def test_an_error_comes_as_text_json_or_a_page_and_markup_stays_text(server):
    assert server.query("ASK {}", {"Accept": "image/png"}).status_code == 406
    assert "valid SPARQL" in server.query("ASK {", {"Accept": "application/json"}).json()["error"]
    page = server.get("/recommend", BROWSER, q="a", method="<b>")
    assert page.headers["Content-Type"].startswith("text/html")
    assert ("&lt;b&gt;" in page.text, "<b>" in page.text) == (True, False)


def test_a_browser_is_led_from_the_endpoint_to_the_console(server):
    response = server.get("/sparql", BROWSER)
    assert (response.status_code, response.url) == (200, f"{server.url}/console")


def test_an_allowed_service_is_asked_and_its_failure_is_told(serve, demo):
    with mock_host() as mock:
        server = serve(demo, workers=1, allowed_hosts=mock.host)
        query = f"SELECT ?far {{ SERVICE <{mock.url}/sparql> {{ ?far ?p ?o }} }}"
        assert "from the mock" in server.query(query).text
        assert server.query(query.replace("/sparql", "/turtle")).status_code == 400
    assert server.query(query).status_code == 502


def test_recommend_answers_as_the_library_does(server, demo):
    options = {"method": "sump", "top": 2, "passages": 1, "max_credits": 9, "passed": "CS101,MA110"}
    expected = demo.recommend("learning from data", **options).to_json()
    form = {"q": "learning from data", "level": "", **options}
    for response in (
        server.get("/recommend", BROWSER, **form),
        server.request("POST", "/recommend", data=form),
    ):
        rounded = {"parse_float": lambda text: round(float(text), 4)}
        assert response.json(**rounded) == json.loads(json.dumps(expected), **rounded)


@pytest.mark.parametrize("media_type", RDF_TYPES)
def test_recommend_answers_in_rdf(server, demo, media_type):
    answer = demo.recommend("deep neural networks", passed="CS101")
    response = server.get("/recommend", {"Accept": media_type}, q=answer.question, passed="CS101")
    assert ask(
        response,
        f"""?list a schema:ItemList ; schema:mentions/schema:about <{answer.blocked[0].iri}> ;
              schema:itemListElement [ schema:position 1 ; schema:item <{answer[0].iri}> ;
                rgf:score ?score ; rgf:evidence/schema:item/rg:text ?text ]""",
    )


def test_openapi_lists_every_parameter(server):
    operation = server.get("/openapi.json").json()["paths"]["/recommend"]["get"]
    names = {parameter["name"] for parameter in operation["parameters"]}
    options = {"q", "format", "method", "top", "passages", "student", "passed", "outside_plan"}
    filters = {"level", "discipline", "language", "term", "instructor"}
    assert names >= options | filters | {"credits", "min_credits", "max_credits"}


@pytest.mark.parametrize("kind", ["Course", "Lesson", "Chunk", "Discipline", "StudyPlan"])
def test_an_iri_gives_the_same_triples_in_each_format_and_a_page(server, demo, kind):
    node = demo.query(f"SELECT ?x {{ ?x a rg:{kind} }} LIMIT 1")[0]["x"]
    path = "/" + node.value.removeprefix(BASE)
    expected = set(demo.query(f"CONSTRUCT WHERE {{ {node} ?p ?o }}"))
    for media_type in RDF_TYPES:
        response = server.get(path, {"Accept": media_type})
        assert response.headers["Content-Type"].startswith(media_type)
        assert {quad.triple for quad in quads(response) if quad.subject == node} == expected
    assert server.get(path, BROWSER).text.lower().startswith("<!doctype html>")


@pytest.mark.parametrize(
    "path", ["course/A%20B%2B!2F%25", "course/%E6%95%B0", "数/a+b", "own/a(1)"]
)
def test_an_iri_with_awkward_characters_dereferences(writable, path):
    writable.update(f"INSERT DATA {{ <{path}> <urn:has> [ <urn:depth> [ <urn:depth> 2 ] ] }}")
    assert ask(writable.get(f"/{path}"), f"<{BASE}{path}> <urn:has>/<urn:depth>/<urn:depth> 2")


def test_the_ontology_the_shapes_and_void_are_served(server):
    assert ask(server.get("/ontology", {"Accept": "application/rdf+xml"}), "rg:Course a owl:Class")
    assert ask(server.get("/shapes"), "?shape sh:targetClass rg:Course")
    courses = server.get("/health").json()["courses"]
    assert ask(
        server.get("/.well-known/void"),
        f"""?dataset void:sparqlEndpoint <{server.url}/sparql> ;
              void:classPartition [ void:class rg:Course ; void:entities {courses} ]""",
    )


def test_a_tag_holds_until_the_next_write_and_only_for_its_format(writable):
    paths = ["/course/CS101", "/recommend?q=logic", "/sparql?query=ASK{}", "/store?default"]
    known = {path: {"If-None-Match": writable.get(path).headers["ETag"]} for path in paths}
    assert {writable.get(path, tag).status_code for path, tag in known.items()} == {304}
    other = known[paths[0]] | {"Accept": "application/ld+json"}
    assert writable.get(paths[0], other).status_code == 200
    writable.update("INSERT DATA { <urn:tag> <urn:p> 1 }")
    assert {writable.get(path, tag).status_code for path, tag in known.items()} == {200}


def test_an_answer_that_varies_has_no_tag(server):
    assert "ETag" not in server.get("/sparql", query="SELECT (NOW() AS ?now) {}").headers


def test_a_conditional_write_does_not_overwrite_a_newer_one(writable):
    def put(number, **condition):
        headers = TURTLE | {name.replace("_", "-"): tag for name, tag in condition.items()}
        data = f"<urn:count> <urn:is> {number} ."
        return writable.request("PUT", "/store/count", headers=headers, data=data).status_code

    assert [put(0, If_Match="*"), put(1, If_None_Match="*"), put(2, If_None_Match="*")] == [
        412,
        201,
        412,
    ]
    tag = writable.get("/store/count").headers["ETag"]
    assert [put(3, If_Match=tag), put(4, If_Match=tag)] == [204, 412]
    assert writable.ask(f"GRAPH <{writable.url}/store/count> {{ <urn:count> <urn:is> 3 }}")


@pytest.mark.parametrize(
    ("media_type", "data", "graph", "status"),
    [
        ("text/turtle", "<urn:half> <urn:p> 1 . <urn:half>", "urn:kept", 400),
        ("application/trig", "<urn:other> { <urn:half> <urn:p> 1 }", "urn:kept", 400),
        ("text/csv", "a,b", "urn:kept", 415),
        ("text/turtle", "<urn:half> <urn:p> 1 .", PREFIXES["rgg"] + "ontology", 400),
    ],
)
def test_a_refused_upload_leaves_the_graph_as_it_was(writable, media_type, data, graph, status):
    writable.update("INSERT DATA { GRAPH <urn:kept> { <urn:kept> <urn:p> 1 } }")
    upload = {"headers": STEWARD | {"Content-Type": media_type}, "data": data}
    assert (
        writable.request("PUT", "/store", params={"graph": graph}, **upload).status_code == status
    )
    assert writable.ask("<urn:kept> ?p 1 FILTER NOT EXISTS { <urn:half> ?q ?o }")


@pytest.mark.parametrize("accept", ["*/*", "application/ld+json", "application/sparql-results+xml"])
def test_a_refused_write_returns_its_shacl_report(writable, accept):
    response = writable.update("INSERT DATA { <bad> a rg:Course }", STEWARD | {"Accept": accept})
    assert response.status_code == 422
    response.status_code = 200
    assert ask(response, "?report sh:conforms false ; sh:result/sh:focusNode <bad>")
    assert not writable.ask("<bad> ?p ?o")


def test_a_write_tells_what_it_leaves_behind(writable):
    course = "<urn:left> a rg:Course ; rg:code 'LEFT' ; rdfs:label 'L' ; rg:hasLesson <urn:lesson>"
    lesson = "<urn:lesson> a rg:Lesson ; rdfs:label 'Stray'"
    insert = f"INSERT DATA {{ GRAPH <urn:left> {{ {course} }} {lesson} }}"
    for delete in (
        lambda: writable.update("DROP GRAPH <urn:left>"),
        lambda: writable.request("DELETE", "/store?graph=urn:left", headers=STEWARD),
    ):
        assert writable.update(insert).status_code == 204
        response = delete()
        assert (response.status_code, "LEFT" in response.text) == (200, True), response.text


def test_writes_from_elsewhere_show_at_once_and_a_student_can_be_forgotten(
    serve, university, command
):
    server = serve(university)
    lesson = """INSERT DATA { <course/B1> a rg:Course ; rg:code "B1" ; rdfs:label "Bees" ;
        rg:hasLesson [ a rg:Lesson ; rdfs:label "Hives" ;
          rg:hasChunk [ a rg:Chunk ; rg:text "Beekeepers harvest honey from hives." ] ] }"""
    assert command(university, "update", lesson).exit_code == 0
    found = server.get("/recommend", q="keeping bees for honey", method="metadata", format="turtle")
    assert ask(found, "[ schema:position 1 ; schema:item <course/B1> ]")
    assert server.update("INSERT DATA { <urn:a> <urn:p> 1 }").status_code == 204
    assert server.ask("<student/S2> ?p ?o", STEWARD)
    university.forget("S2")
    assert len(university.versions.numbers()) == 1
    assert not server.ask("<student/S2> ?p ?o", STEWARD)


def endpoint_of(response):
    return next(q.object for q in quads(response) if q.predicate.value.endswith("#endpoint")).value


def test_links_follow_a_proxys_headers(server):
    forwarded = {
        "X-Forwarded-Proto": "https",
        "X-Forwarded-Host": "example.edu",
        "X-Forwarded-Prefix": "/study",
    }
    response = server.get("/sparql", forwarded)
    assert endpoint_of(response) == "https://example.edu/study/sparql"
    assert all(name in response.headers["Vary"] for name in forwarded)
    assert 'href="/study/lesson/CS101/1' in server.get("/course/CS101", BROWSER | forwarded).text
    implausible = {"X-Forwarded-Prefix": "//other.example", "X-Forwarded-Proto": "javascript"}
    assert endpoint_of(server.get("/sparql", implausible)) == f"{server.url}/sparql"


def test_a_moved_store_needs_only_the_host_and_strangers_headers_do_not_count(university):
    public = "https://example.edu/study/"
    university.rebase(public)
    app = create_app(university.versions.root, workers=1)
    client = app.test_client()
    client.environ_base["REMOTE_ADDR"] = "192.0.2.1"
    headers = {"Host": "example.edu", "X-Forwarded-Host": "other.example"}
    try:
        for prefix in ("", "/study"):  # a proxy may take the prefix off, or leave it on
            described = client.get(f"{prefix}/sparql", headers=headers).text
            assert f"<{public}sparql>" in described
            course = io.BytesIO(client.get(f"{prefix}/course/CS101", headers=headers).data)
            subjects = {quad.subject for quad in parse(course, RdfFormat.TURTLE)}
            assert NamedNode(f"{public}course/CS101") in subjects
    finally:
        app.extensions["rageear"].close()


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")
def test_the_documented_commands_work(writable, tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "endpoint.md").read_text(encoding="utf-8")
    script = "\n".join(re.findall(r"```sh\n(curl.*?)```", page, re.DOTALL))
    script = script.replace("localhost:8000", writable.url).replace("curl", "curl -f --noproxy '*'")
    (tmp_path / "rooms.ttl").write_text("<urn:room> <urn:seats> 30 .")
    environment = os.environ | {"RAGEEAR_TOKEN": TOKEN}
    subprocess.run(["sh", "-ec", script], cwd=tmp_path, env=environment, check=True)
    assert writable.ask("<course/HI150> rg:offeredIn 'Summer' . <urn:room> <urn:seats> 30")


def test_a_comma_alone_says_that_nothing_is_passed(server):
    assert server.get("/recommend", q="deep neural networks", passed=",").json()["blocked"]
    assert not server.get("/recommend", q="deep neural networks", passed="").json()["blocked"]
