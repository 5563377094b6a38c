import pytest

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
    client.post("/adviser/sign-out")
    public = words(visit("/data-health"))
    assert "report 4 findings" in public
    for secret in ("S1", "Demo Student", "No results yet", "A long name"):
        assert secret not in public


@pytest.mark.usefixtures("no_workers")
@pytest.mark.parametrize("fails", [False, True])
def test_callers_cannot_make_it_validate_again(visit, monkeypatch, fails):
    calls = []

    def validate(_, *, private):
        calls.append(private)
        if fails:
            raise Refusal(504, "It took too long.")
        return health.Listing([], 0)

    monkeypatch.setattr(health, "_validations", health.Validations())
    monkeypatch.setattr(health, "_validate", validate)
    for _ in range(3):
        assert ("It took too long." in words(visit("/data-health"))) == fails
    assert calls == [False]


def test_a_new_version_is_validated_anew():
    validations = health.Validations()
    found = [
        validations.of(version, lambda n=n: n, private=False).result()
        for n, version in enumerate("aab")
    ]
    assert found == [0, 0, 2]
