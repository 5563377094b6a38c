"""The student records in an upload are private, and still belong to its graph."""

import pytest

from ..ingest.helpers import values
from .servers import STEWARD

TURTLE = STEWARD | {"Content-Type": "text/turtle"}
RESULT = """PREFIX rg: <https://w3id.org/rageear/ontology#>
<urn:z> a rg:ExternalCourse ; rg:code "Z1" .
<urn:ada> a rg:Student ; rg:hasResult %s .
%s a rg:Result ; rg:resultCourse <urn:z> ; rg:status "%s" ."""


@pytest.mark.parametrize("node", ["<urn:result>", "_:result"])
@pytest.mark.parametrize("graph", ["/store/exams", "/store?default"])
def test_a_later_put_or_delete_takes_the_records_of_the_earlier_put(empty, serve, graph, node):
    def send(method, data=None):
        response = server.request(method, graph, data=data, headers=TURTLE)
        assert response.ok, response.text
        return values(empty, "?result rg:status ?x")

    empty.update('INSERT DATA { <urn:bo> a rg:Student ; rg:studentId "written apart" }')
    server = serve(empty)

    assert send("PUT", RESULT % (node, node, "passed")) == ["passed"]
    assert send("PUT", RESULT % (node, node, "failed")) == ["failed"]
    assert "failed" not in server.get(graph).text
    assert send("PUT", server.get(graph, headers=STEWARD).content) == ["failed"]
    assert send("DELETE") == []
    assert values(empty, "?student a rg:Student ; rg:studentId ?x") == ["written apart"]


@pytest.mark.parametrize(
    ("graph", "address"),
    [("/store?default", "%s"), ("/store?graph=urn:addresses", "GRAPH <urn:addresses> { %s }")],
)
def test_putting_a_graph_back_publishes_no_blank_address(empty, serve, graph, address):
    street = address % '_:home <urn:street> "Qjxzvk" . <urn:hall> <urn:street> "Main"'
    empty.update(f"INSERT DATA {{ <student/S1> rg:studentId 'S1' ; <urn:home> _:home . {street} }}")
    server = serve(empty)

    whole = server.get(graph, headers=STEWARD).content
    assert server.request("PUT", graph, data=whole, headers=TURTLE).ok

    assert "Main" in (public := server.get(graph).text)
    assert "Qjxzvk" not in public
    assert values(empty, "<student/S1> <urn:home>/<urn:street> ?x") == ["Qjxzvk"]


@pytest.mark.parametrize("graph", ["/store/addresses", "/store?default"])
def test_an_upload_cannot_publish_a_student_who_was_forgotten(empty, serve, graph):
    empty.update('INSERT DATA { <urn:ada> a rg:Student ; rg:studentId "A1" }')
    server, address = serve(empty), '<urn:ada> <urn:street> "Qjxzvk" .'
    assert server.request("PUT", graph, data=address, headers=TURTLE).ok
    empty.close()
    empty.forget("A1")

    again = server.request("PUT", graph, data=address, headers=TURTLE)

    assert (again.status_code, "since been forgotten" in again.text) == (422, True)
    assert values(empty, "[] <urn:street> ?x") == []
