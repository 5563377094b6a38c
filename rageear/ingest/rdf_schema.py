"""Take the ontology extensions, and the base IRI, out of an import's RDF files."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from pyoxigraph import Literal, NamedNode, Quad, Triple

from rageear.errors import InputError
from rageear.export import EXTENSION_GRAPHS
from rageear.ingest.rdf_files import read_rdf
from rageear.ingest.report import ImportOptions, ImportReport
from rageear.rdf import iris
from rageear.rdf.axioms import split_schema
from rageear.rdf.vocabulary import RG
from rageear.writing.draft import Draft

_Extension = tuple[str, list[Triple]]


def load_schema(
    draft: Draft, paths: Sequence[Path], options: ImportOptions, report: ImportReport
) -> dict[Path, list[Quad]]:
    """Put the files' axioms and shapes in force, and return the rest of each file."""
    extensions: list[_Extension] = []
    data: dict[Path, list[Quad]] = {}
    for path in paths:
        with report.reading(path.name):
            data[path], found = _split(read_rdf(path, draft.manifest.base_iri), path.name)
            extensions += found
    if extensions:
        _extend(draft, extensions, report)
    if not (draft.base or options.base_iri):
        _adopt_base_iri(draft, [quad for quads in data.values() for quad in quads])
    return data


def _split(quads: list[Quad], name: str) -> tuple[list[Quad], list[_Extension]]:
    """A file's data, and its extensions: those that an export names, and its own axioms."""
    extensions: dict[str, list[Triple]] = {}
    data = []
    for quad in quads:
        graph = quad.graph_name
        if isinstance(graph, NamedNode) and graph.value.startswith(EXTENSION_GRAPHS):
            key = unquote(graph.value.removeprefix(EXTENSION_GRAPHS))
            extensions.setdefault(key, []).append(quad.triple)
        else:
            data.append(quad)
    axioms, _ = split_schema([quad.triple for quad in data])
    if axioms:
        extensions.setdefault(name, []).extend(axioms)
        left_out = set(axioms)
        data = [quad for quad in data if quad.triple not in left_out]
    return data, list(extensions.items())


def _extend(draft: Draft, waiting: list[_Extension], report: ImportReport) -> None:
    before = draft.schema
    while waiting:  # one extension may import another that comes later
        failed = []
        for name, triples in waiting:
            try:
                draft.schema = draft.schema.with_extension(triples, name)
            except InputError as error:
                failed.append((name, triples, error))
        if len(failed) == len(waiting):
            for *_, cause in failed:
                report.refuse("", str(cause))  # which names the file
            return
        waiting = [(name, triples) for name, triples, _ in failed]
    for key, triples in draft.schema.extensions.items():
        old = before.extensions.get(key)
        if old is None or set(old) != set(triples):
            (report.added if old is None else report.updated)["extension"] += 1
            report.changes.append(f"{'add' if old is None else 'update'} the extension {key}")
    if draft.schema.digest != before.digest:
        for part in [*draft.schema.slow_parts(), *draft.schema.inert_parts()]:
            report.note("", part)


def _adopt_base_iri(draft: Draft, quads: list[Quad]) -> None:
    """A new store that is filled from an export takes that store's base IRI."""
    bases = set()
    for course, predicate, code, _ in quads:
        if predicate == RG.code and isinstance(course, NamedNode) and isinstance(code, Literal):
            base, own, rest = course.value.rpartition("/" + iris.path("course", code.value))
            if own and not rest:
                bases.add(base)
    if len(bases) == 1:
        with suppress(InputError):
            draft.manifest = replace(draft.manifest, base_iri=iris.checked_base(bases.pop()))
