"""Match rows to nodes by their keys, whichever route brought those nodes into the store."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any

from pyoxigraph import Literal, NamedNode, Quad

from rageear import suggestions
from rageear.ingest.readers.parts import Row
from rageear.ingest.records.record import Support
from rageear.ingest.report import ImportReport
from rageear.rdf import iris
from rageear.rdf.vocabulary import DEFAULT, RDF, RG, Graph, Node
from rageear.store.editing import EditableDataset
from rageear.text import folded

_MOST_HINTS = 20
"""Each takes a search through all keys."""
_MOST_LOOKUPS = 200


class Register:
    """The courses, plans or students of the store and of this import, by their keys."""

    def __init__(self, keys: Keys, kind: str, key: NamedNode, *, exact: bool = False) -> None:
        """With ``exact``, keys that differ in case or spacing are different keys."""
        self._exact = exact
        self.nodes: dict[str, Node] = {}
        """Holds at least each key that a method has returned; all keys, once one is declared."""
        self._keys = keys
        self._kind = kind
        self._spellings: defaultdict[str, set[str]] = defaultdict(set)
        self._key_of: dict[Node, str] = {}
        self._hints: dict[str, str] = {}
        self._predicate = key
        self._has_all = False

    def spelling(self, key: str) -> str | None:
        """The known key that ``key`` stands for, in whatever case and spacing it is typed."""
        if key in self.nodes or self._look_up(key):
            return key
        same = self._spellings.get(folded(key), ())
        return next(iter(same)) if len(same) == 1 and not self._exact else None

    def near(self, key: str) -> str | None:
        """For a key that is not known, one that differs only in case or spacing."""
        return (
            None if self.spelling(key) else min(self._spellings.get(folded(key), ()), default=None)
        )

    def declare(self, key: str) -> str:
        """Make ``key`` known if it is new, and return its spelling."""
        self._read_all()
        if not self.spelling(key):
            node = self._keys.mint(self._kind, key)
            if now := self._key_of.get(node):
                self._keys.report.note(
                    f"{self._kind} {key}",
                    f"A steward has made this {now}, so what is said of {key} goes to {now}. "
                    f"Another {self._kind} needs a code or id that has never been used.",
                )
            self._put(key, node)
        return self.spelling(key) or key

    def respell(self, old: str, new: str) -> None:
        self._spellings[folded(old)].remove(old)
        self._put(new, self.nodes.pop(old))

    def find(self, key: str, where: str) -> str | None:
        """The spelling of a key that must be known. An unknown one is reported."""
        known = self.spelling(key)
        if key and not known and self._keys.report.has_all_tables:
            self._keys.report.refuse(
                where, f'there is no {self._kind} "{key[:60]}".{self.hint(key)}'
            )
        return known

    def hint(self, key: str) -> str:
        """A sentence on what may have been meant by an unknown key, or nothing."""
        if self._exact and (near := self.near(key)):
            self._hints[key] = f' Ids match exactly, so it is not taken for "{near}".'
        elif key not in self._hints and len(self._hints) < _MOST_HINTS:
            self._hints[key] = suggestions.near(key, self.nodes)
        return self._hints.get(key, "")

    def _look_up(self, key: str) -> bool:
        """A table that names a few keys, as they are spelled, need not wait for all the others."""
        if not self._has_all and len(self.nodes) < _MOST_LOOKUPS:
            for node in self._keys.dataset.subjects(self._predicate, Literal(key), private=True):
                self._put(key, node)
        if key not in self.nodes:
            self._read_all()
        return key in self.nodes

    def _read_all(self) -> None:
        if not self._has_all:
            self._has_all = True
            query = f"SELECT * {{ ?node {self._predicate} ?key }}"
            for row in self._keys.dataset.select(query, private=True):
                self._put(row["key"].value, row["node"])

    def _put(self, key: str, node: Node) -> None:
        self.nodes[key], self._key_of[node] = node, key
        self._spellings[folded(key)].add(key)


class Keys:
    def __init__(self, dataset: EditableDataset, base_iri: str, report: ImportReport) -> None:
        self.dataset = dataset
        self.base_iri = base_iri
        self.report = report
        self.source = ""
        """The source whose rows are being read. Two sources may each have a row for one node."""
        self.external: list[str] = []
        """The codes that this import's rules name, and that were not known."""
        self._rows: dict[tuple[str, Node], tuple[Row, str]] = {}
        self._parts: dict[tuple[Node, NamedNode], set[Node]] = {}
        self._parts_by_key: dict[tuple[Node, NamedNode], dict[Hashable, Node]] = {}

    @cached_property
    def courses(self) -> Register:
        return Register(self, "course", RG.code)

    @cached_property
    def plans(self) -> Register:
        return Register(self, "plan", RG.planId)

    @cached_property
    def students(self) -> Register:
        return Register(self, "student", RG.studentId, exact=True)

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
        if (whole, link) not in self._parts:
            self._parts[whole, link] = set(self.dataset.objects(whole, link, private=True))
        parts = self._parts[whole, link]
        if not parts or minted in parts:
            return minted
        if (whole, link) not in self._parts_by_key:
            self._parts_by_key[whole, link] = {key_of(part): part for part in parts}
        return self._parts_by_key[whole, link].get(key, minted)

    def value(self, node: Node, predicate: NamedNode) -> Any:
        return next((q.object for q in self.dataset.match(node, predicate, private=True)), None)

    def is_first(self, node: Node, row: Row, name: str) -> bool:
        """False, and reported, if an earlier row of this source is about the same node."""
        first, first_name = self._rows.setdefault((self.source, node), (row, name))
        if folded(first_name) != folded(name):
            self.report.refuse(
                row.place,
                f"{name} and {first_name} in {first.place} are one record, as when a steward has "
                "renamed or moved it. Leave out the outdated row or, if it is about something new, "
                "give it a code, id or number that has never been used",
            )
        elif first is not row:
            columns = dict.fromkeys([*first.cells, *row.cells])
            differing = ", ".join(column for column in columns if first[column] != row[column])
            how = f"with another {differing}" if differing else "word for word"
            self.report.refuse(row.place, f"{name} is also in {first.place}, {how}")
        return first is row

    def named_course(self, code: str, graph: Graph = DEFAULT) -> tuple[Node, Support]:
        """The course that a rule or a result names: an external one, if the catalogue lacks it."""
        if not self.courses.spelling(code) and graph == DEFAULT:
            self.external.append(code)
        code = self.courses.declare(code)
        node = self.courses.nodes[code]
        facts: dict[NamedNode, Any] = {RDF.type: RG.ExternalCourse, RG.code: Literal(code)}
        return node, {node: [Quad(node, *fact, graph) for fact in facts.items()]}
