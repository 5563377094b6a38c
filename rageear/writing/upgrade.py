"""Bring a graph of format 1 or 2 up to date, with the first write to it.

Its ledger is read as it is (``store/old_ledger.py``). What is left to do here is privacy.
"""

from contextlib import suppress

from pyoxigraph import BlankNode, Quad

from rageear.errors import InvalidData
from rageear.rdf.vocabulary import DEFAULT, PRIVATE, PRIVATE_GRAPHS, RDF, RG
from rageear.store.dataset import PRIVATE_NODES, in_graph
from rageear.store.editing import Changes
from rageear.writing.attached import Attachments
from rageear.writing.draft import Draft


def upgrade(draft: Draft) -> None:
    """The graph tells its own age, since a rollback or a restore publishes an old one as it is."""
    dataset = draft.dataset
    if dataset.store.contains_named_graph(PRIVATE_NODES):
        return
    dataset.store.add_graph(PRIVATE_NODES)
    if not draft.base:
        return
    # Students who were deleted long ago are not on record, so no `forget` could reach their traces.
    draft.copy_afresh = draft.must_publish = True
    records = Changes({quad for graph in PRIVATE_GRAPHS for quad in dataset.graph(graph)})
    draft.privacy.use(draft.schema)
    draft.privacy.hide_records(records, is_upload=False)
    _publish_rules(draft)
    draft.attached |= Attachments(draft.privacy).follow(records)
    with suppress(InvalidData):  # the write is checked whole
        draft.settle()


def _publish_rules(draft: Draft) -> None:
    """Those formats hid a course's whole rule if a student record named one of its blank nodes."""
    dataset, is_secret = draft.dataset, draft.privacy.nodes.is_secret
    for link in list(dataset.lookup(None, RG.requires, None, [PRIVATE])):
        rule: list[Quad] = [link]
        linked: list[Quad] = []
        for quad in rule:
            if quad.predicate in (RG.requires, RG.option) and isinstance(quad.object, BlankNode):
                own = list(dataset.lookup(quad.object, None, None, [PRIVATE]))
                rule += (q for q in own if q not in rule and _is_core(q))
                linked += [*own, *dataset.asserted(value=quad.object)]
        if any(is_secret(term) for quad in linked for term in quad):
            rule = [quad for quad in rule if not any(map(is_secret, quad))]
            draft.privacy.nodes.release({q.subject for q in rule})  # type: ignore[misc]
            dataset.remove(rule)
            dataset.add(in_graph(quad, DEFAULT) for quad in rule)


def _is_core(quad: Quad) -> bool:
    return quad.predicate == RDF.type or quad.predicate.value.startswith(str(RG))
