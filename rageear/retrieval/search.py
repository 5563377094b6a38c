"""One question put to one scope: its chunks, and the courses that they support."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from rageear import settings, suggestions
from rageear.errors import QueryError
from rageear.ranking import aggregate, hybrid, weak
from rageear.ranking.aggregate import Factors, Floats, Indices
from rageear.retrieval.arrays import Vectors
from rageear.retrieval.index import Index, Scope
from rageear.retrieval.nearest import nearest
from rageear.retrieval.question import Question

if TYPE_CHECKING:
    from rageear.encoding.encoder import Encoder

CHUNKS = 200
DEFAULT_METHOD = "hybrid"
"""What ``recommend`` uses. ``rgf:search`` uses the paper's method unless told otherwise."""

METHODS: dict[str, Callable[[Search], Floats]] = {
    "hybrid": lambda search: search.hybrid_scores(hybrid.Weights()),
    "ragear": lambda search: search.factors.product(),
    "sump": lambda search: search.factors.global_evidence,
    "metadata": lambda search: search.asked.descriptions,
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
        self.asked: Question = index.question(self.question, encoder)
        self.smoothing = self.asked.smoothing if smoothing is None else smoothing
        self.rows: dict[str, int] = {}
        """The row of each chunk that has been given out."""
        self._similarities: dict[str, float] = {}
        self._evidence: dict[int, tuple[Indices, Floats]] = {}

    @property
    def vector(self) -> Vectors:
        return self.asked.vector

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
    def signals(self) -> hybrid.Signals:
        """What ``hybrid`` weighs."""
        spread, descriptions = self.index.calibration.spread, self.asked.descriptions
        return hybrid.Signals(
            hybrid.passage_signal(self.hits[1] / spread, self.lessons, self.index.membership),
            self.asked.word_signal,
            (descriptions - descriptions.mean()) / spread,
            self.index.length_signal,
        )

    def hybrid_scores(self, weights: hybrid.Weights) -> Floats:
        """A course takes part if it has a retrieved chunk, a word in common or no transcript."""
        signals, transcribed = self.signals, self.index.transcribed
        ranked = self.scope.courses & ((signals.passages + signals.words > 0) | ~transcribed)
        return hybrid.shares(
            signals.weighted(weights), ranked.nonzero()[0], (ranked & transcribed).nonzero()[0]
        )

    @cached_property
    def scores(self) -> Floats:
        if not self.scope.courses.any():
            return np.zeros(len(self.index.courses))
        # A lesson shared with a course out of scope gives that course evidence too.
        return np.where(self.scope.courses, METHODS[self.method](self), 0)

    def course(self, n: int) -> str | None:
        return self.index.courses[self._order[n - 1]] if n <= len(self._order) else None

    def rank(self, course: str) -> int | None:
        number = self._ranked(course)
        return None if number is None else self._ranks.item(number)

    def score(self, course: str) -> float | None:
        number = self._ranked(course)
        return None if number is None else self.scores.item(number)

    def factor(self, name: str, course: str) -> float | None:
        number = self._ranked(course)
        return None if number is None else getattr(self.factors, name).item(number)

    def explain(self, course: str) -> dict[str, float] | None:
        """The parts of a course's ``hybrid`` score: logarithms, whose sum orders the courses."""
        if (number := self._ranked(course)) is None:
            return None
        parts = vars(self.signals.weighted(hybrid.Weights()))
        names = parts if self.index.transcribed[number] else ["description"]
        return {name: float(parts[name][number]) for name in names}

    def chunk(self, n: int) -> str | None:
        return self._chunk_at(*self.hits, n) if len(self._order) else None

    def evidence(self, course: str, n: int) -> str | None:
        if (number := self._ranked(course)) is None:
            return None
        if number not in self._evidence:
            positions, courses = self._hits_by_course
            own = positions[courses == number]
            if self.method == "hybrid" and not len(own):
                self._evidence[number] = self._found_by_words(number)
            else:
                self._evidence[number] = self.hits[0][own], self.hits[1][own]
        return self._chunk_at(*self._evidence[number], n)

    def similarity(self, chunk: str, lessons: Callable[[], Iterable[str]]) -> float | None:
        """For any chunk, retrieved or not. ``lessons`` is called if it has to be looked up."""
        if chunk not in self._similarities:
            for lesson in filter(self.index.layout.lessons.__contains__, lessons()):
                for row, similarity in zip(
                    *self._of_lesson(self.index.lesson_numbers[lesson]), strict=True
                ):
                    self._similarities.setdefault(self.index.chunk(row), float(similarity))
        return self._similarities.get(chunk)

    def best_rank(self, lesson: str) -> int | None:
        """The rank of the lesson's best chunk."""
        return self._best_ranks.get(self.index.lesson_numbers.get(lesson, -1))

    def weak_match(self) -> bool:
        """Whether nothing in scope matches the question well."""
        return self._weak

    @cached_property
    def _weak(self) -> bool:
        if not len(self._order):
            return True
        thresholds = self.index.calibration
        if weak.top_mean(self.hits[1]) > thresholds.similarity:  # the usual case, and the cheapest
            return False
        if weak.top_mean(self.asked.matches[self.lessons]) > thresholds.agreement:
            return False
        untranscribed = (self.scores > 0) & ~self.index.transcribed
        return not (
            untranscribed.any()
            and self.asked.descriptions[untranscribed].max() > thresholds.description
        )

    def _ranked(self, course: str) -> int | None:
        """The course's number, if it has a score."""
        number = self.index.course_numbers.get(course)
        return number if number is not None and self.scores.item(number) > 0 else None

    def _found_by_words(self, course: int) -> tuple[Indices, Floats]:
        """The chunks of the course's lesson that best matches the exact words."""
        membership, matches = self.index.membership, self.asked.matches
        lessons = membership.lessons[membership.courses == course]
        lessons = lessons[lessons < len(matches)]
        if not len(lessons):
            return np.empty(0, np.intp), np.empty(0)
        return self._of_lesson(int(lessons[matches[lessons].argmax()]))

    def _of_lesson(self, lesson: int) -> tuple[Indices, Floats]:
        """The rows and similarities of a lesson's chunks, best first."""
        similarities = np.vecdot(self.index.lesson_vectors(lesson), self.vector)
        order = np.argsort(-similarities, kind="stable")
        return self.index.spans[lesson, 0] + order, similarities[order]

    def _chunk_at(self, rows: Indices, similarities: Floats, n: int) -> str | None:
        if n > len(rows):
            return None
        name = self.index.chunk(row := rows.item(n - 1))
        self.rows[name], self._similarities[name] = row, similarities.item(n - 1)
        return name

    @cached_property
    def _order(self) -> Indices:
        return aggregate.best_first(self.scores)

    @cached_property
    def _ranks(self) -> Indices:
        ranks = np.zeros(len(self.scores), np.intp)
        ranks[self._order] = np.arange(1, len(self._order) + 1)
        return ranks

    @cached_property
    def _hits_by_course(self) -> tuple[Indices, Indices]:
        return self.index.membership.course_pairs(self.lessons)

    @cached_property
    def _best_ranks(self) -> dict[int, int]:
        lessons, first = np.unique(self.lessons if len(self._order) else [], return_index=True)
        return dict(zip(lessons.tolist(), (first + 1).tolist(), strict=True))
