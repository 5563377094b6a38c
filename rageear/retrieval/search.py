"""A search for one question in one scope, as the rest of the product uses it.

The work is done in four modules: ``hits`` retrieves chunks, ``scoring`` ranks courses, ``evidence``
picks the chunks to show, and ``matches`` judges the courses. Each runs only when it is needed.
"""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from rageear import settings
from rageear.errors import QueryError
from rageear.messages import message
from rageear.ranking.aggregate import Factors, Floats, Indices
from rageear.retrieval.arrays import Vectors
from rageear.retrieval.evidence import EvidencePicker
from rageear.retrieval.hits import CHUNKS
from rageear.retrieval.index import Index, Scope
from rageear.retrieval.matches import Matches
from rageear.retrieval.question import Question
from rageear.retrieval.scoring import DEFAULT_METHOD, METHODS, Ranking, check_method

if TYPE_CHECKING:
    from rageear.encoding.encoder import Encoder

__all__ = ["CHUNKS", "DEFAULT_METHOD", "METHODS", "Search", "check_method", "check_question"]


def check_question(question: str) -> None:
    settings.check("max_question_characters", len(question), message("The length of the question"))
    if not question.strip():
        raise QueryError("The question is empty. Say what you would like to learn.")


def matches_for(question: str, index: Index, encoder: Callable[[], Encoder]) -> Matches:
    check_question(question)
    return Matches(Question(question.strip(), index, encoder))


class Search:
    """Methods take and return nodes in N-Triples form, and ``n`` counts from 1.

    They return None for a course that is not ranked, and for an ``n`` past the end.
    """

    def __init__(
        self,
        matches: Matches,
        scope: Scope | None = None,
        *,
        method: str = "ragear",
        chunks: int = CHUNKS,
        smoothing: float | None = None,
    ) -> None:
        check_method(method)
        settings.check("max_chunks", chunks, 'The option "chunks"')
        self.matches = matches
        self.index: Index = matches.index
        self.scope = scope or self.index.scope(None)
        self.method = method
        self.chunks = chunks
        self.question = (
            matches.meant if method == "hybrid" and self.index.courses else matches.asked
        )
        smoothing = self.question.smoothing if smoothing is None else smoothing
        self._hits = matches.hits(self.question, self.scope, chunks)
        self._ranking = Ranking(matches, self._hits, method, smoothing)
        self._evidence = EvidencePicker(self._ranking)

    @property
    def vector(self) -> Vectors:
        return self.question.vector

    @property
    def hits(self) -> tuple[Indices, Floats]:
        """The rows and similarities of the retrieved chunks, best first."""
        return self._hits.rows, self._hits.similarities

    @property
    def factors(self) -> Factors:
        return self._ranking.factors

    @property
    def scores(self) -> Floats:
        return self._ranking.scores

    @property
    def picked(self) -> dict[str, tuple[int, float]]:
        """The row and similarity of each chunk that :meth:`chunk` or :meth:`evidence` returned."""
        return self._evidence.picked

    def course(self, n: int) -> str | None:
        order = self._ranking.order
        return self.index.courses[order[n - 1]] if n <= len(order) else None

    def rank(self, course: str) -> int | None:
        number = self._ranked(course)
        return None if number is None else self._ranking.ranks.item(number)

    def score(self, course: str) -> float | None:
        number = self._ranked(course)
        return None if number is None else self._ranking.scores.item(number)

    def factor(self, name: str, course: str) -> float | None:
        number = self._ranked(course)
        return None if number is None else getattr(self._ranking.factors, name).item(number)

    def explain(self, course: str) -> dict[str, float] | None:
        """The parts of a course's ``hybrid`` score."""
        number = self._ranked(course)
        return None if number is None else self._ranking.explain(number)

    def chunk(self, n: int) -> str | None:
        return self._evidence.chunk(n)

    def evidence(self, course: str, n: int) -> str | None:
        number = self._ranked(course)
        return None if number is None else self._evidence.chunk_of(number, n)

    def similarity(self, chunk: str, lessons: Callable[[], Iterable[str]]) -> float | None:
        """The similarity of any chunk, retrieved or not. ``lessons`` gives the chunk's lessons."""
        return self._evidence.similarity(chunk, lessons)

    def best_rank(self, lesson: str) -> int | None:
        """The rank of the lesson's best chunk."""
        return self._evidence.best_ranks.get(self.index.lesson_numbers.get(lesson, -1))

    def equivalents(self, course: str) -> list[str]:
        """The other courses that share a course's place."""
        number = self._ranked(course)
        others = [] if number is None else self._ranking.equivalents(number)
        return [self.index.courses[other] for other in others]

    def good_match(self, course: str) -> bool:
        """Whether it is in scope and teaches what was asked, whatever the method makes of it."""
        number = self.index.course_numbers.get(course)
        return number is not None and bool(self.scope.courses[number] and self.matches.good[number])

    def weak_match(self) -> bool:
        """Whether the method ranks no good match."""
        scores = self._ranking.scores
        return not (scores.any() and scores[self.matches.good].any())

    def _ranked(self, course: str) -> int | None:
        """The course's number, if it has a score."""
        number = self.index.course_numbers.get(course)
        return number if number is not None and self._ranking.scores.item(number) > 0 else None
