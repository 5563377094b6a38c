"""A store of format 2 that several sources fed, as ``formats/make_feeds.py`` made it."""

import shutil
from itertools import permutations
from pathlib import Path

import pytest

import rageear
from rageear.errors import InputError

from ..ingest.helpers import codes, graph, of_course, said, values
from ..stores import note, traces

FOLDER = Path(__file__).parent / "formats"
SOURCES = ["catalogue", "exams", "minor", "corrections.ttl"]
FIRST = "<result/S1/G1/2026> rg:status|rg:grade ?x"


@pytest.fixture
def old(tmp_path):
    return rageear.open(shutil.copytree(FOLDER / "format-2-feeds", tmp_path / "store"))


@pytest.fixture
def again(old, tmp_path):
    """Import a source again, perhaps with one replacement in its files."""

    def again(source, change=("", ""), **options):
        feeds = Path(shutil.copytree(FOLDER / "feeds", tmp_path / "feeds", dirs_exist_ok=True))
        for file in feeds.glob(f"{source}/*"):
            file.write_text(file.read_text().replace(*change))
        return old.import_files(feeds / source, source=f"/srv/feeds/{source}", **options)

    return again


def triples(university):
    return {quad.triple for quad in graph(university) if "_:" not in str(quad)}


@pytest.mark.parametrize("order", list(permutations(SOURCES))[::8])
@pytest.mark.parametrize("replace", [False, True])
def test_importing_the_sources_again_changes_nothing(old, again, order, replace):
    before, count = triples(old), len(graph(old))
    assert [source.name[:8] for source in old.sources()] == ["unnamed-"] * 4

    for source in order * 2:
        report = again(source, replace=replace)
        assert (report.changes, report.conflicts, report.embedded) == ([], [], 0)

    assert (triples(old), len(graph(old))) == (before, count)
    assert [source.name for source in old.sources()] == sorted(f"/srv/feeds/{s}" for s in SOURCES)
    assert not old.check().problems


def test_the_claim_that_the_old_ledger_had_lost_is_told_of_and_can_come_back(old, again):
    assert "gives another value, which stays" in said(again("catalogue").notes)
    old.withdraw_source("/srv/feeds/exams")
    assert values(old, FIRST) == ["enrolled"]


def test_a_new_row_or_value_counts_from_the_first_import(old, again):
    again("exams", ("S1,G1,passed,28", "S2,G1,failed,,2026\nS1,G1,passed,30"))
    assert values(old, FIRST) == ["30", "passed"]
    assert values(old, "<result/S2/G1/2026> rg:status ?x") == ["failed"]


def test_replace_spares_what_sources_gave_that_have_not_been_imported_since(old, again):
    again("catalogue", ("S1,G1,enrolled,,2026\n", ""), replace=True)
    again("catalogue", ("M1,Baroque Music,3,en,\n", ""), replace=True, overwrite=True)
    assert values(old, FIRST) == ["28", "passed"]
    assert codes(old) == ["G1", "G2", "M1"]


def test_a_catalogue_that_has_moved_takes_over_by_a_new_name(old, folder):
    (catalogue,) = [source for source in old.sources() if "student" in source.records]
    old.rename_source(catalogue.name, "catalogue")
    table = (FOLDER / "feeds/catalogue/courses.csv").read_text().replace("en,G1", "en,")

    old.import_files(folder({"courses.csv": table}), source="catalogue", replace=True)

    assert of_course(old, "G2", "rg:requires") == []
    assert of_course(old, "G2", "rg:credits") == ["9"]


def test_the_first_write_mends_what_the_old_release_made_public_or_hid(old):
    def public():
        return str(graph(old, students=False))

    for _ in range(2):  # a rollback brings the old graph back under the new format's number
        assert "Qjxzvk" in public()
        assert "M1" in [course.code for course in old.recommend("music", passed="")]
        note(old, "a")
        assert "Qjxzvk" not in public()
        assert "M1" not in [course.code for course in old.recommend("music", passed="")]
        old.rollback()

    old.forget("S2")
    assert traces(old.versions.root, ["Qjxzvk", "Second Student"]) == set()


def test_a_student_forgotten_before_the_upgrade_stays_forgotten(old, tmp_path):
    old.backup(tmp_path / "backup")
    note(old, "a")
    old.restore(tmp_path / "backup", replace=True)
    with pytest.raises(InputError, match="has been forgotten"):
        old.restore(FOLDER / "format-2", replace=True)


def test_a_source_that_had_only_repeated_another_undoes_no_pass(old, again, folder):
    """The old ledger kept no mark for a repeated value, so it may not know the source at all."""
    results = folder({"results.csv": "student,course,status,term\nS1,G1,enrolled,2026"})
    old.import_files(results, source="the catalogue, in a new folder")
    again("exams")
    old.import_files(results, source="/srv/feeds/minor")
    assert values(old, FIRST) == ["28", "passed"]
    old.import_files(results, source="new")
    assert values(old, FIRST) == ["28", "enrolled"]
