"""Read a recommendation's options from an address or a form."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from werkzeug.datastructures import MultiDict

from rageear.errors import InputError

OFF = ("false", "0", "off", "no")
_SWITCH = dict.fromkeys(["true", "1", "on", "yes"], True) | dict.fromkeys(OFF, False)
_SINGLE: dict[str, tuple[Callable[[str], Any], str]] = {
    "method": (str, "a name"),
    "top": (int, "a whole number"),
    "passages": (int, "a whole number"),
    "min_credits": (float, "a number"),
    "max_credits": (float, "a number"),
    "student": (str, "an id"),
    "outside_plan": (lambda text: _SWITCH[text.lower()], "true or false"),
}
_SEVERAL = ("discipline", "level", "language", "term", "passed")
RECOMMEND_OPTIONS = (*_SINGLE, *_SEVERAL)


def recommend_options(parameters: MultiDict[str, str]) -> dict[str, Any]:
    """URL parameters as the keywords of ``recommend``. The caller checks access to ``student``."""
    options: dict[str, Any] = {}
    for name in RECOMMEND_OPTIONS:
        values = [value.strip() for value in parameters.getlist(name) if value.strip()]
        if values and name in _SEVERAL:
            options[name] = values
        elif len(set(values)) > 1:
            raise InputError(f'"{name}" is given more than once.')
        elif values:
            convert, kind = _SINGLE[name]
            try:
                options[name] = convert(values[0])
            except (ValueError, KeyError):
                raise InputError(f'"{name}" must be {kind}, not "{values[0][:40]}".') from None
    return options
