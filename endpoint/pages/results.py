"""Everything that the search page shows, gathered in one visit to a worker."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rageear.endpoint.pages import wording
from rageear.endpoint.pages.catalogue import Card, cards, lessons_of, node_of
from rageear.endpoint.pages.examples import examples
from rageear.endpoint.pages.strip import Bar
from rageear.endpoint.pages.students import Student, student_of
from rageear.errors import InputError
from rageear.recommending.answer import Answer, Recommendation
from rageear.recommending.blocked import rules_of
from rageear.recommending.constraints import facets
from rageear.recommending.recommend import recommend
from rageear.retrieval.search import Search
from rageear.snapshot import Snapshot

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


@dataclass
class Match:
    course: Recommendation
    card: Card
    bars: list[Bar]
    """Best first."""
    excerpts: list[list[wording.Piece]]
    signals: dict[str, float]
    """The parts of its score, if the method is ``hybrid``."""


@dataclass
class Results:
    form: Form
    examples: list[str]
    student: Student | None = None
    answer: Answer | None = None
    matches: list[Match] = field(default_factory=list)
    retrieved: int = 0
    """How many passages the search took as evidence."""
    problem: str | None = None

    def leaders(self) -> dict[str, int]:
        """For each signal in which one of several courses leads, that course's rank."""
        leaders = {}
        for name in ("words", "description"):
            values = sorted((m.signals.get(name, 0), m.course.rank) for m in self.matches)
            if len(values) > 1 and values[-1][0] > max(values[-2][0], 0):
                leaders[name] = values[-1][1]
        return leaders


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
    stems = wording.stems(question)
    if search:
        results.retrieved = search.chunks
        results.matches = [_match(snapshot, search, course, stems) for course in answer]
    return results


def _match(snapshot: Snapshot, search: Search, course: Recommendation, stems: list[str]) -> Match:
    signals = search.explain(str(node_of(course.iri))) if search.method == "hybrid" else None
    return Match(
        course=course,
        card=cards(snapshot)[course.iri],
        bars=_bars(snapshot, search, course),
        excerpts=[wording.excerpt(passage.text, stems) for passage in course.evidence],
        signals=signals or {},
    )


def _bars(snapshot: Snapshot, search: Search, course: Recommendation) -> list[Bar]:
    quoted = {passage.lesson_iri for passage in course.evidence}
    return sorted(
        Bar(rank, lesson, lesson.iri in quoted)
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
