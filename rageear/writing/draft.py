"""A write in progress: a private copy of the current version, and the edits that users may make."""

import logging
from collections.abc import Callable, Iterable
from contextlib import suppress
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
    RG,
    RGG,
    SHAPES,
    Graph,
    Node,
    short,
)
from rageear.schema import Schema
from rageear.snapshot import Snapshot
from rageear.store import graph_files
from rageear.store.claims import graph_key
from rageear.store.dataset import BOOKKEEPING, HIDDEN_GRAPHS, as_stored, in_graph
from rageear.store.editing import Changes, EditableDataset
from rageear.store.ledger import Ledger
from rageear.store.versions import Manifest
from rageear.writing.attached import Attachments
from rageear.writing.privacy import Privacy, withheld_records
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
        self.is_upload = False
        """Whether the edit is the upload of a graph, which a later one may replace."""
        self.rdf_sources: set[str] = set()
        """The names of the sources whose RDF the edit imports, or of the graph that it uploads."""
        self.has_read_wordings = False
        """Whether the edit has itself brought the rules up to date with their wording."""
        self.notes: list[str] = []
        """What the edit has to tell a steward."""
        self.attached: set[Node] = set()
        """The nodes that became private because only student records lead to them."""
        self._privacy: Privacy | None = None
        self._unplaced = Changes()
        self._cleared: set[tuple[Any, Graph]] = set()
        self._deleted: set[Triple] = set()
        self._infer_afresh = False

    def close(self) -> None:
        """Let go of the files now, whoever still refers to the draft.

        Oxigraph has no other way to close, and takes a second over it once its folder is gone.
        """
        del self.dataset.store
        self.base = self._privacy = None

    @property
    def privacy(self) -> Privacy:
        """Made anew if the edit gives the draft another dataset or base IRI."""
        dataset, base_iri, privacy = self.dataset, self.manifest.base_iri, self._privacy
        if not privacy or (privacy.dataset, privacy.base_iri) != (dataset, base_iri):
            privacy = self._privacy = Privacy(dataset, self.base, base_iri)
        return privacy

    @property
    def has_unread_interpretations(self) -> bool:
        own = (RG.wording, RG.meaning, RG.forCourse)
        return not self.has_read_wordings and any(q.predicate in own for q in self.dataset.changes)

    def ledger(self) -> Ledger:
        return Ledger(self.dataset, self.manifest.base_iri)

    def insert(self, quads: Iterable[Quad]) -> None:
        quads = list(quads)
        for graph in {quad.graph_name for quad in quads}:
            check_writable(graph)
        if axiom := next((quad for quad in quads if is_schema_triple(quad.triple)), None):
            advice = "Axioms and shapes take effect from an extension file, with `rageear import`."
            raise InvalidData([Problem(_shown(axiom.triple), advice)])
        self.privacy.homes.add_private(quad for quad in quads if quad.graph_name == PRIVATE)
        self.dataset.add(quads)

    def retract(self, quads: Iterable[Quad]) -> None:
        """Take quads out of the graphs that they were written to, wherever they lie now."""
        quads, homes = list(quads), self.privacy.homes
        withheld = [
            in_graph(q, PRIVATE) for q in quads if q.graph_name != PRIVATE and homes.leave(q)
        ]
        self.dataset.remove([*quads, *withheld])

    def contents(self, graph: Graph) -> list[Quad]:
        """What was written to a graph, with the student records that are withheld from it."""
        records = withheld_records(self.privacy.homes, self.privacy.nodes, graph)
        return [*self.dataset.graph(graph), *records]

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
            self.privacy.check_graph_name(graph)
            self.dataset.store.add_graph(graph)
            self.must_publish = True

    def clear(self, graph: Graph) -> None:
        check_writable(graph)
        quads = self.contents(graph)
        self.retract(quads)
        self._cleared.update((quad.subject, graph) for quad in quads)

    def start_afresh(self) -> None:
        """After every graph has been cleared: remember no source and no student either."""
        with suppress(InvalidData):
            self.settle()
        for graph in BOOKKEEPING:
            self.must_publish |= any(self.dataset.graph(graph))
            self.dataset.store.clear_graph(graph)
        self._privacy, self.copy_afresh = None, True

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
        self._drop_cleared_claims()
        privacy, changes = self.privacy, self.dataset.take_recent()
        if changes or self._infer_afresh:
            privacy.use(self.schema)
            privacy.hide_records(changes, is_upload=self.is_upload)
        while changes or self._infer_afresh:
            changes.follow(self.dataset.take_recent())
            self._unplaced.follow(changes)
            # Stays set if an inconsistency ends this round, so that the next one looks again.
            afresh, self._infer_afresh = self._infer_afresh, True
            reasoning.infer(self.dataset, self.schema, None if afresh else changes)
            self._infer_afresh = False
            # Inference may have found a student who was not called one.
            privacy.hide_records(inferred := self.dataset.take_recent(), is_upload=self.is_upload)
            self._unplaced.follow(inferred)
            self._unplaced.follow(changes := self.dataset.take_recent())
            self.attached |= Attachments(privacy).follow(self._unplaced)
            self._unplaced = Changes()
            changes.follow(self.dataset.take_recent())

    def _drop_cleared_claims(self) -> None:
        """Emptying a graph is no correction: the next import brings back what it took away."""
        ledger = self.ledger() if self._cleared else None
        for node, graph in self._cleared:
            if ledger and (entry := ledger.get(node)):
                left = self.privacy.homes.as_written(self.dataset.asserted(node))
                if (key := graph_key(graph)) not in {graph_key(quad.graph_name) for quad in left}:
                    ledger.put(node, {s: c for s, c in entry.items() if s.graph != key})
        if ledger:
            ledger.save()
        self._cleared = set()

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

    def use_model(self, model: str, *, chosen: bool, newest: bool = False) -> None:
        """Make ``model`` the store's model. If it is another than before, all is embedded anew.

        Only ``newest`` moves the store's own model to the hub's present revision.
        """
        from rageear.encoding.encoder import encoder_for, newest_encoder

        same = model == self.manifest.model
        if newest:
            card = newest_encoder(model, self.manifest.revision if same else None).card
        else:
            card = (self.encoder() if same else encoder_for(model)).card
        if not card.matches(self.manifest.fingerprint, self.manifest.revision):
            self.manifest = replace(self.manifest, fingerprint=card.fingerprint)
            self.rebuild_index, self.reuse_vectors = True, False
        before, self.manifest = (
            self.manifest,
            replace(self.manifest, model=model, revision=card.revision, model_was_chosen=chosen),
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
            "nothing shows a language other than English"
            if english
            else "not every course is in English",
        )
        self.use_model(model, chosen=False)

    def encoder(self) -> Encoder:
        from rageear.encoding.encoder import encoder_of

        encoder = encoder_of(self.manifest.model, self.manifest.revision, self.manifest.fingerprint)
        self.manifest = replace(self.manifest, revision=encoder.card.revision)  # if it had none
        return encoder


def check_writable(graph: Graph) -> None:
    if graph != PRIVATE and str(graph).startswith(f"<{RGG}"):
        raise InputError(f"The graph {graph} is managed by RAGEAR. Nothing was changed.")


def _shown(triple: Triple) -> str:
    return " ".join(map(short, triple))
