"""Which courses are good matches for a question.

They are judged in the whole catalogue, so a course is no better for a narrow scope or another
method, and the good matches outside a scope are known too.
"""

from functools import cached_property, lru_cache

import numpy as np

from rageear.ranking import hybrid, judgement
from rageear.ranking.aggregate import Floats, Indices, Mask, best_first
from rageear.ranking.judgement import Clues, Judge
from rageear.ranking.words import is_in_language
from rageear.retrieval.hits import CHUNKS, Hits
from rageear.retrieval.question import Question
from rageear.retrieval.understanding import Understanding, understand

_FEW = 30
"""A catalogue with fewer courses or chunks is judged as if it had so many."""


class Matches:
    """Searches for the same text share one of these, so nothing is retrieved or judged twice."""

    def __init__(
        self,
        asked: Question,
        weights: hybrid.Weights = hybrid.Weights(),  # noqa: B008
        judge: Judge = Judge(),  # noqa: B008
    ) -> None:
        self.asked = asked
        self.index = asked.index
        self.weights = weights
        self.judge = judge
        self.hits = lru_cache(maxsize=4)(Hits)

    @cached_property
    def understanding(self) -> Understanding:
        return understand(self.asked)

    @cached_property
    def meant(self) -> Question:
        return self.asked.reworded(self.understanding.text)

    @cached_property
    def everywhere(self) -> Hits:
        """The hits in the whole catalogue."""
        return self.hits(self.meant, self.index.scope(None), CHUNKS)

    @cached_property
    def named(self) -> Indices:
        """2 for a course that is asked for by its code or title, 1 by another name, else 0."""
        named = np.zeros(len(self.index.courses), np.intp)
        for course, kind in self.understanding.named.items():
            named[course] = 2 if kind in ("code", "title") else 1
        return named

    @cached_property
    def good(self) -> Mask:
        if not self.index.courses or self.understanding.is_unknown_code:
            return np.zeros(len(self.index.courses), dtype=bool)
        good, sums = self.named > 0, self.parts(self.everywhere).sum(axis=0)
        is_answered = good.any()  # by a name, beside which being near the best is not enough
        # A course in another language scores less for lack of the words, and so competes apart.
        for rivals in filter(np.any, (self.foreign, ~self.foreign)):
            leaders = [] if is_answered else hybrid.leaders(sums, self.index.transcribed, rivals)
            logarithms = self._logarithms(self.everywhere, rivals)
            good |= judgement.good(logarithms, self.odds, leaders, self.judge)
        groups = self.index.directory.groups
        return np.asarray(np.bincount(groups, good, len(groups))[groups] > 0)

    @cached_property
    def order(self) -> Indices:
        """The good matches, best first."""
        return best_first(self.good * self.scores(self.everywhere))

    @cached_property
    def odds(self) -> Floats:
        """For each course, the log-odds that it teaches what was asked."""
        return judgement.log_odds(self.clues, self.index.transcribed, self.foreign, self.judge)

    @cached_property
    def clues(self) -> Clues:
        question, hits, membership = self.meant, self.everywhere, self.index.membership
        reference, words = question.reference, question.word_match
        vector, unit, similarities = question.vector, reference.unit, hits.similarities
        unrelated = float(vector @ reference.mean_description)
        like_questions = float(vector @ reference.mean_question) - reference.between_questions
        nearest = np.full(len(self.index.courses), similarities.min(initial=1))
        positions, courses = membership.course_pairs(hits.lessons)
        np.maximum.at(nearest, courses, similarities[positions])
        few = max(self.index.chunk_count // 10, 10)
        each = np.ones(len(nearest))
        return Clues(
            passage=(nearest - unrelated) / unit,
            passages=hybrid.passage_signal(
                similarities[:few] / unit, hits.lessons[:few], membership
            ),
            description=(question.descriptions - unrelated) / unit,
            description_lead=question.description_leads(),
            lessons=judgement.lesson_clue(words.lesson_shares, membership),
            rare_words=membership.highest_of_all(words.lesson_scores),
            entry=words.entry_shares,
            heading=words.heading_shares,
            specific=each * (unrelated - reference.unrelated - like_questions) / unit,
            elsewhere=each * (np.vecdot(reference.descriptions, vector).max() - unrelated) / unit,
            terms=each * np.log(len(question.words) or 1),
            courses=each * np.log(max(len(each), _FEW)),
            chunks=each * np.log(max(self.index.chunk_count, _FEW)),
            constant=each,
        )

    def scores(self, hits: Hits) -> Floats:
        """Those of ``hybrid``. Courses that were named come first, and then the good matches.

        Any other is ranked if it has a retrieved chunk, a word in common or no transcript.
        """
        signals = hits.signals
        has_evidence = signals.passages + signals.words + signals.catalogue > 0
        ranked = hits.scope.courses & (has_evidence | self.good | ~self.index.transcribed)
        ahead = self.good, self.named > 0, self.named > 1
        return hybrid.shares(self._logarithms(hits, ranked), ahead)

    def parts(self, hits: Hits) -> Floats:
        return hybrid.parts(hits.signals, self.index.transcribed, self.weights)

    def _logarithms(self, hits: Hits, ranked: Mask) -> Floats:
        sums = self.parts(hits).sum(axis=0)
        return hybrid.merged(sums, self.index.transcribed, ranked, self.odds, self.weights)

    @cached_property
    def foreign(self) -> Mask:
        """The courses that seem to be in another language than the question.

        Its stop words tell. If they do not, a language must have over half of its words.
        """
        if not self.meant.reference.is_multilingual:
            return np.zeros(len(self.index.courses), dtype=bool)
        words, (tags, languages) = self.meant.word_match, self.index.directory.by_language
        spoken = map(self.index.membership.total_of_all, words.spoken)
        uses = (np.bincount(languages, a + b) for a, b in zip(spoken, words.written, strict=True))
        known = sum((of_term > 0 for of_term in uses), np.zeros(len(tags)))
        verdicts = (is_in_language(self.meant.text, tag) for tag in tags)
        own = [
            2 * n > len(words.spoken) if v is None else v
            for n, v in zip(known, verdicts, strict=True)
        ]
        return ~np.array(own)[languages]
