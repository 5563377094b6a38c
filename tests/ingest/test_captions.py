import json

import pytest

from rageear.errors import InputError
from rageear.ingest.readers.captions import parse_transcript

CLEAN = [("Hello there.", 1, 2.5), ("It is a test.", 2.5, 4)]
SRT = "1\n00:00:01,000 --> 00:00:02,500\nHello there.\n\n2\n00:00:02,500 --> 00:00:04,000\nIt is\na test.\n"  # noqa: E501
VTT = "WEBVTT\n\n00:01.000 --> 00:02.500\nHello there.\n\n00:02.500 --> 00:04.000\nIt is a test.\n"
SEGMENTS = [{"text": f" {text}", "start": start, "end": end} for text, start, end in CLEAN]

YOUTUBE = (
    "WEBVTT\nKind: captions\nLanguage: en\n\n"
    "00:00:00.000 --> 00:00:02.000 align:start position:0%\n"
    " \nNOTE<00:00:00.500><c> that</c><00:00:01.000><c> trees</c>\n\n"
    "00:00:02.000 --> 00:00:02.010 align:start position:0%\nNOTE that trees\n \n\n"
    "00:00:02.010 --> 00:00:04.000 align:start position:0%\n"
    "NOTE that trees\ngrow<00:00:03.000><c> slowly</c>\n\n"
    "00:00:04.000 --> 00:00:04.010 align:start position:0%\ngrow slowly\n \n\n"
    "00:00:04.010 --> 00:00:06.000 align:start position:0%\n"
    "grow slowly\ngrow<00:00:05.000><c> slowly</c>\n\n"
    "00:00:06.000 --> 00:00:06.010 align:start position:0%\n \n \n"
)
TEAMS = (
    "WEBVTT\r\n\r\n0f6c-41aa/12-0\r\n00:00:01.000 --> 00:00:02.500\r\n"
    "<v Rossi, Ada (Staff)>Hello there.</v>\r\n\r\nNOTE Confidence: 0.91\r\n\r\n"
    "0f6c-41aa/12-1\r\n0:0:2.500 --> 0:0:4.0\r\n<v Rossi, Ada (Staff)>It is\r\na test.</v>\r\n"
)
ZOOM = (
    "WEBVTT\n\n1\n00:00:01.000 --> 00:00:02.500\nAda Rossi (she/her): Hello there.\n\n"
    "2\n00:00:02.500 --> 00:00:04.000\nAda Rossi (she/her): It is a test.\n"
)
TWINS = {
    "srt": (SRT, ".srt"),
    "vtt": (VTT, ".WEBVTT"),
    "byte-order marks of joined files": ("\ufeff" + SRT.replace("\n2\n", "\n\ufeff2\n"), ".srt"),
    "crlf": (SRT.replace("\n", "\r\n"), ".srt"),
    "doubled carriage returns": (SRT.replace("\n", "\r\r\n"), ".srt"),
    "no-break spaces": (SRT.replace("It is", "It\xa0\xa0is\xa0"), ".srt"),
    "no indexes": (SRT[2:].replace("\n2\n", "\n"), ".srt"),
    "no hours": (SRT.replace("00:00:0", "00:0"), ".srt"),
    "one-digit hours": (SRT.replace("00:00:0", "0:00:0"), ".srt"),
    "points for commas": (SRT.replace(",", "."), ".srt"),
    "no blank lines": (SRT.replace("\n\n", "\n"), ".srt"),
    "blank line after a timing": (SRT.replace("500\nHello", "500\n\nHello"), ".srt"),
    "blank line after an index": (SRT.replace("\n2\n", "\n2\n\n"), ".srt"),
    "cue without text": (SRT + "\n3\n00:00:04,000 --> 00:00:05,000\n\n", ".srt"),
    "srt styling": (SRT.replace("Hello", '{\\an8}<font color="red"><i>Hello</i></font>'), ".srt"),
    "srt saved as text": (SRT, ".txt"),
    "speaker tags": (
        VTT.replace("Hello", "PROFESSOR: Hello").replace("It", "ADA ROSSI: It"),
        ".vtt",
    ),
    "sound notes": (VTT.replace("Hello", "[SQUEAKING] Hello [INAUDIBLE]"), ".vtt"),
    "uncertain words": (VTT.replace("a test.", "[? a ?] test."), ".vtt"),
    "cue settings": (VTT.replace("02.500\n", "02.500 align:middle line:84%\n"), ".vtt"),
    "blank lines before the header": ("\n\n" + VTT, ".vtt"),
    "notes and styles": (VTT.replace("\n\n", "\n\nNOTE\nnot said\n\nSTYLE\n::cue {}\n\n"), ".vtt"),
    "entities": (VTT.replace("It is", "It&nbsp;&#105;s"), ".vtt"),
    "teams": (TEAMS, ".vtt"),
    "zoom": (ZOOM, ".vtt"),
    "sbv": (
        "0:00:01.000,0:00:02.500\n>> Hello there.\n\n0:00:02.500,0:00:04.000\nIt is[br]a test.\n",
        ".sbv",
    ),
    "whisper": (json.dumps({"text": "unused", "segments": SEGMENTS}), ".json"),
    "whisper's segments alone": (json.dumps(SEGMENTS), ".json"),
    "transformers": (
        json.dumps({"chunks": [{"text": text, "timestamp": times} for text, *times in CLEAN]}),
        ".json",
    ),
    "whisper's console": (
        "[00:01.000 --> 00:02.500]  Hello there.\n[00:02.500 --> 00:04.000]  It is a test.\n",
        ".txt",
    ),
}


def cues(text, suffix=".vtt"):
    return [(cue.text, cue.start, cue.end) for cue in parse_transcript(text, suffix).cues]


def spoken(*lines):
    return [text for text, *_ in cues("".join(f"0:01.0 --> 0:02.0\n{x}\n\n" for x in lines))]


@pytest.mark.parametrize("form", TWINS)
def test_each_form_reads_as_its_clean_twin(form):
    assert cues(*TWINS[form]) == CLEAN
    assert parse_transcript(*TWINS[form]).notes == []


def test_rolling_lines_are_said_once_and_a_real_repetition_twice():
    assert cues(YOUTUBE) == [
        ("NOTE that trees", 0, 2),
        ("grow slowly", 2.01, 4),
        ("grow slowly", 4.01, 6),
    ]
    assert parse_transcript(YOUTUBE, ".vtt").notes == []


def test_a_lecturer_may_repeat_a_line():
    assert spoken("So.\nAgain.", "Again.", "Right.", "Now.") == [
        *("So. Again.", "Again.", "Right.", "Now.")
    ]


@pytest.mark.parametrize(
    "line",
    [
        "a < b and c > d",
        "x<y and y>z, vector<int>, a[I] and [MASK]",
        "take &notes and 3 & 4",
        "Step one: breathe.",
        "HERE IS THE POINT: WE NEVER STOP.",
        "42",
        "NOTE the sign",
        "cafÃ© \ufffd",
    ],
)
def test_speech_that_resembles_markup_survives(line):
    assert spoken(line) == [line]


def test_escaped_markup_is_speech():
    assert spoken("&lt;b&gt; is bold") == ["<b> is bold"]


def test_two_languages_in_one_cue_are_both_kept():
    assert spoken("欢迎来到课程。\nWelcome.") == ["欢迎来到课程。 Welcome."]


def test_disordered_times_lose_no_speech():
    text = "0:09.0 --> 0:08.0\nends early\n\n0:03.0 --> 0:03.0\nback\n\n0:02.0 --> 0:05.0\noverlaps"
    assert cues(text) == [("ends early", 9, 9), ("back", 3, 3), ("overlaps", 2, 5)]


@pytest.mark.parametrize(
    "timing", ["00:00:0x,500 --> 00:00:04,000", "00:00:02,500 -> 00:00:04,000", "00:00:02,500 -->"]
)
def test_an_unreadable_timing_is_reported_with_its_line_and_its_text_is_kept(timing):
    transcript = parse_transcript(SRT.replace("00:00:02,500 --> 00:00:04,000", timing), ".srt")
    assert [(cue.text, cue.start) for cue in transcript.cues] == [c[:2] for c in CLEAN]
    assert transcript.notes == [f'line 6: "{timing}" is not a timing; its text is kept']


def test_text_outside_any_cue_is_reported_and_kept():
    transcript = parse_transcript(VTT + "\nA stray remark.\n", ".vtt")
    assert transcript.cues[-1].text == "It is a test. A stray remark."
    assert transcript.notes == ["line 9: this text has no timing of its own; it is kept"]


@pytest.mark.parametrize(
    "text",
    [
        "[Ada Rossi] 14:02:31\nHello there.\n\n[Ada Rossi] 14:02:35\nIt is a test.\n",
        "14:02:31 Hello there.\n14:02:35 It is a test.\n",
    ],
)
def test_zooms_times_of_day_are_neither_speech_nor_places_in_the_video(text):
    assert cues(text, ".txt") == [("Hello there.", None, None), ("It is a test.", None, None)]


def test_a_transcript_copied_from_youtube_keeps_its_times():
    assert cues("0:01\nhello\n1:05\nthere\n", ".txt") == [("hello", 1, 65), ("there", 65, 65)]


def test_plain_text_gets_back_the_space_between_joined_paragraphs():
    assert cues("That is the end.Next we use os.path at 10:30.", ".txt") == [
        ("That is the end. Next we use os.path at 10:30.", None, None)
    ]


@pytest.mark.parametrize("suffix", [".vtt", ".txt", ".json"])
def test_an_empty_file_has_no_cues(suffix):
    assert cues(" \n", suffix) == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"segments": [', "not valid JSON"),
        ('{"title": "x"}', "not a Whisper transcript"),
        ('[{"text": "a"}]', "segment 1 lacks"),
        ('[{"text": "a", "start": NaN, "end": 1}]', "numbers of seconds"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_other_json_is_refused_with_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_transcript(text, ".json")


@pytest.mark.parametrize(
    ("name", "count"),
    [
        *[("ids", 5), ("newlines", 4), ("settings-multiple", 2), ("timings-omitted-hours", 3)],
        *[(f"signature-{name}", 0) for name in ("bom", "space", "tab", "timings")],
    ],
)
def test_the_w3c_files_give_their_expected_cues(shared, name, count):
    text = (shared / "w3c" / "webvtt" / f"{name}.vtt").read_bytes().decode()
    assert cues(text) == [(f"text{n}", 0, 1) for n in range(count)]
    assert parse_transcript(text, ".vtt").notes == []


def test_the_corpus_examples_of_each_irregularity_leave_only_speech(shared):
    corpus = shared / "corpus"
    examples = {part for part in (corpus / "SOURCES.md").read_text().split("`") if "/0" in part}
    assert len(examples) > 10
    for path in (corpus / name for name in examples if name.startswith("transcripts/")):
        written = path.read_bytes().decode()
        text = " ".join(text for text, *_ in cues(written, path.suffix))
        assert len(text) >= len(written) / 4, path
        for residue in ("-->", "\ufeff", "\xa0", "\r", "[?", "PROFESSOR:", "[INAUDIBLE]", "&gt;"):
            assert residue not in text, path
