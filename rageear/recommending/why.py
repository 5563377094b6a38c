"""Say in words why a course is a good match, or why it is not."""

from collections.abc import Iterable, Iterator

import numpy as np

from rageear.messages import joined, message
from rageear.ranking import words
from rageear.ranking.aggregate import best_first
from rageear.retrieval.matches import Matches

_NAMED = {
    "code": message("You asked for it by its code."),
    "title": message("You asked for it by its title."),
    "discipline": message("It is in the discipline that you named."),
    "instructor": message("It is taught by the person whom you named."),
}
_AND, _OR = message(" and "), message(" or ")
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
        spoken = spoken.take(lessons[lessons < spoken.shape[1]], axis=1)
        in_lessons = (spoken > 0).sum(axis=1).tolist()
        written = self._words.written[:, course].tolist()
        if not self._matches.good[course]:
            missing = [n for n in self._rarest_first if not (in_lessons[n] or written[n])]
            return [self._poor(course, missing)]
        # What a course says often of a rare word tells more than one mention of a rarer one.
        stress = self._weights * np.log1p(spoken.sum(axis=1))
        said = best_first(stress)[:_MOST_WORDS].tolist()
        counts = {word: in_lessons[word] for word in said}
        described = [n for n in self._rarest_first if written[n]]
        found = list(self._good(course, counts, spoken.shape[1], described))
        return found or [message("It is close in meaning to your question.")]

    def _good(
        self, course: int, said: dict[int, int], lessons: int, described: list[int]
    ) -> Iterator[str]:
        if kind := self._matches.understanding.named.get(course):
            yield _NAMED[kind]
        elif described:
            listed = self._listed(described, _AND)
            yield message("The catalogue describes it with %(words)s.", words=listed)
        if said and lessons == 1:
            yield message("Its one lecture mentions %(words)s.", words=self._listed(said, _AND))
        elif said:
            yield self._comes_up(said, lessons)
        if (count := self._closest.count(course)) > 1:
            yield message(
                "Of the %(closest)s passages in the catalogue that are closest to your question, "
                "it has %(count)s.",
                closest=min(len(self._matches.everywhere.rows), _CLOSEST),
                count=count,
            )
        elif course in self._closest[:1]:
            yield message("It has the passage that is closest to your question.")

    def _comes_up(self, said: dict[int, int], lessons: int) -> str:
        (first, count), *others = said.items()
        more = (
            message(", and %(word)s in %(count)s", word=self._typed[word], count=n)
            for word, n in others
        )
        values = {"word": self._typed[first], "lessons": lessons, "more": joined("", more)}
        if count == lessons:
            return message("%(word)s comes up in all its %(lessons)s lessons%(more)s.", **values)
        return message(
            "%(word)s comes up in %(count)s of its %(lessons)s lessons%(more)s.",
            count=count,
            **values,
        )

    def _poor(self, course: int, missing: list[int]) -> str:
        recorded = self._matches.index.transcribed[course]
        if self._matches.understanding.is_unknown_code:
            return message("No course has the code that you gave.")
        if missing and not self._matches.foreign[course]:
            listed = self._listed(missing, _OR)
            if recorded:
                return message("Its lectures never mention %(words)s.", words=listed)
            return message("Its description does not mention %(words)s.", words=listed)
        if self._matches.good.any():
            return message("Other courses match much better.")
        return message("Nothing shows that it teaches this: at most it touches on it.")

    def _listed(self, words: Iterable[int], conjunction: str) -> str:
        return joined(conjunction, [self._typed[word] for word in words][:_MOST_WORDS])
