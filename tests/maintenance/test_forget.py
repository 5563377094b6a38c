import pytest
from pyoxigraph import Store

import rageear
from rageear.errors import InputError, StoreError

from ..stores import note, values

# Unlike any other text, so that compression cannot replace them by references to it.
ID, NAME, STREET, REVIEW = "ZQ7KX9W", "Xyqvz Jwkpfh", "Qjxzvk", "Wvzqkj"
SECRETS = [ID, NAME, STREET, REVIEW]
STUDENT = f"<http://localhost:8000/student/{ID}>"


@pytest.fixture
def enrolled(university, folder):
    files = {
        "students.csv": f"id,name\n{ID},{NAME}\n",
        "results.csv": f"student,course,status\n{ID},CS220,passed\n{ID},BI110,failed\n",
        "more.ttl": f"""<urn:club> <urn:member> {STUDENT} ; <urn:name> "Chess" .
            {STUDENT} <urn:home> [ <urn:street> "{STREET}" ] .""",
    }
    university.import_files(list(folder(files).iterdir()))
    university.update(
        f"""INSERT DATA {{ <urn:club> <urn:review> [ <urn:by> {STUDENT} ; <urn:text> "{REVIEW}" ] .
            [] <urn:member> {STUDENT}, <student/S1> ; <urn:name> "Team" }}"""
    )
    return university


def traces(root):
    """The secrets that are in any file's bytes or, compressed or not, in any graph."""
    found = {
        secret
        for secret in SECRETS
        for path in root.rglob("*")
        if path.is_file() and secret.encode() in path.read_bytes()
    }
    for current in root.rglob("CURRENT"):
        text = " ".join(map(str, Store.read_only(str(current.parent))))
        found.update(secret for secret in SECRETS if secret in text)
    return found


def test_a_forgotten_student_is_nowhere_on_the_disk(enrolled, command):
    others = values(enrolled.snapshot(), "SELECT ?id { [] rg:studentId ?id }", private=True)
    assert traces(enrolled.versions.root) == set(SECRETS)
    enrolled.close()

    result = command(enrolled, "forget", ID)

    assert "yours to clear" in result.output
    assert traces(enrolled.versions.root) == set()
    assert enrolled.versions.numbers() == [4]
    snapshot = enrolled.snapshot()
    assert values(snapshot, "SELECT ?id { [] rg:studentId ?id }", private=True) == others[:-1]
    assert values(snapshot, "SELECT ?n { [] <urn:name> ?n }", private=True) == ["Chess", "Team"]
    assert enrolled.validate().conforms
    assert not enrolled.check().problems


def test_deleting_alone_leaves_traces_which_forget_erases_later(enrolled, monkeypatch):
    monkeypatch.setenv("RAGEEAR_KEEP_VERSIONS", "1")
    enrolled.update("CLEAR GRAPH rgg:private")
    assert ID in traces(enrolled.versions.root)
    with pytest.raises(InputError, match="--deleted"):
        enrolled.forget(ID)

    enrolled.forget(ID, deleted=True)

    assert traces(enrolled.versions.root) == set()


def test_what_imports_remember_of_a_deleted_result_is_erased_too(enrolled):
    enrolled.update(f'DELETE WHERE {{ {STUDENT} rg:hasResult ?r . ?r rg:status "failed" ; ?p ?o }}')

    enrolled.forget(ID)

    assert traces(enrolled.versions.root) == set()


def test_nothing_leads_back_to_a_forgotten_student(enrolled, tmp_path, monkeypatch):
    monkeypatch.setattr("rageear.maintenance.copies._PATIENCE_SECONDS", 0.2)
    enrolled.backup(tmp_path / "backup")
    reader = enrolled.versions.current()
    with pytest.raises(StoreError, match="not yet from the disk"):
        enrolled.forget(ID)

    assert [version.number for version in enrolled.history()] == [4]
    with pytest.raises(InputError, match="has been forgotten"):
        enrolled.rollback(3)
    with pytest.raises(InputError, match="has been forgotten"):
        enrolled.restore(tmp_path / "backup", replace=True)

    del reader
    note(enrolled, "the next write")
    assert traces(enrolled.versions.root) == set()


def test_a_replica_forgets_when_it_is_brought_up_to_date(enrolled, tmp_path):
    enrolled.replicate(replica := tmp_path / "replica")
    assert rageear.open(replica).recommend("cells", student=ID).recommendations
    enrolled.forget(ID)

    enrolled.replicate(replica)

    assert traces(replica) == set()
