"""An answer in XML is well-formed, or is refused with the reason."""

import pytest

from .servers import STEWARD

RDF_XML = {"Accept": "application/rdf+xml"}


@pytest.mark.parametrize(
    ("path", "parameters"),
    [
        ("/sparql", {"query": "SELECT * { <tabbed> ?p ?o }", "format": "xml"}),
        ("/sparql", {"query": "DESCRIBE <tabbed>"}),
        ("/store", {"graph": "urn:tabbed"}),
        ("/tabbed", {}),
        ("/recommend", {"q": "neural\vnetworks"}),
    ],
)
def test_a_character_that_xml_cannot_hold_is_not_acceptable(writable, path, parameters):
    writable.update('INSERT DATA { GRAPH <urn:tabbed> { <tabbed> <urn:says> "a\\u000Bb" } }')
    response = writable.get(path, RDF_XML, **parameters)
    assert (response.status_code, "U+000B" in response.text) == (406, True)


def test_a_report_that_xml_cannot_hold_comes_as_turtle(writable):
    update = 'INSERT DATA { <course/CS101> rg:credits "six\\u000B" }'
    response = writable.update(update, STEWARD | RDF_XML)
    assert response.status_code == 422
    assert response.headers["Content-Type"].startswith("text/turtle")
    assert "six\\u000B" in response.text
