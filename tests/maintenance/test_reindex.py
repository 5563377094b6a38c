import pytest

from rageear.encoding.models import ENGLISH_MODEL
from rageear.errors import ModelError

from ..stores import values

SHORT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
"""It reads 256 tokens, and the default reads 512."""
SPEECH = " ".join(f"Sample {number}x{number} is trachyandesite." for number in range(40))
ITALIAN = (
    """INSERT DATA { <urn:it> a rg:Course ; rg:code "IT1" ; rdfs:label "Storia romana" ; %s }"""
)
TEXTS = "SELECT ?text { ?chunk rg:text ?text ; rg:start ?start } ORDER BY ?start"


@pytest.fixture
def source(folder):
    return folder(
        {
            "courses.csv": "code,title,language\nG1,Geology,en\nM1,Music,en\n",
            "lessons.csv": "course,transcript\nG1,rocks.vtt\n",
            "rocks.vtt": f"WEBVTT\n\n00:00.000 --> 01:40.000\n{SPEECH}\n",
        }
    )


@pytest.fixture
def small(empty, source):
    empty.import_files(source)
    return empty


def test_reindexing_with_the_same_model_embeds_nothing(university, command):
    assert "Embedded 0 texts" in command(university, "reindex").output
    assert not university.check().problems


def test_reindexing_makes_no_store(empty, command):
    assert command(empty, "reindex").exit_code == 2
    assert not empty.versions.root.exists()


def test_a_model_with_a_smaller_limit_gets_shorter_chunks(small, source):
    (before,) = small.query(TEXTS)

    outcome = small.reindex(SHORT_MODEL)

    encoder, texts = small.snapshot().encoder(), [row[0].value for row in small.query(TEXTS)]
    assert encoder.overflow(before[0].value) > 1 >= max(map(encoder.overflow, texts))
    assert " ".join(texts) == SPEECH
    assert outcome.embedded == len(texts) + 2
    times = values(small.snapshot(), "SELECT ?t { [] rg:start|rg:end ?t }")
    assert (min(map(float, times)), max(map(float, times))) == (0, 100)
    assert small.recommend("volcanic rock")[0].code == "G1"
    assert not small.check().problems

    assert small.import_files(source).version is None
    (source / "rocks.vtt").write_text("WEBVTT\n\n00:00.000 --> 00:05.000\nGranite.\n")
    assert not small.import_files(source).conflicts
    assert [row[0].value for row in small.query(TEXTS)] == ["Granite."]


def test_a_rollback_brings_the_old_model_back(small):
    small.reindex(SHORT_MODEL)

    assert small.rollback().model == ENGLISH_MODEL
    assert small.recommend("volcanic rock")[0].code == "G1"


@pytest.mark.parametrize(
    "update",
    [
        ITALIAN % 'rg:language "it"',
        ITALIAN % 'rg:description "Il corso racconta la storia di Roma dalle origini alla caduta."',
        'DELETE { ?c rg:language ?l } INSERT { ?c rg:language "it" } WHERE { ?c rg:language ?l }',
    ],
    ids=["stated", "identified", "changed"],
)
def test_a_model_picked_for_english_refuses_another_language(small, update):
    with pytest.raises(ModelError, match=r"reads English only.*\(it\).*reindex --model"):
        small.update(update)

    assert small.versions.numbers() == [1]


def test_a_model_that_the_steward_named_takes_any_language(small):
    assert small.reindex(ENGLISH_MODEL).embedded == 0
    assert small.update(ITALIAN % 'rg:language "it"').version == 3
