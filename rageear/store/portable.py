"""Text for the hidden graphs that does not depend on the base IRI, so that a store can move."""

import hashlib
import json
from collections.abc import Iterable
from typing import Any

from pyoxigraph import Literal, Quad

_BASE = "<\t"
"""Stands for the start of the base IRI. Neither JSON nor N-Triples ever holds a bare tab."""
_JSON = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False)


def digest(data: bytes) -> str:
    return hashlib.blake2b(data, digest_size=8).hexdigest()


NOTHING = digest(b"")
"""The digest of no triples."""


class Portable:
    def __init__(self, base_iri: str) -> None:
        self._base = f"<{base_iri}"

    def digest(self, quads: Iterable[Quad]) -> str:
        """Of the triples, whatever their order and graph."""
        lines = {str(quad.triple).replace(self._base, _BASE) for quad in quads}
        return digest("\n".join(sorted(lines)).encode())

    def encoded(self, value: object) -> Literal:
        return Literal(_JSON.encode(value).replace(self._base, _BASE))

    def decoded(self, quad: Any) -> Any:
        """What :meth:`encoded` made the quad's object of."""
        return json.loads(quad.object.value.replace(_BASE, self._base))
