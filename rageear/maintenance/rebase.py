"""Move a store to another base IRI."""

from dataclasses import replace
from typing import Any

from pyoxigraph import Literal, NamedNode, Quad, Store

from rageear import validation
from rageear.errors import InputError
from rageear.rdf import iris
from rageear.rdf.vocabulary import PREFIXES
from rageear.schema import Schema
from rageear.store.dataset import Dataset
from rageear.store.editing import EditableDataset
from rageear.store.shadows import is_shadow, original, shadow
from rageear.writing.draft import Draft
from rageear.writing.problems import refusal

_VOCABULARIES = (*PREFIXES.values(), "https://w3id.org/rageear/")


def rebase(draft: Draft, base_iri: str) -> None:
    """Rename every IRI under the old base. Vectors are kept by their text, so none is made anew.

    Renaming changes nothing that follows from the facts, so the graph is copied as it lies, with
    its inferences and the import ledger, and not edited triple by triple.
    """
    renaming = _Renaming(draft.manifest.base_iri, iris.checked_base(base_iri))
    if renaming.old == renaming.new:
        return
    before = draft.dataset
    draft.folder = draft.folder.with_name("rebased")
    store = Store(draft.folder)
    store.bulk_extend(Quad(*map(renaming, quad)) for quad in before.store)
    for graph in before.store.named_graphs():
        store.add_graph(renaming(graph))
    renaming.check_apart(before)
    store.flush()
    store.optimize()
    draft.dataset = EditableDataset(store)
    draft.schema = draft.schema.renamed(renaming)
    draft.manifest = replace(draft.manifest, base_iri=renaming.new, fresh_bytes=0)
    draft.rebuild_index = draft.must_publish = True
    if draft.schema.extensions and draft.schema.digest == draft.manifest.schema_digest:
        _validate(draft)


def extensions_quoting(schema: Schema, base_iri: str) -> list[str]:
    """Those with ``base_iri`` inside a text, such as a shape's pattern, which is not rewritten."""
    return [
        name
        for name, triples in schema.extensions.items()
        if any(isinstance(t.object, Literal) and base_iri in t.object.value for t in triples)
    ]


def _validate(draft: Draft) -> None:
    """An institution's shape may test how IRIs are spelt, and the write path sees no change."""
    report = validation.validate(draft.dataset, draft.schema)
    if not report.conforms:
        raise refusal(report, [draft.dataset], {})


class _Renaming:
    def __init__(self, old: str, new: str) -> None:
        self.old, self.new = old, new
        self._there_already: set[str] = set()

    def __call__(self, term: Any) -> Any:
        if isinstance(term, NamedNode):
            if is_shadow(term):
                return shadow(self(original(term)))
            iri = term.value
            if iri.startswith(self.old) and not iri.startswith(_VOCABULARIES):
                return NamedNode(self.new + iri.removeprefix(self.old))
            if iri.startswith(self.new):
                self._there_already.add(iri)
        elif isinstance(term, Literal) and (datatype := self(term.datatype)) != term.datatype:
            return Literal(term.value, datatype=datatype)
        return term

    def check_apart(self, before: Dataset) -> None:
        """Raise if the move would merge two things, or turn a public one into a student."""
        for iri in sorted(self._there_already):
            path = iri.removeprefix(self.new)
            twin = NamedNode(self.old + path)
            if (
                path.partition("/")[0] in iris.PRIVATE_KINDS
                or before.has(twin, private=True)
                or before.has(value=twin, private=True)
                or before.store.contains_named_graph(twin)
            ):
                raise InputError(
                    f"The store already uses <{iri}>, which the move would give another meaning. "
                    "Delete or rename that first. Nothing was changed."
                )
