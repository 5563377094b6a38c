"""One question put to one scope: its chunks, and the courses that they support."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from rageear import settings, suggestions
from rageear.errors import QueryError
from rageear.ranking import aggregate, words
from rageear.ranking.aggregate import Factors, Floats, Indices
from rageear.retrieval.index import Index, Scope
from rageear.retrieval.nearest import nearest
from rageear.retrieval.segment import Vectors

if TYPE_CHECKING:
    from rageear.encoding.encoder import Encoder

CHUNKS = 200
DEFAULT_METHOD = "ragear"
"""What ``recommend`` uses. ``rgf:search`` uses the paper's method unless told otherwise."""

METHODS: dict[str, Callable[[Search], Floats]] = {
    "ragear": lambda search: search.factors.product(),
    "sump": lambda search: search.factors.global_evidence,
    "metadata": lambda search: (search.index.course_vectors @ search.vector).astype(np.float64),
}


def check_question(question: str) -> None:
    settings.check("max_question_characters", len(question), "The length of the question")
    if not question.strip():
        raise QueryError("The question is empty. Say what you would like to learn.")


def check_method(method: str) -> None:
    if method not in METHODS:
        raise QueryError(f'There is no method "{method}".{suggestions.near(method, METHODS)}')


class Search:
    """Nodes go in and out in N-Triples form. None means "no evidence", or "past the end"."""

    def __init__(
        self,
        index: Index,
        encoder: Callable[[], Encoder],
        question: str,
        scope: Scope | None = None,
        *,
        method: str = "ragear",
        chunks: int = CHUNKS,
        smoothing: float | None = None,
    ) -> None:
        check_question(question)
        check_method(method)
        settings.check("max_chunks", chunks, 'The option "chunks"')
        self.index: Index = index
        self.question = question.strip()
        self.scope = scope or index.scope(None)
        self.method = method
        self.chunks = chunks
        self.smoothing = words.smoothing(question) if smoothing is None else smoothing
        self._encoder = encoder

    @cached_property
    def vector(self) -> Vectors:
        return self._encoder().question(self.question)

    @cached_property
    def hits(self) -> tuple[Indices, Floats]:
        """The rows and similarities of the retrieved chunks, best first."""
        return nearest(self.scope, self.vector, self.chunks)

    @cached_property
    def lessons(self) -> Indices:
        """The lesson of each hit."""
        return self.index.lessons_of(self.hits[0])

    @cached_property
    def factors(self) -> Factors:
        return aggregate.factors(self.hits[1], self.lessons, self.index.membership, self.smoothing)

    @cached_property
    def scores(self) -> Floats:
        if not self.scope.courses.any():
            return np.zeros(len(self.index.courses))
        # A lesson shared with a course out of scope gives that course evidence too.
        return np.where(self.scope.courses, METHODS[self.method](self), 0)

    def course(self, n: int) -> str | None:
        return self.index.courses[self._order[n - 1]] if n <= len(self._order) else None

    def rank(self, course: str) -> int | None:
        return self._ranks.get(course)

    def score(self, course: str) -> float | None:
        return self._of(course, self.scores)

    def factor(self, name: str, course: str) -> float | None:
        return self._of(course, getattr(self.factors, name)) if course in self._ranks else None

    def chunk(self, n: int) -> str | None:
        return self._chunk_at(n - 1) if self._order and n <= len(self.hits[0]) else None

    def evidence(self, course: str, n: int) -> str | None:
        if course not in self._ranks:
            return None
        positions, courses = self._hits_by_course
        own = positions[courses == self.index.course_numbers[course]]
        return self._chunk_at(int(own[n - 1])) if n <= len(own) else None

    def similarity(self, chunk: str, lessons: Iterable[str]) -> float | None:
        """For any chunk, retrieved or not. ``lessons`` is read only if it has to be looked up."""
        if chunk not in self._rows:
            for lesson in filter(self.index.layout.lessons.__contains__, lessons):
                rows = range(*self.index.spans[self.index.lesson_numbers[lesson]])
                self._rows.update((self.index.chunk(row), row) for row in rows)
        row = self._rows.get(chunk)
        return None if row is None else float(self.index.vector(row) @ self.vector)

    def best_rank(self, lesson: str) -> int | None:
        """The rank of the lesson's best chunk."""
        return self._best_ranks.get(self.index.lesson_numbers.get(lesson, -1))

    def weak_match(self) -> bool:
        """Whether nothing in scope matches the question well."""
        return not self._order

    def _of(self, course: str, values: Floats) -> float | None:
        return float(values[self.index.course_numbers[course]]) if course in self._ranks else None

    def _chunk_at(self, position: int) -> str:
        row = int(self.hits[0][position])
        name = self.index.chunk(row)
        self._rows[name] = row
        return name

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {}

    @cached_property
    def _order(self) -> list[int]:
        order: list[int] = aggregate.best_first(self.scores).tolist()
        return order

    @cached_property
    def _ranks(self) -> dict[str, int]:
        return {self.index.courses[number]: rank for rank, number in enumerate(self._order, 1)}

    @cached_property
    def _hits_by_course(self) -> tuple[Indices, Indices]:
        return self.index.membership.spread(self.lessons)

    @cached_property
    def _best_ranks(self) -> dict[int, int]:
        lessons, first = np.unique(self.lessons if self._order else [], return_index=True)
        return dict(zip(lessons.tolist(), (first + 1).tolist(), strict=True))
