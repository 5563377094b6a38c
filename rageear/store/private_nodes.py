"""Which nodes are private. A hidden graph remembers them until they are forgotten."""

from collections.abc import Iterable
from typing import Any

from pyoxigraph import Literal, NamedNode, Quad

from rageear.rdf.iris import PRIVATE_KINDS
from rageear.rdf.triples import closure
from rageear.rdf.vocabulary import PRIVATE, RG, RGG, Node
from rageear.store.dataset import PRIVATE_NODES, Dataset, extend

STUDENT = RGG.student
RECORD = RGG.record
"""A result, or a blank node that was written to say something about a student."""
ATTACHED = RGG.attached
"""A node that only students and records lead to, such as an address."""

_ROLE = RGG.role
_ID = RGG.id
_FORMER_OWNER = RGG["former-owner"]


class PrivateNodes:
    def __init__(self, dataset: Dataset, base_iri: str) -> None:
        self._store = dataset.store
        self._students, self._results = (f"{base_iri}{kind}/" for kind in PRIVATE_KINDS)
        self._roles: dict[object, NamedNode | None] = {}
        self.any = any(self._find(None, None, None))

    def role(self, node: object) -> NamedNode | None:
        """:data:`STUDENT`, :data:`RECORD` or :data:`ATTACHED`; None for what is public."""
        if not isinstance(node, Node):
            return None
        if node not in self._roles:
            role = self.role_by_iri(node)
            notes = self._find(node, _ROLE, None) if self.any and not role else ()
            self._roles[node] = next((note.object for note in notes), role)
        return self._roles[node]

    def role_by_iri(self, node: Node) -> NamedNode | None:
        """Under the base IRI's paths for students and results, a node is private from the start."""
        if node.value.startswith(self._students):
            return STUDENT
        return RECORD if node.value.startswith(self._results) else None

    def is_secret(self, node: object) -> bool:
        """Whether no public triple may even mention it."""
        return self.role(node) in (STUDENT, RECORD)

    def set_role(self, nodes: Iterable[Node], role: NamedNode) -> None:
        notes = []
        for node in nodes:
            if old := self.role(node):
                self._store.remove(Quad(node, _ROLE, old, PRIVATE_NODES))
            self._roles[node] = role
            notes.append(Quad(node, _ROLE, role, PRIVATE_NODES))
        self._add(notes)

    def remember_ids(self, ids: Iterable[Quad]) -> None:
        """From the ``rg:studentId`` triples, so that a deleted student can still be forgotten."""
        self._add([Quad(quad.subject, _ID, quad.object, PRIVATE_NODES) for quad in ids])

    def with_id(self, student: str) -> list[Any]:
        """The nodes that have or once had this id."""
        return [quad.subject for quad in self._find(None, _ID, Literal(student))]

    def remember_owners(self, links: Iterable[Any]) -> None:
        """From deleted triples, so that a former address still goes with its student."""
        self._add([Quad(q.object, _FORMER_OWNER, q.subject, PRIVATE_NODES) for q in links])

    def once_owned_by(self, node: Node) -> list[Any]:
        return [quad.subject for quad in self._find(None, _FORMER_OWNER, node)]

    def release(self, nodes: Iterable[Node]) -> None:
        """Remember nothing of these nodes."""
        for node in nodes:
            for quad in [*self._find(node, None, None), *self._find(None, _FORMER_OWNER, node)]:
                self._store.remove(quad)
            self._roles.pop(node, None)

    def _add(self, notes: list[Quad]) -> None:
        extend(self._store, notes)
        self.any |= bool(notes)

    def _find(self, node: Any, predicate: Any, value: Any) -> Iterable[Any]:
        return self._store.quads_for_pattern(node, predicate, value, PRIVATE_NODES)


def students_behind(dataset: Dataset, terms: Iterable[Any]) -> set[str]:
    """The ids of the students whom these are, or belong to. A literal counts if it is an id."""

    def owners(node: Any) -> list[Any]:
        is_private = isinstance(node, Node) and not dataset.has(node)
        if not is_private or dataset.has(node, RG.studentId, private=True):
            return []
        return [quad.subject for quad in dataset.lookup(None, None, node, [PRIVATE])]

    patterns = (
        (None, RG.studentId, term) if isinstance(term, Literal) else (term, RG.studentId, None)
        for term in closure(terms, owners)
    )
    return {q.object.value for p in patterns for q in dataset.match(*p, private=True)}  # type: ignore[union-attr]
