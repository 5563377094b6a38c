"""Every interface reads a course's facts from one place, and the printed query is the real one."""

import json

import pytest

from rageear.errors import InputError, InvalidData
from rageear.querying import library

from ..endpoint.servers import STEWARD, running

QUESTION = "neural networks and deep learning"


def test_a_course_with_several_labels_has_one_title(university):
    university.update('INSERT DATA { <course/AI301> rdfs:label "Apprendimento"@it, "Zeta"@en }')
    title = university.catalogue().course("AI301").title

    (recommended,) = [c for c in university.recommend(QUESTION) if c.code == "AI301"]
    (blocked,) = [c for c in university.recommend(QUESTION, passed=[]).blocked if c.code == "AI301"]
    rows = university.query("eligibility", student="S2")
    assert recommended.title == blocked.title == title
    assert [row["title"].value for row in rows if row["code"].value == "AI301"] == [title]


def test_two_plans_cannot_share_an_id(university):
    with pytest.raises(InvalidData, match="cannot share an id"):
        university.update('INSERT DATA { <urn:p> a rg:StudyPlan ; rg:planId "DS" }')


def test_a_level_may_have_a_language(university):
    university.update('INSERT DATA { <course/HI150> rg:level "Magistrale"@it }')
    assert [c.code for c in university.recommend("Rome", level="magistrale")] == ["HI150"]


def test_a_students_standing_is_within_the_apis_reach(demo):
    catalogue = demo.catalogue()
    student = catalogue.student("S2")
    eligible = {row["code"].value for row in demo.query("eligibility", student="S2")}
    passed = [result.course for result in student.results if result.status == "passed"]

    assert student.earned == sum(course.credits or 0 for course in passed) > 0
    assert {student.standing[catalogue.course(code).iri] for code in eligible} == {"open"}
    assert student.plans == [catalogue.plan(student.plans[0].id.lower())]
    with pytest.raises(InputError, match="no student"):
        catalogue.student("S99")


def test_a_slot_that_a_query_lacks_is_an_error():
    with pytest.raises(LookupError, match="rgq:constraint "):
        library.fill("scope", {"constraint": "?course rg:credits 3"})


@pytest.fixture(scope="module")
def server(demo):
    with running(demo.versions.root, workers=1) as server:
        yield server


@pytest.mark.parametrize(
    "options",
    [
        [],
        ["--max-credits", "3", "--method", "ragear"],
        ["--discipline", "Computing", "--level", "Bachelor", "--language", "en", "--top", "2"],
        ["--student", "S2"],
        ["--student", "S1", "--outside-plan", "--passed", "MA110"],
        ["--passed", "", "--passages", "0"],
    ],
    ids=" ".join,
)
def test_the_printed_query_gives_the_same_answer_at_the_endpoint(demo, server, command, options):
    printed = command(demo, "recommend", QUESTION, *options, "--show-query", "--format=json")
    answer = json.loads(printed.stdout)
    response = server.query(answer["query"], STEWARD)
    assert response.ok, response.text

    rows = [{k: v["value"] for k, v in r.items()} for r in response.json()["results"]["bindings"]]
    expected = [
        (course["code"], pytest.approx(course["score"]), passage.get("text"))
        for course in answer["recommendations"]
        for passage in course["evidence"] or [{}]
    ]
    assert [(r["code"], float(r["score"]), r.get("text")) for r in rows] == expected != []
