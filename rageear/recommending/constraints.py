"""Turn a request's filters into the SPARQL fragments and RDF terms that set its scope."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache, partial

from pyoxigraph import Literal

from rageear.errors import InputError
from rageear.querying import library
from rageear.querying.values import course_code, spellings, student_id
from rageear.rdf.vocabulary import RG, XSD
from rageear.snapshot import Snapshot
from rageear.store.dataset import Dataset, Row

Names = str | Iterable[str] | None

# The filter, the property that it tests, and its fragment in sparql/scope.
_FILTERS = {
    "discipline": (RG.discipline, "in-discipline"),
    "level": (RG.level, "at-level"),
    "language": (RG.language, "in-language"),
    "term": (RG.offeredIn, "in-term"),
}
_RECENT = 20
"""Queries about students whose rows are kept; a recommendation runs up to five."""


@dataclass
class Facet:
    """The values of one field among the courses on offer."""

    courses: dict[Literal, int] = field(default_factory=dict)
    unstated: int = 0


def facets(snapshot: Snapshot) -> dict[str, Facet]:
    """What can be filtered by: ``credits``, ``discipline``, ``level``, ``language``, ``term``."""

    def count() -> dict[str, Facet]:
        names = {RG.credits: "credits"} | {spec[0]: name for name, spec in _FILTERS.items()}
        found = {name: Facet() for name in names.values()}
        for predicate, value, courses in snapshot.select(library.text("facets")):
            if value is None:
                found[names[predicate]].unstated = int(courses.value)
            else:
                found[names[predicate]].courses[value] = int(courses.value)
        return found

    return snapshot.remember("facets", count)


@dataclass
class Constraints:
    """Courses must be in every query of ``within`` and in none of ``without``."""

    within: list[str] = field(default_factory=lambda: ["on-offer"])
    without: list[str] = field(default_factory=list)
    values: dict[str, list[Literal]] = field(default_factory=dict)
    unstated: dict[str, int] = field(default_factory=dict)

    @property
    def lines(self) -> tuple[str, ...]:
        """The same in SPARQL."""
        return (
            *(f"SERVICE rgq:{name} {{ }}" for name in self.within),
            *(f"MINUS {{ SERVICE rgq:{name} {{ }} }}" for name in self.without),
        )

    @property
    def personal(self) -> bool:
        return "student" in self.values

    def rows(self, snapshot: Snapshot, query: str) -> list[Row]:
        """What a query about the student gives. Their next question finds it remembered."""
        recent = snapshot.remember(
            "students", lambda: lru_cache(_RECENT)(partial(_select, snapshot.dataset))
        )
        return recent(library.bind(query, self.values), private=bool(self.values["student"]))

    def by_credits(self, snapshot: Snapshot, least: float | None, most: float | None) -> None:
        if least is not None and most is not None and least > most:
            raise InputError(f"The minimum of credits, {least:g}, is above the maximum, {most:g}.")
        for bound, value in (("min", least), ("max", most)):
            if value is not None:
                if not (math.isfinite(value) and 0 <= value <= 1e6):
                    raise InputError(f"Credits are a number, 0 or more, not {value}.")
                number = f"{Decimal(str(round(value, 6))):f}"
                self.within.append(f"{bound}-credits")
                self.values[f"{bound}Credits"] = [Literal(number, datatype=XSD.decimal)]
                self.unstated["credits"] = facets(snapshot)["credits"].unstated

    def by(self, snapshot: Snapshot, name: str, wanted: Names) -> None:
        """A course must have one of the ``wanted`` values, in any letter case."""
        if not (texts := _listed(wanted)):
            return
        facet = facets(snapshot)[name]
        known = list(facet.courses)
        if name == "language":
            known += {Literal(tag.value.partition("-")[0]) for tag in known}
        self.within.append(_FILTERS[name][1])
        self.values[name] = [term for text in texts for term in spellings(name, text, known)]
        self.unstated[name] = facet.unstated

    def for_student(
        self, snapshot: Snapshot, student: str | None, passed: Names, *, outside_plan: bool
    ) -> None:
        if student is None and passed is None:
            return
        self.values["student"] = [] if student is None else [student_id(snapshot.dataset, student)]
        texts = [passed] if isinstance(passed, str) else passed or ()
        codes = _listed(code for text in texts for code in text.replace(";", ",").split(","))
        self.values["passed"] = [course_code(snapshot.dataset, code) for code in codes]
        if student is not None and not outside_plan:
            self.within.append("in-plan")
        self.without.append("taken")


def _select(dataset: Dataset, query: str, *, private: bool) -> list[Row]:
    return list(dataset.select(query, private=private))


def _listed(names: Names) -> list[str]:
    texts = [names] if isinstance(names, str) else names or ()
    return list(dict.fromkeys(text.strip() for text in texts if text.strip()))
