"""From groups and ids to roles, and the settings that cannot work."""

import pytest

from rageear.endpoint import create_app
from rageear.endpoint.caller import Caller, listed
from rageear.errors import InputError

URN = "urn:schac:personalUniqueCode:int:esi:example.edu:"


@pytest.fixture
def settings(monkeypatch):
    def apply(**values):
        for name, value in values.items():
            monkeypatch.setenv(f"RAGEEAR_{name.upper()}", value)

    return apply


@pytest.mark.parametrize(
    ("given", "ids", "groups", "expected"),
    [
        ({}, [], ["adviser", "steward"], ("member", None)),
        ({}, ["S2"], [], ("student", "S2")),
        ({}, ["S1", "S2"], [], ("member", None)),
        ({"student_groups": "enrolled"}, ["S2"], ["staff"], ("member", None)),
        ({"member_groups": "staff"}, ["S2"], ["alumni"], ("public", None)),
        ({"member_groups": "staff", "student_groups": "in"}, ["S2"], ["in"], ("student", "S2")),
        ({"adviser_groups": "a, b"}, ["S2"], ["b"], ("adviser", "S2")),
        ({"steward_groups": "cn=data,ou=g"}, [], ["ou=g", "cn=data"], ("member", None)),
        ({"steward_groups": "cn=data,ou=g"}, [], listed("x;cn=data,ou=g"), ("steward", None)),
        ({"student_pattern": f"{URN}(.+)"}, ["other", f"{URN}S2"], [], ("student", "S2")),
    ],
)
def test_groups_and_an_id_give_the_role(settings, given, ids, groups, expected):
    settings(**given)
    caller = Caller.of("user", "", ids, groups)
    assert (str(caller.role), caller.student) == expected


@pytest.mark.parametrize(
    ("given", "says"),
    [
        ({"oidc_issuer": "https://id.example"}, "needs RAGEEAR_OIDC_CLIENT_ID too"),
        (
            {"oidc_issuer": "http://id.example", "oidc_client_id": "a", "oidc_client_secret": "b"},
            "must begin with https",
        ),
        ({"user_header": "REMOTE_USER"}, "underscore"),
        ({"groups_header": "X-Groups"}, "without RAGEEAR_USER_HEADER"),
        ({"sign_out_url": "javascript:1"}, "web address or a path"),
        ({"student_pattern": "s[0-9]+"}, "needs one group"),
        ({"frame_ancestors": "*"}, "takes sites such as"),
    ],
)
def test_a_setting_that_cannot_work_stops_the_start(demo, settings, given, says):
    settings(**given)
    with pytest.raises(InputError, match=says):
        create_app(demo.versions.root)


def test_the_demos_roles_work_on_this_machine_and_on_nothing_but_the_demo(university, folder):
    app = create_app(university.versions.root, workers=1, demo_roles=True)
    client = app.test_client()
    assert client.post("/sign-in", data={"role": "adviser"}).status_code == 303
    assert client.get("/?student=S1").status_code == 200
    assert client.get("/?student=S1", headers={"X-Forwarded-For": "10.0.0.1"}).status_code == 403
    assert client.get("/?student=S1", environ_base={"REMOTE_ADDR": "10.0.0.1"}).status_code == 403

    university.import_files(folder({"students.csv": "id,name\nR1,Real Student"}))
    assert client.get("/?student=R1").status_code == 403
    assert client.post("/sign-in", data={"role": "adviser"}).status_code == 403
    app.extensions["rageear"].close()
    with pytest.raises(InputError, match="nothing but the demo"):
        create_app(university.versions.root, demo_roles=True)


def test_the_log_explains_a_misspelt_setting_or_group(demo, settings, caplog):
    settings(advisor_groups="advising")
    with caplog.at_level("INFO", "rageear"):
        create_app(demo.versions.root).extensions["rageear"].close()
        Caller.of("anna", "", [], ["/advising"])
    assert "RAGEEAR_ADVISER_GROUPS" in caplog.text
    assert ("'/advising'" in caplog.text, "anna" in caplog.text) == (True, False)
