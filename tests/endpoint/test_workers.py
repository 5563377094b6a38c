"""Workers share their parent's search graphs."""

import numpy as np
import pytest
from pyoxigraph import Literal, NamedNode, Quad

from rageear.errors import StoreError
from rageear.vocabulary import RDF, RDFS, RG

CHUNKS = 10_100
"""Enough that a search for one chunk uses the graph, and does not scan."""


def add_large_lesson(draft):
    course, lesson = NamedNode(f"{draft.manifest.base_iri}course/CS101"), NamedNode("urn:large")
    draft.insert([Quad(course, RG.hasLesson, lesson), Quad(lesson, RDF.type, RG.Lesson)])
    draft.insert([Quad(lesson, RDFS.label, Literal("Large"))])
    chunks = [NamedNode(f"urn:chunk:{number}") for number in range(CHUNKS)]
    draft.insert(
        quad
        for chunk in chunks
        for quad in (
            Quad(lesson, RG.hasChunk, chunk),
            Quad(chunk, RDF.type, RG.Chunk),
            Quad(chunk, RG.text, Literal(chunk.value)),
        )
    )

    def embed(texts):
        vectors = np.zeros((len(texts), len(draft.manifest.fingerprint)), dtype=np.float32)
        vectors[:, :4] = np.random.default_rng(0).normal(size=(len(texts), 4))
        return iter(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))

    draft.embed = embed


def test_a_new_search_graph_is_loaded_once_by_the_parent_of_new_workers(serve, university):
    server = serve(university, workers=1)
    (first,) = server.workers()
    university.update("INSERT DATA { <urn:small> <urn:write> 1 }")
    assert server.get("/recommend", q="logic").ok
    assert server.workers() == [first]

    before = first.parent().memory_info().rss
    university.write("large", add_large_lesson)
    assert server.get("/recommend", q="logic").ok
    (second,) = server.workers()
    (graph,) = university.snapshot().version.folder.rglob("graph.hnsw")
    assert second != first
    assert second.parent().memory_info().rss - before > 0.8 * graph.stat().st_size

    graph.write_bytes(b"")  # a worker that loaded its own would now fail
    second.kill()
    search = "SELECT (rgf:chunk(rgf:search('logic', 'chunks', 1), 1) AS ?best) {}"
    assert any(server.query(search).ok for _ in range(2))
    with pytest.raises(StoreError, match="damaged"):
        university.query(search)
