"""Chooses the focus nodes, and gives them to an engine in batches with the data they need."""

from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from typing import Protocol

from pyoxigraph import NamedNode

from rageear import settings
from rageear.errors import InputError
from rageear.rdf.triples import from_text, to_text
from rageear.rdf.vocabulary import Node, Term, short
from rageear.reasoning.rules import RuleSet
from rageear.store.dataset import Dataset
from rageear.store.editing import Changes
from rageear.validation import engines
from rageear.validation.report import Report, Result
from rageear.validation.shapes import Shapes
from rageear.validation.view import Nodes, View

_BATCH = 4_000
_THREADS = 4
# Past this many candidates, one scan of a shape's targets beats a look-up for each.
_BULK = 20_000


class HasShapes(Protocol):
    """The parts of a schema that validation needs. The rules give the class hierarchy."""

    @property
    def compiled_shapes(self) -> Shapes: ...

    @property
    def rules(self) -> RuleSet: ...


def validate(dataset: Dataset, schema: HasShapes, changes: Changes | None = None) -> Report:
    """Validate what ``changes`` can have affected, or with None everything.

    The inferred graphs must be current. If the data conformed before ``changes``, the verdict is
    that of validating everything.
    """
    shapes = schema.compiled_shapes
    view = View(dataset, shapes, schema.rules.subclasses)
    affected = None if changes is None else view.affected(changes)
    pending = [
        (shape, node)
        for shape in shapes.targets.keys() - shapes.unbounded
        for node in _focus_nodes(view, shapes, shape, affected)
    ]

    def run_batch(start: int) -> list[Result]:
        focus = defaultdict(list)
        for shape, node in pending[start : start + _BATCH]:
            focus[shape].append(node)
        return engines.run(shapes.runnable, view.neighbourhood(focus), focus)

    with ThreadPoolExecutor(min(settings.cores(), _THREADS)) as pool:
        results = list(chain.from_iterable(pool.map(run_batch, range(0, len(pending), _BATCH))))
    if changes is None or changes:
        everyone = {s: list(_focus_nodes(view, shapes, s, None)) for s in shapes.unbounded}
        if any(everyone.values()):
            results += engines.run(shapes.runnable, to_text(view.everything()), everyone)
    results.sort(key=lambda r: (str(r.focus), str(r.path), r.message, str(r.value)))
    return Report(results, shapes.graph)


def check_shapes(shapes: Shapes) -> None:
    """Raise :class:`InputError` for shapes that are ill-formed, unsafe or cannot be run."""
    shapes.check_vocabulary()
    # Working out the reach comes first: it refuses nesting that would overflow an engine's stack.
    every_shape = shapes.reach.nested(*shapes.targets)
    pyshacl = find_spec("pyshacl")
    assert pyshacl is not None
    shacl_for_shacl = Path(str(pyshacl.origin)).parent / "assets" / "shacl-shacl.ttl"
    faults = engines.run(from_text(shacl_for_shacl.read_bytes()), to_text(shapes.stated), {})
    for fault in faults:
        if fault.path and fault.value:
            where = f"{short(fault.path)} {short(fault.value)}"
            raise InputError(f"A shape has {where}, which SHACL does not allow. {fault.message}")
    if faults:
        raise InputError(
            f"The shape {shapes.name(faults[0].focus)} is not well-formed SHACL. Is its sh:path "
            "missing or malformed, or is a constraint given twice?"
        )
    # A trial finds the rest, such as a bad pattern. pySHACL is the stricter about SPARQL.
    nobody = dict.fromkeys(every_shape, (NamedNode("urn:rageear:nobody"),))
    engines.run(shapes.runnable, "", nobody)
    if shapes.unbounded:
        engines.run(shapes.runnable, "", nobody, fast=False)


def _focus_nodes(view: View, shapes: Shapes, shape: Node, affected: Nodes | None) -> Iterator[Term]:
    targets = shapes.targets[shape]
    if affected is not None and len(affected[shape]) < _BULK:
        nodes = affected[shape]
        return (n for n in nodes if any(True for t in targets for _ in view.targets(t, n)))
    found = dict.fromkeys(node for target in targets for node in view.targets(target))
    return (node for node in found if affected is None or node in affected[shape])
