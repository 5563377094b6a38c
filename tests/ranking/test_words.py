import pytest

from rageear.ranking.words import smoothing


@pytest.mark.parametrize(
    ("question", "t"),
    [
        ("how do computers learn from examples?", 3),
        ("computer research", 2),
        ("SQL", 1),
        ("???", 1),
        ("word " * 50, 20),
        ("Vorrei capire come funzionano le reti neurali e anche della statistica", 6),
        ("机器学习算法", 3),
        ("データベースの設計を学びたい", 2),
        ("기계 학습", 2),
    ],
)
def test_smoothing_counts_the_informative_words(question, t):
    assert smoothing(question) == t
