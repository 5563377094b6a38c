"""Nesting that doubles Oxigraph's time at each level is made harmless, or refused."""

import pytest

from rageear.errors import LimitError, QueryError
from rageear.querying import guard

from ..stores import python

EXPRESSIONS = [
    "SUBSTR(@, 1)",
    "regex (@, 'a')",
    "GROUP_CONCAT(@)",
    "rgf:among(@)",
    "!(@)",
    "!STR(@)",
    "(@ IN (1, 2))",
    "(STR(@) NOT IN (1, 2))",
    "EXISTS { FILTERREPLACE(@, 'a', 'b') }",
    "EXISTS { FILTER xsd:boolean(@) }",
    "EXISTS { SELECT (COUNT(*) AS ?n) { FILTER(@) } }",
    "EXISTS { SELECT ?x { ?x ?p ?o FILTER(@) } GROUP BY ?x }",
]


def nested(form, depth, core="?x"):
    for _ in range(depth):
        core = form.replace("@", core)
    return core


@pytest.mark.parametrize("form", EXPRESSIONS)
def test_what_doubles_at_each_level_works_at_ordinary_depths_and_is_refused_beyond(form):
    assert guard.check_query(f"SELECT ({nested(form, 8, '1')} AS ?y) {{}}")
    with pytest.raises(LimitError, match=r"doubles.*RAGEEAR_MAX_SPARQL_REREADS"):
        guard.check_query(f"SELECT ({nested(form, 18, '1')} AS ?y) {{}}")


@pytest.mark.parametrize(
    "expression",
    [
        f"1<{nested('REPLACE(@,?a,?b)', 18)}&&1>1",
        nested("SUBSTR(@, 1)", 9, repr("a" * 100_000)),
        nested("SUBSTR(@, 1)", 9, f"1 #{'a' * 100_000}\n"),
    ],
    ids=["what looks like an IRI", "a long string", "a long comment"],
)
def test_the_work_cannot_be_hidden_in_one_token(expression):
    with pytest.raises(LimitError, match="RAGEEAR_MAX_SPARQL_REREADS"):
        guard.check_update(f"INSERT {{}} WHERE {{ FILTER({expression}) }}")


@pytest.mark.parametrize("form", ["xsd:string(@)", "IF(?x != 1, 2, @)", "(?x IN (1, @))"])
def test_what_does_not_double_may_nest_deeply(form):
    assert guard.check_query(f"ASK {{ ?s ?p ?x FILTER({nested(form, 40)}) }}")


def test_long_values_may_stand_in_a_grouped_sub_select(monkeypatch):
    monkeypatch.setenv("RAGEEAR_MAX_SPARQL_REREADS", "0")
    assert guard.check_query(
        f"ASK {{ SELECT (SUM(?x) AS ?n) {{ VALUES ?x {{ {'1 ' * 9_000} }} }} }}"
    )


def test_replace_nests_as_deeply_as_brackets_may(university):
    """In a process with a limit on its work, since doubling sixty times would never end."""
    program = """
import resource, sys, rageear
from rageear.errors import QueryError
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
university, deep = rageear.open(sys.argv[1]), sys.argv[2]
print(university.query(f"SELECT ({deep} AS ?y) {{ BIND('from a load' AS ?x) }}")[0][0].value)
university.update(f"INSERT {{ <urn:a> <urn:b> ?y }} WHERE {{ BIND('a' AS ?x) BIND({deep} AS ?y) }}")
print(university.query("SELECT * { <urn:a> <urn:b> ?y }")[0][0].value)
for mistake in ("?x %", "REPLACE(?x)", "rgf:among(1, 2)", "(?x"):
    try:
        university.query(f"SELECT ({deep.replace('?x', mistake)} AS ?y) {{}}")
    except QueryError:
        print("refused")
"""
    deep = nested("replace (REPLACE(@, 'A', 'b', 'i'), 'bb*', 'ac')", 30)
    grown = "a" + "c" * 30
    assert python(program, university.versions.root, deep).splitlines() == [
        f"from {grown} lo{grown}d",
        grown,
        *["refused"] * 4,
    ]


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("REPLACE('aA.', 'a', CONCAT('(', ','))", "(,A."),
        ("REPLACE('a\\nb', '^b|a.', 'x' # ), \n)", "a\nb"),
        ("REPLACE(STR(<urn:REPLACE(a,b,c)>), 'urn:', '')", "REPLACE(a,b,c)"),
        ("REPLACE(IF(1<(2)&&2>1, 'a', 'b'), 'a', 'REPLACE(a,b,c)')", "REPLACE(a,b,c)"),
    ],
)
def test_replace_means_what_it_did(demo, expression, expected):
    assert demo.query(f"SELECT ({expression} AS ?y) {{}}")[0]["y"].value == expected


def test_a_mistake_in_a_replace_is_told_in_the_callers_words():
    with pytest.raises(QueryError, match=r'1:2\d, which follows "ASK { FILTER\(REPLACE\(\?x'):
        guard.check_query("ASK { FILTER(REPLACE(?x %, 'a', 'b')) }")
    with pytest.raises(QueryError, match="3 or 4 arguments, but one in line 2 has 2"):
        guard.check_query("ASK {\n FILTER(REPLACE(?x, 'a')) }")
