"""Take the ontology extensions, and the base IRI, out of an import's RDF files."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import chain, count
from pathlib import Path

from pyoxigraph import Literal, NamedNode, Triple

from rageear.errors import InputError
from rageear.export import Unpacked, extension_graph, unpack
from rageear.ingest.readers.rdf import read_rdf
from rageear.ingest.report import ImportOptions, ImportReport
from rageear.rdf import iris
from rageear.rdf.axioms import split_schema
from rageear.rdf.vocabulary import RG
from rageear.schema import ontology_iris
from rageear.store.claims import EXTENSION, EXTENSION_KIND, Author, Claim, Claims, authors
from rageear.store.portable import NOTHING
from rageear.writing.draft import Draft

_Extension = tuple[str, list[Triple]]


def load_schema(
    draft: Draft, sources: Mapping[Path, str], options: ImportOptions, report: ImportReport
) -> dict[Path, Unpacked]:
    """Put the files' axioms and shapes in force, and return the rest of each file."""
    extensions: list[_Extension] = []
    files: dict[Path, Unpacked] = {}
    for path, source in sources.items():
        with report.reading(path.name):
            file = unpack(read_rdf(path, draft.manifest.base_iri))
            axioms, _ = split_schema([quad.triple for quad in file.quads])
            if left_out := set(axioms):
                known = {**draft.schema.extensions, **dict(extensions)}
                name = _claim_name(draft, known, path.name, Author(source, EXTENSION_KIND), axioms)
                file.extensions.setdefault(name, []).extend(axioms)
                file.quads = [quad for quad in file.quads if quad.triple not in left_out]
            extensions += file.extensions.items()
            files[path] = file
    if extensions:
        _extend(draft, extensions, report)
    if not (draft.base or options.base_iri):
        _adopt_base_iri(draft, list(files.values()))
    return files


def _claim_name(
    draft: Draft, known: Mapping[str, list[Triple]], file: str, author: Author, axioms: list[Triple]
) -> str:
    """An extension without an IRI goes by its file's name, which two sources may both use.

    It replaces another source's only if it defines one of the same terms.
    """
    if ontology_iris(axioms):
        return file
    ledger, terms = draft.ledger(), {t.subject for t in axioms if isinstance(t.subject, NamedNode)}
    for name in chain([file], (f"{number}-{file}" for number in count(2))):
        node = extension_graph(name)
        owners = authors(ledger.get(node))
        if not owners or author in owners or any(t.subject in terms for t in known.get(name, ())):
            break
    if author not in owners:
        claims = tuple(Claim(owner, NOTHING, NOTHING, "") for owner in [*sorted(owners), author])
        ledger.put(node, {EXTENSION: Claims(claims)})
        draft.must_publish |= ledger.save()
    return name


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


def _adopt_base_iri(draft: Draft, files: list[Unpacked]) -> None:
    """A new store that is filled from an export takes that store's base IRI."""
    bases = {file.base_iri for file in files if file.base_iri}
    # An export of 0.2.0 or earlier does not state it, but the IRIs of courses from tables tell.
    for course, predicate, code, _ in () if bases else (q for file in files for q in file.quads):
        if predicate == RG.code and isinstance(course, NamedNode) and isinstance(code, Literal):
            base, own, rest = course.value.rpartition("/" + iris.path("course", code.value))
            if own and not rest:
                bases.add(base)
    if len(bases) == 1:
        with suppress(InputError):
            draft.manifest = replace(draft.manifest, base_iri=iris.checked_base(bases.pop()))
