"""Retrieve the chunks in a scope that are nearest to a question."""

from functools import cached_property

from rageear.ranking import hybrid
from rageear.ranking.aggregate import Floats, Indices
from rageear.retrieval.arrays import Vectors
from rageear.retrieval.index import Scope
from rageear.retrieval.nearest import nearest
from rageear.retrieval.question import Question

CHUNKS = 200
_FEEDBACK, _FEEDBACK_CHUNKS = 0.5, 10


class Hits:
    """The ``count`` nearest chunks, best first. They are retrieved when first needed."""

    def __init__(self, question: Question, scope: Scope, count: int) -> None:
        self.index = question.index
        self.question = question
        self.scope = scope
        self._count = count

    @property
    def rows(self) -> Indices:
        return self._nearest[0]

    @property
    def similarities(self) -> Floats:
        return self._nearest[1]

    @cached_property
    def lessons(self) -> Indices:
        """The lesson of each hit."""
        return self.index.lessons_of(self.rows)

    @cached_property
    def signals(self) -> hybrid.Signals:
        """Those of the method ``hybrid``."""
        question, membership = self.question, self.index.membership
        similarities = self.similarities / question.reference.unit
        return hybrid.Signals(
            passages=hybrid.passage_signal(similarities, self.lessons, membership),
            words=hybrid.word_signal(question.word_match.lesson_scores, membership),
            description=question.description_leads(self._feedback),
            catalogue=question.word_match.entry_shares,
            length=self.index.length_signal,
        )

    @property
    def _feedback(self) -> Vectors | float:
        """The best chunks say the question's topic in other words, which a description may use."""
        if not len(best := self.rows[:_FEEDBACK_CHUNKS]):
            return 0
        return _FEEDBACK * (self.index.mean_vector(best) - self.index.usual_chunk)

    @cached_property
    def _nearest(self) -> tuple[Indices, Floats]:
        return nearest(self.scope, self.question.vector, self._count)
