"""What the sources of imports say about one field of one node. Nothing here touches a store."""

from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import Literal as OneOf
from typing import NamedTuple

from pyoxigraph import Literal, NamedNode, Quad, RdfFormat, Triple, parse

from rageear.rdf.vocabulary import DEFAULT, OWL, PRIVATE, Graph

RDF_KIND = "rdf"
EXPORT_KIND = "export"
"""The RDF of ``rageear export``, which may hold the edits of another store's stewards."""
EXTENSION_KIND = "extension"
WORDING_KIND = "wording"
"""The rules that are read from the wording in a source's table of courses."""


class Slot(NamedTuple):
    """The triples about a node that one field governs. All three parts are text, to be stored.

    ========= =============================================================
    ``@tag``  the values in a language, or with none
    ``=term`` one value among others
    ``^node`` the link from that node to this one
    ``_``     blank nodes with their triples; ``_2`` for a second set of them
    ``*``     all values, with the parts that they own
    ========= =============================================================
    """

    graph: str
    predicate: str
    selector: str

    @staticmethod
    def of(predicate: NamedNode, selector: str = "@", graph: Graph = DEFAULT) -> Slot:
        return Slot(graph_key(graph), str(predicate), selector)

    @property
    def term(self) -> NamedNode:
        return NamedNode(self.predicate[1:-1])


def graph_key(graph: Graph) -> str:
    """The write path decides between the default and the private graph, so they are one."""
    return "" if graph in (DEFAULT, PRIVATE) else str(graph)


def language(value: object) -> str:
    return value.language or "" if isinstance(value, Literal) else ""


class Author(NamedTuple):
    """A source's tables of one kind, or its RDF. ``--replace`` replaces each on its own."""

    source: str
    kind: str

    @property
    def is_table(self) -> bool:
        return self.kind not in {RDF_KIND, EXPORT_KIND, EXTENSION_KIND}


class Claim(NamedTuple):
    author: Author
    given: str
    """A digest of what the source gave: of a transcript's text, or else of the triples."""
    stored: str
    """A digest of the triples that stand for it in the store."""
    value: str | None
    """Those triples. None spares a second copy of a transcript that the store is showing."""
    state: OneOf["", "guess", "migrated"] = ""
    """A guess fills a gap, such as a missing title. A migrated claim dates from format 1 or 2."""

    def quads(self) -> list[Quad]:
        return list(parse(self.value or "", RdfFormat.N_QUADS))

    def holds(self, triple: Triple) -> bool:
        """Of a triple in its slot. A claim without a value is taken to hold them all."""
        return self.value is None or triple in _triples(self.value)


class Claims(NamedTuple):
    """The claims on one field: guesses first, and then in the order in which they changed."""

    claims: tuple[Claim, ...] = ()
    overruled: str = ""
    """The source whose change the store does not show, because a steward's edit outranks it."""

    @property
    def last(self) -> Claim | None:
        """The one that the store shows, unless a steward has edited the field."""
        return self.claims[-1] if self.claims else None

    def by(self, author: Author) -> Claim | None:
        return next((claim for claim in self.claims if claim.author == author), None)

    def without(self, *authors: Author) -> tuple[Claim, ...]:
        return tuple(claim for claim in self.claims if claim.author not in authors)


EXTENSION = Slot("", str(OWL.imports), "*")
"""Its claims have no value. They say whose an extension is that has only a file's name."""
NO_CLAIMS = Claims()
Entry = dict[Slot, Claims]
"""All claims on one node."""


def as_value(quads: Iterable[Quad]) -> str:
    return "".join(sorted({f"{quad} .\n" for quad in quads}))


def authors(entry: Entry) -> set[Author]:
    return {claim.author for field in entry.values() for claim in field.claims}


def without(entry: Entry, gone: Collection[Author]) -> Entry:
    """A copy in which these authors have claimed nothing. What they gave is then a steward's."""
    left = {slot: field.without(*gone) for slot, field in entry.items()}
    return {slot: entry[slot]._replace(claims=claims) for slot, claims in left.items() if claims}


def blank_sets(entry: Entry, like: Slot) -> list[Slot]:
    """The slots for blank nodes that have the same graph and predicate as ``like``."""
    return [slot for slot in entry if slot.selector[0] == "_" and slot[:2] == like[:2]]


@lru_cache(maxsize=64)
def _triples(value: str) -> frozenset[Triple]:
    return frozenset(quad.triple for quad in parse(value, RdfFormat.N_QUADS))
