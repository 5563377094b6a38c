"""Each test tries a write with ever more room, so that it fails at each of its stages in turn."""

import json
import shutil
import subprocess

import pytest

import rageear
from rageear.errors import StoreError

from ..stores import add_lesson, python, values

CHUNK = "SELECT ?text { <urn:new:1> rg:text ?text }"


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=6m", "tmpfs", disk], capture_output=True
    ).returncode:
        pytest.skip("mounting a small tmpfs takes root, on Linux")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_full_disk_leaves_the_old_version(demo, small_disk):
    university = rageear.open(shutil.copytree(demo.versions.root, small_disk / "store"))
    ballast, refusals = small_disk / "ballast", []
    for room in [0, *(int(8192 * 1.25**step) for step in range(28))]:
        ballast.unlink(missing_ok=True)
        ballast.write_bytes(bytes(max(0, shutil.disk_usage(small_disk).free - room)))
        try:
            add_lesson(university, "new", "Volcanoes.")
            break
        except StoreError as error:
            refusals.append(str(error))
        assert university.versions.numbers() == [1]
        assert not (university.versions.root / "scratch").exists()

    assert len(refusals) > 10
    assert [text for text in refusals if "cannot be written" not in text] == []
    assert values(university.snapshot(), CHUNK) == ["Volcanoes."]
    assert not university.check().problems


def test_a_backup_that_does_not_fit_is_not_taken_for_one(demo, small_disk):
    (small_disk / "ballast").write_bytes(bytes(shutil.disk_usage(small_disk).free - 300_000))
    with pytest.raises(StoreError, match="No space left"):
        demo.backup(small_disk / "backup")

    assert not rageear.open(small_disk / "backup").versions.numbers()


def test_a_limit_on_file_size_leaves_the_old_version(university):
    program = """
import json, resource, sys, rageear
university, seen = rageear.open(sys.argv[1]), []
for limit in (0, 4_000, 20_000, 70_000, 150_000, resource.RLIM_INFINITY):
    resource.setrlimit(resource.RLIMIT_FSIZE, (limit, resource.RLIM_INFINITY))
    try:
        seen.append(university.reindex().version)
    except rageear.RageearError as error:
        seen.append(type(error).__name__)
print(json.dumps(seen))
"""
    assert json.loads(python(program, university.versions.root)) == ["StoreError"] * 5 + [2]
    assert not university.check().problems
