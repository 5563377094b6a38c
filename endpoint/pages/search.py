"""The search page. Its address holds the whole search, so it can be shared."""

import re
from functools import partial
from urllib.parse import urlencode

from flask import Blueprint, Response, request
from markupsafe import Markup

from rageear import settings
from rageear.endpoint import context
from rageear.endpoint.options import OPTIONS
from rageear.endpoint.pages import adviser, session
from rageear.endpoint.pages.form import Choice, Form
from rageear.endpoint.pages.rendering import fragment, page, root
from rageear.endpoint.pages.results import Given, gather
from rageear.endpoint.pages.wording import sentence
from rageear.fields import FieldKind
from rageear.recommending.answer import Options
from rageear.text import NO, caseless

routes = Blueprint("search", __name__)

_SWITCHES = {"beginner": "No courses passed", "outside_plan": "Also outside the plan"}
_BOUNDS = {"min": "at least ", "max": "at most ", "": ""}
_MORE = 5
_TRACKING = re.compile(r"utm_\w+|\w+clid")


@routes.get("/")
def search() -> Response:
    private = names_a_student()
    if private and not session.signed_in():
        return adviser.sign_in_page(adviser.here(), 403)
    results = context.read(gather, given := parameters())
    known = ("q", *results.form.filters, *OPTIONS, "beginner")
    unknown = [name[:40] for name in given if name not in known and not _TRACKING.fullmatch(name)]
    given = {name: given[name] for name in known if name in given}
    limits = [name for name in (*results.form.filters, "passed", *_SWITCHES) if name in given]
    shown = len(results.answer or ())
    has_more = results.has_more and shown + _MORE <= settings.get("max_top")
    filtered = [name for name in given if name in results.form.filters]
    unfiltered = {name: given[name] for name in given if name not in filtered}
    anywhere = unfiltered | {"top": [], "outside_plan": ["true"] * private}
    return page(
        "search.html",
        400 if results.problem else 200,
        private=private,
        policy={"script-src": "'self'"},
        results=results,
        question=given.get("q", [""])[0],
        longest=settings.get("max_question_characters"),
        given=given,
        unknown=unknown[:_MORE],
        unticked=_unticked(given, results.form),
        ticks=partial(_ticks, given),
        suggestions=lambda values: fragment("suggestions.html", values=values),
        in_force=_in_force(given, limits, results.form),
        topic=lambda text: _address(anywhere | {"q": [text]}),
        unfiltered=filtered and _address(unfiltered),
        lifted=partial(_lifted, given),
        by_hybrid=_address(given | {"method": []}),
        more=has_more and f"{_address(given | {'top': [str(shown + _MORE)]})}#rank-{shown}",
        sparql=_address(given, "/console"),
    )


def names_a_student() -> bool:
    return any(value.strip() for value in request.args.getlist("student"))


def parameters() -> Given:
    """Those of the address, without the blanks that a form sends, and with each code apart."""
    given = {name: request.args.getlist(name) for name in (*request.args, "passed", *_SWITCHES)}
    given["passed"] = ",".join(given["passed"]).replace(";", ",").split(",")
    for switch in _SWITCHES:
        given[switch] = [v for v in given[switch] if v.strip().casefold() not in NO]
    stripped = {name: [v.strip() for v in values if v.strip()] for name, values in given.items()}
    if stripped["passed"] or stripped.get("student"):  # a box may have been left ticked
        del stripped["beginner"]
    return {name: list(dict.fromkeys(values)) for name, values in stripped.items() if values}


def _lifted(given: Given, lift: Options) -> str:
    """The address of the search with these options changed."""
    changes = {
        name: value if isinstance(value, list) else [str(value).lower()] * bool(value)
        for name, value in lift.items()
    }
    if lift.get("passed") == []:
        changes["beginner"] = ["true"]
    return _address(given | changes)


def _ticks(given: Given, name: str, choices: list[Choice]) -> Markup:
    typed = set(map(caseless, given.get(name, ())))
    ticked = frozenset(choice.value for choice in choices if caseless(choice.value) in typed)
    return fragment("ticks.html", name=name, choices=tuple(choices), ticked=ticked)


def _unticked(given: Given, form: Form) -> list[tuple[str, str]]:
    """The filters' values that no control shows, and that the next search must keep too."""
    held: set[tuple[str, str]] = set()
    for field, choices, span, _ in form.controls:
        boxes = (
            [] if choices else [f"min_{field.name}", f"max_{field.name}"] if span else [field.name]
        )
        held.update((name, caseless(value)) for name in boxes for value in given.get(name, [])[:1])
        if field.name in given:
            held.update((field.name, caseless(choice.value)) for choice in choices)
    values = ((name, value) for name in form.filters for value in given.get(name, ()))
    return [(name, value) for name, value in values if (name, caseless(value)) not in held]


def _in_force(given: Given, limits: list[str], form: Form) -> list[tuple[str, str]]:
    """Each limit in words, and the address of the search without it."""
    chips = []
    for name in limits:
        # One link for each of many values would make a page that grows with their square.
        groups = [given[name]] if len(given[name]) > _MORE else [[v] for v in given[name]]
        for group in groups:
            rest = [value for value in given[name] if value not in group]
            chips.append((_in_words(name, group, form), _address(given | {name: rest})))
    return chips


def _in_words(name: str, values: list[str], form: Form) -> str:
    if name not in form.filters:
        return _SWITCHES.get(name) or f"Passed {', '.join(values)}"
    _, field, bound = form.filters[name]
    choices = (c for control in form.controls if control.field == field for c in control.choices)
    labels = {choice.value: choice.label for choice in choices if not choice.depth}
    listed = ", ".join(labels.get(value, value) for value in values)
    if field.kind is FieldKind.NUMBER and field.label.endswith("s"):  # "At most 6 credits"
        return sentence(f"{_BOUNDS[bound]}{listed} {field.label}")
    if field.kind in (FieldKind.NUMBER, FieldKind.BOOLEAN):
        return sentence(f"{field.label}: {_BOUNDS[bound]}{listed}")
    return f"In {listed}" if field.kind is FieldKind.LANGUAGE else listed


def _address(given: Given, path: str = "/") -> str:
    return f"{root()}{path}?{urlencode(given, doseq=True)}"
