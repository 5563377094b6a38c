"""Every release must read and write the committed stores. Mend the code, never a store."""

import shutil
from pathlib import Path

import pytest

import rageear
from rageear.store.versions import FORMAT

from ..stores import add_lesson, values

FOLDER = Path(__file__).parent / "formats"
RELEASED = range(1, FORMAT + 1 - (".dev" in rageear.__version__))
"""A release adds the store of its own format, with ``formats/make.py``."""
CREDITS = 'SELECT ?credits { [] rg:code "M1" ; rg:credits ?credits }'


@pytest.fixture(params=RELEASED)
def old(request, tmp_path):
    store = rageear.open(shutil.copytree(FOLDER / f"format-{request.param}", tmp_path / "store"))
    assert store.status().format == request.param
    return store


def test_it_is_sound_and_answers(old):
    assert not old.check().problems
    assert old.validate().conforms
    assert values(old.snapshot(), "SELECT ?id { [] rg:studentId ?id }") == []
    for method in ("ragear", None):
        assert old.recommend("what is granite made of?", method=method)[0].code == "G1"
    best, *others = old.recommend("why do volcanoes erupt?", student="S1")
    assert (best.code, best.evidence[0].start) == ("G2", 5)
    assert "G1" not in [course.code for course in others]


def test_importing_again_embeds_nothing_and_keeps_the_stewards_edit(old):
    report = old.import_files(FOLDER / "source")

    assert (report.embedded, report.conflicts, report.added) == (0, [], {})
    assert values(old.snapshot(), CREDITS) == ["4"]


def test_it_takes_writes_under_its_extension(old):
    seminar = '<urn:s> a <ontology#Seminar> ; rg:code "E1" ; rdfs:label "Trade" ; rg:language "en"'
    old.update(f"INSERT DATA {{ {seminar} }}")
    add_lesson(old, "tariffs", "A tariff raises the price of imports.", course="E1")

    assert old.recommend("what do tariffs do to prices?")[0].code == "E1"
    assert not old.check().problems
    old.rollback(3)
    old.forget("S1")
    assert not old.check().problems
