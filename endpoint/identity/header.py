"""The user whom a proxy has signed in, as Shibboleth does, and names in a header."""

import re

from flask import request

from rageear import settings
from rageear.endpoint.caller import Caller, listed
from rageear.endpoint.proxy import is_trusted
from rageear.endpoint.refusal import Refusal
from rageear.errors import InputError
from rageear.links import web_link
from rageear.messages import message

_SETTINGS = "user_header", "student_header", "groups_header"
_UNSET = "(null)"
"""What Apache sends for a variable that has no value."""


def check() -> None:
    for name in _SETTINGS:
        if not re.fullmatch(r"[A-Za-z0-9-]*", settings.text(name)):
            raise InputError(
                f"{settings.variable(name)} must be a name such as X-Remote-User. The server drops "
                "a header with an underscore."
            )
        if settings.text(name) and not settings.text("user_header"):
            needed = settings.variable("user_header")
            raise InputError(f"{settings.variable(name)} is of no use without {needed}.")
    address = settings.text("sign_out_url")
    if address and not re.fullmatch(r"[!-~]+", web_link(address) or address * (address[0] == "/")):
        raise InputError(f"{settings.variable('sign_out_url')} must be a web address or a path.")


def names() -> list[str]:
    """Of the headers that are read."""
    return list(dict.fromkeys(filter(None, map(settings.text, _SETTINGS))))


def user() -> Caller | None:
    if not (name := _value("user_header")):
        return None
    if not is_trusted(request.remote_addr):
        raise Refusal(
            403, message("This request names a user, but did not come through the trusted proxy.")
        )
    ids, groups = listed(_value("student_header")), listed(_value("groups_header"))
    return Caller.of(name, name, ids, groups)


def _value(setting: str) -> str:
    name = settings.text(setting)
    value = request.headers.get(name, "").strip() if name else ""
    return "" if value == _UNSET else value.encode("latin-1").decode(errors="replace")
