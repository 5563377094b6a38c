"""Parse WebVTT, SRT, SBV, Whisper JSON and plain transcripts into timed cues."""

import json
import math
import re
from dataclasses import dataclass, field

from rageear.chunking import Passage
from rageear.errors import InputError
from rageear.ingest.readers import speech

CAPTION_SUFFIXES = frozenset({".vtt", ".webvtt", ".srt", ".sbv"})
TRANSCRIPT_SUFFIXES = CAPTION_SUFFIXES | {".json", ".txt"}

_TIME = r"((?:\d{1,3}:)?\d{1,3}:\d{1,2}(?:[.,]\d{1,6})?)"
_ARROW_TIMING = re.compile(rf"{_TIME}[ \t]*-->[ \t]*{_TIME}(?:\s|$)")
_SBV_TIMING = re.compile(r"(\d{1,3}:\d\d:\d\d\.\d{1,3}), ?(\d{1,3}:\d\d:\d\d\.\d{1,3})$")
_BROKEN_TIMING = re.compile(
    r"[\d:.,-]{0,12}\d:\S{1,12}(?: ?[-–—]{1,3}>|,\d+:\d\S*$)|\S{1,20} --> \d+:"
)
_VTT_ASIDE = re.compile(r"(?:WEBVTT|NOTE)(?:\s|$)|(?:STYLE|REGION)$")
_NEWLINE = re.compile(r"\r{0,2}\n|\r")  # a second conversion to Windows line ends doubles the CR

_ZOOM_HEADING = re.compile(r"\[[^\[\]]{1,100}\] \d\d?:\d\d:\d\d$")
_STAMP = re.compile(rf"[\[(]?{_TIME}(?: ?--> ?{_TIME})?[\])]?(?:\s+|$)")
_LATEST_FIRST_STAMP = 1800
"""Seconds. A transcript that starts later than this gives the time of day."""


@dataclass
class Transcript:
    """What was said, in the file's order, and notes on whatever could not be read."""

    cues: list[Passage] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass
class _Block:
    start: float | None = None
    end: float | None = None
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
    raw = _NEWLINE.split(text.replace("\ufeff", ""))
    said = [line for line in map(str.strip, raw) if line]
    if suffix in CAPTION_SUFFIXES or any(map(_timing, said[:20])):
        return _captions(raw)
    if said and _ZOOM_HEADING.match(said[0]):
        return Transcript(_prose([line for line in said if not _ZOOM_HEADING.match(line)]))
    stamped = sum(bool(_STAMP.match(line)) for line in said)
    return Transcript(_stamped(said) if stamped > max(1, len(said) / 4) else _prose(said))


def _prose(lines: list[str]) -> list[Passage]:
    return [Passage(said) for said in map(speech.spoken_prose, lines) if said]


def _stamped(lines: list[str]) -> list[Passage]:
    """Text in which lines open with a time, as Zoom, YouTube and Whisper's console show it."""
    blocks = [_Block()]
    for line in lines:
        if stamp := _STAMP.match(line):
            start, before = _seconds(stamp[1]), blocks[-1]
            if before.start is not None and before.end == before.start:
                before.end = max(start, before.start)
            blocks.append(_Block(start, max(start, _seconds(stamp[2] or stamp[1]))))
        blocks[-1].lines.append(line[stamp.end() :] if stamp else line)
    if (blocks[1].start or 0) > _LATEST_FIRST_STAMP:
        blocks = [_Block(lines=block.lines) for block in blocks]
    return _cues(blocks)


def _timing(line: str) -> tuple[float, float] | None:
    match = _ARROW_TIMING.match(line) or _SBV_TIMING.match(line)
    if not match:
        return None
    start, end = _seconds(match[1]), _seconds(match[2])
    return start, max(start, end)


def _seconds(time: str) -> float:
    parts = reversed(time.replace(",", ".").split(":"))
    return round(sum(float(part) * 60.0**place for place, part in enumerate(parts)), 3)


def _captions(raw: list[str]) -> Transcript:
    """The three caption formats differ only in their timing lines, so one pass reads them all."""
    lines = [line.strip() for line in raw]
    webvtt = next(filter(None, lines), "").startswith("WEBVTT")
    blocks: list[_Block] = []
    notes: list[str] = []
    in_aside = False
    for index, line in enumerate(lines):
        awaits_text = bool(blocks) and not blocks[-1].lines
        # YouTube opens a cue's text with a line that holds one space, which does not end the cue.
        opens_block = index == 0 or not (raw if awaits_text else lines)[index - 1]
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
        elif not _names_a_cue(lines, index, any_text=webvtt and opens_block, first=awaits_text):
            if not blocks or (opens_block and not awaits_text):
                notes.append(f"line {index + 1}: this text has no timing of its own; it is kept")
            blocks = blocks or [_Block()]
            blocks[-1].lines.append(line)
    return Transcript(_cues(blocks), notes)


def _names_a_cue(lines: list[str], index: int, *, any_text: bool, first: bool) -> bool:
    """Whether this line is the next cue's identifier. ``first``: it could open a cue's text."""
    following, beyond = [*lines[index + 1 : index + 3], "", ""][:2]
    previous = lines[index - 1] if index else ""
    if lines[index].isdigit() and not following and not previous and not first:
        following = beyond  # a double-spaced file
    if not (_ARROW_TIMING.match(following) or _BROKEN_TIMING.match(following)):
        return False
    return any_text or (lines[index].isdigit() and not _timing(previous))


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
        case (
            {"segments": [_, *_] as segments}
            | {"chunks": [_, *_] as segments}
            | {"transcription": [*segments]}
            | [*segments]
        ):
            return Transcript(_cues([_segment(item, n) for n, item in enumerate(segments, 1)]))
        case {"text": str(said)}:
            return parse_transcript(said, ".txt")
        case {"segments": []}:
            return Transcript()
    raise InputError('not a Whisper transcript: it has neither "segments" nor "text"')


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
    except TypeError, ValueError, OverflowError:
        times = [math.nan]
    if not all(0 <= time < 1e7 for time in times):
        raise InputError(f"segment {number}: its start and end must be numbers of seconds")
    return _Block(round(times[0], 3), round(max(times), 3), [text])
