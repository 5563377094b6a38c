import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rageear.ranking.aggregate import Membership, best_first, factors


def test_the_worked_example():
    a1, a2, b1 = 0, 1, 4
    membership = Membership([[0, 1, 2, 3], [4, 5]], lesson_count=6)

    found = factors(np.array([0.9, 0.8, 0.7, 0.6]), np.array([a1, b1, a1, a2]), membership, 2)

    assert found.global_evidence[0] == pytest.approx(2.2 / 3)
    assert found.ranked_evidence[0] == pytest.approx((1 / 3 + 1 / 5 + 1 / 6) / 0.95)
    assert found.lesson_coverage[0] == pytest.approx((1 / 3 + 1 / 6) / 4)
    assert found.product() == pytest.approx([0.067544, 0.008772], abs=5e-7)


def by_the_equations(hits, lessons, t):
    s = [max(similarity, 0) for similarity, _ in hits]
    w = [1 / (t + i) for i in range(1, len(hits) + 1)]
    own = [i for i, (_, lesson) in enumerate(hits) if lesson in lessons]
    best = [min(i for i in own if hits[i][1] == lesson) for lesson in {hits[i][1] for i in own}]
    return (
        sum(s[i] for i in own) / sum(s) if sum(s) else 0,
        sum(w[i] for i in own) / sum(w) if hits else 0,
        sum(w[i] for i in best) / len(lessons) if lessons else 0,
    )


@given(
    hits=st.lists(st.tuples(st.floats(-1, 1, width=32), st.integers(0, 11)), max_size=40),
    courses=st.lists(st.sets(st.integers(0, 11), max_size=6), max_size=6),
    t=st.integers(0, 20),
)
def test_factors_follow_the_equations_also_for_shared_and_empty_lessons(hits, courses, t):
    hits.sort(reverse=True)
    similarities = np.array([similarity for similarity, _ in hits])
    lessons = np.array([lesson for _, lesson in hits], dtype=np.intp)

    found = factors(similarities, lessons, Membership([*map(sorted, courses)], 12), t)

    for number, own in enumerate(courses):
        ours = (found.global_evidence, found.ranked_evidence, found.lesson_coverage)
        assert [factor[number] for factor in ours] == pytest.approx(by_the_equations(hits, own, t))


def test_ties_keep_their_order_and_no_evidence_means_no_rank():
    assert best_first(np.array([0.2, 0, 0.5, 0.2, -1])).tolist() == [2, 0, 3]
