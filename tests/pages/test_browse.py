import json
from urllib.parse import quote

import pytest
from bs4 import BeautifulSoup

import rageear
from rageear.endpoint import create_app

from .helpers import BEES, texts, words

AWKWARD_PAGES = [
    "/",
    f"/?q={BEES}&level=<i id=injected>",
    '/?q="><b id=injected>&level=<i id=injected>&beginner=1',
    "/?q=a&discipline=<b id=injected>",
    "/catalogue",
    "/course/X1",
    "/lesson/X1/1",
    "/resource?iri=javascript:alert(1)",
    "/console?query=</textarea><b id=injected>",
    "/console?example=<b id=injected>",
    "/data-health",
    '/adviser?next="><b id=injected>',
]


@pytest.mark.parametrize("address", AWKWARD_PAGES)
def test_markup_stays_text_and_no_link_runs_a_script(client, address):
    response = client.get(address)
    page = BeautifulSoup(response.text, "html.parser")
    assert response.status_code < 500
    assert not page.select("#injected")
    assert all(
        link["href"].startswith(("/", "#", "?", "https://")) for link in page.select("[href]")
    )
    policy = response.headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "script-src 'self'" in policy
    assert all(script.has_attr("src") for script in page.select("script:not([type*=json])"))


def test_a_course_lists_its_lessons_in_order(visit):
    lessons = texts(visit("/course/X1"), ".lessons li")
    assert lessons[1:] == ["Queens", "Swarms", "A visit to the apiary No transcript"]


def test_a_course_draws_its_prerequisites_and_states_its_rules(visit):
    page = visit("/course/AI301")
    drawn = set(texts(page, ".drawing .code"))
    assert drawn == {"AI301", "CS101", "MA110", "ST120", "ST125", "MA100"}
    assert len(page.select(".drawing .scroll .arrow.choice")) == 2
    assert "AI410 Deep Learning" in texts(page, ".details dd")
    assert texts(page, ".nested a .code") == ["ST120", "ST125"]
    assert "As written" in texts(page, ".details dt")


def test_a_course_describes_itself_in_schema_org(visit):
    data = json.loads(visit("/course/AI410").select_one("[type='application/ld+json']").string)
    assert (data["@type"], data["courseCode"], data["numberOfCredits"]) == ("Course", "AI410", 7.5)
    assert data["coursePrerequisites"] == ["AI301 (grade 24 or better)"]
    assert len(data["hasPart"]) == 4
    awkward = json.loads(visit("/course/X1").select_one("[type='application/ld+json']").string)
    assert "</script>" in awkward["name"]
    assert "url" not in awkward


def test_a_lesson_has_a_timed_transcript_and_neighbours(visit):
    page = visit("/lesson/X1/3")
    assert texts(page, ".transcript .watch") == ["Watch the lesson from 1:01:40"]
    assert texts(page, ".neighbours a") == ["Queens", "A visit to the apiary"]


def test_a_chunk_is_marked_in_its_lesson(visit, campus):
    ((text,),) = campus.query("SELECT ?text { <chunk/AI301/1/2> rg:text ?text }")
    assert texts(visit("/chunk/AI301/1/2"), "#passage p") == [text.value]


def test_a_plan_shows_its_parts_and_their_bounds(visit):
    page = visit("/plan/DS")
    assert texts(page, "h2") == [
        "Compulsory",
        "Advanced Artificial Intelligence",
        "Data and Society",
    ]
    assert texts(page.select_one(".part"), ".code") == ["CS101", "MA110", "CS201", "ST120", "AI301"]
    assert "choose 6 to 13.5 credits" in words(page)


def test_a_discipline_includes_the_narrower_ones(visit):
    assert texts(visit("/discipline/mathematics"), ".rows .code") == ["MA110", "ST120", "ST125"]


def test_every_link_from_the_catalogue_down_leads_somewhere(visit):
    courses = visit("/catalogue").select("main a[href^='/']")
    assert len(courses) > 21
    for link in courses:
        visit(link["href"])
    (nameless,) = visit(f"/resource?iri={quote('javascript:alert(1)')}").select(".lessons a")
    assert texts(visit(nameless["href"]), "h1") == ["A lesson with no IRI"]


def test_any_other_resource_shows_its_statements(visit):
    assert "rg:atLeast" in texts(visit("/requirement/AI410/1"), "dt")


@pytest.mark.parametrize(
    "address",
    ["/course/NONE", "/student/S2", "/resource?iri=http://localhost:8000/student/S2", "/resource"],
)
def test_what_is_unknown_or_private_is_not_found(visit, address):
    assert texts(visit(address, 404), "h1") == ["Not found"]


def test_the_reference_defines_core_terms_and_the_stewards_own(visit):
    page = visit("/ontology")
    assert "A lesson of a course." in words(page.find(id="hasLesson"))
    seminar = words(page.find(id="https://example.edu/terms#Seminar"))
    assert "A course taught around a table." in seminar
    assert 'owl:hasValue "Master"' in seminar


@pytest.mark.parametrize("address", [f"/?q={BEES}&level=Master", "/course/AI410", "/console"])
def test_links_keep_to_a_proxys_prefix(client, address):
    response = client.get(address, headers={"X-Forwarded-Prefix": "/courses"})
    page = BeautifulSoup(response.text, "html.parser")
    targets = [e[name] for name in ("href", "src", "action") for e in page.select(f"[{name}^='/']")]
    assert len(targets) > 10
    assert all(target.startswith("/courses/") for target in targets)


def test_a_store_with_no_courses_has_pages_too(tmp_path):
    university = rageear.open(tmp_path / "store")
    university.update('INSERT DATA { <urn:a> rdfs:label "nothing" }')
    app = create_app(tmp_path / "store", workers=1)
    try:
        for address in ("/", "/?q=anything", "/catalogue", "/console", "/data-health"):
            assert app.test_client().get(address).status_code == 200, address
    finally:
        app.extensions["rageear"].close()
