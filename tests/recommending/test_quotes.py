import pytest
from hypothesis import given
from hypothesis import strategies as st

from rageear.chunking import Passage, chunk, read_cues, written_cues
from rageear.recommending import quotes

FILLER = "Well, let us go on. " * 30


def quoted(text, question):
    stems = quotes.stems(question)
    pieces = quotes.marked(quotes.quote(text, stems)[1], stems)
    return "".join(f"[{piece.text}]" if piece.marked else piece.text for piece in pieces)


def test_a_quote_begins_at_the_sentence_with_most_of_the_questions_words():
    text = f"A network. {FILLER}Training neural networks is slow. {FILLER}"
    assert quoted(text, "how to train a neural network").startswith(
        "… [Training] [neural] [networks] is slow."
    )


def test_the_forms_that_the_index_takes_for_one_word_are_marked():
    marked = quoted("A student studies computation.", "which studies are computational")
    assert marked == "A student [studies] [computation]."


def test_a_word_is_not_marked_inside_another():
    assert quoted("The constraint on a train.", "train") == "The constraint on a [train]."


def test_words_are_marked_in_scripts_without_spaces():
    assert quoted("今日は俳句を読みます。", "俳句を学ぶ") == "今日は[俳句]を読みます。"


@given(
    st.lists(st.sampled_from(["tree", "trees. ", " ", "x" * 70, "木構造", "İ", "(*"])), st.text()
)
def test_a_quote_is_a_short_unbroken_part_of_its_text(parts, question):
    text = "".join(parts)
    stems = quotes.stems(f"trees 木構造 {question}")
    offset, quote = quotes.quote(text, stems)
    quoted = quote.removeprefix("… ").removesuffix(" …")
    assert text.startswith(quoted, offset)
    assert "".join(piece.text for piece in quotes.marked(quote, stems)) == quote
    assert min(len(text), 1) <= len(quoted) <= 280


def test_short_words_are_marked_but_not_words_that_start_with_them():
    assert quoted("The dot on the web is dotty.", "dot web") == "The [dot] on the [web] is dotty."


def test_accents_and_case_make_no_difference():
    assert quoted("Les Équations et İzmir", "equation izmir") == "Les [Équations] et [İzmir]"


def test_a_link_opens_at_the_words_that_are_quoted(demo):
    passage = demo.recommend("Augustus")[0].evidence[0]

    assert passage.quote.startswith("… The grateful Senate named him Augustus.")
    assert (passage.start < 5, passage.quote_start) == (True, 65.4)
    assert passage.quote_url == "https://video.example.edu/hi150/02.mp4#t=65"


def test_without_cue_times_the_second_is_estimated(university):
    university.update("DELETE WHERE { ?chunk rg:cueTimes ?times }")

    assert university.recommend("Augustus")[0].evidence[0].quote_start == pytest.approx(64, abs=3)


@given(st.lists(st.tuples(st.integers(1, 40), st.integers(1, 300)), min_size=1, max_size=30))
def test_each_cues_first_word_is_found_at_its_second(lengths):
    cues, now = [], 0.0
    for number, (words, tenths) in enumerate(lengths):
        cues.append(Passage(f"Cue{number}x" + " word" * words + ".", now, now := now + tenths / 10))

    passages = chunk(cues, lambda text: 0, words=100)

    for number, cue in enumerate(cues):
        (passage,) = (p for p in passages if f"Cue{number}x" in p.text)
        stored = Passage(
            passage.text, passage.start, passage.end, read_cues(written_cues(passage.cues))
        )
        assert stored.time_at(passage.text.index(f"Cue{number}x"), lead=2) == pytest.approx(
            cue.start
        )
