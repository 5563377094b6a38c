"""The search page. Its address holds the whole search, so it can be shared."""

import re
from functools import partial
from urllib.parse import urlencode

from flask import Blueprint, Response, request
from markupsafe import Markup

from rageear import settings
from rageear.endpoint import context
from rageear.endpoint.access import caller
from rageear.endpoint.caller import Role
from rageear.endpoint.options import OPTIONS
from rageear.endpoint.pages import languages
from rageear.endpoint.pages.addresses import redirect, root
from rageear.endpoint.pages.form import Choice, Form
from rageear.endpoint.pages.rendering import fragment, page
from rageear.endpoint.pages.results import Given, gather
from rageear.endpoint.pages.signing_in import refuse
from rageear.endpoint.pages.wording import sentence
from rageear.fields import FieldKind
from rageear.messages import Text, joined, message, shown
from rageear.recommending.answer import Options
from rageear.text import NO, caseless

routes = Blueprint("search", __name__)

_SWITCHES = {
    "beginner": message("No courses passed"),
    "outside_plan": message("Also outside the plan"),
}
_MORE = 5
_TRACKING = re.compile(r"utm_\w+|\w+clid")


@routes.get("/")
def search() -> Response:
    if caller().role is Role.STUDENT and not request.args.keys() - {"lang"}:
        return redirect(f"{root()}/me?{urlencode(request.args)}".rstrip("?"))
    given = parameters()
    if not all(map(caller().may_read, given.get("student", []))):
        return refuse(message("A student’s record is for that student and for advisers."))
    return _search_page(given)


@routes.get("/me")
def own_page() -> Response:
    """A student's own. Their id stays out of its address."""
    if not (own := caller().student):
        return refuse(message("This page is for students, and shows their own record."))
    given = parameters()
    return _search_page({k: v for k, v in given.items() if k not in ("student", "beginner")}, own)


def _search_page(given: Given, own: str | None = None) -> Response:
    results = context.read(gather, given, own)
    if results.student:
        context.note_reading("read", [results.student.id], "their page")
    known = ("q", *results.form.filters, *OPTIONS, "beginner", "lang")
    unknown = [name[:40] for name in given if name not in known and not _TRACKING.fullmatch(name)]
    given = {name: given[name] for name in known if name in given}
    limits = [name for name in (*results.form.filters, "passed", *_SWITCHES) if name in given]
    count = len(results.answer or ())
    has_more = results.has_more and count + _MORE <= settings.get("max_top")
    filtered = [name for name in given if name in results.form.filters]
    unfiltered = {name: given[name] for name in given if name not in filtered}
    anywhere = unfiltered | {"top": [], "outside_plan": ["true"] * bool(results.student)}
    return page(
        "search.html",
        400 if results.problem else 200,
        is_own=bool(own),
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
        more=has_more and f"{_address(given | {'top': [str(count + _MORE)]})}#rank-{count}",
        sparql=(caller().sees_students or not results.student)
        and _address(given | {"student": [own] if own else given.get("student", [])}, "/console"),
    )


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
    return _address(given | changes, "/" if "student" in lift else None)


def _ticks(given: Given, name: str, choices: list[Choice]) -> Markup:
    typed = set(map(caseless, given.get(name, ())))
    ticked = frozenset(choice.value for choice in choices if caseless(choice.value) in typed)
    reader = languages.current()
    local = (
        c._replace(label=c.label.to(reader)) if isinstance(c.label, Text) else c for c in choices
    )
    return fragment("ticks.html", name=name, choices=tuple(local), ticked=ticked)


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


def _in_words(name: str, given: list[str], form: Form) -> str:
    if name not in form.filters:
        return _SWITCHES.get(name) or message("Passed %(codes)s", codes=", ".join(given))
    _, field, bound = form.filters[name]
    choices = (c for control in form.controls if control.field == field for c in control.choices)
    labels = {choice.value: choice.label for choice in choices if not choice.depth}
    values = joined(message(", "), (labels.get(value, value) for value in given))
    if field.kind is FieldKind.LANGUAGE:
        return message("In %(language)s", language=values)
    if field.kind not in (FieldKind.NUMBER, FieldKind.BOOLEAN):
        return values
    if bound == "min":
        values = message("at least %(number)s", number=values)
    elif bound == "max":
        values = message("at most %(number)s", number=values)
    if field.kind is FieldKind.NUMBER and field.label.endswith("s"):  # "At most 6 credits"
        return _capitalised(message("%(amount)s %(field)s", amount=values, field=field.label))
    return _capitalised(message("%(field)s: %(values)s", field=field.label, values=values))


def _capitalised(text: str) -> str:
    return sentence(shown(text, languages.current()))


def _address(given: Given, path: str | None = None) -> str:
    """By default, on this page."""
    return f"{root()}{path or request.path}?{urlencode(given, doseq=True)}"
