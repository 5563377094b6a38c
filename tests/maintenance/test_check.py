import shutil

import numpy as np
import pytest

import rageear
from rageear.encoding.encoder import encoder_for
from rageear.errors import StoreError
from rageear.store import checksums
from rageear.writing.update import run_update

from ..stores import add_lesson, largest, note, rot

VECTORS = "index/*/vectors.npy"
THREE_CHUNKS = """INSERT DATA { <urn:l> a rg:Lesson ; rdfs:label "Rocks" ; rg:hasChunk
    [ a rg:Chunk ; rg:text "Basalt." ], [ a rg:Chunk ; rg:text "Granite." ],
    [ a rg:Chunk ; rg:text "Slate." ] }"""


def ranking(university):
    answer = university.recommend("how do cells make energy?")
    return [(found.code, pytest.approx(found.score, rel=1e-4)) for found in answer.recommendations]


def test_every_file_of_a_version_is_checked(university):
    folder = university.versions.current().folder
    files = [name for name in checksums.files(folder) if (folder / name).stat().st_size]
    assert len(files) > 15
    for name in files:
        rot(folder / name)
        assert checksums.damaged(folder) == [name]
        rot(folder / name)
    assert not university.check().problems


@pytest.mark.parametrize(
    "file",
    [
        "index/*/keys.npy",
        "index/*/names.npy",
        "index/course-keys.npy",
        "index/layout.json",
        "checksums.json",
    ],
)
def test_repair_embeds_nothing_while_the_vectors_are_intact(university, demo, file):
    largest(university, file).unlink()

    findings = university.check(repair=True)

    assert (len(findings.repaired), findings.problems, findings.embedded) == (1, [], 0)
    assert ranking(university) == ranking(demo)


def test_bit_rot_costs_only_the_rows_of_its_block(university, demo, command, monkeypatch):
    monkeypatch.setattr(checksums, "BLOCK", 4096)
    folder = university.versions.current().folder
    checksums.save(folder, {})
    rot(largest(university, VECTORS), 128 + 4 * 384 * 50)  # the lowest bit of one number

    result = command(university, "check")
    assert (result.exit_code, university.status().number) == (1, 1)
    assert "vectors.npy: This file is damaged" in result.output

    assert 1 <= university.check(repair=True).embedded <= 4
    assert command(university, "check").exit_code == 0
    assert ranking(university) == ranking(demo)


def test_a_truncated_file_costs_only_its_lost_end(university, monkeypatch):
    monkeypatch.setattr(checksums, "BLOCK", 4096)
    checksums.save(university.versions.current().folder, {})
    path = largest(university, VECTORS)
    path.write_bytes(path.read_bytes()[: -4 * 384 * 2])
    with pytest.raises(StoreError, match="check --repair"):
        ranking(university)

    findings = university.check(repair=True)

    assert not findings.problems
    assert 2 <= findings.embedded <= 6


def test_lost_vectors_come_from_earlier_versions_or_else_from_the_graph(university, command):
    add_lesson(university, "new", "Volcanoes erupt.")
    expected = ranking(university)
    shutil.rmtree(university.versions.current().folder / "index")

    result = command(university, "check", "--repair")

    assert result.exit_code == 0
    assert "embedded 1 text again" in result.output
    assert ranking(university) == expected


def test_writes_do_not_turn_damage_into_the_truth(university):
    rot(largest(university, VECTORS), 128)
    note(university, "a write that links the file")
    assert university.check().problems

    with pytest.raises(StoreError, match="check --repair"):
        add_lesson(university, "new", "A write that would rewrite it.")


def test_a_damaged_graph_is_not_called_repaired(university, command):
    rot(largest(university, "graph/*.sst"))

    result = command(university, "check", "--repair")

    assert result.exit_code == 1
    assert "restore a backup" in result.output
    assert university.versions.numbers() == [1]


def test_an_index_that_disagrees_with_the_graph_is_found(university):
    add_lesson(university, "new", "Volcanoes erupt.")
    old, new = (university.versions.open(number).folder for number in (1, 2))
    shutil.rmtree(new / "index")
    shutil.copytree(old / "index", new / "index")
    checksums.save(new, {})

    assert [problem.where for problem in university.check(repair=True).repaired] == [
        "<http://localhost:8000/course/CS220>",
        "<urn:new>",
    ]
    assert not university.check().problems


def test_a_repair_leaves_a_sound_store_alone(university):
    assert university.check(repair=True).version == 1


def interrupt_after_two(university):
    """Add three chunks, of which two get embedded; return the file in which these wait."""

    def edit(draft):
        def embed(texts):
            yield from draft.encoder().passages(texts[:2])
            raise KeyboardInterrupt

        run_update(draft, THREE_CHUNKS)
        draft.embed = embed

    with pytest.raises(KeyboardInterrupt):
        university.write("update", edit)
    (pending,) = (university.versions.root / "pending").iterdir()
    return pending


def zero_a_vector(pending):
    data = pending.read_bytes()
    encoder = encoder_for(rageear.open(pending.parents[1]).status().model)
    stored = [v.tobytes() for v in encoder.passages(["Basalt.", "Granite.", "Slate."])]
    vector = next(vector for vector in stored if vector in data)
    pending.write_bytes(data.replace(vector, np.zeros(384, "<f4").tobytes()))


@pytest.mark.parametrize(
    ("damage", "embedded"),
    [
        (lambda path: None, 1),
        (zero_a_vector, 2),
        (lambda path: path.write_bytes(b"no database" * 999), 3),
        (lambda path: path.write_bytes(path.read_bytes()[:4096] + b"\xff" * 8192), 3),
    ],
    ids=["intact", "one vector", "overwritten", "torn"],
)
def test_an_interrupted_write_resumes_with_what_is_sound_of_its_vectors(
    university, damage, embedded
):
    damage(pending := interrupt_after_two(university))

    assert university.update(THREE_CHUNKS).embedded == embedded
    assert not university.check().problems
    assert not list(pending.parent.iterdir())


def test_a_write_does_not_build_on_a_manifest_that_has_rotted(university):
    path = largest(university, "manifest.json")
    rot(path, path.read_bytes().index(b"localhost"))

    with pytest.raises(StoreError, match=r"manifest\.json is damaged"):
        note(university, "a")
