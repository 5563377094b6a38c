"""Rebuild the index from the graph, perhaps with another model."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any

from pyoxigraph import BlankNode, Literal, NamedNode, Quad, Triple

from rageear.chunking import Passage, chunk, read_cues
from rageear.encoding import models
from rageear.ingest.merging.upkeep import following
from rageear.ingest.records.lessons import TRANSCRIPT, passage_triples
from rageear.progress import track
from rageear.rdf.vocabulary import RDF, RG, XSD, Node
from rageear.retrieval.touched import Touched
from rageear.store.dataset import Dataset, in_graph
from rageear.writing.draft import Draft


def reindex(draft: Draft, model: str | None) -> None:
    """Vectors are reused if the model is the same. Chunks too long for a new one are split."""
    manifest = draft.manifest
    draft.rebuild_index = draft.must_publish = True
    if name := models.canonical_name(model) if model else manifest.model:
        draft.use_model(name, chosen=bool(model) or manifest.model_was_chosen, newest=True)
    if draft.reuse_vectors:
        return
    overflow, ledger = draft.encoder().overflow, draft.ledger()
    lessons = Touched.everything(draft.dataset).lessons
    for lesson in track(lessons, len(lessons), "Measuring lessons"):
        with following(draft, ledger, [(lesson, TRANSCRIPT)]):  # splitting is no steward's edit
            for node in draft.dataset.objects(lesson, RG.hasChunk):
                _split(draft, lesson, node, overflow)
    ledger.save()


def _split(draft: Draft, lesson: Node, node: Node, overflow: Callable[[str], float]) -> None:
    """The first part keeps the chunk's IRI, and so whatever else is said about it."""
    dataset = draft.dataset
    for stated in list(dataset.asserted(node, RG.text)):
        text: Any = stated.object
        if overflow(text.value) <= 1:
            return
        cues = read_cues(" ".join(times.value for times in dataset.objects(node, RG.cueTimes)))
        start, end = (_number(dataset, node, predicate) for predicate in (RG.start, RG.end))
        whole = Passage(text.value, start, end, cues)
        first, *rest = _parts(whole, overflow)
        triples = list(passage_triples(node, first))
        number = _number(dataset, node, RG.number)
        for index, passage in enumerate(rest, 1):
            part = (
                NamedNode(f"{node.value}-{index + 1}")
                if isinstance(node, NamedNode)
                else BlankNode()
            )
            triples += [Triple(lesson, RG.hasChunk, part), Triple(part, RDF.type, RG.Chunk)]
            triples += passage_triples(part, passage)
            if number is not None:
                place = Decimal(str(number)) + Decimal(index) / 10 ** len(str(len(rest)))
                triples.append(Triple(part, RG.number, Literal(f"{place:f}", datatype=XSD.decimal)))
        old: list[Quad] = [
            q for p in (RG.start, RG.end, RG.cueTimes) for q in dataset.asserted(node, p)
        ]
        dataset.remove([stated, *old])
        dataset.add(in_graph(triple, stated.graph_name) for triple in triples)


def _parts(whole: Passage, overflow: Callable[[str], float]) -> Iterator[Passage]:
    end = 0
    for part in chunk([Passage(whole.text)], overflow):
        start = whole.text.index(part.text, end)
        end = start + len(part.text)
        cues = tuple((offset - start, time) for offset, time in whole.cues if start < offset < end)
        since, until = (
            whole.time_at(start),
            whole.end and whole.time_at(min(end + 1, len(whole.text))),
        )
        # Cues may overlap, or be out of order.
        yield Passage(part.text, since, until and max(until, since or 0), cues)


def _number(dataset: Dataset, node: Node, predicate: NamedNode) -> float | None:
    return next((float(value.value) for value in dataset.objects(node, predicate)), None)
