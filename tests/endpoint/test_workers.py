"""The pool of workers, without HTTP."""

import importlib
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import psutil
import pytest
from pyoxigraph import Literal, NamedNode, Quad

from rageear import settings
from rageear.endpoint.refusal import Refusal
from rageear.endpoint.workers.messages import Bug, Job
from rageear.endpoint.workers.pool import Lane, Pool
from rageear.rdf.vocabulary import RDF, RDFS, RG
from rageear.retrieval.segment import CANDIDATE_INDEX_ROWS

from .servers import eventually

JOBS = """
import os
import time

from rageear import settings

def pid(snapshot):
    return os.getpid()

def graphs(snapshot):
    indexes = [segment.candidate_index for segment in snapshot.index.segments]
    return sum(index.hnsw is not None for index in indexes if index)

def threads(snapshot):
    time.sleep(0.3)
    return settings.threads()

def crash(snapshot):
    os._exit(1)

def fail(snapshot):
    raise KeyError("a question".upper())
"""


@pytest.fixture
def run(request, university, folder, monkeypatch):
    """Run one of ``JOBS`` by its name, in a pool of one worker or as many as the test asks for."""
    source = folder({"pool_jobs.py": JOBS})
    monkeypatch.syspath_prepend(source)
    monkeypatch.setenv("PYTHONPATH", str(source))
    jobs = importlib.import_module("pool_jobs")
    with closing(Pool(university.versions.root, getattr(request, "param", 1))) as pool:
        pool.start()
        yield lambda name, lane=Lane.OWN: pool.run(
            Job(getattr(jobs, name), (), {}, writes=lane is Lane.WRITE), lane
        )


def add_large_lesson(draft):
    lesson = NamedNode("urn:large")
    draft.insert([Quad(lesson, RDF.type, RG.Lesson), Quad(lesson, RDFS.label, Literal("Large"))])
    draft.insert(
        quad
        for chunk in (NamedNode(f"urn:chunk:{number}") for number in range(CANDIDATE_INDEX_ROWS))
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


def test_a_new_search_graph_is_loaded_once_by_the_parent_of_new_workers(run, university):
    first, writer = run("pid"), run("pid", Lane.WRITE)
    university.update("INSERT DATA { <urn:small> <urn:write> 1 }")
    assert (run("pid"), run("graphs")) == (first, 0)

    university.write("large", add_large_lesson)
    assert run("pid") != first
    eventually(lambda: not psutil.pid_exists(writer))  # it shares the old graphs
    graph = next(university.snapshot().version.folder.rglob("*.hnsw"))
    graph.write_bytes(b"")  # a worker that loaded its own would now fail
    with pytest.raises(Refusal, match="crashed"):
        run("crash")
    assert run("graphs") == 1


@pytest.mark.skipif(settings.cores() == 1, reason="there is only one core")
@pytest.mark.parametrize("run", [2], indirect=True)
def test_a_job_has_every_thread_only_if_it_comes_alone(run):
    assert run("threads") == settings.threads()
    with ThreadPoolExecutor() as callers:
        assert sorted(callers.map(run, ["threads"] * 4))[:3] == [1, 1, 1]

    time.sleep(0.3)
    with pytest.raises(Refusal, match="crashed"):
        run("crash")
    assert run("threads") == 1  # it does not wait for the replacement
    eventually(lambda: run("threads") > 1)


def test_a_bug_is_told_by_its_place_and_not_by_its_message(run):
    with pytest.raises(Bug, match=r"(?s)KeyError.*pool_jobs") as caught:
        run("fail")
    assert "A QUESTION" not in str(caught.value)
