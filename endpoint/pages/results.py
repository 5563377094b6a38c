"""Everything that the search page shows, gathered in one visit to a worker."""

from dataclasses import dataclass, field, replace

from pyoxigraph import Literal
from werkzeug.datastructures import MultiDict

from rageear.catalogue.courses import Course, Lesson
from rageear.catalogue.model import catalogue_of
from rageear.catalogue.students import Student
from rageear.endpoint.options import request_of
from rageear.endpoint.pages.examples import examples
from rageear.endpoint.pages.form import Form, form_of
from rageear.endpoint.pages.strip import Bar
from rageear.errors import InputError
from rageear.rdf.vocabulary import RG
from rageear.recommending import quotes
from rageear.recommending.answer import Answer, Recommendation
from rageear.recommending.recommend import courses_in_scope, recommend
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
    quotes: list[list[quotes.Piece]]


@dataclass
class Results:
    form: Form
    examples: list[str]
    student: Student | None = None
    answer: Answer | None = None
    matches: list[Match] = field(default_factory=list)
    """The good ones."""
    retrieved: int = 0
    """How many passages the search took as evidence."""
    problem: str | None = None
    nearest: list[Recommendation] = field(default_factory=list)
    """The recommendations that are no good matches."""
    has_more: bool = False
    """Whether the next course in the ranking is a good match too."""
    listed: list[Course] | None = None
    """The courses within the limits, if there are limits but no question."""


def requested(snapshot: Snapshot, given: Given) -> Request:
    """An address gathers parameters that mean nothing here, and those are left out."""
    filters = given.keys() & catalogue_of(snapshot).filters
    request = request_of(given.get("q", [""])[0], MultiDict(given), filters)
    return replace(request, passed=request.passed or ()) if "beginner" in given else request


def gather(snapshot: Snapshot, given: Given, own: str | None = None) -> Results:
    """The caller must be allowed to see the student that ``given`` may name.

    ``own`` is the caller's id on their own page. The store may have no record of them yet.
    """
    results = Results(form_of(snapshot), examples(snapshot))
    if own and snapshot.dataset.has(None, RG.studentId, Literal(own), private=True):
        given = given | {"student": [own]}
    try:
        request = requested(snapshot, given)
        if request.student is not None:
            results.student = catalogue_of(snapshot).student(request.student)
        if not request.question:
            if request.is_personal or any(request.filters.values()):
                results.listed = courses_in_scope(snapshot, request)
            return results
        answer = results.answer = recommend(snapshot, request)
    except InputError as error:
        results.problem = error.message
        return results
    search, answer.search, answer.query = answer.search, None, ""
    if search:
        stems, following = quotes.stems(answer.searched_for), search.course(len(answer) + 1)
        results.retrieved = search.chunks
        results.matches = [_match(snapshot, search, c, stems) for c in answer if c.good_match]
        results.nearest = [course for course in answer if not course.good_match]
        results.has_more = following is not None and search.good_match(following)
    return results


def _match(snapshot: Snapshot, search: Search, course: Recommendation, stems: list[str]) -> Match:
    titles = {own.iri: own.title for own in _lessons(snapshot, course).values()}
    for passage in course.evidence:  # the index has a title in one language only
        passage.lesson = titles.get(passage.lesson_iri, passage.lesson)
    marked = [quotes.marked(passage.quote, stems) for passage in course.evidence]
    return Match(course, _bars(snapshot, search, course), marked)


def _bars(snapshot: Snapshot, search: Search, course: Recommendation) -> list[Bar]:
    quoted = {passage.lesson_iri for passage in course.evidence}
    return sorted(
        Bar(rank, lesson, lesson.iri in quoted)
        for name, lesson in _lessons(snapshot, course).items()
        if (rank := search.best_rank(name))
    )


def _lessons(snapshot: Snapshot, course: Recommendation) -> dict[str, Lesson]:
    return catalogue_of(snapshot).courses.lessons_of(course.course)
