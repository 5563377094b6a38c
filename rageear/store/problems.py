"""Word a SHACL result for a registrar: the file and row, the course, and the field."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from pyoxigraph import NamedNode

from rageear.errors import Problem
from rageear.store.dataset import Dataset
from rageear.vocabulary import RDFS, RG, Node, short

if TYPE_CHECKING:
    from rageear.validation import Result

_KEYS = {RG.code: "course", RG.studentId: "student", RG.planId: "plan"}
_PARTS = {
    RG.hasLesson: "lesson",
    RG.hasChunk: "chunk",
    RG.hasResult: "result",
    RG.hasEntry: "entry",
    RG.requires: "requirement",
    RG.option: "option",
}


@dataclass(frozen=True)
class Origin:
    """The place in a file that a node came from, and the column that gave each property."""

    place: str
    columns: Mapping[NamedNode, str] = field(default_factory=dict)


def explain(result: Result, datasets: Sequence[Dataset], origins: Mapping[Node, Origin]) -> Problem:
    """``datasets`` are searched in turn for names, so that a deleted code can still be given."""
    focus: Any = result.focus
    origin = origins.get(focus)
    where = [origin.place] if origin else []
    where.append(describe(focus, datasets) if isinstance(focus, Node) else short(focus))
    if result.path:
        where.append((origin and origin.columns.get(result.path)) or short(result.path))
    value: Any = result.value
    if value is None or value == focus:
        return Problem(", ".join(where), result.message)
    found = describe(value, datasets) if isinstance(value, Node) else short(value)
    return Problem(", ".join(where), f"{result.message} Found: {found}.")


def describe(node: Node, datasets: Sequence[Dataset], depth: int = 0) -> str:
    """For example ``course CS101, lesson 3, chunk 12``."""
    for dataset in datasets:
        for predicate, kind in _KEYS.items():
            for key in dataset.objects(node, predicate, private=True):
                return f"{kind} {key.value}"
    for dataset in datasets if depth < 3 else ():
        for predicate, kind in _PARTS.items():
            for whole in dataset.subjects(predicate, node, private=True):
                numbers = dataset.objects(node, RG.number, private=True)
                own = numbers[0].value if numbers else short(node)
                return f"{describe(whole, datasets, depth + 1)}, {kind} {own}"
    labels = [label for d in datasets for label in d.objects(node, RDFS.label, private=True)]
    return f"{short(labels[0])} {short(node)}" if labels else short(node)
