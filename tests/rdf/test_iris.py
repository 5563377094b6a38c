import unicodedata
from urllib.parse import unquote, urljoin

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rageear.errors import InputError
from rageear.rdf.iris import checked_base, mint

BASE = "https://courses.example.edu/"
keys = st.lists(st.text() | st.text("./!%2F ", max_size=4), min_size=1, max_size=3)


def test_a_plain_code_stays_readable():
    assert mint(BASE, "lesson", "18.02", "3").value == f"{BASE}lesson/18.02/3"


@given(keys)
def test_an_iri_tells_its_keys_so_no_two_share_one(keys):
    iri = mint(BASE, "course", *keys).value
    segments = iri.removeprefix(f"{BASE}course/").split("/")
    told = [unquote(segment.replace("!2F", "/").removeprefix("!")) for segment in segments]
    assert told == [unicodedata.normalize("NFC", key) for key in keys]


@given(keys)
def test_a_web_server_leaves_an_iris_segments_alone(keys):
    iri = mint(BASE, "course", *keys).value
    assert urljoin(BASE, iri.removeprefix(BASE)) == iri
    assert unquote(iri).count("/") == iri.count("/")


def test_a_base_iri_gets_its_closing_slash():
    assert checked_base("https://example.edu/courses") == "https://example.edu/courses/"


@pytest.mark.parametrize("iri", ["example.edu", "urn:x:", "http://", "http://a b/", "http://a/#"])
def test_an_unusable_base_iri_is_refused(iri):
    with pytest.raises(InputError, match="cannot be a base IRI"):
        checked_base(iri)
