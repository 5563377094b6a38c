"""A version's index: its segments, and where each course's lessons lie in them."""

import json
from bisect import bisect_right
from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import accumulate, compress
from pathlib import Path

import numpy as np

from rageear.ranking import hybrid
from rageear.ranking.aggregate import Floats, Indices, Mask, Membership
from rageear.retrieval.arrays import TextKeys, Vectors, damaged, load_array
from rageear.retrieval.directory import Directory
from rageear.retrieval.excerpts import Excerpt
from rageear.retrieval.lexicon import Lexicon
from rageear.retrieval.segment import Segment
from rageear.retrieval.touched import DIRECTORY
from rageear.store.dataset import Dataset

_SAMPLED_LESSONS = 128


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

    def __init__(
        self, folder: Path, layout: Layout | None = None, directory: Directory | None = None
    ) -> None:
        self.folder = folder
        self.layout = layout or Layout.load(folder)
        self._directory = directory
        self.segments = [Segment(folder / name) for name in self.layout.segments]
        self.offsets = [0, *accumulate(map(len, self.segments))]
        self.courses = list(self.layout.courses)
        self.course_numbers = {name: number for number, name in enumerate(self.courses)}
        self.course_vectors: Vectors = load_array(folder / "course-vectors.npy")
        self.course_keys: TextKeys = load_array(folder / "course-keys.npy")
        self.scope = lru_cache(maxsize=32)(self._scope)

    def with_directory(self, dataset: Dataset) -> Index:
        """Formats 1 and 2 have no directory, so theirs is read from the graph, once."""
        if not self._directory and not (self.folder / DIRECTORY).is_dir():
            self._directory = Directory.of(dataset, self.courses)
        return self

    @property
    def directory(self) -> Directory:
        self._directory = self._directory or Directory.load(self.folder / DIRECTORY)
        return self._directory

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
    def transcribed(self) -> Mask:
        """Whether each course has chunks."""
        return self._chunk_counts > 0

    @cached_property
    def chunk_count(self) -> int:
        return int(np.diff(self.spans).sum())

    @cached_property
    def length_signal(self) -> Floats:
        return hybrid.length_signal(self._chunk_counts)

    @cached_property
    def usual_chunk(self) -> Vectors:
        """The mean of some chunks from all over the catalogue."""
        spans = self.spans[:: len(self.spans) // _SAMPLED_LESSONS + 1]
        return self.mean_vector(spans.sum(axis=1) // 2)

    def mean_vector(self, rows: Indices) -> Vectors:
        places = map(self._locate, rows.tolist())
        return np.asarray(np.mean([segment.vectors[row] for segment, row in places], axis=0))

    def frequencies(self, terms: Sequence[str]) -> Indices:
        """For each term, how many lessons, headings and descriptions use it."""
        written = self.directory.headings, self.directory.descriptions
        # A segment may have a term only in lessons that are dead, so the few found are counted.
        listed = np.any([postings.has(terms) for postings in (*written, *self.lexicon.postings)], 0)
        found = list(compress(terms, listed))
        counts = self.lexicon.counts(found), *(postings.counts(found) for postings in written)
        frequencies = np.zeros(len(terms), np.intp)
        frequencies[listed] = sum(np.count_nonzero(each, axis=1) for each in counts)
        return frequencies

    def with_lessons(self, kept: Container[str]) -> Index:
        """As if only these lessons had transcripts."""
        lessons = {name: place for name, place in self.layout.lessons.items() if name in kept}
        return Index(self.folder, replace(self.layout, lessons=lessons), self.directory)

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
        if courses is not None and courses.issuperset(self.courses):
            return self.scope(None)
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
