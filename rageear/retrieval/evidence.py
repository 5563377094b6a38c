"""Pick the chunks that an answer shows as evidence."""

from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np

from rageear.ranking.aggregate import Floats, Indices
from rageear.retrieval.scoring import Ranking

_WORD_WEIGHT = 0.5


class EvidencePicker:
    """Picks chunks for one ranking. If no course is ranked, there is no evidence at all."""

    def __init__(self, ranking: Ranking) -> None:
        self._ranking = ranking
        self._hits = ranking.hits
        self._index = ranking.hits.index
        self.picked: dict[str, tuple[int, float]] = {}
        """The row and similarity of each chunk that has been picked."""
        self._similarities: dict[str, float] = {}
        self._of_courses: dict[int, tuple[Indices, Floats]] = {}

    def chunk(self, n: int) -> str | None:
        """The n-th best chunk of any course."""
        if not len(self._ranking.order):
            return None
        return self._chunk_at(self._hits.rows, self._hits.similarities, n)

    def chunk_of(self, course: int, n: int) -> str | None:
        """The n-th best chunk of a ranked course."""
        if course not in self._of_courses:
            positions, courses = self._hits_by_course
            own = positions[courses == course]
            if self._ranking.method != "hybrid":
                self._of_courses[course] = self._hits.rows[own], self._hits.similarities[own]
            else:
                self._of_courses[course] = (
                    self._with_words(own) if len(own) else self._found_by_words(course)
                )
        return self._chunk_at(*self._of_courses[course], n)

    def similarity(self, chunk: str, lessons: Callable[[], Iterable[str]]) -> float | None:
        """The similarity of any chunk. ``lessons`` is called if the chunk has to be looked up."""
        if chunk not in self._similarities:
            for lesson in filter(self._index.layout.lessons.__contains__, lessons()):
                rows, similarities = self._of_lesson(self._index.lesson_numbers[lesson])
                for row, similarity in zip(rows, similarities, strict=True):
                    self._similarities.setdefault(self._index.chunk(row), float(similarity))
        return self._similarities.get(chunk)

    @cached_property
    def best_ranks(self) -> dict[int, int]:
        """For each lesson with a retrieved chunk, the rank of its best one."""
        if not len(self._ranking.order):
            return {}
        lessons, first = np.unique(self._hits.lessons, return_index=True)
        return dict(zip(lessons.tolist(), (first + 1).tolist(), strict=True))

    @cached_property
    def _hits_by_course(self) -> tuple[Indices, Indices]:
        return self._index.membership.course_pairs(self._hits.lessons)

    def _with_words(self, positions: Indices) -> tuple[Indices, Floats]:
        """These hits, with those ahead whose lessons also use the question's words."""
        positions = positions[self._demerits[positions].argsort(kind="stable")]
        return self._hits.rows[positions], self._hits.similarities[positions]

    @cached_property
    def _demerits(self) -> Floats:
        hits, question = self._hits, self._hits.question
        shares = question.word_match.lesson_shares[hits.lessons]
        return -(hits.similarities / question.reference.unit + _WORD_WEIGHT * shares)

    def _found_by_words(self, course: int) -> tuple[Indices, Floats]:
        """The chunks of the course's lesson that best matches the exact words."""
        membership, matches = self._index.membership, self._hits.question.word_match.lesson_scores
        lessons = membership.lessons[membership.courses == course]
        lessons = lessons[lessons < len(matches)]
        if not len(lessons):
            return np.empty(0, np.intp), np.empty(0)
        return self._of_lesson(int(lessons[matches[lessons].argmax()]))

    def _of_lesson(self, lesson: int) -> tuple[Indices, Floats]:
        """The rows and similarities of a lesson's chunks, best first."""
        similarities = np.vecdot(self._index.lesson_vectors(lesson), self._hits.question.vector)
        order = np.argsort(-similarities, kind="stable")
        return self._index.spans[lesson, 0] + order, similarities[order]

    def _chunk_at(self, rows: Indices, similarities: Floats, n: int) -> str | None:
        if n > len(rows):
            return None
        name = self._index.chunk(row := rows.item(n - 1))
        similarity = self._similarities[name] = similarities.item(n - 1)
        self.picked[name] = row, similarity
        return name
