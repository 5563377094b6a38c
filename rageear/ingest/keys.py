"""Match rows to nodes by their keys, whichever route brought those nodes into the store."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any

from pyoxigraph import Literal, NamedNode, Triple

from rageear import iris, suggestions
from rageear.errors import InputError
from rageear.ingest.records import Support
from rageear.ingest.report import ImportReport
from rageear.ingest.tables import Row
from rageear.store.dataset import Dataset
from rageear.vocabulary import RDF, RG, Node


class Register:
    """The courses, plans or students of the store and of this import, by their keys."""

    def __init__(self, dataset: Dataset, base_iri: str, kind: str, key: NamedNode) -> None:
        self._base_iri = base_iri
        self._kind = kind
        self._dataset = dataset
        self._key = key
        self._nodes: dict[str, Any] | None = None
        self._spellings: dict[str, set[str]] = {}

    @property
    def nodes(self) -> dict[str, Any]:
        if self._nodes is None:
            self._nodes = {}
            for quad in self._dataset.match(None, self._key, private=True):
                self._put(quad.object.value, quad.subject)  # type: ignore[union-attr]
        return self._nodes

    def spelling(self, key: str) -> str | None:
        """The known key that ``key`` stands for, in whatever case and spacing it is typed."""
        if key in self.nodes:
            return key
        same = self._spellings.get(_folded(key), set())
        return next(iter(same)) if len(same) == 1 else None

    def declare(self, key: str) -> str:
        """Make ``key`` known if it is new, and return its spelling."""
        if known := self.spelling(key):
            return known
        self._put(key, iris.mint(self._base_iri, self._kind, key))
        return key

    def known(self, key: str) -> str:
        if known := self.spelling(key):
            return known
        hint = suggestions.near(key, self.nodes) if len(self.nodes) < 5_000 else ""
        raise InputError(f'there is no {self._kind} "{key[:60]}".{hint}')

    def _put(self, key: str, node: object) -> None:
        self.nodes[key] = node
        self._spellings.setdefault(_folded(key), set()).add(key)


class Keys:
    def __init__(self, dataset: Dataset, base_iri: str, report: ImportReport) -> None:
        self.dataset = dataset
        self.base_iri = base_iri
        self.report = report
        self.courses = Register(dataset, base_iri, "course", RG.code)
        self.plans = Register(dataset, base_iri, "plan", RG.planId)
        self.students = Register(dataset, base_iri, "student", RG.studentId)
        self._rows: dict[Node, Row] = {}
        self._parts: dict[tuple[Node, NamedNode], dict[Hashable, Node]] = {}

    def mint(self, kind: str, *keys: str) -> NamedNode:
        return iris.mint(self.base_iri, kind, *keys)

    def part(
        self,
        minted: NamedNode,
        whole: Node,
        link: NamedNode,
        key: Hashable,
        key_of: Callable[[Node], Hashable],
    ) -> Node:
        """``minted``, unless it is new and ``whole`` has a part with this key under another IRI."""
        if self.dataset.has(minted, private=True):
            return minted
        if (whole, link) not in self._parts:
            parts = self.dataset.objects(whole, link, private=True)
            self._parts[whole, link] = {key_of(part): part for part in parts}
        return self._parts[whole, link].get(key, minted)

    def value(self, node: Node, predicate: NamedNode) -> Any:
        return next(iter(self.dataset.objects(node, predicate, private=True)), None)

    def is_first(self, node: Node, row: Row, name: str) -> bool:
        """False, and reported, if an earlier row of this import is about the same node."""
        first = self._rows.setdefault(node, row)
        if first is not row:
            columns = dict.fromkeys([*first.cells, *row.cells])
            differing = ", ".join(column for column in columns if first[column] != row[column])
            how = f"with another {differing}" if differing else "word for word"
            self.report.refuse(row.place, f"{name} is also in {first.place}, {how}")
        return first is row

    def named_course(self, code: str) -> tuple[Node, Support]:
        """The course that a rule names, which is an external one if the catalogue lacks it."""
        code = self.courses.declare(code)
        node = self.courses.nodes[code]
        return node, {
            node: [Triple(node, RDF.type, RG.ExternalCourse), Triple(node, RG.code, Literal(code))]
        }


def _folded(key: str) -> str:
    return "".join(key.casefold().split())
