"""A version's index: its segments, and where each course's lessons lie in them."""

from __future__ import annotations

import json
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from rageear.ranking import hybrid
from rageear.ranking.aggregate import Floats, Indices, Membership
from rageear.ranking.weak import Calibration
from rageear.retrieval.arrays import TextKeys, Vectors, damaged, load_array
from rageear.retrieval.excerpts import Excerpt
from rageear.retrieval.lexicon import Lexicon
from rageear.retrieval.question import Question
from rageear.retrieval.segment import Segment

if TYPE_CHECKING:
    from rageear.encoding.encoder import Encoder

Mask = NDArray[np.bool_]


@dataclass
class Layout:
    """Nodes are named in N-Triples form. A row that belongs to no lesson here is dead."""

    segments: list[str] = field(default_factory=list)
    lessons: dict[str, tuple[int, int, int]] = field(default_factory=dict)
    """For each lesson with chunks: its segment, its first row, and the row after its last."""
    courses: dict[str, list[str]] = field(default_factory=dict)
    """The lessons of each course, in the order of the courses' names."""

    def save(self, folder: Path) -> None:
        (folder / "layout.json").write_text(json.dumps(vars(self)), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Layout:
        try:
            return cls(**json.loads((folder / "layout.json").read_bytes()))
        except (OSError, ValueError, TypeError) as error:
            raise damaged(folder / "layout.json", error) from error


class Index:
    """Rows are numbered through all segments; courses and lessons are numbered from 0 too."""

    def __init__(self, folder: Path, layout: Layout | None = None) -> None:
        self.folder = folder
        self.layout = layout or Layout.load(folder)
        self.segments = [Segment(folder / name) for name in self.layout.segments]
        self.offsets = [0, *accumulate(map(len, self.segments))]
        self.courses = list(self.layout.courses)
        self.course_numbers = {name: number for number, name in enumerate(self.courses)}
        self.course_vectors: Vectors = load_array(folder / "course-vectors.npy")
        self.course_keys: TextKeys = load_array(folder / "course-keys.npy")
        self.scope = lru_cache(maxsize=32)(self._scope)
        self._last_question: Question | None = None

    @cached_property
    def lesson_numbers(self) -> dict[str, int]:
        """Lessons with chunks come first."""
        names = [*self.layout.lessons, *(n for ns in self.layout.courses.values() for n in ns)]
        return {name: number for number, name in enumerate(dict.fromkeys(names))}

    @cached_property
    def membership(self) -> Membership:
        numbers = self.lesson_numbers
        lessons = [[numbers[name] for name in names] for names in self.layout.courses.values()]
        return Membership(lessons, len(numbers))

    @cached_property
    def spans(self) -> Indices:
        """For each lesson with chunks, its first row and the row after its last."""
        places = np.array(list(self.layout.lessons.values()), dtype=np.intp).reshape(-1, 3)
        spans: Indices = places[:, 1:] + np.array(self.offsets)[places[:, :1]]
        return spans

    @cached_property
    def slots(self) -> Indices:
        """For each lesson with chunks, its position among the segments' live and dead lessons."""
        starts = (s.lesson_starts + n for s, n in zip(self.segments, self.offsets, strict=False))
        return np.concatenate([np.empty(0, np.intp), *starts]).searchsorted(self._starts)

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(self.segments, self.slots)

    @cached_property
    def calibration(self) -> Calibration:
        return Calibration(*load_array(self.folder / "calibration.npy").tolist())

    @cached_property
    def transcribed(self) -> Mask:
        """Whether each course has chunks."""
        return self._chunk_counts > 0

    @cached_property
    def length_signal(self) -> Floats:
        return hybrid.length_signal(self._chunk_counts)

    def question(self, text: str, encoder: Callable[[], Encoder]) -> Question:
        """The last question is reused if the text is the same, as one request may search twice."""
        last = self._last_question
        if last is None or last.text != text:
            last = self._last_question = Question(
                text, encoder, lambda: self.lexicon, self.course_vectors, self.membership
            )
        return last

    def lesson_vectors(self, lesson: int) -> Vectors:
        start, stop = self.spans[lesson].tolist()
        segment, local = self._locate(start)
        return segment.vectors[local : local + stop - start]

    def lessons_of(self, rows: Indices) -> Indices:
        """The lesson of each live row. The layout lists lessons in the order of their rows."""
        return np.searchsorted(self._starts, rows, side="right") - 1

    def chunk(self, row: int) -> str:
        segment, local = self._locate(row)
        return segment.name(local)

    def excerpt(self, row: int) -> Excerpt | None:
        """None if the row's segment keeps none."""
        segment, local = self._locate(row)
        return segment.excerpts[local] if segment.excerpts else None

    @cached_property
    def _starts(self) -> Indices:
        return np.ascontiguousarray(self.spans[:, 0])

    @cached_property
    def _chunk_counts(self) -> Floats:
        return self.membership.total(np.arange(len(self.spans)), np.diff(self.spans)[:, 0] * 1.0)

    def _locate(self, row: int) -> tuple[Segment, int]:
        number = bisect_right(self.offsets, row) - 1
        return self.segments[number], row - self.offsets[number]

    def _scope(self, courses: frozenset[str] | None) -> Scope:
        """The scope of the given courses, or of all. Other nodes among them are ignored."""
        chosen = np.full(len(self.courses), courses is None)
        chosen[[n for n in map(self.course_numbers.get, courses or ()) if n is not None]] = True
        lessons = np.zeros(self.membership.lesson_count, dtype=bool)
        lessons[self.membership.lessons[chosen[self.membership.courses]]] = True
        spans = self.spans.compress(lessons[: len(self.spans)], axis=0)
        by_segment = np.split(spans, spans[:, 0].searchsorted(self.offsets[1:]))
        parts = [
            Part(segment, offset, own - offset)
            for segment, offset, own in zip(self.segments, self.offsets, by_segment, strict=False)
        ]
        return Scope(chosen, [part for part in parts if part.size])


class Part:
    """The rows of one segment that lie in a scope."""

    def __init__(self, segment: Segment, offset: int, spans: Indices) -> None:
        self.segment = segment
        self.offset = offset
        apart = np.ones(len(spans) + 1, dtype=bool)
        apart[1:-1] = spans[1:, 0] != spans[:-1, 1]
        self.runs: Indices = np.stack([spans[apart[:-1], 0], spans[apart[1:], 1]], axis=1)
        """The ranges of rows in scope. Adjacent lessons form one range."""
        self.pairs: list[list[int]] = self.runs.tolist()
        self._ends = np.cumsum(self.runs[:, 1] - self.runs[:, 0])
        self.size = int(self._ends[-1]) if len(spans) else 0

    def rows(self, positions: Indices) -> Indices:
        """Convert positions in the concatenated runs to rows of the segment."""
        run = np.searchsorted(self._ends, positions, side="right")
        rows: Indices = self.runs[run, 1] - (self._ends[run] - positions)
        return rows

    def holds(self, rows: Indices) -> Mask:
        inside: Mask = np.searchsorted(self.runs.ravel(), rows, side="right") % 2 == 1
        return inside


@dataclass(frozen=True, eq=False)
class Scope:
    """The courses that a search may return, and the rows of their chunks."""

    courses: Mask
    parts: list[Part]
