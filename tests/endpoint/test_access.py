"""Who reads student records, who writes, and what the log keeps."""

import base64

import pytest

from rageear.endpoint import create_app
from rageear.errors import InputError
from rageear.rdf.vocabulary import PREFIXES

from ..mock_host import mock_host
from .servers import ADVISER, ADVISER_TOKEN, STEWARD, TOKEN

BASIC = {"Authorization": "Basic " + base64.b64encode(f"anyone:{TOKEN}".encode()).decode()}
PRIVATE = "https://w3id.org/rageear/graph/private"
SECRETS = ("Demo Student", "student/S", "result/S")
INSERT = "INSERT DATA { <urn:forged> <urn:p> 1 }"
ROUTES_TO_STUDENTS = [
    ("/sparql", {"query": "SELECT * { ?s rg:studentId ?id ; ?p ?o }"}),
    ("/sparql", {"query": "SELECT * { GRAPH ?g { ?s rg:followsPlan ?plan } }"}),
    ("/sparql", {"query": "SELECT * { GRAPH rgg:private { ?s ?p ?o } }"}),
    ("/sparql", {"query": "SELECT * FROM rgg:private { ?s ?p ?o }"}),
    ("/sparql", {"query": "SELECT * FROM NAMED rgg:private { GRAPH ?g { ?s ?p ?o } }"}),
    ("/sparql", {"query": "SELECT * { ?s ?p ?o }", "default-graph-uri": PRIVATE}),
    ("/sparql", {"query": "SELECT * { GRAPH ?g { ?s ?p ?o } }", "named-graph-uri": PRIVATE}),
    ("/sparql", {"query": "SELECT * { <course/CS100> ^rg:resultCourse/^rg:hasResult* ?who }"}),
    ("/sparql", {"query": "DESCRIBE <student/S2>"}),
    ("/sparql", {"query": "CONSTRUCT WHERE { ?s ?p <plan/DS> }"}),
    ("/store", {"graph": PRIVATE}),
    ("/student/S2", {}),
    ("/plan/DS", {}),
    ("/course/CS100", {}),
]


def tells(response):
    return any(secret in response.text for secret in SECRETS)


@pytest.mark.parametrize(("path", "parameters"), ROUTES_TO_STUDENTS)
def test_a_route_to_students_opens_only_with_a_token(server, path, parameters):
    assert not tells(server.get(path, **parameters))
    assert not tells(server.get(path, {"Cookie": f"token={TOKEN}"}, **parameters))
    assert not tells(server.get(path, BASIC | {"Sec-Fetch-Site": "cross-site"}, **parameters))
    for headers in (ADVISER, STEWARD, BASIC):
        response = server.get(path, headers, **parameters)
        assert tells(response)
        assert response.headers["Cache-Control"] == "private, no-store"
        assert "Access-Control-Allow-Origin" not in response.headers


def test_the_public_cannot_tell_a_store_with_students_from_one_without(server, serve, university):
    university.update("DROP GRAPH rgg:private")
    without = serve(university)
    everything = "SELECT * { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } UNION { GRAPH ?g {} } }"
    for path, parameters in [
        *ROUTES_TO_STUDENTS,
        ("/sparql", {"query": everything}),
        ("/sparql", {"query": "SELECT * FROM rgg:ledger { ?s ?p ?o }"}),
        ("/sparql", {"query": "SELECT * { SERVICE rgq:eligibility { VALUES ?student { 'S2' } } }"}),
        ("/sparql", {"query": "SELECT (rgf:similarity('a', <student/S2>) AS ?x) {}"}),
        ("/sparql", {}),
        ("/store", {"default": ""}),
        ("/store", {"graph": "https://w3id.org/rageear/graph/ledger"}),
        ("/.well-known/void", {}),
        ("/recommend", {"q": "statistics", "student": "S2"}),
        ("/recommend", {"q": "statistics", "passed": "CS100"}),
    ]:
        seen = []
        for one in (server, without):
            accept = {"Accept": "text/csv, application/n-triples"}
            response = one.get(path, accept, **parameters)
            lines = response.text.replace(one.url, "").splitlines()
            seen.append((response.status_code, {line for line in lines if "/modified" not in line}))
        assert seen[0] == seen[1], (path, parameters)


def test_what_is_inferred_about_a_student_is_private_too(serve, university, folder):
    axiom = f"<{PREFIXES['rg']}Student> <{PREFIXES['rdfs']}subClassOf> <urn:Person> ."
    university.import_files(folder({"people.ttl": axiom}))
    server = serve(university, workers=1)
    query = "SELECT * { { ?who a <urn:Person> } UNION { GRAPH ?g { ?who a <urn:Person> } } }"
    assert tells(server.query(query, ADVISER))
    assert not tells(server.query(query))
    assert "urn:Person" not in server.get("/.well-known/void", ADVISER).text


def test_a_students_recommendation_needs_a_token(server, demo):
    refused = server.get("/recommend", q="statistics", student="S2")
    assert (refused.status_code, "Bearer" in refused.headers["WWW-Authenticate"]) == (401, True)
    answer = server.get("/recommend", ADVISER, q="statistics", student="S2").json()
    expected = demo.recommend("statistics", student="S2")
    assert [c["code"] for c in answer["recommendations"]] == [c.code for c in expected]


def test_a_public_tag_does_not_stand_for_a_private_answer(server):
    tag = server.get("/plan/DS").headers["ETag"]
    assert tells(server.get("/plan/DS", ADVISER | {"If-None-Match": tag}))


@pytest.mark.parametrize(
    "header", ["Bearer wrong", "Bearer ", "Basic !!", "Basic Og==", "é", TOKEN]
)
def test_a_wrong_token_is_refused_and_not_taken_for_the_public(server, header):
    assert server.query("ASK {}", {"Authorization": header}).status_code == 401


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 401),
        (ADVISER, 403),
        (BASIC | {"Origin": "https://other.example"}, 403),
        (BASIC | {"Origin": "null"}, 403),
        (BASIC | {"Sec-Fetch-Site": "cross-site"}, 403),
        (BASIC | {"Sec-Fetch-Site": "same-site"}, 403),
    ],
)
def test_only_the_steward_writes_and_never_through_another_sites_page(writable, headers, status):
    assert writable.update(INSERT, headers).status_code == status
    for method in ("PUT", "POST", "DELETE"):
        upload = {
            "headers": headers | {"Content-Type": "text/turtle"},
            "data": "<urn:forged> a [].",
        }
        assert writable.request(method, "/store?default", **upload).status_code == status
    assert not writable.ask("<urn:forged> ?p ?o")


def test_the_servers_own_page_may_write(writable):
    for number, own in enumerate([{"Origin": writable.url}, {"Sec-Fetch-Site": "same-origin"}]):
        writable.update(f"INSERT DATA {{ <urn:own> <urn:p> {number} }}", BASIC | own)
    assert writable.ask("<urn:own> <urn:p> 0, 1")


def test_other_sites_may_read_but_not_send_a_token(server):
    origin = {"Origin": "https://other.example"}
    assert server.query("ASK {}", origin).headers["Access-Control-Allow-Origin"] == "*"
    assert server.query("ASK {", origin).headers["Access-Control-Allow-Origin"] == "*"
    allowed = server.request("OPTIONS", "/sparql", headers=origin).headers
    assert "Content-Type" in allowed["Access-Control-Allow-Headers"]
    assert "Authorization" not in allowed["Access-Control-Allow-Headers"]
    assert "Access-Control-Allow-Credentials" not in allowed


def test_with_no_token_set_nothing_opens(serve, demo):
    server = serve(demo, token="", adviser_token="", workers=1)
    for headers in ({}, {"Authorization": "Bearer "}, {"Authorization": "Basic Og=="}, STEWARD):
        assert server.update(INSERT, headers).status_code == 403
        assert server.get("/recommend", headers, q="a", student="S2").status_code == 403
        assert not server.ask("?student rg:studentId ?id", headers)
    assert "SPARQL11Update" not in server.get("/sparql").text


def test_one_token_for_both_roles_stops_the_start(demo, monkeypatch):
    monkeypatch.setenv("RAGEEAR_TOKEN", "same")
    monkeypatch.setenv("RAGEEAR_ADVISER_TOKEN", "same")
    with pytest.raises(InputError, match="let advisers write"):
        create_app(demo.versions.root)


def test_the_log_holds_no_question_token_or_student(server):
    before = len(server.log.read_text())
    server.get("/recommend", ADVISER, q="hush-hush", student="S3")
    server.get("/recommend", ADVISER, q="hush-hush", student="S3x")
    server.get("/student/S3", STEWARD)
    server.request("PUT", "/student/S3")
    server.query("ASK { 'hush-hush")
    log = server.log.read_text()[before:]
    assert "GET /recommend 200 adviser" in log
    assert len(log.splitlines()) == 5
    assert not any(secret in log for secret in ("hush", "S3", TOKEN, ADVISER_TOKEN))


def test_the_server_fetches_nothing_that_a_caller_names(writable):
    with mock_host() as mock:
        url = f"{mock.url}/sparql"
        service = f"SERVICE <{url}> {{ ?s ?p ?o }}"
        assert writable.query(f"ASK {{ {service} }}").status_code == 403
        assert writable.update(f"INSERT {{ ?s ?p ?o }} WHERE {{ {service} }}").status_code == 403
        assert writable.update(f"LOAD <{url}>").status_code == 403
        assert not writable.query(f"ASK FROM <{url}> {{ ?s ?p ?o }}").json()["boolean"]
        assert writable.get("/store", graph=url).status_code == 404
        shape = f"""<urn:shape> a sh:NodeShape ; sh:targetNode <urn:a> ;
            sh:sparql [ sh:select "SELECT $this {{ {service} }}" ] ."""
        for media_type, document in [
            ("application/ld+json", f'{{"@context": "{url}", "a": 1}}'),
            ("application/rdf+xml", f'<!DOCTYPE a [<!ENTITY b SYSTEM "{url}">]><a>&b;</a>'),
            ("text/turtle", f"<urn:a> <http://www.w3.org/2002/07/owl#imports> <{url}> ."),
            ("text/turtle", f"PREFIX sh: <http://www.w3.org/ns/shacl#> {shape}"),
        ]:
            headers = STEWARD | {"Content-Type": media_type}
            response = writable.request("POST", "/store?default", headers=headers, data=document)
            assert response.status_code in {400, 422}, document
    assert mock.fetched == []
