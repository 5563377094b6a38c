"""Stop a source from publishing what it still says about a student who has been forgotten.

The store no longer knows that the IRIs in such a source were private. So it marks the source, not
the student, and the source's next write may bring no new IRI into public view.
"""

import hashlib
from collections.abc import Iterable
from dataclasses import replace

from pyoxigraph import NamedNode

from rageear.errors import InvalidData, Problem
from rageear.rdf.vocabulary import MANAGED_GRAPHS, PRIVATE_GRAPHS, RDF, short
from rageear.writing.draft import Draft

_ADVICE = (
    "This IRI is new, and would be public. The same source or graph described a student who has "
    "since been forgotten. If it is that student's, take it out. If not, load the data once "
    "without it, or add it with an update first."
)


def mark(draft: Draft, sources: Iterable[str]) -> None:
    """``sources`` are the names of imports' sources, and of graphs that an upload may replace."""
    marks = {*draft.manifest.marked_sources, *map(_hashed, sources)}
    draft.manifest = replace(draft.manifest, marked_sources=sorted(marks))


def check_marked_sources(draft: Draft) -> None:
    """Refuse the write if it may publish a forgotten student. Otherwise its sources are clean."""
    marks, own = draft.manifest.marked_sources, set(map(_hashed, draft.rdf_sources))
    if own.isdisjoint(marks) or not draft.base:
        return
    before, hidden = draft.base.dataset, PRIVATE_GRAPHS | MANAGED_GRAPHS
    named = {
        node
        for quad in draft.dataset.changes.added
        if quad.graph_name not in hidden
        for node in (quad.subject, None if quad.predicate == RDF.type else quad.object)
        if isinstance(node, NamedNode)
    }
    new = [
        node
        for node in named
        if not (before.has(node) or before.has(value=node) or draft.privacy.is_catalogue(node))
    ]
    if new:
        raise InvalidData(sorted(Problem(short(node), _ADVICE) for node in new))
    draft.manifest = replace(draft.manifest, marked_sources=sorted(set(marks) - own))
    draft.must_publish = True


def _hashed(name: str) -> str:
    """A file may be named after the student."""
    return hashlib.sha256(name.encode(errors="replace")).hexdigest()[:8]
