"""Retrieve the chunks in a scope that are nearest to a question."""

from __future__ import annotations

from functools import cached_property

from rageear.ranking.aggregate import Floats, Indices
from rageear.retrieval.index import Index, Scope
from rageear.retrieval.nearest import nearest
from rageear.retrieval.question import Question


class Hits:
    """The ``count`` nearest chunks, best first. They are retrieved when first needed."""

    def __init__(self, index: Index, question: Question, scope: Scope, count: int) -> None:
        self.index = index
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
    def _nearest(self) -> tuple[Indices, Floats]:
        return nearest(self.scope, self.question.vector, self._count)
