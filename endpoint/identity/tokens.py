"""The two shared tokens, for programs and for small installations."""

import hmac

from flask import request

from rageear import settings
from rageear.endpoint.caller import Caller, Role
from rageear.errors import InputError

_SETTINGS = {Role.STEWARD: "token", Role.ADVISER: "adviser_token"}


def check() -> None:
    if settings.text("token") and settings.text("token") == settings.text("adviser_token"):
        names = " and ".join(map(settings.variable, _SETTINGS.values()))
        raise InputError(f"{names} are the same, which would let advisers write.")


def in_use() -> list[str]:
    return list(filter(None, map(settings.text, _SETTINGS.values())))


def holder(token: str) -> Caller | None:
    """None for a wrong or empty one."""
    for role, name in _SETTINGS.items():
        secret = settings.text(name)
        if secret and hmac.compare_digest(_bytes(token), _bytes(secret)):
            return Caller(role, settings.variable(name))
    return None


def given() -> str:
    """The one in the request's ``Authorization`` header."""
    scheme, _, token = request.headers["Authorization"].partition(" ")
    if scheme.lower() == "bearer":
        return token.strip()
    basic = request.authorization
    return (basic.password or basic.username or "") if basic and basic.type == "basic" else ""


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")
