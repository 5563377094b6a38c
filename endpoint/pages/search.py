"""The search page. Its address holds the whole search, so it can be shared."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any
from urllib.parse import urlencode

from flask import Blueprint, Response, request
from markupsafe import Markup

from rageear import settings
from rageear.endpoint import context
from rageear.endpoint.options import OFF, RECOMMEND_OPTIONS, recommend_options
from rageear.endpoint.pages import adviser, session
from rageear.endpoint.pages.rendering import fragment, page, root
from rageear.endpoint.pages.results import Choice, Form, gather
from rageear.errors import InputError

routes = Blueprint("search", __name__)

_PARAMETERS = ("q", *RECOMMEND_OPTIONS, "beginner")
_LIMITS = {
    "discipline": "{}",
    "level": "{}",
    "language": "In {}",
    "term": "{}",
    "min_credits": "At least {} credits",
    "max_credits": "At most {} credits",
    "passed": "Passed {}",
    "beginner": "No courses passed",
    "outside_plan": "Also outside the plan",
}
_MORE = 5

Given = dict[str, list[str]]


@routes.get("/")
def search() -> Response:
    given = _given()
    private = names_a_student()
    if private and not session.signed_in():
        return adviser.sign_in_page(adviser.here(), 403)
    question = given.get("q", [""])[0]
    try:
        results = context.read(gather, question, options())
    except InputError as error:
        results = replace(context.read(gather, "", {}), problem=str(error))
    shown = len(results.matches)
    has_more = _MORE <= shown <= settings.get("max_top") - _MORE and shown % _MORE == 0
    return page(
        "search.html",
        400 if results.problem else 200,
        private=private,
        results=results,
        question=question,
        longest=settings.get("max_question_characters"),
        given=given,
        ticks=partial(_ticks, given),
        in_force=_in_force(given, results.form),
        changed=lambda **values: _address(given | values),
        unfiltered=_address({name: given[name] for name in given if name not in _LIMITS}),
        more=has_more and f"{_address(given | {'top': [str(shown + _MORE)]})}#rank-{shown}",
        sparql=_address(given, "/console"),
    )


def names_a_student() -> bool:
    return any(value.strip() for value in request.args.getlist("student"))


def options() -> dict[str, Any]:
    """The keywords of ``recommend`` that the address asks for."""
    found = recommend_options(request.args)
    if "beginner" in _given():
        found.setdefault("passed", [])
    return found


def _given() -> Given:
    """The search's parameters, without the blanks that a form sends, and each code apart."""
    given = {name: request.args.getlist(name) for name in _PARAMETERS}
    given["passed"] = ",".join(given["passed"]).replace(";", ",").split(",")
    for switch in ("beginner", "outside_plan"):
        given[switch] = [v for v in given[switch] if v.lower() not in OFF]
    stripped = {name: [v.strip() for v in values if v.strip()] for name, values in given.items()}
    return {name: list(dict.fromkeys(values)) for name, values in stripped.items() if values}


def _ticks(given: Given, name: str, choices: list[Choice]) -> Markup:
    ticked = frozenset(value.casefold() for value in given.get(name, ()))
    return fragment("ticks.html", name=name, choices=tuple(choices), ticked=ticked)


def _in_force(given: Given, form: Form) -> list[tuple[str, str]]:
    """Each limit in words, and the address of the search without it."""
    limits = []
    for name in (name for name in _LIMITS if name in given):
        labels = {choice.value: choice.label for choice in form.choices.get(name, ())}
        # One link for each of many values would make a page that grows with their square.
        groups = [given[name]] if len(given[name]) > _MORE else [[v] for v in given[name]]
        for group in groups:
            words = _LIMITS[name].format(", ".join(labels.get(value, value) for value in group))
            rest = [value for value in given[name] if value not in group]
            limits.append((words, _address(given | {name: rest})))
    return limits


def _address(given: Given, path: str = "/") -> str:
    return f"{root()}{path}?{urlencode(given, doseq=True)}"
