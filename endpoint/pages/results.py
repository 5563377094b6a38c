"""Everything that the search page shows, gathered in one visit to a worker."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rageear.endpoint.pages import wording
from rageear.endpoint.pages.catalogue import Card, Lesson, cards, lessons_of
from rageear.endpoint.pages.examples import examples
from rageear.endpoint.pages.students import Student, student_of
from rageear.errors import InputError
from rageear.recommending.answer import Answer, Recommendation
from rageear.recommending.blocked import rules_of
from rageear.recommending.constraints import facets
from rageear.recommending.recommend import recommend
from rageear.retrieval.search import Search
from rageear.store.snapshot import Snapshot

_MOST_TO_TICK = 80
"""In a larger catalogue, passed courses are typed rather than ticked."""


class Choice(NamedTuple):
    value: str
    label: str
    courses: int = 0


@dataclass(frozen=True)
class Form:
    """What the catalogue offers to filter by."""

    choices: dict[str, list[Choice]]
    credits: tuple[float, float] | None
    passable: list[Choice]
    courses: int
    lessons: int
    demo: bool


class Bar(NamedTuple):
    """A lesson with evidence. ``strength`` falls from 1 to near 0 with its best passage's rank."""

    rank: int
    strength: float
    lesson: Lesson
    quoted: bool


@dataclass
class Match:
    course: Recommendation
    card: Card
    bars: list[Bar]
    """Best first."""
    excerpts: list[list[wording.Piece]]


@dataclass
class Results:
    form: Form
    examples: list[str]
    student: Student | None = None
    answer: Answer | None = None
    matches: list[Match] = field(default_factory=list)
    problem: str | None = None


def gather(snapshot: Snapshot, question: str, options: dict[str, Any]) -> Results:
    """The caller must be allowed to see the student that ``options`` may name."""
    results = Results(snapshot.remember("pages.form", lambda: _form(snapshot)), examples(snapshot))
    try:
        if options.get("student") is not None:
            results.student = student_of(snapshot, options["student"])
        if not question:
            return results
        answer = results.answer = recommend(snapshot, question, **options)
    except InputError as error:
        results.problem = str(error)
        return results
    search, answer.search, answer.query = answer.search, None, ""
    words = wording.telling_words(question)
    for course in answer:
        bars = _bars(snapshot, search, course) if search and course.evidence else []
        excerpts = [wording.excerpt(passage.text, words) for passage in course.evidence]
        results.matches.append(Match(course, cards(snapshot)[course.iri], bars, excerpts))
    return results


def _bars(snapshot: Snapshot, search: Search, course: Recommendation) -> list[Bar]:
    quoted = {passage.lesson_iri for passage in course.evidence}
    return sorted(
        Bar(rank, 1 - math.log(rank, max(search.chunks, rank) + 1), lesson, lesson.iri in quoted)
        for name, lesson in lessons_of(snapshot, course.iri).items()
        if (rank := search.best_rank(name))
    )


def _form(snapshot: Snapshot) -> Form:
    known = cards(snapshot).values()
    offered = [card for card in known if not (card.retired or card.external)]
    choices = {}
    for name in ("discipline", "level", "language", "term"):
        label = wording.language_name if name == "language" else str
        counts = {term.value: count for term, count in facets(snapshot)[name].courses.items()}
        # A value that every course has filters nothing out.
        choices[name] = sorted(
            (Choice(value, label(value), n) for value, n in counts.items() if n < len(offered)),
            key=lambda choice: choice.label.casefold(),
        )
    # An external course matters only if a rule names it.
    named = {c.code for option in rules_of(snapshot).options.values() for c in option.course.same}
    passable = [Choice(c.code, c.title) for c in known if c.code in named or not c.external]
    credits = [card.credits for card in offered if card.credits is not None]
    return Form(
        choices=choices,
        credits=(min(credits), max(credits)) if credits else None,
        passable=passable if len(passable) <= _MOST_TO_TICK else [],
        courses=len(offered),
        lessons=sum(card.lessons for card in offered),
        demo=snapshot.manifest.demo,
    )
