"""What the search form offers: a control for each filter that would narrow this catalogue."""

from dataclasses import dataclass
from typing import NamedTuple

from rageear.catalogue.courses import FieldValue
from rageear.catalogue.facets import Facet
from rageear.catalogue.model import catalogue_of
from rageear.curriculum.rules import rules_of
from rageear.fields import Field, FieldKind, Filter
from rageear.snapshot import Snapshot, per_version

_MOST_COURSES = 80
"""In a larger catalogue, passed courses are typed rather than ticked."""
_MOST_VALUES = 400
"""So is a field's value, if it has more than this."""
_MOST_SUGGESTIONS = 5000


class Choice(NamedTuple):
    value: str
    label: str
    courses: int = 0
    depth: int = 0


class Control(NamedTuple):
    field: Field
    choices: list[Choice]
    """Empty for a number, and if there are too many to tick."""
    span: tuple[float, float] | None = None
    """The lowest and the highest number."""
    suggestions: tuple[str, ...] = ()
    """What the browser offers while a value is typed."""


@dataclass(frozen=True)
class Form:
    filters: dict[str, Filter]
    controls: list[Control]
    passable: list[Choice]
    courses: int
    lessons: int
    demo: bool


@per_version
def form_of(snapshot: Snapshot) -> Form:
    catalogue = catalogue_of(snapshot)
    known = catalogue.courses.all.values()
    offered = [course for course in known if course.on_offer]
    controls = [
        _control(field, catalogue.facet(field), len(offered))
        for field in catalogue.fields.values()
        if field.is_filter
    ]
    # An external course matters only if a rule names it.
    named = {c.code for option in rules_of(snapshot).options.values() for c in option.course.same}
    passable = [Choice(c.code, c.title) for c in known if c.code in named or not c.external]
    return Form(
        filters=catalogue.filters,
        controls=sorted(filter(None, controls), key=lambda control: bool(control.span)),
        passable=passable if len(passable) <= _MOST_COURSES else [],
        courses=len(offered),
        lessons=sum(course.lessons for course in offered),
        demo=snapshot.manifest.demo,
    )


def _is_own_title(facet: Facet, value: FieldValue, place: list[str]) -> bool:
    """Whether a concept's title will do. Unlike its path, that has its translations."""
    return value in facet.paths and (len(place) > 1 or facet.paths[value][-1].title == value)


def _control(field: Field, facet: Facet, offered: int) -> Control | None:
    if field.kind is FieldKind.NUMBER:
        numbers = list(map(float, facet.courses))
        return Control(field, [], (min(numbers), max(numbers))) if numbers else None
    # A value that every course has filters nothing out.
    counts = {value: count for value, count in facet.courses.items() if count < offered}
    listed = {path[-1] for value, path in facet.paths.items() if value in counts}

    def place(value: FieldValue) -> list[str]:
        """Narrower concepts come under their broader one."""
        titles = [step.title for step in facet.paths.get(value, ()) if step in listed]
        return [title.casefold() for title in titles or [field.in_words(value)]]

    choices = [
        Choice(
            value if isinstance(value, str) else "yes" if value else "no",
            facet.paths[value][-1].title
            if _is_own_title(facet, value, place(value))
            else field.in_words(value),
            counts[value],
            depth=len(place(value)) - 1,
        )
        for value in sorted(counts, key=place)
    ]
    if len(choices) <= _MOST_VALUES:
        return Control(field, choices) if choices else None
    values = tuple(choice.value for choice in choices)
    return Control(field, [], suggestions=values if len(values) <= _MOST_SUGGESTIONS else ())
