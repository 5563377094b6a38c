"""Parse WebVTT, SRT, SBV, Whisper JSON and plain transcripts into timed cues."""

from __future__ import annotations

import json
import math
import re
from dataclasses import dataclass, field

from rageear.chunking import Passage
from rageear.errors import InputError
from rageear.ingest import speech

CAPTION_SUFFIXES = frozenset({".vtt", ".webvtt", ".srt", ".sbv"})
TRANSCRIPT_SUFFIXES = CAPTION_SUFFIXES | {".json", ".txt"}

_TIME = r"((?:\d{1,4}:)?\d{1,3}:\d{1,2}(?:[.,]\d{1,6})?)"
_ARROW_TIMING = re.compile(rf"{_TIME}[ \t]*-->[ \t]*{_TIME}(?:\s|$)")
_SBV_TIMING = re.compile(r"(\d{1,4}:\d\d:\d\d\.\d{1,3}),(\d{1,4}:\d\d:\d\d\.\d{1,3})$")
_BROKEN_TIMING = re.compile(r"[\d:.,-]{0,12}\d:\S{1,12}(?: ?-{1,3}>|,\d+:\d\S*$)|\S{1,20} --> \d+:")
_VTT_ASIDE = re.compile(r"(?:WEBVTT|NOTE)(?:\s|$)|(?:STYLE|REGION)$")
_NEWLINE = re.compile(r"\r\n|\r|\n")


@dataclass
class Transcript:
    """What was said, in the file's order, and notes on whatever could not be read."""

    cues: list[Passage] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass
class _Block:
    start: float | None
    end: float | None
    lines: list[str] = field(default_factory=list)


def parse_transcript(text: str, suffix: str) -> Transcript:
    """Parse the text of a transcript file whose name ends in ``suffix``.

    No speech is dropped: text whose timing cannot be read is kept, and noted with its line.
    Raises :class:`InputError` for JSON that is not Whisper's.
    """
    suffix = suffix.lower()
    if not text.strip():
        return Transcript()
    if suffix == ".json":
        return _whisper(text)
    lines = [line.strip() for line in _NEWLINE.split(text)]
    if suffix in CAPTION_SUFFIXES or any(_timing(line) for line in lines[:20]):
        return _captions(lines)
    return Transcript([Passage(said) for said in map(speech.spoken_prose, lines) if said])


def _timing(line: str) -> tuple[float, float] | None:
    match = _ARROW_TIMING.match(line) or _SBV_TIMING.match(line)
    if not match:
        return None
    start, end = _seconds(match[1]), _seconds(match[2])
    return start, max(start, end)


def _seconds(time: str) -> float:
    parts = reversed(time.replace(",", ".").split(":"))
    return round(sum(float(part) * 60.0**place for place, part in enumerate(parts)), 3)


def _captions(lines: list[str]) -> Transcript:
    """The three caption formats differ only in their timing lines, so one pass reads them all."""
    webvtt = lines[0].startswith("WEBVTT")
    blocks: list[_Block] = []
    notes: list[str] = []
    in_aside = False
    for index, line in enumerate(lines):
        opens_block = index == 0 or not lines[index - 1]
        if not line:
            in_aside = False
        elif times := _timing(line):
            in_aside = False
            blocks.append(_Block(*times))
        elif in_aside or (webvtt and opens_block and _VTT_ASIDE.match(line)):
            in_aside = True
        elif _BROKEN_TIMING.match(line):
            notes.append(f'line {index + 1}: "{line[:60]}" is not a timing; its text is kept')
            last_end = blocks[-1].end if blocks else None
            blocks.append(_Block(last_end, last_end))
        elif not _is_identifier(lines, index, webvtt=webvtt):
            if not blocks or (opens_block and blocks[-1].lines):
                notes.append(f"line {index + 1}: this text has no timing of its own; it is kept")
            if not blocks:
                blocks.append(_Block(None, None))
            blocks[-1].lines.append(line)
    return Transcript(_cues(blocks), notes)


def _is_identifier(lines: list[str], index: int, *, webvtt: bool) -> bool:
    """Whether this line only names the cue that follows it."""
    following = lines[index + 1] if index + 1 < len(lines) else ""
    if not (_ARROW_TIMING.match(following) or _BROKEN_TIMING.match(following)):
        return False
    previous = lines[index - 1] if index else ""
    return (webvtt and not previous) or (lines[index].isdigit() and not _timing(previous))


def _cues(blocks: list[_Block]) -> list[Passage]:
    said = [[text for text in map(speech.spoken, block.lines) if text] for block in blocks]
    texts = [" ".join(lines) for lines in speech.without_rolling_lines(said)]
    texts = speech.without_meeting_speakers(texts)
    return [Passage(text, b.start, b.end) for text, b in zip(texts, blocks, strict=True) if text]


def _whisper(text: str) -> Transcript:
    try:
        document = json.loads(text)
    except RecursionError:
        raise InputError("the JSON is nested too deeply to be a transcript") from None
    except ValueError as error:
        raise InputError(f"not valid JSON: {error}") from None
    match document:
        case {"segments": [*segments]} | {"chunks": [*segments]} | {"transcription": [*segments]}:
            pass
        case [*segments]:
            pass
        case {"text": str(said)}:
            return parse_transcript(said, ".txt")
        case _:
            raise InputError('not a Whisper transcript: it has neither "segments" nor "text"')
    return Transcript(_cues([_segment(item, n) for n, item in enumerate(segments, 1)]))


def _segment(segment: object, number: int) -> _Block:
    """A segment as Whisper, the Transformers pipeline or whisper.cpp writes it."""
    match segment:
        case {"text": str(text), "start": start, "end": end}:
            per_second = 1
        case {"text": str(text), "timestamp": [start, end]}:
            per_second = 1
        case {"text": str(text), "offsets": {"from": start, "to": end}}:
            per_second = 1000
        case _:
            raise InputError(f'segment {number} lacks its "text", "start" or "end"')
    try:
        times = [float(time) / per_second for time in (start, start if end is None else end)]
    except (TypeError, ValueError, OverflowError):
        times = [math.nan]
    if not all(0 <= time < 1e7 for time in times):
        raise InputError(f"segment {number}: its start and end must be numbers of seconds")
    return _Block(round(times[0], 3), round(max(times), 3), [text])
