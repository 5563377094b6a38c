import json
import shutil
import subprocess

import pytest

import rageear
from rageear.errors import InputError, StoreError
from rageear.store import checksums

from ..stores import add_lesson, contents, largest, note, notes, rot

VOLCANOES = "Magma rises, and the volcano erupts with lava and ash."


def test_history_lists_each_write(university, command):
    note(university, "a")

    listed = json.loads(command(university, "history", "--format=json").output)

    assert [(v["number"], v["summary"]) for v in listed] == [(2, "update"), (1, "demo")]
    assert "+1 -0" in command(university, "history").output


def test_a_rollback_is_a_new_version_with_the_old_graph_and_vectors(university, command):
    def best_passage():
        return [found.evidence for found in university.recommend(VOLCANOES, top=17)]

    add_lesson(university, "volcanoes", VOLCANOES)
    assert VOLCANOES in str(best_passage())

    assert "version 3, a rollback to 1" in command(university, "rollback").output
    assert VOLCANOES not in str(best_passage())

    university.rollback(2)
    assert VOLCANOES in str(best_passage())
    assert not university.check().problems


@pytest.mark.parametrize(
    ("version", "cause"), [(2, "is the current"), (7, "keeps 1"), (-1, "no version -1")]
)
def test_a_rollback_needs_an_earlier_version(university, version, cause):
    note(university, "a")
    with pytest.raises(InputError, match=cause):
        university.rollback(version)


def test_a_rollback_makes_no_store(empty):
    with pytest.raises(StoreError, match="no store"):
        empty.rollback()

    assert not empty.versions.root.exists()


@pytest.mark.parametrize("file", ["manifest.json", "graph/CURRENT"])
@pytest.mark.parametrize(
    "damage", [lambda p: p.unlink(), lambda p: p.write_text("{")], ids=["lost", "cut"]
)
def test_a_rollback_gets_past_a_damaged_version(university, file, damage):
    for text in "ab":
        note(university, text)
    damage(largest(university, file))
    for attempt in (notes, lambda university: note(university, "c")):
        with pytest.raises(StoreError, match="rageear rollback"):
            attempt(university)

    university.rollback()

    assert notes(university) == ["a"]


def test_a_backup_is_made_beside_a_writer_and_shares_no_file(university, command, tmp_path):
    note(university, "a")
    with university.versions.writing():
        assert command(university, "backup", tmp_path / "backup").exit_code == 0
    rot(largest(university, "graph/*.sst"))
    restored = rageear.open(tmp_path / "restored")

    assert command(restored, "restore", tmp_path / "backup").exit_code == 0
    assert not restored.check().problems
    assert restored.recommend("cells", student="S1").recommendations
    assert note(restored, "b").version == 3
    assert notes(restored) == ["a", "b"]
    assert (tmp_path / "backup/versions").stat().st_mode & 0o077 == 0


def test_a_backup_overwrites_nothing_and_is_never_written_to(demo, folder, tmp_path):
    demo.backup(backup := tmp_path / "backup")
    before = contents(backup)
    for attempt, cause in [
        (lambda: demo.backup(backup), "holds a store or a backup"),
        (lambda: demo.backup(folder({"a.txt": "mine"})), "holds other files"),
        (lambda: demo.backup(demo.versions.root / "inside"), "in one another"),
        (lambda: demo.replicate(backup), "read-only backup"),
        (lambda: note(rageear.open(backup), "a"), "read-only backup"),
    ]:
        with pytest.raises(rageear.RageearError, match=cause):
            attempt()

    assert contents(backup) == before


def test_damage_is_neither_backed_up_nor_restored(university, empty, tmp_path):
    university.backup(tmp_path / "good")
    rot(largest(university, "index/*/vectors.npy"))
    with pytest.raises(StoreError, match=r"vectors\.npy is damaged"):
        university.backup(tmp_path / "bad")

    rot(largest(rageear.open(tmp_path / "good"), "graph/*.sst"))
    with pytest.raises(StoreError, match=r"\.sst is damaged"):
        empty.restore(tmp_path / "good")
    assert not empty.versions.numbers()


def test_a_backup_with_a_damaged_index_is_restored_and_then_repaired(demo, empty, tmp_path, caplog):
    demo.backup(tmp_path / "backup")
    largest(rageear.open(tmp_path / "backup"), "index/layout.json").unlink()

    empty.restore(tmp_path / "backup")

    assert "check --repair" in caplog.text
    findings = empty.check(repair=True)
    assert ([p.where for p in findings.repaired], findings.problems) == (["index/layout.json"], [])


def test_restoring_over_a_store_is_asked_for_and_can_be_undone(university, tmp_path):
    university.backup(tmp_path / "backup")
    note(university, "later")
    with pytest.raises(InputError, match="--replace"):
        university.restore(tmp_path / "backup")

    university.restore(tmp_path / "backup", replace=True)
    assert notes(university) == []

    university.rollback()
    assert notes(university) == ["later"]


def test_a_replica_copies_only_new_files(university, tmp_path):
    replica = rageear.open(tmp_path / "replica")
    note(university, "a")
    whole = university.replicate(tmp_path / "replica").copied_bytes
    reader = replica.snapshot()
    note(university, "b")

    assert university.replicate(tmp_path / "replica").copied_bytes < whole
    assert university.replicate(tmp_path / "replica").copied_bytes == 0
    assert notes(replica) == ["a", "b"]
    (old,) = reader.version.folder.glob("index/*/vectors.npy")
    assert old.samefile(largest(replica, "index/*/vectors.npy"))
    assert not old.samefile(largest(university, "index/*/vectors.npy"))
    assert not replica.check().problems


def test_a_replica_cannot_diverge(university, empty, tmp_path):
    university.replicate(tmp_path / "replica")
    replica = rageear.open(tmp_path / "replica")
    note(empty, "another store")
    for attempt, cause in [
        (lambda: note(replica, "a"), "read-only replica"),
        (replica.rollback, "read-only replica"),
        (lambda: replica.forget("S1"), "read-only replica"),
        (lambda: empty.replicate(tmp_path / "replica"), "replica of another store"),
        (lambda: university.replicate(empty.versions.root), "store of its own"),
    ]:
        with pytest.raises(rageear.RageearError, match=cause):
            attempt()


def test_a_replica_follows_a_store_that_was_restored_to_an_earlier_version(
    university, empty, tmp_path
):
    university.backup(tmp_path / "backup")
    note(university, "lost with the disk")
    university.replicate(tmp_path / "replica")
    empty.restore(tmp_path / "backup")

    empty.replicate(tmp_path / "replica")

    assert notes(rageear.open(tmp_path / "replica")) == []


def test_a_replica_takes_no_damaged_file_from_its_own_last_version(university, tmp_path):
    university.replicate(tmp_path / "replica")
    replica = rageear.open(tmp_path / "replica")
    rot(largest(replica, "index/*/vectors.npy"))
    note(university, "a")

    university.replicate(tmp_path / "replica")

    assert not replica.check().problems


@pytest.mark.skipif(not shutil.which("rsync"), reason="needs rsync")
def test_a_replica_is_fed_through_rsync_and_refuses_half_a_transfer(university, tmp_path):
    incoming, replica = rageear.open(tmp_path / "incoming"), tmp_path / "replica"
    rsync = [
        "rsync",
        "-aH",
        "--no-inc-recursive",
        "--delete",
        university.versions.root / "versions",
        f"{tmp_path}/incoming/",
    ]
    subprocess.run(rsync, check=True)
    incoming.replicate(replica)
    note(university, "a")
    subprocess.run([*rsync, "--exclude=CURRENT"], check=True)
    with pytest.raises(StoreError, match="CURRENT is damaged or missing"):
        incoming.replicate(replica)
    assert notes(rageear.open(replica)) == []

    subprocess.run(rsync, check=True)
    incoming.replicate(replica)

    assert notes(rageear.open(replica)) == ["a"]
    assert not checksums.damaged(rageear.open(replica).versions.current().folder)
