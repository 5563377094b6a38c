"""What a recommendation returns, in Python and as JSON."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, is_dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rageear.retrieval.search import Search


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


@dataclass
class Recommendation:
    rank: int
    code: str
    title: str
    score: float
    iri: str
    global_evidence: float
    ranked_evidence: float
    lesson_coverage: float
    credits: float | None
    disciplines: list[str]
    levels: list[str]
    languages: list[str]
    url: str | None
    prerequisites: str | None
    """In the catalogue's words."""
    corequisites: list[str]
    to_check: list[str]
    """Conditions that only a person can confirm."""
    from_description: bool
    """True if no passage supports the course, so that its rank rests on its description."""
    evidence: list[Evidence]


@dataclass
class Step:
    """A course on a route. Courses of the same stage can be taken together."""

    stage: int
    code: str
    title: str
    iri: str
    credits: float | None
    note: str | None


@dataclass
class Blocked:
    """A good match that the student cannot take yet."""

    code: str
    title: str
    iri: str
    reasons: list[str]
    route: list[Step] | None
    """The courses to take first; None if there is no way, or none was found within the bound."""
    route_credits: float | None
    """The sum of the known credits on the route, less those under way."""
    route_is_cheapest: bool


@dataclass
class Answer:
    """Also a sequence of its recommendations."""

    question: str
    method: str
    recommendations: list[Recommendation]
    weak_match: bool
    """True if nothing in scope matches well; the recommendations are then only the nearest."""
    blocked: list[Blocked]
    unstated: dict[str, int]
    """For each filter in use, how many courses were left out for not stating that field."""
    query: str = field(repr=False)
    """The SPARQL that gave the recommendations. It runs as it is."""
    search: Search | None = field(default=None, repr=False, compare=False)

    def __iter__(self) -> Iterator[Recommendation]:
        return iter(self.recommendations)

    def __len__(self) -> int:
        return len(self.recommendations)

    def __getitem__(self, index: int) -> Recommendation:
        return self.recommendations[index]

    def to_json(self) -> dict[str, Any]:
        """Plain dictionaries and lists, without the query."""
        return {k: _plain(v) for k, v in vars(self).items() if k not in {"query", "search"}}


def _plain(value: Any) -> Any:
    """``dataclasses.asdict``, without the deep copies that make it ten times slower."""
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if value is None or isinstance(value, str | float | int) or not is_dataclass(value):
        return value
    return {name: _plain(item) for name, item in vars(value).items()}
