"""A write in progress: a private copy of the current version, and the edits that users may make."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pyoxigraph import Quad, Triple

from rageear import reasoning
from rageear.encoding import models
from rageear.errors import InputError, InvalidData, Problem
from rageear.rdf.axioms import is_schema_triple
from rageear.rdf.vocabulary import (
    DEFAULT,
    MANAGED_GRAPHS,
    ONTOLOGY,
    PRIVATE,
    RGG,
    SHAPES,
    Graph,
    Node,
    short,
)
from rageear.schema import Schema
from rageear.snapshot import Snapshot
from rageear.store import graph_files
from rageear.store.dataset import HIDDEN_GRAPHS, LEDGER, as_stored, in_graph
from rageear.store.editing import EditableDataset
from rageear.store.versions import Manifest
from rageear.writing import privacy
from rageear.writing.problems import Origin

if TYPE_CHECKING:
    from rageear.encoding.encoder import Encoder
    from rageear.retrieval.embedder import Embed

log = logging.getLogger(__name__)


class Draft:
    """Made by :func:`rageear.writing.write.write`, which publishes it whole or not at all."""

    def __init__(self, folder: Path, base: Snapshot | None) -> None:
        self.folder = folder
        self.base = base
        source = base.version.folder / "graph" if base else None
        self.dataset = EditableDataset(graph_files.open_copy(source, folder))
        self.manifest = base.manifest if base else Manifest()
        self.schema = base.schema if base else Schema.load(None)
        self.origins: dict[Node, Origin] = {}
        """Where imported nodes came from, for error messages."""
        self.must_publish = base is None
        """Set this for a change that :attr:`dataset` does not record."""
        self.rebuild_index = base is None
        self.reuse_vectors = True
        self.copy_afresh = False
        """Publish a new copy of the graph, which holds no trace of what was deleted."""
        self.embed: Embed | None = None
        """Embeds passages in place of the local encoder."""
        self._deleted: set[Triple] = set()
        self._infer_afresh = False

    def close(self) -> None:
        """Let go of the files now, whoever still refers to the draft.

        Oxigraph has no other way to close, and takes a second over it once its folder is gone.
        """
        del self.dataset.store
        self.base = None

    def insert(self, quads: Iterable[Quad]) -> None:
        quads = list(quads)
        for graph in {quad.graph_name for quad in quads}:
            check_writable(graph)
        if axiom := next((quad for quad in quads if is_schema_triple(quad.triple)), None):
            advice = "Axioms and shapes take effect from an extension file, with `rageear import`."
            raise InvalidData([Problem(_shown(axiom.triple), advice)])
        self.dataset.add(quads)

    def delete(self, quads: Iterable[Quad]) -> None:
        """Delete from the named graph or, as queries read the union, from all that hold it."""
        doomed = []
        for quad in quads:
            holders = self.dataset.holders(quad.triple)
            if quad.graph_name != DEFAULT:
                check_writable(quad.graph_name)
                holders &= {quad.graph_name, PRIVATE}
            elif holders:
                self._deleted.add(as_stored(quad.triple))
            doomed += [in_graph(quad, graph) for graph in holders - MANAGED_GRAPHS]
        self.dataset.remove(doomed)

    def has_graph(self, graph: Graph) -> bool:
        return graph not in HIDDEN_GRAPHS and self.dataset.store.contains_named_graph(graph)

    def create(self, graph: Graph) -> None:
        check_writable(graph)
        if not self.has_graph(graph):
            privacy.check_graph_name(self.dataset, graph, self.manifest.base_iri)
            self.dataset.store.add_graph(graph)
            self.must_publish = True

    def clear(self, graph: Graph) -> None:
        check_writable(graph)
        quads = list(self.dataset.graph(graph))
        self.dataset.remove(quads)
        # Clearing is no correction that a later import should respect: it starts afresh.
        self.forget_imports({quad.subject for quad in quads})

    def forget_imports(self, nodes: Iterable[Any]) -> None:
        for node in nodes:
            for entry in list(self.dataset.store.quads_for_pattern(node, None, None, LEDGER)):
                self.dataset.store.remove(entry)

    def holds_data(self) -> bool:
        graphs = self.dataset.asserted_graphs(private=True)
        return bool(self.schema.extensions) or any(any(self.dataset.graph(g)) for g in graphs)

    def drop(self, graph: Graph) -> None:
        self.clear(graph)
        if graph != DEFAULT and self.has_graph(graph):
            self.dataset.store.remove_graph(graph)
            self.must_publish = True

    def settle(self) -> None:
        """Bring the managed and private graphs up to date with the edits so far."""
        if self.schema.digest != self.manifest.schema_digest:
            for graph, triples in ((ONTOLOGY, self.schema.ontology), (SHAPES, self.schema.shapes)):
                self.dataset.remove(list(self.dataset.graph(graph)))
                self.dataset.add(in_graph(triple, graph) for triple in triples)
            self.manifest = replace(self.manifest, schema_digest=self.schema.digest)
            self._infer_afresh = self.must_publish = True
        changes = self.dataset.take_recent()
        privacy.move_private(self.dataset, changes, self.manifest.base_iri)
        while changes or self._infer_afresh:
            moves = self.dataset.take_recent()
            changes.record(moves.removed, present=False)
            changes.record(moves.added, present=True)
            # Stays set if an inconsistency ends this round, so that the next one looks again.
            afresh, self._infer_afresh = self._infer_afresh, True
            reasoning.infer(self.dataset, self.schema, None if afresh else changes)
            self._infer_afresh = False
            # Inference may have found a student who was not called one.
            privacy.move_private(self.dataset, self.dataset.take_recent(), self.manifest.base_iri)
            changes = self.dataset.take_recent()

    def undeleted(self) -> list[Problem]:
        """The deleted triples that a query would still see."""
        problems = []
        for triple in self._deleted:
            holders = self.dataset.holders(triple)
            if holders and holders <= MANAGED_GRAPHS:
                graphs = " and ".join(sorted(map(str, holders)))
                message = f"This cannot be deleted: the managed graph {graphs} holds it."
                advice = "Delete the facts that it follows from, or change the extension."
                problems.append(Problem(_shown(triple), f"{message} {advice}"))
        return sorted(problems)

    def use_model(self, model: str, *, chosen: bool) -> None:
        """Make ``model`` the store's model. If it is another than before, all is embedded anew."""
        from rageear.encoding.encoder import encoder_for

        card = encoder_for(model).card
        if not card.matches(self.manifest.fingerprint):
            self.manifest = replace(self.manifest, fingerprint=card.fingerprint)
            self.rebuild_index, self.reuse_vectors = True, False
        before, self.manifest = (
            self.manifest,
            replace(self.manifest, model=model, model_was_chosen=chosen),
        )
        self.must_publish |= self.rebuild_index or self.manifest != before

    def ensure_model(self, languages: Callable[[], Iterable[str]]) -> None:
        """Give a store that has no model the default for its courses' languages."""
        if self.manifest.model:
            return
        model = models.default_model(languages())
        english = model == models.ENGLISH_MODEL
        log.info(
            "Using the model %s (%s to download, once), since %s. --model names another.",
            model,
            models.DOWNLOAD_SIZES[model],
            "every course is in English" if english else "not every course is in English",
        )
        self.use_model(model, chosen=False)

    def encoder(self) -> Encoder:
        from rageear.encoding.encoder import encoder_of

        return encoder_of(self.manifest.model, self.manifest.fingerprint)


def check_writable(graph: Graph) -> None:
    if graph != PRIVATE and str(graph).startswith(f"<{RGG}"):
        raise InputError(f"The graph {graph} is managed by RAGEAR. Nothing was changed.")


def _shown(triple: Triple) -> str:
    return " ".join(map(short, triple))
