"""Word a SHACL result for a registrar: the file and row, the course, and the field."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from pyoxigraph import Literal, NamedNode

from rageear.errors import InvalidData, Problem
from rageear.rdf.vocabulary import RDF, RDFS, RG, SH, Node, short
from rageear.store.dataset import Dataset

if TYPE_CHECKING:
    from rageear.validation import Report, Result

_NAMED = 3
_KEYS = {RG.code: "course", RG.studentId: "student", RG.planId: "plan"}
PARTS = {
    RG.hasLesson: "lesson",
    RG.hasChunk: "chunk",
    RG.hasResult: "result",
    RG.hasEntry: "entry",
    RG.requires: "requirement",
    RG.option: "option",
}
"""The properties that lead from a whole to its parts, and what such a part is called."""


@dataclass(frozen=True)
class Origin:
    """The place in a file that a node came from, and the column that gave each property."""

    place: str
    columns: Mapping[NamedNode, str] = field(default_factory=dict)


def refusal(
    report: Report, datasets: Sequence[Dataset], origins: Mapping[Node, Origin]
) -> InvalidData:
    violations = [result for result in report.results if result.severity == "Violation"]
    return InvalidData(sorted({explain(v, datasets, origins) for v in violations}), report.turtle())


def explain(result: Result, datasets: Sequence[Dataset], origins: Mapping[Node, Origin]) -> Problem:
    """``datasets`` are searched in turn for names, so that a deleted code can still be given."""
    focus: Any = result.focus
    origin = origins.get(focus)
    where = [origin.place] if origin else []
    where.append(describe(focus, datasets) if isinstance(focus, Node) else short(focus))
    if result.path:
        where.append((origin and origin.columns.get(result.path)) or short(result.path))
    value: Any = result.value
    if isinstance(focus, Node) and (link := _dangling(focus, datasets[0])):
        return Problem(describe(focus, datasets), link)
    if isinstance(value, Node) and (link := _dangling(value, datasets[0])) and result.path in PARTS:
        return Problem(describe(value, datasets), link)
    if result.component == SH.MaxCountConstraintComponent:
        return Problem(", ".join(where), f"{result.message} Found: too many values.")
    if value is None or value == focus:
        return Problem(", ".join(where), result.message)
    found = describe(value, datasets) if isinstance(value, Node) else short(value)
    if isinstance(value, Literal) and value.language:
        found += f"@{value.language}"
    elif (
        isinstance(value, Node)
        and result.path in PARTS
        and not any(datasets[0].asserted(value, RDF.type))
    ):
        found += ", which has no rdf:type"
    return Problem(", ".join(where), f"{result.message} Found: {found}.")


def _dangling(node: Node, dataset: Dataset) -> str | None:
    """The usual slip in deleting a part: its own triples go, and the link to it stays."""
    links = [link for link in PARTS if any(dataset.asserted(None, link, node))]
    if not links or any(dataset.asserted(node)):
        return None
    return (
        "Nothing is said about it, yet it is linked to. Describe it, or delete the link too: "
        f"DELETE WHERE {{ ?whole {short(links[0])} {node} }}"
    )


def listed(nodes: Collection[Node], datasets: Sequence[Dataset]) -> str:
    """The first few, and how many more there are."""
    names = [describe(node, datasets) for node in sorted(nodes, key=str)[:_NAMED]]
    return "; ".join(names + [f"and {len(nodes) - _NAMED:,} more"] * (len(nodes) > _NAMED))


def describe(node: Node, datasets: Sequence[Dataset], depth: int = 0) -> str:
    """For example ``course CS101, lesson 3, chunk 12``."""
    for dataset in datasets:
        for predicate, kind in _KEYS.items():
            for key in dataset.objects(node, predicate, private=True):
                return f"{kind} {key.value}"
    for dataset in datasets if depth < 3 else ():
        for predicate, kind in PARTS.items():
            for whole in dataset.subjects(predicate, node, private=True):
                numbers = dataset.objects(node, RG.number, private=True)
                own = numbers[0].value if numbers else short(node)
                return f"{describe(whole, datasets, depth + 1)}, {kind} {own}"
    labels = [label for d in datasets for label in d.objects(node, RDFS.label, private=True)]
    return f"{short(labels[0])} {short(node)}" if labels else short(node)
