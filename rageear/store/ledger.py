"""The claims of all sources, in a hidden graph with one triple for each imported node."""

from collections.abc import Iterator
from typing import Any

from pyoxigraph import Quad

from rageear.rdf.vocabulary import RGG, Node
from rageear.store.claims import Author, Claim, Claims, Entry, Slot
from rageear.store.dataset import LEDGER, Dataset, extend
from rageear.store.old_ledger import OldLedger
from rageear.store.portable import Portable
from rageear.store.source_names import SourceNames

_CLAIMS = RGG.claims
_NAMES = RGG.sources


class Ledger:
    """Changes wait in memory until :meth:`save`."""

    def __init__(self, dataset: Dataset, base_iri: str) -> None:
        self._store = dataset.store
        self._text = Portable(base_iri)
        self.digest = self._text.digest
        self._saved_names = next(self._store.quads_for_pattern(LEDGER, _NAMES, None, LEDGER), None)
        names, changed = self._text.decoded(self._saved_names) if self._saved_names else ({}, {})
        self.sources = SourceNames(names, changed)
        self.old = OldLedger(dataset, self._text, self.sources)
        self._changed: dict[Node, Entry] = {}
        self._outdated: set[Node] = set()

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

    def save(self) -> bool:
        """Say whether there was anything to save."""
        old = [quad for node in self._outdated for quad in self._saved(node)]
        new = [self._quad(node, entry) for node, entry in self._changed.items() if entry]
        names = self._text.encoded([self.sources.names, self.sources.changed])
        if (self._saved_names.object != names) if self._saved_names else self.sources.names:
            old += filter(None, [self._saved_names])
            self._saved_names = Quad(LEDGER, _NAMES, names, LEDGER)
            new.append(self._saved_names)
        for quad in old:
            self._store.remove(quad)
        extend(self._store, new)
        self._changed, self._outdated = {}, set()
        return bool(old or new)

    def _saved(self, node: Node | None) -> Iterator[Any]:
        quads = self._store.quads_for_pattern(node, None, None, LEDGER)
        return (quad for quad in quads if quad.subject != LEDGER)

    # A field is its slot, the overruled source, and then its claims. In a value, a tab stands for
    # the node and the predicate, with which most lines begin.

    def _quad(self, node: Node, entry: Entry) -> Quad:
        key, subject, fields = self.sources.key, str(node), []
        for slot, (claims, overruled) in entry.items():
            start = f"{subject} {slot.predicate} "
            field: list[object] = [*slot, overruled and key(overruled)]
            for (source, kind), given, stored, value, state in claims:
                short = value and value.replace(start, "\t")
                field.append([key(source), kind, given, stored * (stored != given), short, state])
            fields.append(field)
        return Quad(node, _CLAIMS, self._text.encoded(fields), LEDGER)

    def _entry(self, quad: Quad) -> Entry:
        if quad.predicate != _CLAIMS:
            return self.old.entry(quad)
        name, subject, entry = self.sources.name, str(quad.subject), {}
        for graph, predicate, selector, overruled, *lines in self._text.decoded(quad):
            start = f"{subject} {predicate} "
            claims: dict[Author, Claim] = {}
            for key, kind, given, stored, short, state in lines:
                author, value = Author(name(key), kind), short and short.replace("\t", start)
                claims.pop(author, None)  # of two sources that were merged, the later counts
                claims[author] = Claim(author, given, stored or given, value, state)
            field = Claims(tuple(claims.values()), overruled and name(overruled))
            entry[Slot(graph, predicate, selector)] = field
        return entry
