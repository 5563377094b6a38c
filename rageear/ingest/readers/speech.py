"""Reduce the text of captions to what was said."""

import html
import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

# Only the tags that caption formats define, so that a spoken "a < b and c > d" survives.
_MARKUP = re.compile(
    r"""<rt>[^<]*(?:</rt>)?
      | </?(?:[ibuc]|ruby|v|lang|font|span|em|strong)(?:\.[\w.-]{1,100})?>
      | <(?:v|lang)(?:\.[\w.-]{1,100})?[ \t][^<>]{1,100}>
      | <(?:font|span)\s[^<>=]{1,30}=[^<>]{1,200}>
      | <(?:\d+:)?\d\d:\d\d\.\d{3}>
      | \{\\[^{}]{1,100}\}""",
    re.VERBOSE | re.IGNORECASE,
)
_LINE_BREAK = re.compile(r"<br ?/?>|\[br\]", re.IGNORECASE)
# With the semicolon only: html.unescape alone reads the C expression "&notes" as "¬es".
_ENTITY = re.compile(r"&(?:\w{2,31}|#\d{1,7}|#[xX][0-9a-fA-F]{1,6});")
_UNCERTAIN = re.compile(r"\[\? ?| ?\?\]")
# Five capitals or more, so that a spoken token such as [MASK] or [CLS] stays.
_SOUND = re.compile(
    r"(?<![\w\]])\[(?:[A-Z]{5,20}|[A-Z]{2,20},?(?: [A-Z.']{2,20},?){1,8}"
    r"|(?i:music|applause|laughter|laughs|inaudible|silence))\]"
)
# Capitals before a colon are a name, unless the caption goes on in capitals too.
_SPEAKER = re.compile(
    r"^(?:>> ?)?(?:(?:PROFESSOR|AUDIENCE|STUDENT|INSTRUCTOR|LECTURER|SPEAKER|GUEST)(?: \d{1,2})?"
    r"|[A-Z][A-Z.'-]{1,20}(?: [A-Z][A-Z.'-]{1,20}){1,3}(?!: [A-Z]{2,} [A-Z]{2,}[^a-z]*$))"
    r":(?: |$)|^>> "
)
_MEETING_SPEAKER = re.compile(r"([^\s:][^:\n]{0,60}): ")
_JOINED_PARAGRAPHS = re.compile(r"([a-z]{2}[.?!][\"”’)]?)(?=[\"“]?[A-Z][a-z ’'])")
_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f\u200b\ufeff\ufffe\uffff\ud800-\udfff]")


def spoken(line: str) -> str:
    """One line of a caption without markup, speaker tags and sound notes."""
    line = _MARKUP.sub("", _LINE_BREAK.sub(" ", line))
    return _words(_ENTITY.sub(lambda entity: html.unescape(entity[0]), line))


def spoken_prose(line: str) -> str:
    """One line of a plain transcript, with the space restored between joined paragraphs."""
    return _JOINED_PARAGRAPHS.sub(r"\1 ", _words(line))


def _words(line: str) -> str:
    line = " ".join(_INVISIBLE.sub("", line).split())
    line = _SOUND.sub("", _UNCERTAIN.sub("", _SPEAKER.sub("", line)))
    return " ".join(line.split())


def without_rolling_lines(cues: Sequence[list[str]]) -> list[list[str]]:
    """Drop the line that YouTube's automatic captions carry over from each cue to the next.

    A lecturer may repeat a line too, so this applies only where most cues do it.
    """
    repeats = [False, *(bool(a and b) and a[-1] == b[0] for a, b in pairwise(cues))]
    if 2 * sum(repeats) < len(cues) or all(len(lines) < 2 for lines in cues):
        return list(cues)
    return [lines[repeated:] for lines, repeated in zip(cues, repeats, strict=True)]


def without_meeting_speakers(texts: Sequence[str]) -> list[str]:
    """Drop the "Name: " that opens Zoom's cues, where nearly all have one and some recur."""
    names = [_MEETING_SPEAKER.match(text) for text in texts]
    turns = Counter(name[1] for name in names if name)
    if turns.total() < 0.8 * sum(map(bool, texts)) or max(turns.values(), default=0) < 2:
        return list(texts)
    return [text[name.end() :] if name else text for text, name in zip(texts, names, strict=True)]
