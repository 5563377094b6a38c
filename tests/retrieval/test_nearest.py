"""Retrieval against exact search, on a segment large enough to have a candidate index."""

import shutil
from itertools import pairwise

import numpy as np
import pytest

from rageear.errors import StoreError
from rageear.retrieval import hnsw, scanning
from rageear.retrieval import nearest as retrieval
from rageear.retrieval.hnsw import HnswGraph
from rageear.retrieval.index import Part, Scope
from rageear.retrieval.segment import CANDIDATE_INDEX_ROWS, Rows, Segment

TOPICS, DIMENSIONS, K = 32, 32, 50
STARTS = np.linspace(0, CANDIDATE_INDEX_ROWS, TOPICS + 1).astype(np.intp)


def unit(vectors):
    return (vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)).astype(np.float32)


@pytest.fixture(scope="module", params=[1, 0.3], ids=["as they are", "shortened"])
def segment(request, tmp_path_factory):
    """Each topic's rows lie together and are alike, and all share a direction, as E5's do.

    The parameter is how much the later dimensions vary.
    """
    rng = np.random.default_rng(0)
    topics = rng.normal(size=(TOPICS, DIMENSIONS)).repeat(np.diff(STARTS), axis=0)
    spread = np.where(np.arange(DIMENSIONS) < 12, 1, request.param)
    vectors = unit(2 + (0.5 * topics + rng.normal(size=topics.shape)) * spread)
    names = [f"<urn:{row}>" for row in range(CANDIDATE_INDEX_ROWS)]
    made = Segment.write(tmp_path_factory.mktemp("index"), Rows(names, names, vectors, STARTS[:-1]))
    assert len(made.candidate_index.project(vectors[0])) == (
        DIMENSIONS if request.param == 1 else 16
    )
    return made


@pytest.fixture
def graph_searches(monkeypatch):
    """The beam of each search through a graph."""
    beams, search = [], HnswGraph.nearest
    monkeypatch.setattr(
        HnswGraph, "nearest", lambda *given: beams.append(given[2]) or search(*given)
    )
    return beams


def recall(segment, topics, question):
    spans = np.array(list(pairwise(STARTS)))[sorted(topics)]
    allowed = np.concatenate([np.arange(*span) for span in spans])
    exact = allowed[np.argsort(-(segment.vectors[allowed] @ question))[:K]]

    rows, similarities = retrieval.nearest(Scope(None, [Part(segment, 0, spans)]), question, K)

    assert len(set(rows)) == K
    assert set(rows) <= set(allowed)
    assert similarities == pytest.approx(np.sort(segment.vectors[rows] @ question)[::-1], abs=1e-5)
    return len(set(rows) & set(exact)) / K


def mean_recall(segment, width):
    rng = np.random.default_rng(width)
    questions = unit(
        segment.vectors[rng.choice(CANDIDATE_INDEX_ROWS, 20)]
        + rng.normal(0, 0.05, (20, DIMENSIONS))
    )
    return np.mean(
        [recall(segment, rng.choice(TOPICS, width, replace=False), q) for q in questions]
    )


@pytest.mark.parametrize("width", [1, 8, 28])
def test_a_scan_finds_the_nearest_in_scope(segment, width, monkeypatch):
    monkeypatch.setattr(scanning, "_ROWS_PER_THREAD", 1000)
    monkeypatch.setenv("RAGEEAR_THREADS", "3")

    assert mean_recall(segment, width) == 1


@pytest.mark.parametrize("width", [29, 32])
def test_the_graph_finds_the_nearest_in_scope(segment, graph_searches, width):
    assert mean_recall(segment, width) >= 0.98
    assert graph_searches


def test_a_wide_scope_that_leaves_out_the_questions_topic_loses_nothing(segment, graph_searches):
    assert recall(segment, range(1, TOPICS), segment.vectors[0]) == 1
    assert graph_searches


def test_a_segment_of_format_1_has_one_graph_and_no_projection(segment, tmp_path, monkeypatch):
    newer = shutil.ignore_patterns("graph-*", "axes.npy", "sketch-*")
    folder = shutil.copytree(segment.folder, tmp_path / tmp_path.name, ignore=newer)
    monkeypatch.setattr(hnsw, "_SHARDS", 1)
    hnsw.write_hnsw(folder, segment.vectors)
    (folder / "graph-0.hnsw").rename(folder / "graph.hnsw")

    assert min(mean_recall(Segment(folder), width) for width in (8, TOPICS)) >= 0.98


def test_half_a_graph_is_an_error_and_not_half_the_results(segment, tmp_path):
    half = shutil.ignore_patterns("graph-1.hnsw")
    folder = shutil.copytree(segment.folder, tmp_path / tmp_path.name, ignore=half)

    with pytest.raises(StoreError, match="check --repair"):
        mean_recall(Segment(folder), TOPICS)


def test_asking_the_graph_for_more_than_it_can_reach_is_no_error(segment):
    index = segment.candidate_index

    assert not len(index.hnsw.nearest(index.project(segment.vectors[0]), CANDIDATE_INDEX_ROWS + 1))


def test_a_scope_with_fewer_rows_than_asked_for_gives_them_all(segment):
    scope = Scope(None, [Part(segment, 1000, np.array([[5, 6], [9, 11]]))])

    rows, _ = retrieval.nearest(scope, segment.vectors[9], K)

    assert (rows[0], sorted(rows)) == (1009, [1005, 1009, 1010])


@pytest.mark.parametrize("size", [1, 2, 10, 40, 150])
@pytest.mark.parametrize("count", [1, 200, 10_000])
def test_a_small_scope_in_a_large_segment_loses_no_row(segment, size, count):
    scope = Scope(None, [Part(segment, 0, np.array([[0, size]]))])

    for question in segment.vectors[[0, size - 1, -1]]:
        rows, _ = retrieval.nearest(scope, question, count)

        assert set(rows) == set(np.argsort(-(segment.vectors[:size] @ question))[:count])


def test_scores_that_peak_just_where_they_are_sampled_still_give_enough_rows():
    scores = np.random.default_rng(0).random(4000)
    scores[:: scanning._SAMPLE_STEP] += 1

    assert set(scanning.about_the_highest(scores, 1800)) >= set(np.argsort(-scores)[:900])
