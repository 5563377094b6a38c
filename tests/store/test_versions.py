import gc
import json
import logging
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from pyoxigraph import Literal, NamedNode, Quad, Store

import rageear
from rageear.errors import InputError, InvalidData, StoreError
from rageear.rdf.vocabulary import RDFS
from rageear.store import graph_files
from rageear.store.versions import FORMAT

from ..stores import COMMENTS, contents, note, notes, python, values

ALL = "SELECT (COUNT(*) AS ?n) { ?s ?p ?o }"


def test_a_reader_keeps_its_version_while_others_are_pruned(university, monkeypatch):
    monkeypatch.setenv("RAGEEAR_KEEP_VERSIONS", "1")
    note(university, "old")
    snapshot = university.snapshot()
    for text in "ab":
        note(university, text)

    assert university.versions.numbers() == [2, 4]
    assert values(snapshot, COMMENTS) == ["old"]

    del snapshot
    gc.collect()
    note(university, "c")
    assert university.versions.numbers() == [5]


def test_a_dataset_keeps_its_version_without_the_snapshot(university, monkeypatch):
    monkeypatch.setenv("RAGEEAR_KEEP_VERSIONS", "1")
    dataset = university.snapshot().dataset
    before = next(dataset.select(ALL))["n"]
    note(university, "a")

    assert university.versions.numbers() == [1, 2]
    assert next(dataset.select(ALL))["n"] == before


def test_a_write_never_changes_a_published_file(university):
    folder = university.versions.current().folder
    before = contents(folder)
    for text in "abc":
        note(university, text)
    university.recommend("cells")

    assert contents(folder) == before


def test_a_checkpoint_has_the_writes_that_were_not_flushed(tmp_path):
    store = graph_files.open_copy(None, tmp_path / "work")
    store.add(quad := Quad(NamedNode("urn:a"), RDFS.label, Literal("unflushed")))
    graph_files.checkpoint(store, tmp_path / "work", tmp_path / "copy")

    assert list(Store.read_only(str(tmp_path / "copy"))) == [quad]


def test_a_version_is_synced_before_the_rename_that_publishes_it(university, monkeypatch):
    events, fsync, rename = [], os.fsync, Path.rename
    monkeypatch.setattr(os, "fsync", lambda fd: (events.append(os.fstat(fd).st_ino), fsync(fd)))
    monkeypatch.setattr(Path, "rename", lambda a, b: (events.append("rename"), rename(a, b)))
    note(university, "a")

    old, new = (university.versions.open(number).folder for number in (1, 2))
    fresh = {path.stat().st_ino for path in [new, *new.rglob("*")]}
    fresh -= {path.stat().st_ino for path in old.rglob("*")}
    moment = events.index("rename")
    assert fresh <= set(events[:moment])
    assert new.parent.stat().st_ino in events[moment:]


def test_a_refused_write_leaves_no_trace_and_does_not_hinder_the_next(university):
    before = contents(university.versions.root)
    with pytest.raises(InvalidData) as refusal:  # its traceback keeps the draft
        university.update("INSERT DATA { <urn:c> a rg:Course }")

    assert contents(university.versions.root) == before
    assert note(university, "a").version == 2
    assert refusal.value.problems


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_draft_that_is_still_referred_to_keeps_no_file_open(university, monkeypatch):
    monkeypatch.setenv("RAGEEAR_KEEP_VERSIONS", "1")
    drafts = []

    def edit(draft):
        drafts.append(draft)
        draft.insert([Quad(NamedNode("urn:a"), RDFS.label, Literal("a"))])

    university.write("note", edit)

    opened = [os.path.realpath(link) for link in Path("/proc/self/fd").iterdir()]
    assert [path for path in opened if str(university.versions.root) in path] == []
    assert university.versions.numbers() == [2]


def test_a_refused_first_write_removes_the_folders_that_it_made(tmp_path):
    (given := tmp_path / "given").mkdir()
    for root in (given, given / "new" / "store"):
        with pytest.raises(InvalidData):
            rageear.open(root).update("INSERT DATA { <urn:c> a rg:Course }")
        assert contents(tmp_path) == {given: False}


def test_a_first_dry_run_makes_no_store(empty):
    assert empty.update("INSERT DATA { <urn:a> <urn:b> 1 }", dry_run=True).added == 1
    assert not empty.versions.root.exists()


def test_writers_that_queue_behind_a_failed_first_one_make_the_store(empty, caplog):
    assert queued_notes(empty, caplog) == [1, 2, 3]
    assert notes(empty) == ["a", "b", "c"]


def test_writers_queue_and_say_so(university, caplog):
    assert queued_notes(university, caplog) == [2, 3, 4]
    assert notes(university) == ["a", "b", "c"]


def queued_notes(university, caplog):
    """The versions of three writes that had to wait for one that published nothing."""
    before = university.versions.numbers()
    caplog.set_level(logging.INFO, "rageear")
    with ThreadPoolExecutor() as pool, university.versions.writing():
        writes = [pool.submit(note, rageear.open(university.versions.root), t) for t in "abc"]
        deadline = time.monotonic() + 60
        while caplog.text.count("Waiting for another write") < 3:
            assert time.monotonic() < deadline
            time.sleep(0.01)
        assert university.versions.numbers() == before
    return sorted(write.result().version for write in writes)


@pytest.mark.parametrize(
    "arguments", [["status"], ["update", "CLEAR ALL"], ["rollback"], ["check", "--repair"]]
)
def test_a_newer_format_is_refused_untouched(university, command, arguments):
    note(university, "a")
    root, manifest = (
        university.versions.root,
        university.versions.current().folder / "manifest.json",
    )
    manifest.write_text(json.dumps({"format": FORMAT + 1, "novelty": True}))
    (root / "write.lock").unlink()
    (root / "scratch").mkdir()
    before = contents(root)

    result = command(university, *arguments)

    assert result.exit_code == 2
    assert f"has format {FORMAT + 1}" in result.output
    assert contents(root) == before


def test_a_folder_with_other_files_is_not_made_a_store(folder):
    documents = folder({"thesis.txt": "precious"})
    with pytest.raises(StoreError, match="holds other files"):
        note(rageear.open(documents), "a")

    assert [path.name for path in documents.iterdir()] == ["thesis.txt"]


def test_a_bad_setting_is_refused_before_anything_is_published(university, monkeypatch):
    monkeypatch.setenv("RAGEEAR_KEEP_VERSIONS", "many")
    with pytest.raises(InputError, match="whole number"):
        note(university, "a")

    assert university.versions.numbers() == [1]


def test_replaced_text_does_not_pile_up_on_disk(empty, monkeypatch):
    monkeypatch.setenv("RAGEEAR_KEEP_VERSIONS", "2")
    monkeypatch.setattr("rageear.writing.compaction._SLACK_BYTES", 100_000)
    sizes = []
    for _ in range(14):
        text = os.urandom(50_000).hex()  # which does not compress
        empty.update(f'CLEAR DEFAULT ; INSERT DATA {{ <urn:notes> rdfs:comment "{text}" }}')
        sizes.append(sum(graph_files.table_sizes(empty.versions.current().folder / "graph")))

    assert notes(empty) == [text]
    assert empty.versions.numbers() == [13, 14]
    assert max(sizes) < 2 * sizes[0] + 400_000 < sizes[0] + 13 * 100_000


def test_a_forked_child_is_told_that_it_cannot_write(university):
    program = """
import os, sys, rageear
university = rageear.open(sys.argv[1])
university.query("ASK {}")
if os.fork():
    os.wait()
else:
    try:
        university.update("CLEAR DEFAULT")
    except rageear.RageearError as error:
        print(error, flush=True)
    os._exit(0)
"""
    assert "forked after a store had been opened" in python(program, university.versions.root)


@pytest.mark.skipif(
    sys.platform != "linux" or not shutil.which("cc"), reason="needs LD_PRELOAD and a C compiler"
)
def test_a_file_system_without_hard_links_works(university, tmp_path):
    """Both Python and RocksDB get the answer that FAT and many network shares give."""
    source = """#include <errno.h>
    int link(const char *a, const char *b) { errno = EPERM; return -1; }
    int linkat(int d, const char *a, int e, const char *b, int f) { errno = EPERM; return -1; }"""
    library = tmp_path / "no-links.so"
    subprocess.run(
        ["cc", "-shared", "-fPIC", "-xc", "-", "-o", library], input=source.encode(), check=True
    )
    program = """
import sys, rageear
university = rageear.open(sys.argv[1])
for text in "abc":
    university.update('INSERT DATA { <urn:notes> rdfs:comment "%s" }' % text)
university.rollback()
university.reindex()
"""
    python(program, university.versions.root, env=os.environ | {"LD_PRELOAD": str(library)})

    files = [path for path in university.versions.root.rglob("*") if path.is_file()]
    assert {path.stat().st_nlink for path in files} == {1}
    assert notes(university) == ["a", "b"]
    assert not university.check().problems


def test_killed_writers_leave_the_old_or_the_new_version(demo):
    command = [sys.executable, "-m", "benchmarks.crash", "--kills=9", "--seed=1"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)

    assert done.returncode == 0, done.stderr
    assert "9 kills" in done.stdout
