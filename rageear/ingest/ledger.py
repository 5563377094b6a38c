"""What each import last wrote, which is how the next one tells a steward's edit from its own.

The ledger is a hidden graph with one triple for each imported node. Its literals do not depend on
the base IRI, so a store can move.
"""

from __future__ import annotations

import hashlib
import json
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

from pyoxigraph import Literal, NamedNode, Quad

from rageear.ingest.records import Slot
from rageear.rdf.vocabulary import RGG, Node
from rageear.store.dataset import LEDGER
from rageear.writing.draft import Draft

_BASE = "<\t"
"""Stands for the start of the base IRI. Neither JSON nor N-Triples ever holds a bare tab."""
_JSON = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False)


class Mark(NamedTuple):
    source: str
    """The kind of table (or ``rdf``) and, after a colon, a digest of the imported path."""
    given: str
    """A digest of what the source gave: of a transcript's text, or else of the triples."""
    stored: str
    """A digest of the triples that were written."""


Entry = dict[Slot, Mark]


def digest(data: bytes) -> str:
    return hashlib.blake2b(data, digest_size=8).hexdigest()


class Ledger:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._store = draft.dataset.store
        self._base = f"<{draft.manifest.base_iri}"
        self._changed: dict[Node, Entry] = {}
        self._outdated: set[Node] = set()

    def digest(self, quads: Iterable[Quad]) -> str:
        """Of the triples, whatever their order and graph."""
        lines = {str(quad.triple).replace(self._base, _BASE) for quad in quads}
        return digest("\n".join(sorted(lines)).encode())

    def get(self, node: Node) -> Entry:
        if node in self._changed:
            return dict(self._changed[node])
        return next((self._entry(quad) for quad in self._saved(node)), {})

    def all(self) -> Iterator[tuple[Any, Entry]]:
        """Every saved entry, with its node."""
        return ((quad.subject, self._entry(quad)) for quad in self._saved(None))

    def put(self, node: Node, entry: Entry, *, is_new: bool = False) -> None:
        """``is_new`` spares the search for an entry to replace."""
        self._changed[node] = entry
        if not is_new:
            self._outdated.add(node)

    def save(self) -> None:
        for quad in [quad for node in self._outdated for quad in self._saved(node)]:
            self._store.remove(quad)
        quads = [self._quad(node, entry) for node, entry in self._changed.items() if entry]
        self._draft.dataset.extend_unrecorded(quads)
        self._draft.must_publish |= bool(self._changed)
        self._changed, self._outdated = {}, set()

    def forget(self, nodes: Collection[Node]) -> None:
        """Erase the entries of ``nodes``, and their names from the entries of others."""
        names = {str(node) for node in nodes}
        encoded = [self._encoded(name).value.strip('"') for name in names]
        for quad in self._saved(None):
            if any(name in quad.object.value for name in encoded):
                marks = self._entry(quad).items()
                kept = {s: m for s, m in marks if not {s.predicate, s.selector[1:]} & names}
                self.put(quad.subject, kept)
        for node in nodes:
            self.put(node, {})
        self.save()

    def recall(self, topic: str) -> Any:
        """What :meth:`remember` last left on ``topic``, or None."""
        return next(map(self._decoded, self._saved(LEDGER, RGG[topic])), None)

    def remember(self, topic: str, value: object) -> None:
        """Leave JSON for later imports. It names no student, and is no reason to publish."""
        for quad in list(self._saved(LEDGER, RGG[topic])):
            self._store.remove(quad)
        self._store.add(Quad(LEDGER, RGG[topic], self._encoded(value), LEDGER))

    def _saved(self, node: Node | None, predicate: NamedNode = LEDGER) -> Iterator[Any]:
        return self._store.quads_for_pattern(node, predicate, None, LEDGER)

    def _entry(self, quad: Quad) -> Entry:
        return {Slot(*line[:3]): Mark(line[3], line[4], line[-1]) for line in self._decoded(quad)}

    def _quad(self, node: Node, entry: Entry) -> Quad:
        lines = [slot + (m[:2] if m.given == m.stored else m) for slot, m in entry.items()]
        return Quad(node, LEDGER, self._encoded(lines), LEDGER)

    def _decoded(self, quad: Any) -> Any:
        return json.loads(quad.object.value.replace(_BASE, self._base))

    def _encoded(self, value: object) -> Literal:
        return Literal(_JSON.encode(value).replace(self._base, _BASE))
