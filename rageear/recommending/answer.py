"""What a recommendation returns, in Python and as JSON."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar

from rageear.catalogue.courses import Course

if TYPE_CHECKING:
    from rageear.retrieval.search import Search

Options = dict[str, list[str] | bool | int | None]


@dataclass
class Evidence:
    """A passage of a lecture. Times are in seconds; ``url`` opens the video at ``start``."""

    text: str
    start: float | None
    end: float | None
    url: str | None
    similarity: float
    lesson: str
    lesson_iri: str
    iri: str
    quote: str
    """The few lines of ``text`` that hold most of the question's words."""
    quote_start: float | None
    quote_url: str | None
    """Opens the video at ``quote_start``, where those lines are said."""
    withheld: bool = False
    """True if the lesson is for members and the caller is none. It then has no words or links."""


@dataclass
class _AboutACourse:
    """The facts that :attr:`FACTS` names are its attributes too, and its fields in JSON."""

    FACTS: ClassVar[tuple[str, ...]] = ("code", "title", "iri")

    course: Course = field(repr=False)

    def __getattr__(self, name: str) -> Any:
        if name in self.FACTS:
            return getattr(self.course, name)
        raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.course.code}: {self.course.title}>"


@dataclass(repr=False)
class Equivalent(_AboutACourse):
    """A course that shares another's place in the ranking."""


@dataclass(repr=False)
class Recommendation(_AboutACourse):
    FACTS = (
        *_AboutACourse.FACTS,
        *("url", "credits", "disciplines", "levels", "languages", "fields"),
        *("prerequisites", "corequisites"),
    )

    rank: int
    score: float
    good_match: bool
    """False if it is only one of the nearest courses."""
    why: list[str]
    """Sentences that say why it is a good match, or why it is not."""
    equivalents: list[Equivalent]
    global_evidence: float
    ranked_evidence: float
    lesson_coverage: float
    to_check: list[str]
    """The course's conditions, and any grade that a pass was trusted to have."""
    from_description: bool
    """True if no passage supports the course, so that its rank rests on its description."""
    evidence: list[Evidence]


@dataclass(repr=False)
class Step(_AboutACourse):
    """A course on a route. Courses of the same stage can be taken together."""

    FACTS = (*_AboutACourse.FACTS, "credits")

    stage: int
    note: str | None


@dataclass(repr=False)
class Named(_AboutACourse):
    """A course whose code a reason gives."""


@dataclass(repr=False)
class Blocked(_AboutACourse):
    """A good match that the student cannot take yet."""

    FACTS = (*_AboutACourse.FACTS, "prerequisites")

    reasons: list[str]
    named: list[Named]
    route: list[Step] | None
    """The courses to take first; None if there is no way, or none was found within the bound."""
    route_credits: float | None
    """The sum of the known credits on the route, less those under way."""
    route_is_cheapest: bool

    def pieces(self, reason: str) -> list[str | Named]:
        """A reason, with each code in it as its course."""
        named = {course.code: course for course in self.named}
        codes = "|".join(map(re.escape, sorted(named, key=len, reverse=True)))
        parts = (
            re.split(rf"(?<![^\s(（、])({codes})(?![^\s,)（）、。])", reason) if named else [reason]
        )
        return [named.get(part, part) for part in parts]


@dataclass(repr=False)
class LeftOut(_AboutACourse):
    """A good match that a filter, a pass or the plan removed."""

    reasons: list[str]
    lift: Options | None
    """The options to change so that it is not removed, with None for one to leave out."""


@dataclass
class Answer:
    """Also a sequence of its recommendations."""

    question: str
    searched_for: str
    """The question with its misspellings put right, and a course's title in place of its code."""
    method: str
    recommendations: list[Recommendation]
    weak_match: bool
    """True if no course in scope is a good match; the recommendations are then only the nearest."""
    blocked: list[Blocked]
    left_out: list[LeftOut]
    unstated: dict[str, int]
    """For each filter in use, how many courses were left out for not stating that field."""
    query: str = field(repr=False)
    """One SPARQL query that gives the same ranking and passages, wherever it is run."""
    search: Search | None = field(default=None, repr=False, compare=False)

    def __iter__(self) -> Iterator[Recommendation]:
        return iter(self.recommendations)

    def __len__(self) -> int:
        return len(self.recommendations)

    def __getitem__(self, index: int) -> Recommendation:
        return self.recommendations[index]

    def to_json(self) -> dict[str, Any]:
        """Plain dictionaries and lists, without the query."""
        return {name: _plain(getattr(self, name)) for name in json_fields(Answer)}


@cache
def json_fields(kind: type) -> tuple[str, ...]:
    """The attributes of an answer, or of one of its parts, that its JSON holds."""
    own = (field.name for field in fields(kind) if field.name not in {"course", "query", "search"})
    return (*getattr(kind, "FACTS", ()), *own)


def _plain(value: Any) -> Any:
    """``dataclasses.asdict``, without the deep copies that make it ten times slower."""
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if value is None or isinstance(value, str | float | int | dict):
        return value
    kind: type = type(value)
    return {name: _plain(getattr(value, name)) for name in json_fields(kind)}
