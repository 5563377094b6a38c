"""List the sources, say which gave a value, and rename or withdraw one."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urljoin

from pyoxigraph import BlankNode, Literal, NamedNode, Quad

from rageear import suggestions
from rageear.errors import InputError
from rageear.ingest.merging.merge import Merge
from rageear.ingest.merging.removal import KINDS, remove_dropped
from rageear.ingest.merging.shown import Shown
from rageear.ingest.report import ImportOptions, ImportReport, source_name
from rageear.ingest.rules.rereading import reread
from rageear.querying.results import as_text
from rageear.rdf.vocabulary import RDF, RG, Node, short
from rageear.snapshot import Snapshot
from rageear.store.claims import EXTENSION, Author, Claim, Slot, authors
from rageear.store.dataset import Dataset
from rageear.store.ledger import Ledger
from rageear.store.withheld import Homes
from rageear.text import counted, well_formed
from rageear.writing.draft import Draft
from rageear.writing.problems import describe

_TYPES = {Slot.of(RDF.type, f"={kind}"): name for kind, name in KINDS.items()}
_TYPES[EXTENSION] = "extension"
_PARTS = {RG.hasChunk: "chunk", RG.requires: "requirement"}


@dataclass(frozen=True)
class Source:
    name: str
    records: dict[str, int]
    """Those that it has claims on, by kind."""
    changed: str | None
    """When its claims last changed; None if not since format 2."""


@dataclass(frozen=True)
class Value:
    """What one source, or a steward, says of one field."""

    record: str
    iri: str
    field: str
    value: str | None
    """None if the store does not know it."""
    source: str | None
    """None for a steward's edit."""
    shown: bool
    from_rdf: bool = False
    """Whether an RDF file of the source gave it, and not a table."""


def list_sources(snapshot: Snapshot) -> list[Source]:
    ledger = Ledger(snapshot.dataset, snapshot.manifest.base_iri)
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for _, entry in ledger.all():
        kind = next(filter(None, map(_TYPES.get, entry)), "resource")
        for source in {author.source for author in authors(entry)}:
            counts[source][kind] += 1
    order = [*_TYPES.values(), "resource"]
    return [
        Source(name, {k: own[k] for k in order if k in own}, ledger.sources.changed.get(name))
        for name, own in sorted(counts.items())
    ]


def values_of(snapshot: Snapshot, subject: str) -> list[Value]:
    """Of a course, plan or student by its key, or of any node by its IRI."""
    dataset, base_iri = snapshot.dataset, snapshot.manifest.base_iri
    ledger, homes = Ledger(dataset, base_iri), Homes(dataset, base_iri)
    key = Literal(well_formed(subject.strip()))
    keys = (RG.code, RG.planId, RG.studentId)
    nodes = [node for p in keys for node in dataset.subjects(p, key, private=True)]
    with suppress(ValueError):
        named = NamedNode(urljoin(base_iri, key.value.strip("<>")))
        nodes += [named] * bool(ledger.get(named) or dataset.has(named, private=True))
    if not nodes:
        known: Any = (quad for p in keys for quad in dataset.match(None, p, private=True))
        hint = suggestions.near(key.value, (quad.object.value for quad in known), choices=False)
        raise InputError(
            f'"{key.value[:80]}" is not the code, id or IRI of anything in the store.{hint}'
        )
    links = (RG.hasResult, RG.hasEntry)
    parts = (
        p for node in nodes for link in links for p in dataset.objects(node, link, private=True)
    )
    return [
        value
        for node in dict.fromkeys([*nodes, *sorted(parts, key=str)])
        for value in _values(dataset, node, Shown(dataset, homes, ledger, node, ledger.get(node)))
    ]


def rename(draft: Draft, old: str, new: str) -> None:
    """If there is a source called ``new`` already, the two become one."""
    ledger = draft.ledger()
    ledger.sources.rename(min(_authors(ledger, old)).source, source_name(new))
    draft.must_publish |= ledger.save()


def withdraw(draft: Draft, name: str, options: ImportOptions, report: ImportReport) -> None:
    """As if the source were imported empty, with ``--replace``."""
    merge = Merge(draft, options, report)
    remove_dropped(merge, dict.fromkeys(_authors(merge.ledger, name), frozenset()))
    report.raise_problems()
    reread(merge)


def _authors(ledger: Ledger, name: str) -> set[Author]:
    name = source_name(name)
    if name.startswith("/"):
        ledger.sources.expect(name, name)
    every = set[Author]().union(*(authors(entry) for _, entry in ledger.all()))
    if not (own := {author for author in every if author.source == name}):
        hint = suggestions.near(name, {author.source for author in every})
        raise InputError(f'There is no source "{name}".{hint} Nothing was changed.')
    return own


def _values(dataset: Dataset, node: Node, now: Shown) -> Iterator[Value]:
    name, iri = describe(node, [dataset]), node.value
    unclaimed = set(now.facts.quads)
    for slot, field in now.entry.items():
        shown, is_edited = now.shown(slot), now.is_edited(slot)
        unclaimed -= shown
        if is_edited:
            yield Value(name, iri, short(slot.term), _text(node, slot, shown), None, True)
        for claim in reversed(field.claims):
            in_force = claim is field.last and not is_edited
            source, from_rdf = claim.author.source, not claim.author.is_table
            value = _text(node, slot, shown) if in_force else _claimed(node, slot, claim)
            yield Value(name, iri, short(slot.term), value, source, in_force, from_rdf)
    for quad in sorted(unclaimed, key=str):
        part = now.ledger.get(quad.object) if isinstance(quad.object, Node) else {}
        if Slot.of(quad.predicate, f"^{node}") not in part:
            yield Value(name, iri, short(quad.predicate), as_text(quad.object), None, True)


def _claimed(node: Node, slot: Slot, claim: Claim) -> str | None:
    return None if claim.value is None else _text(node, slot, claim.quads())


def _text(node: Node, slot: Slot, quads: Collection[Quad]) -> str:
    if slot.selector[0] == "^":
        return ", ".join(f"from {short(quad.subject)}" for quad in quads) or "nothing"
    values = [quad.object for quad in quads if quad.subject == node]
    if values and (slot.selector == "*" or isinstance(values[0], BlankNode)):
        return counted(len(values), _PARTS.get(slot.term, "blank node"))
    return ", ".join(sorted(map(as_text, values))) or "nothing"
