"""A question's vector and word matches, which depend on neither the scope nor the method."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from rageear.ranking import hybrid, words
from rageear.ranking.aggregate import Floats, Membership

if TYPE_CHECKING:
    from rageear.encoding.encoder import Encoder
    from rageear.retrieval.arrays import Vectors
    from rageear.retrieval.lexicon import Lexicon


class Question:
    """Searches for the same text share one question, so a second scope costs only its retrieval.

    ``encoder`` and ``lexicon`` are slow to open, so they are called only when needed.
    """

    def __init__(
        self,
        text: str,
        encoder: Callable[[], Encoder],
        lexicon: Callable[[], Lexicon],
        course_vectors: Vectors,
        membership: Membership,
    ) -> None:
        self.text = text
        self._encoder = encoder
        self._lexicon = lexicon
        self._course_vectors = course_vectors
        self._membership = membership

    @cached_property
    def vector(self) -> Vectors:
        return self._encoder().question(self.text)

    @cached_property
    def smoothing(self) -> int:
        return words.smoothing(self.text)

    @cached_property
    def descriptions(self) -> Floats:
        """The question's similarity with each course's title and description."""
        similarities: Vectors = np.vecdot(self._course_vectors, self.vector)
        return similarities.astype(np.float64)

    @cached_property
    def matches(self) -> Floats:
        """How well each lesson with chunks matches the question's exact words."""
        return self._lexicon().matches(words.question_terms(self.text))

    @cached_property
    def word_signal(self) -> Floats:
        return hybrid.word_signal(self.matches, self._membership)
