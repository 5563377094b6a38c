"""Everything that the search page shows, gathered in one visit to a worker."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from werkzeug.datastructures import MultiDict

from rageear.catalogue.model import catalogue_of
from rageear.catalogue.nodes import node_of
from rageear.catalogue.students import Student
from rageear.endpoint.options import request_of
from rageear.endpoint.pages import wording
from rageear.endpoint.pages.examples import examples
from rageear.endpoint.pages.form import Form, form_of
from rageear.endpoint.pages.strip import Bar
from rageear.errors import InputError
from rageear.recommending.answer import Answer, Recommendation
from rageear.recommending.recommend import recommend
from rageear.recommending.request import Request
from rageear.retrieval.search import Search
from rageear.snapshot import Snapshot

Given = dict[str, list[str]]
"""The parameters of a search's address."""


@dataclass
class Match:
    recommendation: Recommendation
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
            values = sorted((m.signals.get(name, 0), m.recommendation.rank) for m in self.matches)
            if len(values) > 1 and values[-1][0] > max(values[-2][0], 0):
                leaders[name] = values[-1][1]
        return leaders


def requested(snapshot: Snapshot, given: Given) -> Request:
    """An address gathers parameters that mean nothing here, and those are left out."""
    filters = given.keys() & catalogue_of(snapshot).filters
    request = request_of(given.get("q", [""])[0], MultiDict(given), filters)
    return replace(request, passed=request.passed or ()) if "beginner" in given else request


def gather(snapshot: Snapshot, given: Given) -> Results:
    """The caller must be allowed to see the student that ``given`` may name."""
    results = Results(form_of(snapshot), examples(snapshot))
    try:
        request = requested(snapshot, given)
        if request.student is not None:
            results.student = catalogue_of(snapshot).student(request.student)
        if not request.question:
            return results
        answer = results.answer = recommend(snapshot, request)
    except InputError as error:
        results.problem = str(error)
        return results
    search, answer.search, answer.query = answer.search, None, ""
    stems = wording.stems(request.question)
    if search:
        results.retrieved = search.chunks
        results.matches = [_match(snapshot, search, course, stems) for course in answer]
    return results


def _match(snapshot: Snapshot, search: Search, course: Recommendation, stems: list[str]) -> Match:
    signals = search.explain(str(node_of(course.iri))) if search.method == "hybrid" else None
    return Match(
        recommendation=course,
        bars=_bars(snapshot, search, course),
        excerpts=[wording.excerpt(passage.text, stems) for passage in course.evidence],
        signals=signals or {},
    )


def _bars(snapshot: Snapshot, search: Search, course: Recommendation) -> list[Bar]:
    quoted = {passage.lesson_iri for passage in course.evidence}
    return sorted(
        Bar(rank, lesson, lesson.iri in quoted)
        for name, lesson in catalogue_of(snapshot).courses.lessons_of(course.course).items()
        if (rank := search.best_rank(name))
    )
