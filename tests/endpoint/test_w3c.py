"""The W3C suites for the protocol, the graph store and service descriptions. None is left out."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from pyoxigraph import (
    CanonicalizationAlgorithm,
    Dataset,
    NamedNode,
    QueryBoolean,
    QueryResultsFormat,
    QuerySolutions,
    RdfFormat,
    Store,
    parse,
    parse_query_results,
)
from requests import Request, Session

import rageear
from rageear.rdf.vocabulary import RDF, RDFS, Namespace

from .servers import STEWARD, running

MF = Namespace("http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#")
HT = Namespace("http://www.w3.org/2011/http#")
CNT = Namespace("http://www.w3.org/2011/content#")
UT = Namespace("http://www.w3.org/2009/sparql/tests/test-update#")
SD = "http://www.w3.org/ns/sparql-service-description#"
STATUSES = {"OK": "200", "Created": "201", "NoContent": "204", "NotFound": "404"}

SUITES = Store()
for file in (Path(__file__).parents[3] / "shared" / "w3c").glob("*-protocol/manifest*.ttl"):
    SUITES.load(path=file, base_iri=file.as_uri())


def values(subject, predicate):
    return [quad.object for quad in SUITES.quads_for_pattern(subject, predicate, None)]


def value(subject, predicate):
    return next(iter(values(subject, predicate)), None)


def items(subject, predicate):
    node = value(subject, predicate)
    while node not in (None, RDF.nil):
        yield value(node, RDF.first)
        node = value(node, RDF.rest)


def cases(kind):
    """By type, since one test is missing from its manifest's entries."""
    tests = [quad.subject for quad in SUITES.quads_for_pattern(None, RDF.type, kind)]
    return [pytest.param(test, id=test.value.partition("#")[2]) for test in sorted(tests, key=str)]


def headers_of(message):
    fields = items(message, HT.headers)
    return {value(f, HT.fieldName).value: value(f, HT.fieldValue).value for f in fields}


def body_of(message):
    body = value(message, HT.body)
    return body and value(body, CNT.chars).value.encode(value(body, CNT.characterEncoding).value)


def graph(content, media_type):
    dataset = Dataset(parse(content, RdfFormat.from_media_type(media_type)))
    dataset.canonicalize(CanonicalizationAlgorithm.UNSTABLE)
    return set(dataset)


@pytest.fixture(scope="module")
def blank(tmp_path_factory):
    university = rageear.open(tmp_path_factory.mktemp("w3c") / "store")
    university.update("")
    with running(university.versions.root, workers=1) as server:
        yield server


def run(server, test):
    server.update("DROP ALL").raise_for_status()
    for data in values(test, UT.graphData):
        content = Path(unquote(urlsplit(value(data, UT.graph).value).path)).read_bytes()
        options = {"params": {"graph": value(data, RDFS.label).value}, "data": content}
        headers = STEWARD | {"Content-Type": "application/n-triples"}
        server.request("PUT", "/store", headers=headers, **options).raise_for_status()
    location = ""
    for step in items(value(test, MF.action), HT.requests):
        path = re.sub("^/gsp", "/store", value(step, HT.absolutePath).value)
        method, headers = value(step, HT.methodName).value, STEWARD | headers_of(step)
        request = Request(method, server.url, headers, data=body_of(step)).prepare()
        # Set afterwards, since requests would turn the suite's "%31" into "1".
        request.url = server.url + path.replace("$LOCATION$", location)
        with Session() as session:
            response = session.send(request, proxies={}, timeout=120)
        check(response, value(step, HT.resp))
        location = response.headers.get("Location", location)


def check(response, expected):
    names = [status.value.partition("#")[2] for status in values(expected, MF.expectedStatus)]
    allowed = {STATUSES.get(name) or name.removeprefix("StatusCode")[0] for name in names}
    assert str(response.status_code).startswith(tuple(allowed)), response.text
    for name, wanted in headers_of(expected).items():
        assert response.headers[name] == wanted
    media_type = response.headers.get("Content-Type")
    if value(expected, MF.expectedLocation):
        assert response.headers["Location"]
    if body := body_of(expected):
        assert graph(response.content, media_type) == graph(body, media_type)
    if (format := value(expected, MF.expectedFormat)) and format.value == "RDF":
        graph(response.content, media_type)
    elif format:
        found = parse_query_results(
            response.content, QueryResultsFormat.from_media_type(media_type)
        )
        assert isinstance(found, QueryBoolean if format.value == "boolean" else QuerySolutions)
        if answer := value(expected, MF.expectedBoolean):
            assert bool(found) == (answer.value == "true")


def test_every_test_of_the_suites_is_found(shared):
    assert (len(cases(MF.ProtocolTest)), len(cases(MF.GraphStoreProtocolTest))) == (34, 14)


@pytest.mark.parametrize("test", cases(MF.ProtocolTest))
def test_protocol(blank, test):
    run(blank, test)


@pytest.mark.parametrize("test", cases(MF.GraphStoreProtocolTest))
def test_graph_store(blank, test):
    run(blank, test)


@pytest.fixture(scope="module")
def description(server):
    response, store = server.get("/sparql"), Store()
    store.load(response.content, RdfFormat.from_media_type(response.headers["Content-Type"]))
    return lambda query: store.query(query, prefixes={"sd": SD})


def test_service_description_returns_rdf(description):
    assert description("ASK { ?service a sd:Service }")


def test_service_description_has_endpoint_triple(server, description):
    endpoints = description("SELECT ?endpoint { ?service sd:endpoint ?endpoint }")
    assert [row[0] for row in endpoints] == [NamedNode(f"{server.url}/sparql")]


def test_service_description_conforms_to_schema(description):
    """Domains and ranges; a dataset has a default graph, and a named graph has a name."""
    schema = {
        "endpoint": ("Service", None),
        "supportedLanguage": ("Service", {"SPARQL11Query", "SPARQL11Update"}),
        "feature": ("Service", {"UnionDefaultGraph", "EmptyGraphs"}),
        "resultFormat": ("Service", None),
        "inputFormat": ("Service", None),
        "extensionFunction": ("Service", {"Function"}),
        "extensionAggregate": ("Service", {"Aggregate"}),
        "defaultDataset": ("Service", {"Dataset"}),
        "defaultGraph": ("Dataset", {"Graph"}),
        "namedGraph": ("Dataset", {"NamedGraph"}),
        "name": ("NamedGraph", None),
    }
    rows = description(
        """SELECT ?p ?domain (COALESCE(?type, ?o) AS ?range) {
             ?s ?p ?o FILTER(STRSTARTS(STR(?p), STR(sd:)))
             OPTIONAL { ?s a ?domain } OPTIONAL { ?o a ?type } }"""
    )
    for row in rows:
        name, domain, kind = (term.value.removeprefix(SD) for term in row)
        assert domain == schema[name][0]
        assert kind in schema[name][1] if schema[name][1] else isinstance(row[2], NamedNode)
    assert not description("ASK { ?d a sd:Dataset FILTER NOT EXISTS { ?d sd:defaultGraph [] } }")
    assert not description("ASK { ?g a sd:NamedGraph FILTER NOT EXISTS { ?g sd:name [] } }")


def test_the_service_description_lists_the_functions(description):
    listed = description("SELECT ?f { [] sd:extensionFunction|sd:extensionAggregate ?f }")
    names = {row[0].value.partition("#")[2] for row in listed}
    assert {"among", "search", "score", "evidence", "weakMatch"} <= names
