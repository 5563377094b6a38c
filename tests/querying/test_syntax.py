import pytest

from rageear.errors import QueryError
from rageear.querying.guard import check_query, check_update


def message(check, text):
    with pytest.raises(QueryError) as caught:
        check(text)
    return str(caught.value).partition("not valid SPARQL: ")[2]


@pytest.mark.parametrize(
    ("check", "text"),
    [
        (check_query, "PREFIX x: <urn:> ASK { _:a x:b 'z:c' ; rg:code foo:bar }"),
        (check_update, "INSERT DATA { <urn:a> foo:bar 1 }"),
    ],
)
def test_an_undeclared_prefix_is_named(check, text):
    assert message(check, text) == 'the prefix "foo:" is not declared.'


def test_the_place_is_quoted():
    assert message(check_query, "SELECT * {\n  ?a ?b }") == (
        'error at or just before 2:10, which follows "SELECT * { ?a ?b }".'
    )


@pytest.mark.parametrize("prologue", ["", "BASE <urn:> ", "BASE <urn:>\n"])
def test_the_place_in_an_update_is_in_the_users_own_text(prologue):
    text = prologue + "CLEAR NOTHING AT ALL, THANK YOU VERY MUCH INDEED"

    assert "CLEAR NOT" in (said := message(check_update, text))
    assert "THANK" not in said


def test_oxigraphs_own_reason_is_kept():
    said = message(check_query, "SELECT ?a (COUNT(*) AS ?n) { ?a ?b ?c }")

    assert said.endswith("The SELECT contains a variable that is unbound.")
