"""Turn a request's filters and student into the SPARQL that sets its scope."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from pyoxigraph import Literal

from rageear import suggestions
from rageear.catalogue.model import Catalogue
from rageear.errors import InputError
from rageear.fields import Field, FieldKind, Filter
from rageear.messages import message
from rageear.querying import library
from rageear.querying.values import course_code, not_in_catalogue, student_id
from rageear.rdf.vocabulary import XSD
from rageear.recommending.request import Request, Wanted, given_twice, wrong_kind
from rageear.text import spelling, well_formed, yes_or_no

_FRAGMENTS = {FieldKind.CONCEPT: "in-concept", FieldKind.LANGUAGE: "has-language"}
_LARGEST = 1e15


@dataclass(frozen=True)
class Constraints:
    pattern: str
    """A graph pattern that binds ``?course`` to each course that meets them."""
    person: dict[str, list[Literal]]
    """The parameters ``student`` and ``passed`` of the queries in ``sparql/student``, or none."""
    unstated: dict[str, int]
    """For each field that is filtered, how many courses on offer do not state it."""
    filters: list[Filter]
    fields: dict[Field, str]
    """The part of the pattern that each of their fields has."""
    keeps_to_plan: bool

    @classmethod
    def of(cls, catalogue: Catalogue, request: Request) -> Constraints:
        """Raises :class:`InputError` for an unknown filter, value, student or code."""
        filters = _filters(catalogue, request)
        fields = _fragments(catalogue, filters)
        lines = [library.group("on-offer"), *fields.values()]
        person = _person(catalogue, request) if request.is_personal else {}
        if keeps_to_plan := request.student is not None and not request.outside_plan:
            lines.append(library.group("in-plan", student=person["student"]))
        if person:
            lines.append(f"MINUS {library.group('used-up', **person)}")
        unstated = {filter.field.name: catalogue.facet(filter.field).unstated for filter in filters}
        return cls("\n".join(lines), person, unstated, list(filters), fields, keeps_to_plan)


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


def _fragments(catalogue: Catalogue, filters: dict[Filter, list[Wanted]]) -> dict[Field, str]:
    fragments: defaultdict[Field, list[str]] = defaultdict(list)
    bounds: defaultdict[Field, dict[str, float]] = defaultdict(dict)
    for filter, wanted in filters.items():
        field = filter.field
        if filter.bound:
            bounds[field][filter.bound] = _bound(filter, wanted)
        elif _has_ranges(catalogue, field):
            numbers = dict.fromkeys(_number(filter, value) for value in wanted)
            ways = (_between(catalogue, field, number, number) for number in numbers)
            fragments[field].append(" UNION ".join(ways))
        else:
            terms = dict.fromkeys(t for value in wanted for t in _terms(catalogue, filter, value))
            name = _FRAGMENTS.get(field.kind, "has-value")
            fragments[field].append(library.group(name, field=[field.predicate], wanted=terms))
    # One fragment has both bounds, so that one and the same value must meet them.
    for field, given in bounds.items():
        least, most = given.get("min", -_LARGEST), given.get("max", _LARGEST)
        if least > most:
            raise InputError(
                message(
                    "The minimum of %(field)s, %(least)s, is above the maximum, %(most)s.",
                    field=field.noun,
                    least=least,
                    most=most,
                )
            )
        fragments[field].append(_between(catalogue, field, least, most))
    return {field: "\n".join(own) for field, own in fragments.items()}


def _has_ranges(catalogue: Catalogue, field: Field) -> bool:
    return bool(field.upper_bound) and catalogue.dataset.has(None, field.upper_bound)


def _between(catalogue: Catalogue, field: Field, least: float, most: float) -> str:
    values: Any = {"field": [field.predicate], "least": [_decimal(least)], "most": [_decimal(most)]}
    if field.upper_bound and _has_ranges(catalogue, field):
        return library.group("in-span", upper=[field.upper_bound], **values)
    return library.group("in-range", **values)


def _terms(catalogue: Catalogue, filter: Filter, wanted: Wanted) -> list[Any]:
    """Those of the catalogue that a value stands for."""
    field, text = filter.field, well_formed(str(wanted))
    if field.kind is FieldKind.BOOLEAN:
        try:
            return [Literal(yes_or_no(text))]
        except InputError:
            raise wrong_kind(filter.name, message("yes or no"), text) from None
    facet = catalogue.facet(field)
    if terms := facet.terms(_number(filter, wanted) if field.kind is FieldKind.NUMBER else text):
        return terms
    hint = suggestions.near(text, map(str, facet.courses))
    raise not_in_catalogue(field.noun, text, hint)


def _bound(filter: Filter, wanted: Sequence[Wanted]) -> float:
    if len(numbers := {_number(filter, value) for value in wanted}) > 1:
        raise given_twice(filter.name)
    return numbers.pop()


def _number(filter: Filter, wanted: Wanted) -> float:
    with suppress(ValueError):
        text = re.sub(r",(?=\d\d?$)", ".", str(wanted))  # a decimal comma
        if abs(number := float(text)) <= _LARGEST:
            return number
    raise wrong_kind(filter.name, message("a number"), str(wanted))


def _decimal(number: float) -> Literal:
    return Literal(f"{Decimal(str(round(number, 6))):f}", datatype=XSD.decimal)


def _person(catalogue: Catalogue, request: Request) -> dict[str, list[Literal]]:
    dataset, student = catalogue.dataset, request.student
    return {
        "student": [] if student is None else [student_id(dataset, student)],
        "passed": [course_code(dataset, code) for code in request.passed or ()],
    }
