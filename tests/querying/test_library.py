import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyoxigraph import Literal, Store

from rageear.errors import InputError, QueryError
from rageear.querying import library


def table(rows):
    return [[term and term.value for term in row] for row in rows]


@pytest.mark.parametrize("query", library._queries().values(), ids=lambda query: query.name)
def test_every_file_says_what_it_answers_and_runs_as_it_is(demo, query):
    assert query.source.startswith("# ")
    assert demo.query(query.source).variables


@given(st.text(st.characters(codec="utf-8") | st.sampled_from("\"'\\{}#\n")))
def test_a_bound_value_stays_a_value(text):
    query = library.bind('SELECT * { VALUES ?a { "}" } VALUES ?b { 1 } }', {"a": [Literal(text)]})

    assert table(Store().query(query)) == [[text, "1"]]


@pytest.mark.parametrize("braces", ["{}", "{ }", "{\n  }", " { # none yet\n}"])
def test_a_slot_is_filled_however_it_is_spelt(monkeypatch, braces):
    monkeypatch.setattr(library, "text", lambda *_: f"SELECT * {{ service rgq:part{braces} }}")

    assert table(Store().query(library.fill("any", {"part": "BIND(1 AS ?one)"}))) == [["1"]]


def test_a_slot_that_a_query_lacks_is_an_error():
    with pytest.raises(LookupError, match="no SERVICE rgq:constraints"):
        library.fill("on-offer", {"constraints": ""})
    with pytest.raises(LookupError, match=r"no VALUES \?bound"):
        library.fill("has-value", bound=[Literal(1)])


def test_an_included_query_takes_values(demo):
    rows = demo.query("""
        SELECT ?code WHERE { SERVICE rgq:taken { VALUES ?student { "S4" } } ?course rg:code ?code }
        ORDER BY ?code""")

    assert table(rows) == [["EC101"], ["HI150"], ["ST125"]]


@pytest.mark.parametrize(
    ("service", "message"),
    [
        ("rgq:eligble { }", 'Did you mean "eligible"'),
        ('rgq:eligible { VALUES ?studnet { "S1" } }', 'Did you mean "student"'),
        ("rgq:eligible { ?s ?p ?o }", "only VALUES"),
    ],
)
def test_a_wrong_inclusion_is_an_error(demo, service, message):
    with pytest.raises(QueryError, match=message):
        demo.query(f"SELECT * {{ SERVICE {service} }}")


def test_why_not_names_the_missing_grade(demo):
    assert table(demo.query("why-not", student="S3", code="ai410")) == [
        ["prerequisite", "AI410", "1", "AI301 (grade 24)", None]
    ]
    assert demo.query("why-not", student="S3", code="AI420") == []


def test_credits_needed_counts_a_pass_once_though_the_plan_lists_both_its_numbers(university):
    university.update(
        "INSERT DATA { <plan/DS> rg:hasEntry [ a rg:PlanEntry ; rg:entryCourse <course/CS100> ] }"
    )

    compulsory = table(university.query("credits-needed", student="S2"))[0]

    assert compulsory[:6] == ["DS", "Compulsory", "34.5", "19.5", "7.5", "15"]


def test_unlocks_follows_chains(demo):
    assert [(code, direct) for code, _, direct in table(demo.query("unlocks", code="MA110"))] == [
        ("AI301", "true"),
        ("AI410", "false"),
        ("AI420", "false"),
    ]


def test_lessons_without_transcripts(university):
    university.update("""INSERT { ?course rg:hasLesson [ a rg:Lesson ; rdfs:label "Lab" ] }
                         WHERE { ?course rg:code "CS101" }""")

    assert [row[:3] for row in table(university.query("lessons-without-transcripts"))] == [
        ["CS101", None, "Lab"]
    ]


def test_the_one_request_recommendation_agrees_with_recommend(demo):
    rows = demo.query("recommend-for-student", student="S3", question="graphs of linked data")
    answer = demo.recommend("graphs of linked data", student="S3", method="ragear")

    assert [row["code"].value for row in rows] == [course.code for course in answer] != []


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("eligibility", {}, "takes student="),
        ("eligibility", {"student": "nobody"}, "no student"),
        ("unlocks", {"code": "CS10"}, "CS101"),
        ("unlock", {}, 'Did you mean "unlocks"'),
    ],
)
def test_a_named_query_checks_its_parameters(demo, name, arguments, message):
    with pytest.raises(InputError, match=message):
        demo.query(name, **arguments)
