"""Keep the ledger in step with changes that are neither a source's nor a steward's edits."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from rageear.ingest.merging.revision import without_bulk
from rageear.ingest.merging.shown import Shown
from rageear.rdf.vocabulary import Node
from rageear.store.claims import Claim, Claims, Slot, as_value, authors
from rageear.store.ledger import Ledger
from rageear.writing.draft import Draft


@contextmanager
def following(draft: Draft, ledger: Ledger, fields: Iterable[tuple[Node, Slot]]) -> Iterator[None]:
    """The claims that these fields show go on to stand for whatever the block makes of them."""

    def revision(node: Node) -> Shown:
        return Shown(draft.dataset, draft.privacy.homes, ledger, node, ledger.get(node))

    intact = [(n, s) for n, s in fields if s in (r := revision(n)).entry and not r.is_edited(s)]
    yield
    for node, slot in intact:
        entry, shown = (now := revision(node)).entry, now.shown(slot)
        old = entry[slot].claims
        stored, value = ledger.digest(shown), as_value(shown)
        claims = tuple(
            without_bulk(slot, claim._replace(stored=stored, value=value))
            if claim.stored == old[-1].stored
            else claim
            for claim in old
        )
        ledger.put(node, entry | {slot: entry[slot]._replace(claims=claims)})


def erase_claims(draft: Draft, nodes: set[Node], remove: Callable[[], None]) -> set[str]:
    """Let ``remove`` erase the nodes, erase each claim that names one, and return their sources."""
    ledger, names = draft.ledger(), {str(node) for node in nodes}

    def names_one(claim: Claim) -> bool:
        return not names.isdisjoint((claim.value or "").split())

    def is_named(slot: Slot) -> bool:
        return not names.isdisjoint((slot.predicate, slot.selector[1:]))

    sources, in_use, fields = set[str](), set[str](), list[tuple[Node, Slot]]()
    for node, entry in ledger.all():
        if node in nodes:
            sources.update(author.source for author in authors(entry))
            ledger.put(node, {})
            continue
        for slot, field in entry.items():
            naming = [claim for claim in field.claims if is_named(slot) or names_one(claim)]
            sources.update(claim.author.source for claim in naming)
            in_use.update(claim.author.source for claim in field.claims if claim not in naming)
            in_use.add(field.overruled)
            if naming or slot.selector[0] == "_":  # a migrated claim does not say what it holds
                fields.append((node, slot))
    with following(draft, ledger, fields):
        remove()
    for node, slot in fields:
        entry = ledger.get(node)
        field = entry.pop(slot)
        left = [c for c in field.claims if c.value != "" and not (is_named(slot) or names_one(c))]
        claims = tuple(left)
        in_use.update(claim.author.source for claim in claims)
        ledger.put(node, entry | ({slot: Claims(claims, field.overruled)} if claims else {}))
    ledger.sources.keep_only(in_use)  # a file may be named after the student
    ledger.save()
    return sources
