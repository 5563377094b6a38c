"""A text's vector and word matches, which depend on neither the scope nor the method."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from rageear.ranking import word_match, words
from rageear.ranking.aggregate import Floats
from rageear.retrieval.arrays import Vectors
from rageear.retrieval.index import Index
from rageear.retrieval.lexicon import Lexicon
from rageear.retrieval.postings import Postings
from rageear.retrieval.reference import Reference, reference_of

if TYPE_CHECKING:
    from rageear.encoding.encoder import Encoder


class Question:
    """``encoder`` is slow to open, so it is called only when needed."""

    def __init__(self, text: str, index: Index, encoder: Callable[[], Encoder]) -> None:
        self.text = text
        self.index = index
        self.encoder = encoder

    def reworded(self, text: str) -> Question:
        return self if text == self.text else Question(text, self.index, self.encoder)

    @cached_property
    def vector(self) -> Vectors:
        return self.encoder().question(self.text)

    @cached_property
    def reference(self) -> Reference:
        return reference_of(self.encoder())

    @cached_property
    def smoothing(self) -> int:
        return words.smoothing(self.text)

    @cached_property
    def descriptions(self) -> Floats:
        """The question's similarity with each course's title and description."""
        similarities: Vectors = np.vecdot(self.index.course_vectors, self.vector)
        return similarities.astype(np.float64)

    def description_leads(self, shift: Vectors | float = 0) -> Floats:
        """The same, beyond the other descriptions, and with ``shift`` added to the question.

        Some descriptions are near to every question, so the usual question is taken away first.
        Bare titles are near to any short one, so what goes with brevity is taken away too.
        """
        vector = self.vector + shift - self.reference.mean_question
        leads = np.vecdot(self.index.course_vectors, vector).astype(np.float64)
        brevity = self.index.directory.brevity
        expected = leads.mean() + brevity * np.vecdot(brevity, leads)
        return np.asarray((leads - expected) / self.reference.unit)

    @cached_property
    def words(self) -> dict[str, str]:
        """For each term that counts, a word of the question that has it."""
        return {term: word for word, term in words.question_words(self.text).items()}

    @cached_property
    def word_match(self) -> word_match.WordMatch:
        directory, forms = self.index.directory, list(map(words.form, self.words.values()))

        def counts(documents: Lexicon | Postings) -> word_match.Counts:
            both = documents.counts([*self.words, *forms])
            return word_match.Counts(both[: len(forms)], both[len(forms) :], documents.lengths)

        return word_match.WordMatch(
            counts(self.index.lexicon), counts(directory.headings), counts(directory.descriptions)
        )

    @cached_property
    def used(self) -> dict[str, bool]:
        """Whether any lesson or catalogue entry has each of :attr:`words`."""
        match = self.word_match
        found = match.spoken.any(axis=1) | match.written.any(axis=1)
        return dict(zip(self.words.values(), found.tolist(), strict=True))
