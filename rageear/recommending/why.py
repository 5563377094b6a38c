"""Say in words why a course is a good match, or why it is not."""

from collections.abc import Iterable, Iterator

import numpy as np

from rageear.ranking import words
from rageear.ranking.aggregate import best_first
from rageear.retrieval.matches import Matches

_NAMED = {
    "code": "You asked for it by its code.",
    "title": "You asked for it by its title.",
    "discipline": "It is in the discipline that you named.",
    "instructor": "It is taught by the person whom you named.",
}
_CLOSEST = 10
_MOST_WORDS = 2


class Why:
    """A course is given by its number in the index, and a word by its row in the word match."""

    def __init__(self, matches: Matches) -> None:
        self._matches = matches
        self._membership = matches.index.membership
        question = matches.meant
        self._words = question.word_match
        typed = {words.plain(word): word for word in words.WORD.findall(question.text)}
        self._typed = [f"“{typed.get(word, word)}”" for word in question.words.values()]
        # In scripts without spaces, the terms are pairs of characters and not words.
        self._weights = self._words.rarity * [not words.is_unspaced(text) for text in self._typed]
        self._rarest_first: list[int] = best_first(self._weights).tolist()
        _, closest = self._membership.course_pairs(matches.everywhere.lessons[:_CLOSEST])
        self._closest: list[int] = closest.tolist()

    def __call__(self, course: int) -> list[str]:
        membership, spoken = self._membership, self._words.spoken
        lessons = membership.lessons[membership.courses == course]
        spoken = spoken[:, lessons[lessons < spoken.shape[1]]]
        in_lessons, written = (spoken > 0).sum(axis=1).tolist(), self._words.written[:, course]
        if not self._matches.good[course]:
            missing = [n for n in self._rarest_first if not (in_lessons[n] or written[n])]
            return [self._poor(course, missing)]
        # What a course says often of a rare word tells more than one mention of a rarer one.
        stress = self._weights * np.log1p(spoken.sum(axis=1))
        said = best_first(stress)[:_MOST_WORDS].tolist()
        counts = {word: in_lessons[word] for word in said}
        described = [n for n in self._rarest_first if written[n]]
        found = list(self._good(course, counts, spoken.shape[1], described))
        return found or ["It is close in meaning to your question."]

    def _good(
        self, course: int, said: dict[int, int], lessons: int, described: list[int]
    ) -> Iterator[str]:
        if kind := self._matches.understanding.named.get(course):
            yield _NAMED[kind]
        elif described:
            yield f"The catalogue describes it with {self._listed(described, 'and')}."
        if said and lessons == 1:
            yield f"Its one lecture mentions {self._listed(said, 'and')}."
        elif said:
            (first, count), *others = said.items()
            more = "".join(f", and {self._typed[word]} in {n}" for word, n in others)
            share = "all" if count == lessons else f"{count} of"
            yield f"{self._typed[first]} comes up in {share} its {lessons} lessons{more}."
        if (count := self._closest.count(course)) > 1:
            yield (
                f"Of the {min(len(self._matches.everywhere.rows), _CLOSEST)} passages in the "
                f"catalogue that are closest to your question, it has {count}."
            )
        elif course in self._closest[:1]:
            yield "It has the passage that is closest to your question."

    def _poor(self, course: int, missing: list[int]) -> str:
        recorded = self._matches.index.transcribed[course]
        if self._matches.understanding.is_unknown_code:
            return "No course has the code that you gave."
        if missing and not self._matches.foreign[course]:
            where = "Its lectures never mention" if recorded else "Its description does not mention"
            return f"{where} {self._listed(missing, 'or')}."
        if self._matches.good.any():
            return "Other courses match much better."
        return "Nothing shows that it teaches this: at most it touches on it."

    def _listed(self, words: Iterable[int], conjunction: str) -> str:
        return f" {conjunction} ".join([self._typed[word] for word in words][:_MOST_WORDS])
