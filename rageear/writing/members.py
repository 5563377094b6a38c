"""Keep for members the words and videos of the lessons that ``rg:access`` marks."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from typing import Any

from pyoxigraph import Literal, Quad, Triple

from rageear.errors import InvalidData, Problem
from rageear.rdf.triples import closure
from rageear.rdf.vocabulary import INFERRED, MEMBERS, OWL, PRIVATE_GRAPHS, RDF, RG, Node
from rageear.store.dataset import Dataset
from rageear.store.editing import EditableDataset
from rageear.writing.draft import Draft
from rageear.writing.problems import listed

FOR_MEMBERS, FOR_ALL = Literal("members"), Literal("public")

_PARTS = RG.hasLesson, RG.hasChunk
_CONTENT = RG.text, RG.video
_OPEN = {RDF.type, RG.number, RG.start, RG.end, RG.access, OWL.sameAs}
"""All that others see of a chunk. A property of a steward's own may hold its words too."""


class _Access:
    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        self.is_restricted = cache(lambda node: self.is_marked(node, FOR_MEMBERS))
        self.is_content = cache(self._is_content_of_any)
        self._is_closed_chunk = cache(self._has_members_words)

    def wholes(self, node: Node) -> list[Node]:
        """The courses of a lesson, or the lesson of a chunk."""
        return [whole for p in _PARTS for whole in self._dataset.subjects(p, node, private=True)]

    def is_for_members(self, triple: Triple) -> bool:
        subject, predicate, value = triple
        dataset = self._dataset
        if self._is_closed_chunk(subject):
            return predicate not in _OPEN
        # A video may be a node with triples of its own, and a rule may copy a value anywhere.
        is_copy = dataset.has(subject, RG.video, value) or dataset.holds(
            subject, predicate, value, INFERRED
        )
        return self.is_content(subject) or (is_copy and self.is_content(value))

    def is_marked(self, node: Node, access: Literal) -> bool:
        """Whether it, or anything that it is part of, has this access."""
        above = closure([node], self.wholes)
        return any(self._dataset.has(n, RG.access, access, private=True) for n in above)

    def _has_members_words(self, node: Node) -> bool:
        """Two courses that list one transcript have a chunk each, with the same words."""
        return self._dataset.has(node, RDF.type, RG.Chunk) and (
            self.is_restricted(node)
            or any(map(self.is_content, self._dataset.objects(node, RG.text)))
        )

    def _is_content_of_any(self, term: Any) -> bool:
        owners = (owner for p in _CONTENT for owner in self._dataset.subjects(p, term))
        return any(map(self.is_restricted, owners))


def mark_orphans(draft: Draft) -> None:
    """A lesson that loses its course, or a chunk its lesson, must not become public by that."""
    dataset = draft.dataset
    if not (draft.base and dataset.has_members_text):
        return
    with suppress(InvalidData):  # the write is checked whole
        draft.settle()
    before, now = _Access(draft.base.dataset), _Access(dataset)
    parts: set[Any] = {q.object for q in dataset.changes.removed if q.predicate in _PARTS}
    dataset.add(
        Quad(part, RG.access, FOR_MEMBERS)
        for part in parts
        if any(dataset.has(part, p) for p in (*_CONTENT, RG.hasChunk))
        and not (now.wholes(part) or dataset.has(part, RG.access))
        and before.is_restricted(part)
    )


def set_audiences(draft: Draft) -> None:
    """For each triple that the write may have made a members' one, or a public one again."""
    dataset = draft.dataset
    if not (dataset.has_members_text or dataset.has(None, RG.access, FOR_MEMBERS, private=True)):
        return
    access = _Access(dataset)
    verdicts = {triple: access.is_for_members(triple) for triple in _affected(dataset)}
    _check_opened(draft, access, (triple for triple, verdict in verdicts.items() if not verdict))
    moving = [
        triple
        for triple, verdict in verdicts.items()
        if verdict
        != any(dataset.lookup(triple.subject, triple.predicate, triple.object, [MEMBERS]))
    ]
    for verdict in (True, False):
        dataset.set_audience([t for t in moving if verdicts[t] == verdict], for_members=verdict)


def _check_opened(draft: Draft, now: _Access, public: Iterable[Triple]) -> None:
    """What was for members turns public only by saying so: a lost cell or a new code must not."""
    public = [triple for triple in public if triple.predicate in _CONTENT]
    if not (public and draft.base and draft.base.dataset.has_members_text):
        return
    before = _Access(draft.base.dataset)
    lessons = {
        lesson
        for part, _, value in public
        if before.is_content(value) or before.is_restricted(part)
        for lesson in draft.dataset.subjects(RG.hasChunk, part) or [part]
    }
    if unasked := {lesson for lesson in lessons if not now.is_marked(lesson, FOR_ALL)}:
        problem = (
            f"These were for members, and would become public: {listed(unasked, [draft.dataset])}. "
            'Give them or their course the access "members", or "public" if that is meant.'
        )
        raise InvalidData([Problem("", problem)])
    if lessons:
        names = listed(lessons, [draft.dataset])
        draft.notes.append(f"These were for members, and become public: {names}.")


def _affected(dataset: EditableDataset) -> set[Triple]:
    def parts(node: Node) -> Iterable[Node]:
        found = (part for p in _PARTS for part in dataset.objects(node, p, private=True))
        return (part for part in found if isinstance(part, Node))

    changes: list[Any] = list(dataset.changes)
    moved = {q.object for q in changes if q.predicate in _PARTS and isinstance(q.object, Node)}
    marked = {
        q.subject for q in changes if q.predicate in (RG.access, RG.video) or q.object == RG.Chunk
    }
    quads = [quad for node in closure(moved | marked, parts) for quad in dataset.match(node)]
    for value in {quad.object for quad in changes + quads if quad.predicate in _CONTENT}:
        copies: list[Any] = list(dataset.match(value=value))
        quads += copies
        quads += (q for c in copies if c.predicate == RG.text for q in dataset.match(c.subject))
        quads += dataset.match(value) if isinstance(value, Node) else ()
    added = (quad for quad in dataset.changes.added if quad.graph_name not in PRIVATE_GRAPHS)
    return {quad.triple for quad in [*added, *quads]}
