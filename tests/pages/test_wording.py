import pytest

from rageear.endpoint.pages import wording
from rageear.endpoint.pages.examples import best_title
from rageear.messages import amount
from rageear.text import language_name, natural_order


def test_codes_sort_by_their_numbers():
    codes = ["6.0002", "6.01", "14.01", "cs2", "CS10", "CS10A"]
    files = ["lecture 1", "lecture 02", "lecture 3", "lecture 010", "lecture 11"]
    assert sorted({*codes, *files}, key=natural_order) == codes + files


def test_numbers_read_naturally():
    assert list(map(wording.ordinal, [1, 2, 11, 23, 112])) == [
        "1st",
        "2nd",
        "11th",
        "23rd",
        "112th",
    ]
    assert list(map(amount, [0, 7.5, 100, 1200])) == ["0", "7.5", "100", "1,200"]


@pytest.mark.parametrize(("tag", "name"), [("pt-BR", "Portuguese (BR)"), ("qqq", "qqq")])
def test_languages_are_named(tag, name):
    assert language_name(tag) == name


def test_an_example_is_a_topic_without_its_numbering():
    titles = [
        "Introduction to the Course",
        "Books XI-XII",
        "Lecture 6: Binary search trees (cont.)",
    ]
    assert best_title(titles) == "Binary search trees"
    assert best_title(titles[:2]) is None
