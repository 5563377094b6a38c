import subprocess
import sys

import pytest

from rageear.ingest import apply

from .helpers import correct, of_course, vtt


@pytest.fixture
def applied(monkeypatch):
    """The imports that reached the graph."""
    calls, apply_inputs = [], apply.apply_inputs
    monkeypatch.setattr(apply, "apply_inputs", lambda *a: (calls.append(a), apply_inputs(*a)))
    return calls


def test_a_repeat_is_counted_without_opening_the_graph(small, edited, folder, applied):
    changed, same = edited(("Zoology", "Animals")), folder({"students.csv": "id\nS1"}, "other")
    small.import_files(same)
    first = small.import_files(changed)
    small.import_files(same)
    assert small.import_files(changed).unchanged == first.unchanged + first.updated
    assert small.import_files(same).unchanged == {"student": 1}
    assert len(applied) == 3


def test_a_repeat_needs_none_of_the_write_path(small, edited):
    small.import_files(source := edited())
    script = "import sys, rageear; rageear.open(sys.argv[1]).import_files(sys.argv[2])"
    command = [sys.executable, "-c", f"{script}; print(*sys.modules)", small.versions.root, source]
    modules = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert "rageear.ingest.repeats" in modules
    assert "rageear.writing.draft" not in modules


def test_any_change_to_the_files_the_options_or_the_store_is_seen(small, edited):
    small.import_files(source := edited())
    (source / "whales.vtt").write_text(vtt("Whales are mammals of the Sea."))
    assert small.import_files(source).changes == ["update lesson 1 of ZO300: transcript"]
    small.rollback()
    assert small.import_files(source).updated == {"lesson": 1}
    correct(small, "AL100", "rg:credits", 8)
    assert small.import_files(source).version is None
    assert small.import_files(source, overwrite=True).updated == {"course": 1}
    small.update("CLEAR ALL")
    assert small.import_files(source).added["course"] == 3


def test_a_write_that_follows_at_once_is_not_taken_for_a_repeat(small, edited, monkeypatch):
    write = small.write

    def overtaken(*arguments, **options):
        monkeypatch.undo()
        outcome = write(*arguments, **options)
        small.update("CLEAR ALL")
        return outcome

    monkeypatch.setattr(small, "write", overtaken)
    small.import_files(edited())
    small.import_files(edited())
    assert of_course(small, "AL100", "rg:credits") == ["6"]


@pytest.mark.parametrize("damage", [b"", b'{"a', b"[1]", b"\xff"])
def test_a_damaged_file_of_repeats_costs_one_full_import(small, edited, applied, damage):
    (small.versions.root / "repeats.json").write_bytes(damage)
    for _ in range(2):
        assert small.import_files(edited()).unchanged["course"] == 3
    assert len(applied) == 1
