"""The stable IRIs of what is imported from tables."""

import re
import unicodedata
from functools import lru_cache
from urllib.parse import quote, urlsplit

from pyoxigraph import NamedNode

from rageear.errors import InputError

PRIVATE_KINDS = ("student", "result")


def mint(base_iri: str, kind: str, *keys: str) -> NamedNode:
    """``mint(base, "lesson", "18.02", "3")``; different keys never share an IRI."""
    return NamedNode(base_iri + path(kind, *keys))


def path(kind: str, *keys: str) -> str:
    return "/".join([kind, *map(_segment, keys)])


@lru_cache(maxsize=4096)
def _segment(key: str) -> str:
    segment = quote(unicodedata.normalize("NFC", key), safe="")
    # Web servers decode %2F and resolve "." and ".." before an application sees the path.
    # quote() always escapes "!", which leaves it free to stand for these.
    return "!" + segment if segment in {"", ".", ".."} else segment.replace("%2F", "!2F")


def checked_base(iri: str) -> str:
    """``iri`` as a base IRI, with its closing slash."""
    try:
        NamedNode(iri)
        usable = re.match(r"https?://", iri) and urlsplit(iri).hostname and not set("?#") & set(iri)
    except ValueError:
        usable = False
    if not usable:
        raise InputError(
            f'"{iri}" cannot be a base IRI. Give an address such as https://courses.example.edu/.'
        )
    return iri if iri.endswith("/") else iri + "/"
