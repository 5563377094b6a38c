"""The short cuts of calibration give what sorting everything would."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rageear.retrieval import calibrate


@given(st.lists(st.integers(0, 5)), st.integers(1, 8))
def test_the_best_scores_come_in_order_with_ties_by_place(scores, count):
    expected = sorted(range(len(scores)), key=lambda place: -scores[place])[:count]

    assert calibrate._best(np.array(scores, dtype=float), count).tolist() == expected


@pytest.mark.parametrize("size", [1, 16, 1_000])
def test_the_sample_is_the_live_texts_with_the_lowest_keys(university, monkeypatch, size):
    monkeypatch.setattr(calibrate, "_SAMPLE", size)
    university.update("DELETE WHERE { <course/CS101> rg:hasLesson ?lesson }")
    index = university.snapshot().index
    (part,) = index.scope(None).parts
    live = part.rows(np.arange(part.size))
    keys = np.concatenate([index.course_keys, part.segment.keys[live]])
    vectors = np.concatenate([index.course_vectors, part.segment.vectors[live]])

    assert part.size < len(part.segment)
    assert np.array_equal(calibrate._sample(index), vectors[np.sort(np.argsort(keys)[:size])])
