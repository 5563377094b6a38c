"""Who read which student's record, and who wrote what."""

import json
import stat

import pytest

import rageear
from rageear.endpoint import create_app

ADVISER = {"X-User": "a.dviser", "X-Groups": "advising"}
STEWARD = {"X-User": "s.teward", "X-Groups": "data"}
STUDENT = {"X-User": "two@example.edu", "X-Student": "S2"}


@pytest.fixture
def university(university):
    university.update('INSERT DATA { <student/S2> rdfs:comment "Starts the log." }')
    return university


@pytest.fixture
def client(university, monkeypatch):
    settings = {"USER_HEADER": "X-User", "STUDENT_HEADER": "X-Student", "GROUPS_HEADER": "X-Groups"}
    for name, value in (
        settings | {"ADVISER_GROUPS": "advising", "STEWARD_GROUPS": "data"}
    ).items():
        monkeypatch.setenv(f"RAGEEAR_{name}", value)
    app = create_app(university.versions.root, workers=1)
    yield app.test_client()
    app.extensions["rageear"].close()


def logged(university):
    """But for the first write."""
    return [(e.user, e.role, e.action, e.students) for e in university.log()][1:]


def test_each_way_to_a_record_and_each_write_is_logged(university, client, command):
    client.get("/?q=Rome")
    client.get("/me", headers=STUDENT)
    client.get("/?student=S1", headers=STUDENT)
    for address in ("/me", "/?student=S999", "/recommend?q=Rome&student=S999"):
        client.get(address, headers=STUDENT | {"X-Student": "S999"})  # who has no record
    client.get("/recommend?q=Rome&student=S1", headers=ADVISER)
    client.get("/adviser?find=three", headers=ADVISER)
    client.get("/student/S4", headers=ADVISER)
    client.post("/sparql", data={"query": 'ASK { ?s rg:studentId "S3" }'}, headers=ADVISER)
    update = "DELETE { ?r rg:grade ?g } WHERE { <student/S2> rg:hasResult ?r . ?r rg:grade ?g }"
    assert client.post("/sparql", data={"update": update}, headers=STEWARD).status_code == 204
    assert logged(university) == [
        ("two@example.edu", "student", "read", ["S2"]),
        ("a.dviser", "adviser", "read", ["S1"]),
        ("a.dviser", "adviser", "list", ["S3"]),
        ("a.dviser", "adviser", "read", ["S4"]),
        ("a.dviser", "adviser", "query", ["S3"]),
        ("s.teward", "steward", "write", ["S2"]),
    ]
    first, *others = json.loads(command(university, "log", "--student=S2", "--format=json").output)
    assert (first["role"], first["students"], len(others)) == ("local", ["S2"], 2)
    assert "update over HTTP: version 3, +0 -" in command(university, "log").output


def test_it_is_private_and_forget_reaches_it_on_a_replica_too(university, client, tmp_path):
    university.replicate(tmp_path / "replica")
    replica = create_app(tmp_path / "replica", workers=1)
    for server in (client, replica.test_client()):
        server.get("/me", headers=STUDENT)
        server.get("/?student=S1", headers=ADVISER)
    replica.extensions["rageear"].close()
    university.forget("S2")
    university.replicate(tmp_path / "replica")
    for root in (university.versions.root, tmp_path / "replica"):
        (file,) = (root / "audit").glob("*.jsonl")
        assert [stat.S_IMODE(p.stat().st_mode) for p in (file.parent, file)] == [0o700, 0o600]
        assert not any(trace in file.read_text() for trace in ('"S2"', "two@"))
        assert "a.dviser" in [entry.user for entry in rageear.open(root).log("S1")]


def test_old_days_are_deleted(university, monkeypatch):
    (today,) = (university.versions.root / "audit").glob("*.jsonl")
    (old := today.with_stem("2001-01-01")).write_bytes(today.read_bytes())
    monkeypatch.setenv("RAGEEAR_AUDIT_DAYS", "100000")
    assert len(list(university.log())) == 2
    monkeypatch.delenv("RAGEEAR_AUDIT_DAYS")
    assert (len(list(university.log())), old.exists()) == (1, False)


def test_no_record_is_shown_if_that_cannot_be_logged(university, client):
    (today,) = (university.versions.root / "audit").glob("*.jsonl")
    today.unlink()
    today.mkdir()
    for address in ("/?student=S2", "/student/S2", "/sparql?query=DESCRIBE+<student/S2>"):
        response = client.get(address, headers=ADVISER)
        assert (response.status_code, "Student Two" in response.text) == (503, False)
