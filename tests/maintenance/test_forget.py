import pytest

import rageear
from rageear.errors import InputError, InvalidData, StoreError

from ..stores import note, traces, values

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


def test_a_forgotten_student_is_nowhere_on_the_disk(enrolled, command):
    others = values(enrolled.snapshot(), "SELECT ?id { [] rg:studentId ?id }", private=True)
    assert traces(enrolled.versions.root, SECRETS) == set(SECRETS)
    enrolled.close()

    result = command(enrolled, "forget", ID)

    assert "yours to clear" in result.output
    assert traces(enrolled.versions.root, SECRETS) == set()
    assert enrolled.versions.numbers() == [4]
    snapshot = enrolled.snapshot()
    assert values(snapshot, "SELECT ?id { [] rg:studentId ?id }", private=True) == others[:-1]
    assert values(snapshot, "SELECT ?n { [] <urn:name> ?n }", private=True) == ["Chess", "Team"]
    assert enrolled.validate().conforms
    assert not enrolled.check().problems


def test_deleting_alone_leaves_traces_which_forget_erases_later(enrolled, monkeypatch):
    monkeypatch.setenv("RAGEEAR_KEEP_VERSIONS", "1")
    enrolled.update("CLEAR GRAPH rgg:private")
    assert ID in traces(enrolled.versions.root, SECRETS)
    with pytest.raises(InputError, match="--deleted"):
        enrolled.forget(ID)

    enrolled.forget(ID, deleted=True)

    assert traces(enrolled.versions.root, SECRETS) == set()


def test_what_imports_remember_of_a_deleted_result_is_erased_too(enrolled):
    enrolled.update(f'DELETE WHERE {{ {STUDENT} rg:hasResult ?r . ?r rg:status "failed" ; ?p ?o }}')

    enrolled.forget(ID)

    assert traces(enrolled.versions.root, SECRETS) == set()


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
    assert traces(enrolled.versions.root, SECRETS) == set()


def test_a_replica_forgets_when_it_is_brought_up_to_date(enrolled, tmp_path):
    enrolled.replicate(replica := tmp_path / "replica")
    assert rageear.open(replica).recommend("cells", student=ID).recommendations
    enrolled.forget(ID)

    enrolled.replicate(replica)

    assert traces(replica, SECRETS) == set()


def test_results_of_a_forgotten_student_go_to_nobody_else(empty, folder):
    tables = {"courses.csv": "code,title\nA1,Algebra", "students.csv": "id\nab12\nAB12"}
    empty.import_files(folder(tables))
    (note,) = empty.forget("ab12").notes
    assert note.endswith(str(folder({})))

    with pytest.raises(InvalidData, match=r'no student "ab12".*not taken for "AB12"'):
        empty.import_files(folder({"results.csv": "student,course,status\nab12,A1,passed"}, "b"))


@pytest.mark.parametrize(
    ("student", "cause"), [("s2", 'Did you mean "S2"'), ("nobody", "any kept")]
)
def test_an_id_that_no_kept_version_knows_erases_no_history(university, command, student, cause):
    note(university, "a")

    result = command(university, "forget", student, "--deleted")

    assert (result.exit_code, len(university.history())) == (2, 2)
    assert cause in result.output


def test_a_former_id_is_not_called_erased(enrolled):
    enrolled.update(f'DELETE {{ ?s ?p "{ID}" }} INSERT {{ ?s ?p "NEW" }} WHERE {{ ?s ?p "{ID}" }}')
    with pytest.raises(InputError, match='now has the id "NEW"'):
        enrolled.forget(ID, deleted=True)


@pytest.mark.parametrize("deletion", ["rollback", "DROP ALL"])
def test_a_student_whom_only_an_earlier_version_knows_is_erased(enrolled, deletion):
    enrolled.rollback(1) if deletion == "rollback" else enrolled.update(deletion)

    enrolled.forget(ID, deleted=True)

    assert traces(enrolled.versions.root, SECRETS) == set()


def test_addresses_go_with_their_student_unless_another_lives_there(university, folder):
    addresses = f"""{STUDENT} <urn:address> <urn:now>, <urn:shared> .
        <urn:now> <urn:street> "{STREET}" . <urn:shared> <urn:street> "High Street" .
        <student/S1> <urn:address> <urn:shared> ."""
    university.import_files(folder({f"{ID}.ttl": addresses}) / f"{ID}.ttl", source="addresses")
    former = f"{STUDENT} <urn:address> <urn:before>"
    university.update(f'INSERT DATA {{ {former} . <urn:before> <urn:street> "{REVIEW}" }}')
    university.update(f"DELETE DATA {{ {former} }}")

    assert "<urn:before>; <urn:now>" in university.forget(ID).notes[0]

    assert traces(university.versions.root, SECRETS) == set()
    streets = "SELECT ?street { [] <urn:street> ?street }"
    assert values(university.snapshot(), streets, private=True) == ["High Street"]
    assert values(university.snapshot(), streets) == []


def test_the_claims_of_sources_keep_no_trace_and_stay_in_step(university, folder):
    def reviews(*texts):
        lines = (
            f'<urn:club> <urn:review> [ <urn:by> {by} ; <urn:text> "{t}" ] .' for by, t in texts
        )
        return folder({"reviews.ttl": "".join(lines)}, "club")

    university.import_files(folder({"students.csv": f"id,name\n{ID},{NAME}"}, ID))
    university.import_files(reviews((STUDENT, REVIEW), ("<urn:guest>", "Fine")))

    university.forget(ID)

    assert traces(university.versions.root, SECRETS) == set()
    assert university.import_files(reviews(("<urn:guest>", "Good"))).conflicts == []
    assert values(university.snapshot(), "SELECT ?t { [] <urn:text> ?t }", private=True) == ["Good"]


def test_a_backup_of_another_branch_of_the_store_brings_nobody_back(enrolled, empty, tmp_path):
    enrolled.backup(tmp_path / "old")
    enrolled.forget(ID)
    empty.restore(tmp_path / "old")
    note(empty, "so that its numbers are the higher")
    empty.forget("S1")

    with pytest.raises(InputError, match="has been forgotten"):
        enrolled.restore(empty.versions.root, replace=True)

    enrolled.backup(tmp_path / "new")
    assert enrolled.restore(tmp_path / "new", replace=True).number == 5


PERSON = "<https://people.example/ZQ7KX9W>"
CLUB = '<urn:club> <urn:name> "Chess" .'


@pytest.mark.parametrize(
    "said",
    [
        f'{PERSON} <urn:home> [ <urn:street> "{STREET}" ] .',
        f"<urn:club> <urn:member> {PERSON} .",
        f'<urn:address:7> <urn:street> "{STREET}" .',
    ],
)
def test_a_source_cannot_publish_a_student_who_was_forgotten(university, folder, said):
    record = f'{PERSON} a rg:Student ; rg:studentId "{ID}" ; <urn:at> <urn:address:7> .'
    university.update(f"INSERT DATA {{ {record} }}")
    file = folder({"more.ttl": CLUB + said}) / "more.ttl"
    university.import_files([file])
    university.close()
    university.forget(ID)
    assert traces(university.versions.root, SECRETS) == set()

    with pytest.raises(InvalidData, match="since been forgotten"):
        university.import_files([file])

    assert traces(university.versions.root, SECRETS) == set()
    for text in (CLUB, CLUB + "<urn:club> <urn:coach> <https://people.example/coach> ."):
        file.write_text(text)
        university.import_files([file])
    assert values(university.snapshot(), "SELECT ?who { [] <urn:coach> ?who }")
