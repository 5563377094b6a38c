import pytest
from bs4 import BeautifulSoup

from rageear.querying import library

from .helpers import LEARNING, texts, words


@pytest.fixture
def run(client):
    def post(query, status=200):
        response = client.post("/console", data={"query": query})
        assert response.status_code == status
        return BeautifulSoup(response.text, "html.parser")

    return post


def opened(page):
    return page.textarea.string.removeprefix("\n")


def test_show_the_sparql_opens_the_very_query(visit, run, campus):
    options = {"level": "Bachelor", "passed": "CS101"}
    link = visit("/", q=LEARNING, **options).find("a", string="Show the SPARQL")
    query, answer = opened(visit(link["href"])), campus.recommend(LEARNING, **options)
    assert query == answer.query
    assert f"<{answer[0].iri}>" in texts(run(query).select("tr")[1], "td")


def test_the_first_query_finds_courses(visit, run):
    page = run(opened(visit("/console")))
    assert texts(page, "th") == ["code", "title", "score"]
    assert texts(page, "#results h2") == ["5 rows"]


def test_every_query_of_the_library_is_offered_and_runs(visit, run, sign_in):
    sign_in()
    links = visit("/console").select(".console nav a")
    assert [words(link) for link in links] == [query.name for query in library.for_stewards()]
    for link in links:
        assert run(opened(visit(link["href"]))).select("th"), words(link)


def test_the_form_shows_booleans_and_triples(run):
    assert texts(run("ASK { [] rg:code 'CS101' }"), "td") == ["true"]
    assert texts(run("CONSTRUCT { rg:a rg:b '<b>' } {}"), "td") == ["rg:a", "rg:b", "<b>"]


def test_a_long_result_says_that_it_is_cut(run):
    page = run("SELECT ?p { ?s ?p ?o }")
    assert texts(page, "#results h2") == ["The first 1,000 rows"]


def test_a_mistake_keeps_the_query(run):
    page = run("SELECT ?a WHERE {", 400)
    assert opened(page) == "SELECT ?a WHERE {"
    assert page.select("[role=alert]")


def test_students_are_seen_only_after_signing_in(client, run, sign_in):
    query = "ASK { [] a rg:Student }"

    def answers():
        editor = client.post("/console/results", data={"query": query})
        assert "no-store" in editor.headers["Cache-Control"]
        return texts(run(query), "td"), editor.json["boolean"]

    assert answers() == (["false"], False)
    sign_in()
    assert answers() == (["true"], True)
