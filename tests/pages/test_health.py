import pytest

from rageear.endpoint.background import Background
from rageear.endpoint.pages import health
from rageear.endpoint.refusal import Refusal

from .helpers import texts, words


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    monkeypatch.setattr(health, "_PATIENCE_SECONDS", 120)


def test_it_lists_what_a_steward_should_look_at(visit, campus):
    page = visit("/data-health")
    assert "course X1, rg:creditsIt states no credits." in texts(page, ".findings p")
    assert "X1 A visit to the apiary" in texts(page, ".rows li")
    assert texts(page, "td")[:2] == ["MA100", "ST120"]
    assert campus.status().model in words(page)
    assert len(page.select("time")) == 2


def test_findings_about_students_are_for_those_signed_in(visit, client, sign_in):
    sign_in()
    private = words(visit("/data-health"))
    assert "student S1" in private
    assert "Demo Student Two" in private
    client.post("/sign-out")
    public = words(visit("/data-health"))
    assert "report 4 findings" in public
    for secret in ("S1", "Demo Student", "No results yet", "A long name"):
        assert secret not in public


def test_callers_cannot_make_it_validate_again(visit, app, monkeypatch):
    pool, jobs = app.extensions["rageear"].pool, []
    run = pool.run
    monkeypatch.setattr(pool, "run", lambda job, *rest: jobs.append(str(job)) or run(job, *rest))
    monkeypatch.setattr(app.extensions["rageear"].background, "_latest", {})
    for _ in range(3):
        visit("/data-health")
    assert sum("_validate" in job for job in jobs) == 1


def test_a_failure_is_not_tried_again_at_once():
    background, calls = Background(), []

    def fail():
        calls.append(1)
        raise Refusal(504, "It took too long.")

    for _ in range(3):
        with pytest.raises(Refusal):
            background.result("validate", "a", fail).result()
    assert calls == [1]


def test_a_new_version_is_validated_anew():
    background = Background()
    found = [
        background.result("validate", version, lambda n=n: n).result()
        for n, version in enumerate("aab")
    ]
    assert found == [0, 0, 2]


def test_it_lists_the_rules_in_doubt(visit, university, folder, monkeypatch):
    table = "code,title,prerequisites\nEN210,Climate,CS101 and MA110 or <ST120>"
    university.import_files(folder({"courses.csv": table}))
    snapshot = university.snapshot()
    monkeypatch.setattr(health.context, "read", lambda job: job(snapshot))
    code, wording = texts(visit("/data-health"), "td")[:2]
    assert code == "EN210"
    assert wording.startswith('CS101 and MA110 or <ST120>It mixes "and" with "or"')
