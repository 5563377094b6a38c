from hypothesis import given
from hypothesis import strategies as st

from rageear.chunking import Passage, chunk
from rageear.encoding.encoder import encoder_for
from rageear.encoding.models import ENGLISH_MODEL


def fits(_):
    return 0


def timed(texts):
    return [Passage(text, 10 * n, 10 * n + 9) for n, text in enumerate(texts)]


def letters(passages):
    return "".join("".join(passage.text.split()) for passage in passages)


def test_chunks_end_with_sentences_and_take_their_cues_times():
    cues = timed(["One two three. Four", "five six. Seven eight", "nine."])
    assert chunk(cues, fits, words=4) == [
        Passage("One two three.", 0, 9),
        Passage("Four five six.", 0, 19, ((5, 10),)),
        Passage("Seven eight nine.", 10, 29, ((12, 20),)),
    ]


def test_an_abbreviation_ends_no_sentence():
    chunks = chunk([Passage("We saw it. Ask Dr. J. Rossi why.")], fits, words=6)
    assert [c.text for c in chunks] == ["We saw it.", "Ask Dr. J. Rossi why."]


def test_unpunctuated_captions_are_cut_between_cues():
    chunks = chunk(timed(["so this is", "how it goes", "on and on", "for a while"]), fits, words=7)
    assert chunks == [
        Passage("so this is how it goes", 0, 19, ((11, 10),)),
        Passage("on and on for a while", 20, 39, ((10, 30),)),
    ]


def test_chinese_and_japanese_are_cut_after_their_own_full_stops():
    for sentence in ("我们今天学习递归。", "今日は再帰を学びます。"):
        assert [c.text for c in chunk([Passage(sentence * 4)], fits, words=12)] == [
            sentence * 2
        ] * 2


def test_a_closing_word_is_not_left_alone():
    chunks = chunk([Passage("One two three four. " * 4 + "Thanks.")], fits, words=16)
    assert [len(c.text.split()) for c in chunks] == [8, 9]


def test_no_speech_gives_no_chunk():
    assert chunk([], fits) == []


@given(
    st.lists(st.text("aB .?,。学ก", min_size=1, max_size=60).filter(str.strip), max_size=12),
    st.integers(1, 30),
    st.integers(1, 80),
)
def test_chunks_hold_all_speech_in_order_and_within_the_limit(texts, words, limit):
    cues = timed(texts)
    chunks = chunk(cues, lambda text: len(text) / limit, words)
    assert letters(chunks) == letters(cues)
    assert all(0 < len(c.text) <= limit and c.start <= c.end for c in chunks)
    assert [c.start for c in chunks] == sorted(c.start for c in chunks)


def test_no_chunk_exceeds_the_real_models_token_limit():
    overflow = encoder_for(ENGLISH_MODEL).overflow
    cues = [Passage("x7=q(3,z9)+" * 400), Passage("递归" * 900), Passage("hydroxyzyxq " * 300)]
    assert all(overflow(cue.text) > 1 for cue in cues)
    chunks = chunk(cues, overflow)
    assert max(overflow(c.text) for c in chunks) <= 1
    assert letters(chunks) == letters(cues)
