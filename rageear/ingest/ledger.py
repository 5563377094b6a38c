"""What each import last wrote, which is how the next one tells a steward's edit from its own.

The ledger is a hidden graph with one triple for each imported node. It holds digests, not values.
"""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from pyoxigraph import Literal, Quad, Triple

from rageear.ingest.records import Slot
from rageear.store.dataset import LEDGER
from rageear.store.draft import Draft
from rageear.vocabulary import Node


class Mark(NamedTuple):
    source: str
    """The kind of table (or ``rdf``) and, after a colon, a digest of the imported path."""
    given: str
    """A digest of what the source gave: of a transcript's file, or else of the triples."""
    stored: str
    """A digest of the triples that were written."""


Entry = dict[Slot, Mark]


def digest(data: bytes) -> str:
    return hashlib.blake2b(data, digest_size=8).hexdigest()


class Ledger:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._store = draft.dataset.store
        self._changed: dict[Node, Entry] = {}

    def digest(self, triples: Iterable[Triple | Quad]) -> str:
        """The same under any base IRI, so that a store can move."""
        base = f"<{self._draft.manifest.base_iri}"
        lines = {f"{t.subject} {t.predicate} {t.object}".replace(base, "<") for t in triples}
        return digest("\n".join(sorted(lines)).encode())

    def get(self, node: Node) -> Entry:
        if node in self._changed:
            return dict(self._changed[node])
        quads = self._store.quads_for_pattern(node, LEDGER, None, LEDGER)
        return next((_entry(quad.object) for quad in quads), {})

    def all(self) -> Iterator[tuple[Any, Entry]]:
        """Every saved entry."""
        for quad in self._store.quads_for_pattern(None, None, None, LEDGER):
            yield quad.subject, _entry(quad.object)

    def put(self, node: Node, entry: Entry) -> None:
        self._changed[node] = entry

    def save(self) -> None:
        for node in self._changed:
            for quad in list(self._store.quads_for_pattern(node, LEDGER, None, LEDGER)):
                self._store.remove(quad)
        self._draft.dataset.extend_unrecorded(
            [
                Quad(node, LEDGER, _literal(entry), LEDGER)
                for node, entry in self._changed.items()
                if entry
            ]
        )
        self._draft.must_publish |= bool(self._changed)
        self._changed = {}


def _entry(literal: Any) -> Entry:
    return {Slot(*line[:3]): Mark(*line[3:]) for line in json.loads(literal.value)}


def _literal(entry: Entry) -> Literal:
    lines = [[*slot, *mark] for slot, mark in entry.items()]
    return Literal(json.dumps(lines, separators=(",", ":"), ensure_ascii=False))
