"""What a question means to a version, whatever the scope and the method."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from rageear.ranking import hybrid, words
from rageear.ranking.aggregate import Floats

if TYPE_CHECKING:
    from rageear.encoding.encoder import Encoder
    from rageear.retrieval.arrays import Vectors
    from rageear.retrieval.index import Index


class Question:
    """Searches for the same text share one, so a second scope costs only its own retrieval."""

    def __init__(self, index: Index, text: str, encoder: Callable[[], Encoder]) -> None:
        self._index = index
        self._text = text
        self._encoder = encoder

    @cached_property
    def vector(self) -> Vectors:
        return self._encoder().question(self._text)

    @cached_property
    def smoothing(self) -> int:
        return words.smoothing(self._text)

    @cached_property
    def descriptions(self) -> Floats:
        """Its similarity with each course's title and description."""
        similarities: Vectors = np.vecdot(self._index.course_vectors, self.vector)
        return similarities.astype(np.float64)

    @cached_property
    def matches(self) -> Floats:
        """How well each lesson with chunks matches its exact words."""
        return self._index.lexicon.matches(words.question_terms(self._text))

    @cached_property
    def word_signal(self) -> Floats:
        return hybrid.word_signal(self.matches, self._index.membership)
