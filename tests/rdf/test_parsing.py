"""RDF from outside can neither fetch nor exhaust anything."""

import json

import pytest
from pyoxigraph import RdfFormat

from rageear.errors import InputError, LimitError
from rageear.rdf.parsing import parse_rdf

from ..mock_host import mock_host


def xml(entities, value):
    return f"""<!DOCTYPE r [{entities}]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:u="urn:u:">
<rdf:Description rdf:about="urn:a"><u:p>{value}</u:p></rdf:Description></rdf:RDF>""".encode()


def test_a_plain_entity_is_read_as_protege_writes_it():
    (quad,) = parse_rdf(xml('<!ENTITY a "text">', "&a;"), RdfFormat.RDF_XML, None)
    assert quad.object.value == "text"


@pytest.mark.parametrize("second", ['<!ENTITY b "&a;&a;">', '<!ENTITYb "&a;&a;">'])
def test_an_entity_built_of_others_is_refused(second):
    with pytest.raises(InputError, match="entity"):
        parse_rdf(xml(f'<!ENTITY a "text">{second}', "&b;"), RdfFormat.RDF_XML, None)


def test_remote_contexts_and_entities_are_not_fetched():
    with mock_host() as mock:
        for data, format in [
            (xml(f'<!ENTITY a SYSTEM "{mock.url}/a">', "&a;"), RdfFormat.RDF_XML),
            (json.dumps({"@context": f"{mock.url}/c", "a": 1}).encode(), RdfFormat.JSON_LD),
        ]:
            with pytest.raises(InputError):
                parse_rdf(data, format, None)
    assert mock.fetched == []


@pytest.mark.parametrize(
    ("text", "format"),
    [
        ('{"urn:p":' * 5_000 + "1" + "}" * 5_000, RdfFormat.JSON_LD),
        ("<a:s> <a:p> " + "<<( <a:s> <a:p> # >>\n" * 5_000, RdfFormat.TURTLE),
    ],
    ids=["JSON-LD", "Turtle"],
)
def test_deep_nesting_is_refused(text, format):
    with pytest.raises(LimitError, match="RAGEEAR_MAX_NESTING"):
        parse_rdf(text.encode(), format, None)


def test_a_lecture_on_streams_is_not_taken_for_nesting():
    text = "".join(f'<a:it\'s#{n}> <a:text> "cout << {n}", """say " <<""" .' for n in range(200))
    assert len(parse_rdf(text.encode(), RdfFormat.TURTLE, None)) == 400


def around(opening, closing):
    return lambda depth: f"<a:s> <a:p> {opening * depth} <a:o> {closing * depth} ."


def in_xml(depth):
    opening = """<rdf:Description u:a="/>" u:b='>'><!-- </a></a> --><u:p>"""
    nodes = f"{opening * depth}<![CDATA[</a>]]>{'</u:p></rdf:Description>' * depth}"
    return xml("", nodes).decode()


NESTINGS = {
    "blank nodes": (RdfFormat.TURTLE, around("[ <a:p> ", "]")),
    "collections": (RdfFormat.TURTLE, around("( ", ")")),
    "annotations": (RdfFormat.TURTLE, around("<a:o> {| <a:p> ", "|}")),
    "hidden closings": (RdfFormat.TURTLE, around("( ')' <a:)> # )\n", ")")),
    "TriG": (RdfFormat.TRIG, lambda depth: f"{{ {around('[ <a:p> ', ']')(depth - 1)} }}"),
    "formulas": (RdfFormat.N3, around("{ <a:s> <a:p> ", "}")),
    "N-Quads": (RdfFormat.N_QUADS, around("<<( <a:s> <a:p> ", ")>>")),
    "JSON-LD": (RdfFormat.JSON_LD, lambda depth: '{"a:p":' * depth + '"}"' + "}" * depth),
    "RDF/XML": (RdfFormat.RDF_XML, in_xml),
}


@pytest.mark.parametrize("kind", NESTINGS)
def test_each_syntax_nests_up_to_the_limit_and_no_further(kind):
    format, text = NESTINGS[kind]
    assert parse_rdf(text(100).encode(), format, None)
    for depth in (101, 5_000):
        with pytest.raises(LimitError, match="RAGEEAR_MAX_NESTING"):
            parse_rdf(text(depth).encode(), format, None)


def test_brackets_side_by_side_or_in_text_are_no_nesting():
    line = """<a:(> a:b\\( [ a:p ("[" '''(''' ) ] . # [\n"""
    turtle = "@prefix a: <a:> .\n" + line * 200
    assert len(parse_rdf(turtle.encode(), RdfFormat.TURTLE, None)) == 6 * 200
    properties = '<u:p rdf:resource="urn:b"/><u:p>a</u:p><u:p><![CDATA[<a>]]></u:p>' * 300
    document = xml("", f"<rdf:Description>{properties}</rdf:Description>")
    assert len(parse_rdf(document, RdfFormat.RDF_XML, None)) == 901
