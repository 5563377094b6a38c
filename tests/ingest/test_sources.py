"""``rageear sources``."""

import json

import pytest

from rageear.errors import InputError

from .helpers import codes, correct, graph, of_course

OFFICE = {"courses.csv": "code,title,credits,language\nAL100,Algebra,7,en\nLA100,Law,3,en"}


@pytest.fixture
def two(small, folder):
    small.rename_source(small.sources()[0].name, "catalogue")
    small.import_files(folder(OFFICE, "office"), source="office")
    return small


def test_a_path_is_one_source_however_it_is_spelt(small, edited, tmp_path, monkeypatch):
    (tmp_path / "link").symlink_to(edited())
    monkeypatch.chdir(tmp_path)
    for path in ("source", "./source/", "link", tmp_path / "link" / ".." / "source"):
        assert small.import_files(path).version is None
    assert small.import_files("source", source=f"{tmp_path}/link/").version is None
    assert [source.name for source in small.sources()] == [str(tmp_path / "source")]


def test_the_sources_are_listed_with_their_records(two, command):
    catalogue, office = json.loads(command(two, "sources", "--format=json").output)

    assert (catalogue["name"], catalogue["records"]["result"]) == ("catalogue", 3)
    assert (office["name"], office["records"]) == ("office", {"course": 2})
    assert command(two, "sources").output.splitlines()[-1].split()[1:] == ["2", "courses", "office"]


def test_a_steward_finds_out_who_gave_a_value(two, command):
    def said(record, field):
        return [(v.value, v.source, v.shown) for v in two.sources_of(record) if v.field == field]

    assert said("AL100", "rg:credits") == [("7", "office", True), ("6", "catalogue", False)]
    correct(two, "AL100", "rg:credits", 8)
    correct(two, "AL100", "rg:level", '"Master"')
    assert said("course/AL100", "rg:credits")[:2] == [("8", None, True), ("7", "office", False)]
    assert said("AL100", "rg:level") == [("Master", None, True)]
    assert said("AL100", "rg:hasLesson") == []
    assert ("enrolled", "catalogue", True) in said("S1", "rg:status")
    lines = [line.split() for line in command(two, "sources", "AL100").output.splitlines()]
    assert ["rg:credits", "8", "shown", "a", "steward"] in lines
    assert 'Did you mean "AL100"' in command(two, "sources", "al100").output


def test_renaming_keeps_the_order_of_claims_and_can_merge_two_sources(two, edited, command):
    assert command(two, "sources", "--rename", "catalogue", "registry").exit_code == 0
    assert two.import_files(edited(), source="registry").version is None

    two.rename_source("office", "registry")

    assert [source.name for source in two.sources()] == ["registry"]
    assert of_course(two, "AL100", "rg:credits") == ["7"]
    two.import_files(edited(), source="registry", replace=True)
    assert (of_course(two, "AL100", "rg:credits"), "LA100" in codes(two)) == (["6"], False)


def test_withdrawing_a_source_undoes_it(small, folder, command):
    before = graph(small)
    small.import_files(folder(OFFICE, "office"), source="office")

    dry = command(small, "sources", "--withdraw", "office", "--dry-run").output
    assert "Would remove course LA100" in dry
    assert "LA100" in codes(small)
    assert "Removed: 1 course" in command(small, "sources", "--withdraw", "office").output
    assert (graph(small), len(small.sources())) == (before, 1)


def test_an_unknown_or_empty_name_is_refused(two, edited):
    with pytest.raises(InputError, match='Did you mean "office"'):
        two.withdraw_source("ofice")
    with pytest.raises(InputError, match="needs a name"):
        two.import_files(edited(), source=" ")
