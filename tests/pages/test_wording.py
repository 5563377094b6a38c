import pytest
from hypothesis import given
from hypothesis import strategies as st

from rageear.endpoint.pages import wording
from rageear.endpoint.pages.examples import best_title
from rageear.text import amount, language_name, natural_order

FILLER = "Well, let us go on. " * 30


def excerpt(text, question):
    pieces = wording.excerpt(text, wording.stems(question))
    return "".join(f"[{piece.text}]" if piece.marked else piece.text for piece in pieces)


def test_an_excerpt_begins_at_the_sentence_with_most_of_the_questions_words():
    text = f"A network. {FILLER}Training neural networks is slow. {FILLER}"
    assert excerpt(text, "how to train a neural network").startswith(
        "… [Training] [neural] [networks] is slow."
    )


def test_the_forms_that_the_index_takes_for_one_word_are_marked():
    marked = excerpt("A student studies computation.", "study computational")
    assert marked == "A student [studies] [computation]."


def test_a_word_is_not_marked_inside_another():
    assert excerpt("The constraint on a train.", "train") == "The constraint on a [train]."


def test_words_are_marked_in_scripts_without_spaces():
    assert excerpt("今日は俳句を読みます。", "俳句を学ぶ") == "今日は[俳句]を読みます。"


@given(
    st.lists(st.sampled_from(["tree", "trees. ", " ", "x" * 70, "木構造", "İ", "(*"])), st.text()
)
def test_an_excerpt_is_a_short_unbroken_part_of_its_text(parts, question):
    text = "".join(parts)
    pieces = wording.excerpt(text, wording.stems(f"trees 木構造 {question}"))
    quoted = "".join(piece.text for piece in pieces).removeprefix("… ").removesuffix(" …")
    assert quoted in text
    assert min(len(text), 1) <= len(quoted) <= 280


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
    assert list(map(wording.share, [0.001, 0.256])) == ["under 1%", "26%"]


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
