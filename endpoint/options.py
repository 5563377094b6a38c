"""Read a recommendation's request from an address or a form."""

from collections.abc import Callable, Collection
from typing import Any

from werkzeug.datastructures import MultiDict

from rageear.errors import InputError
from rageear.messages import message
from rageear.recommending.request import Request, given_twice, wrong_kind
from rageear.text import yes_or_no

_SINGLE: dict[str, tuple[Callable[[str], Any], str]] = {
    "method": (str, "a name"),
    "top": (int, message("a whole number")),
    "passages": (int, message("a whole number")),
    "student": (str, "an id"),
    "outside_plan": (yes_or_no, message("true or false")),
}
OPTIONS = (*_SINGLE, "passed")


def request_of(question: str, parameters: MultiDict[str, str], filters: Collection[str]) -> Request:
    """``filters`` says which parameters are filters. The caller checks who may use ``student``."""
    options: dict[str, Any] = {}
    for name, (convert, kind) in _SINGLE.items():
        values = {value.strip() for value in parameters.getlist(name)} - {""}
        if len(values) > 1:
            raise given_twice(name)
        for value in values:
            try:
                options[name] = convert(value)
            except ValueError, InputError:
                raise wrong_kind(name, kind, value) from None
    passed = [codes for codes in parameters.getlist("passed") if codes.strip()] or None
    wanted = {name: parameters.getlist(name) for name in filters}
    return Request.of(question, filters=wanted, passed=passed, **options)
