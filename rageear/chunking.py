"""Cut speech into chunks on sentence boundaries, keeping the times of its cues."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from operator import itemgetter

CHUNK_WORDS = 200
"""About eighty seconds of speech."""

UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
"""Thai, Lao, Burmese, Khmer, kana and Han, which put no spaces between words."""

_WORD = rf"[{UNSPACED}]{{1,2}}|[^\s{UNSPACED}]{{1,40}}"  # slow to compile, and seldom needed
_SENTENCE_END = re.compile(
    r"[.?!…؟।](?<!\b[A-Z]\.)(?<!\b(?:Mr|Ms|Dr|St|vs)\.)(?<!\bMrs\.)(?<!\bProf\.)(?<!\.[a-z]\.)"
    r"[\"'”’)»]{0,3} (?![a-z])|[。！？][”’」』）]{0,3} ?"
)
_CLAUSE_END = re.compile(r"[.?!,;:] |[，、；：]")

Span = tuple[int, int]


@dataclass(frozen=True)
class Passage:
    """A stretch of speech, with its place in the recording in seconds where that is known."""

    text: str
    start: float | None = None
    end: float | None = None
    cues: tuple[tuple[int, float], ...] = ()
    """The offset in the text and the second of each cue that begins inside it."""

    def time_at(self, offset: int, lead: float = 0) -> float | None:
        """When the text at ``offset`` is said, taking speech to be even between cues.

        ``lead`` allows for uneven speech: up to so many seconds earlier, but within the same cue.
        """
        if self.start is None:
            return None
        marks = [(0, self.start), *self.cues]
        following = bisect_right(marks, offset, key=itemgetter(0))
        last = len(self.text), marks[-1][1] if self.end is None else self.end
        (before, since), (after, until) = [*marks, last][following - 1 : following + 1]
        return since + max((until - since) * (offset - before) / max(after - before, 1) - lead, 0)


def written_cues(cues: Iterable[tuple[int, float]]) -> str:
    """As ``rg:cueTimes`` has them: ``84=17.2 131=20``."""
    return " ".join(f"{offset}={round(abs(second), 1):.10g}" for offset, second in cues)


def read_cues(written: str) -> tuple[tuple[int, float], ...]:
    pairs = re.findall(r"([0-9]+)=([0-9]+(?:\.[0-9]+)?)", written)
    return tuple(sorted((int(offset), float(second)) for offset, second in pairs))


def chunk(
    cues: Sequence[Passage], overflow: Callable[[str], float], words: int = CHUNK_WORDS
) -> list[Passage]:
    """Join ``cues`` into chunks of up to ``words`` words, which together hold all of their text.

    ``overflow(text)`` is the text's length over the model's token limit; it is at most 1 for
    every chunk. A sentence too long for one chunk is cut between cues, failing that after a
    clause, and failing that between words.
    """
    speech = _Speech(cues)
    return [speech.passage(span) for span in speech.fit((0, len(speech.text)), words, overflow)]


class _Speech:
    """The cues as one text, with the offsets at which it may be cut."""

    def __init__(self, cues: Sequence[Passage]) -> None:
        self.cues = cues
        self.text = " ".join(cue.text for cue in cues)
        self.cue_starts = [0, *accumulate(len(cue.text) + 1 for cue in cues[:-1])]
        self.word_starts = [word.start() for word in re.finditer(_WORD, self.text)]
        self.boundaries = [
            [end.end() for end in _SENTENCE_END.finditer(self.text)],
            self.cue_starts,
            [end.end() for end in _CLAUSE_END.finditer(self.text)],
            self.word_starts,
        ]

    def fit(self, span: Span, words: int, overflow: Callable[[str], float]) -> Iterator[Span]:
        for start, stop in self._pack(span, words):
            text = self.text[start:stop].strip()
            if not text:
                continue
            excess, size = overflow(text), self._size(start, stop)
            if excess <= 1 or len(text) == 1:
                yield start, stop
            elif size > 1:
                yield from self.fit((start, stop), max(1, int(0.9 * size / excess)), overflow)
            else:
                middle = (start + stop) // 2
                yield from self.fit((start, middle), 1, overflow)
                yield from self.fit((middle, stop), 1, overflow)

    def passage(self, span: Span) -> Passage:
        start, stop = span
        first = bisect_right(self.cue_starts, start) - 1
        cues = self.cues[first : bisect_left(self.cue_starts, stop)]
        begins = next((cue.start for cue in cues if cue.start is not None), None)
        ends = max((cue.end for cue in cues if cue.end is not None), default=None)
        text = self.text[start:stop].strip()
        origin = self.text.index(text, start)
        offsets = (offset - origin for offset in self.cue_starts[first : first + len(cues)])
        inner = (
            (offset, cue.start)
            for offset, cue in zip(offsets, cues, strict=True)
            if cue.start is not None and 0 < offset < len(text)
        )
        return Passage(text, begins, ends, tuple(inner))

    def _pack(self, span: Span, words: int) -> list[Span]:
        start, stop = span
        cuts = [start]
        points = [*self._cut_points(span, words, 0), stop]
        for point, following in pairwise(points):
            if self._size(cuts[-1], following) > words:
                cuts.append(point)
        # A closing "Thank you." says nothing alone, yet resembles every question a little:
        # share the last two chunks evenly instead.
        if len(cuts) > 1 and self._size(cuts[-1], stop) < words / 4:
            cuts[-1] = min(
                (point for point in points if cuts[-2] < point <= cuts[-1]),
                key=lambda point: max(self._size(cuts[-2], point), self._size(point, stop)),
            )
        return list(pairwise([*cuts, stop]))

    def _cut_points(self, span: Span, words: int, level: int) -> Iterator[int]:
        """The best boundaries inside ``span`` that leave no piece longer than ``words``."""
        start, stop = span
        if level == len(self.boundaries) or self._size(start, stop) <= words:
            return
        offsets = self.boundaries[level]
        inside = offsets[bisect_right(offsets, start) : bisect_left(offsets, stop)]
        for piece in pairwise([start, *inside, stop]):
            if piece[0] > start:
                yield piece[0]
            yield from self._cut_points(piece, words, level + 1)

    def _size(self, start: int, stop: int) -> int:
        return bisect_left(self.word_starts, stop) - bisect_left(self.word_starts, start)
