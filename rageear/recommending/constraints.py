"""Turn a request's filters and student into the SPARQL that sets its scope."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from pyoxigraph import Literal

from rageear import suggestions
from rageear.catalogue.courses import value_of
from rageear.catalogue.model import Catalogue
from rageear.errors import InputError
from rageear.fields import FieldKind, Filter
from rageear.querying import library
from rageear.querying.values import course_code, spellings, student_id
from rageear.rdf.vocabulary import XSD
from rageear.recommending.request import Request, Wanted
from rageear.text import spelling, yes_or_no

_FRAGMENTS = {FieldKind.CONCEPT: "in-concept", FieldKind.LANGUAGE: "has-language"}
_BOUNDS = {"min": "at-least", "max": "at-most"}
_LARGEST = 1e15


@dataclass(frozen=True)
class Constraints:
    pattern: str
    """A graph pattern that binds ``?course`` to each course that meets them."""
    person: dict[str, list[Literal]]
    """The parameters ``student`` and ``passed`` of the queries in ``sparql/student``, or none."""
    unstated: dict[str, int]
    """For each field that is filtered, how many courses on offer do not state it."""

    @classmethod
    def of(cls, catalogue: Catalogue, request: Request) -> Constraints:
        """Raises :class:`InputError` for an unknown filter, value, student or code."""
        filters = _filters(catalogue, request)
        _check_bounds(filters)
        lines = [library.group("on-offer")]
        lines += (_fragment(catalogue, filter, wanted) for filter, wanted in filters.items())
        person = _person(catalogue, request) if request.is_personal else {}
        if request.student is not None and not request.outside_plan:
            lines.append(library.group("in-plan", student=person["student"]))
        if person:
            lines.append(f"MINUS {library.group('taken', **person)}")
        unstated = {filter.field.name: catalogue.facet(filter.field).unstated for filter in filters}
        return cls("\n".join(lines), person, unstated)


def filter_named(filters: Collection[Filter], name: str) -> Filter | None:
    """As with a table's headers, case, punctuation and a plural make no difference."""
    return next((filter for filter in filters if spelling(filter.name) == spelling(name)), None)


def _filters(catalogue: Catalogue, request: Request) -> dict[Filter, list[Wanted]]:
    """In the ontology's order, so that equal requests make the same query."""
    wanted: dict[Filter, list[Wanted]] = {}
    for name, values in request.filters.items():
        # A misspelt filter must not pass for no filter.
        if not (filter := filter_named(catalogue.filters.values(), name)):
            options = Request.__dataclass_fields__.keys() - {"question", "filters"}
            hint = suggestions.near(name, {*catalogue.filters, *options}, choices=False)
            hint = hint or f" The filters are {', '.join(catalogue.filters)}."
            raise InputError(f'There is no filter or option "{name[:40]}".{hint}')
        wanted.setdefault(filter, []).extend(values)
    return {filter: wanted[filter] for filter in catalogue.filters.values() if wanted.get(filter)}


def _check_bounds(filters: dict[Filter, list[Wanted]]) -> None:
    bounds = {
        (f.field.name, f.bound): _bound(f, values) for f, values in filters.items() if f.bound
    }
    for (name, bound), least in bounds.items():
        if bound == "min" and least > (most := bounds.get((name, "max"), math.inf)):
            raise InputError(f"The minimum of {name}, {least:g}, is above the maximum, {most:g}.")


def _fragment(catalogue: Catalogue, filter: Filter, wanted: Sequence[Wanted]) -> str:
    field = [filter.field.predicate]
    if filter.bound:
        number = f"{Decimal(str(round(_bound(filter, wanted), 6))):f}"
        bound = [Literal(number, datatype=XSD.decimal)]
        return library.group(_BOUNDS[filter.bound], field=field, bound=bound)
    terms = dict.fromkeys(term for value in wanted for term in _terms(catalogue, filter, value))
    return library.group(_FRAGMENTS.get(filter.field.kind, "has-value"), field=field, wanted=terms)


def _terms(catalogue: Catalogue, filter: Filter, wanted: Wanted) -> Iterator[Any]:
    """Those of the catalogue that a value stands for."""
    field, known = filter.field, catalogue.facet(filter.field).terms
    if field.kind is FieldKind.BOOLEAN:
        yield Literal(yes_or_no(str(wanted)))
    elif field.kind is FieldKind.NUMBER:
        number = _number(filter, wanted)
        equal = [term for term in known if value_of(field, term) == number]
        yield from equal or spellings(field.name, f"{number:g}", known)
    else:
        yield from spellings(field.name, str(wanted), known)


def _bound(filter: Filter, wanted: Sequence[Wanted]) -> float:
    if len(numbers := {_number(filter, value) for value in wanted}) > 1:
        raise InputError(f'"{filter.name}" is given more than once.')
    return numbers.pop()


def _number(filter: Filter, wanted: Wanted) -> float:
    try:
        if abs(number := float(wanted)) <= _LARGEST:
            return number
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f'"{filter.name}" must be a number, not "{str(wanted)[:40]}".')


def _person(catalogue: Catalogue, request: Request) -> dict[str, list[Literal]]:
    dataset, student = catalogue.dataset, request.student
    return {
        "student": [] if student is None else [student_id(dataset, student)],
        "passed": [course_code(dataset, code) for code in request.passed or ()],
    }
