import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rageear.ranking import hybrid, words
from rageear.ranking.aggregate import Membership

TWO_COURSES = Membership([[0, 1], [2, 3]], 4)


def signals(evidence, description):
    nothing = np.zeros(len(evidence))
    return hybrid.Signals(np.array(evidence, float), nothing, np.array(description, float), nothing)


def test_passages_count_by_their_margin_over_the_last_one():
    found = hybrid.passage_signal(np.array([41.0, 40.5, 40]), np.array([0, 2, 1]), TWO_COURSES)
    assert np.exp(found) == pytest.approx([1 + np.e**2 + 1, 1 + np.e])


def test_a_course_without_the_words_gets_nothing_for_its_many_lessons():
    found = hybrid.word_signal(np.array([0, 0, 3.0]), TWO_COURSES)  # lesson 3 has no chunks
    assert found[0] == 0 < found[1]


def test_a_stray_mention_is_no_outstanding_match():
    lessons = Membership([[0], range(1, 2_000)], 2_000)
    stray, taught = (np.eye(1, 2_000)[0] * score for score in (0.5, 6))
    assert hybrid.word_signal(stray, lessons)[0] < 0.2 * hybrid.word_signal(taught, lessons)[0]


def test_length_counts_against_a_course_but_a_stub_gains_little():
    stub, small, large = hybrid.length_signal(np.array([1.0, 100, 2_899]))
    assert large < small < stub < small + 1


def test_a_course_without_transcripts_is_placed_by_its_description():
    everyone, transcribed = np.arange(4), np.arange(3)
    for description, rank in ((4.5, 1), (2.0, 2), (-1, 4)):
        scores = hybrid.shares(signals([6, 3, 1, 0], [2, 1, 0, description]), everyone, transcribed)
        assert (scores >= scores[3]).sum() == rank


logarithms = st.floats(-1e4, 1e4)


@given(st.lists(st.tuples(logarithms, logarithms, st.booleans(), st.booleans()), min_size=1))
def test_ranked_courses_share_a_score_of_one_and_none_gets_zero(courses):
    evidence, description, ranked, transcribed = map(np.array, zip(*courses, strict=True))
    scores = hybrid.shares(
        signals(evidence, description), np.flatnonzero(ranked), np.flatnonzero(ranked & transcribed)
    )
    assert ((scores > 0) == ranked).all()
    assert scores.sum() == pytest.approx(float(ranked.any()))


@pytest.mark.parametrize(
    ("question", "spoken"),
    [
        ("differentail operators", "a differential operator"),
        ("theories of GRAPHS", "graph theory"),
        ("equations", "les équations"),
        ("k-means", "k means"),
        ("ＳＱＬ", "用SQL查询"),
        ("神经网络", "我们今天讲神经网络的训练"),
        ("ニューラル", "ニューラルネットワークです"),
        ("알고리즘", "알고리즘은"),
        ("गणित", "यह गणित है"),
    ],
)
def test_a_question_shares_its_terms_with_the_lecture(question, spoken):
    assert set() < set(words.question_terms(question)) <= set(words.count_terms(spoken))


def test_stop_words_are_no_terms_in_the_language_of_the_question():
    assert words.question_terms("what is a tree?") == ["tree"]
    assert words.question_terms("I'm in need: C, Lisp, Java, Perl, SQL, Rust") == [
        *("c", "java", "lisp", "need", "perl", "rust", "sql")
    ]
    assert words.question_terms("je cherche des arbres dans la forêt") == [
        "arbre",
        "cherche",
        "foret",
    ]


@given(st.text())
def test_any_text_has_terms_that_fit_the_index(text):
    terms = [*words.count_terms(text), *words.question_terms(text)]
    assert all(0 < len(term) <= words.TERM_LETTERS for term in terms)
