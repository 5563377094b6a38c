import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rageear.ranking import hybrid, words
from rageear.ranking.aggregate import Membership

TWO_COURSES = Membership([[0, 1], [2, 3]], 4)


def terms(question):
    return sorted(set(words.question_words(question).values()))


def test_passages_count_by_their_margin_over_the_last_one():
    found = hybrid.passage_signal(np.array([10.25, 10.125, 10]), np.array([0, 2, 1]), TWO_COURSES)
    assert np.exp(found) == pytest.approx([1 + np.e**2 + 1, 1 + np.e])


def test_a_course_without_the_words_gets_nothing_for_its_many_lessons():
    found = hybrid.word_signal(np.array([0, 0, 3.0]), TWO_COURSES)  # lesson 3 has no chunks
    assert found[0] == 0 < found[1]


def test_a_stray_mention_is_no_outstanding_match():
    lessons = Membership([[0], range(1, 2_000)], 2_000)
    stray, taught = (np.eye(1, 2_000)[0] * score for score in (0.07, 0.8))
    assert hybrid.word_signal(stray, lessons)[0] < 0.2 * hybrid.word_signal(taught, lessons)[0]


def test_length_counts_against_a_course_but_a_stub_gains_little():
    stub, small, large = hybrid.length_signal(np.array([1.0, 100, 2_899]))
    assert large < small < stub < small + 1


@pytest.mark.parametrize(
    ("odds", "order"), [([5, 0, -3, 0], [0, 1, 2, 3]), ([-5, 0, 3, 0], [2, 3, 0, 1])]
)
def test_courses_with_and_without_transcripts_are_placed_by_the_odds_of_their_best(odds, order):
    sums, recorded = np.array([9.0, 8, 2, 1]), np.array([True, True, False, False])
    logarithms = hybrid.merged(sums, recorded, sums > 0, np.array(odds), hybrid.Weights())
    assert np.argsort(-logarithms).tolist() == order


@given(st.lists(st.tuples(st.floats(-200, 200), st.booleans(), st.booleans()), min_size=1))
def test_ranked_courses_share_a_score_of_one_and_the_chosen_come_first(courses):
    logarithms, ranked, chosen = map(np.array, zip(*courses, strict=True))
    scores = hybrid.shares(np.where(ranked, logarithms, -np.inf), ahead=[chosen])
    assert ((scores > 0) == ranked).all()
    assert scores.sum() == pytest.approx(float(ranked.any()))
    assert scores[ranked & chosen].min(initial=2) >= scores[~chosen].max(initial=0)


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
    assert set() < set(terms(question)) <= set(words.count_terms(spoken))


def test_stop_words_are_no_terms_in_the_language_of_the_question():
    assert terms("what is a tree?") == ["tree"]
    assert terms("I'm in need: C, Lisp, Java, Perl, SQL, Rust") == [
        *("c", "java", "lisp", "perl", "rust", "sql")
    ]
    assert terms("je cherche des arbres dans la forêt") == [
        "arbre",
        "cherche",
        "foret",
    ]


def test_words_of_asking_count_only_if_there_are_no_others():
    assert terms("I'd love to study machine learning") == ["learnin", "machine"]
    assert terms("vorrei studiare la storia") == terms("la storia")
    assert terms("how people work") == ["people", "work"]


@given(st.text())
def test_any_text_has_terms_that_fit_the_index(text):
    found = [*words.count_terms(text), *terms(text)]
    assert all(0 < len(term) <= words.FORM_LETTERS for term in found)
