"""Who may see student records, and who may write. Only the Authorization header counts."""

import hmac
from enum import StrEnum
from urllib.parse import urlsplit

from flask import g, request

from rageear import settings
from rageear.endpoint.refusal import Refusal
from rageear.errors import InputError


class Level(StrEnum):
    PUBLIC = "public"
    ADVISER = "adviser"
    STEWARD = "steward"

    @property
    def private(self) -> bool:
        """Whether it sees student records."""
        return self is not Level.PUBLIC


_TOKENS = {Level.STEWARD: "token", Level.ADVISER: "adviser_token"}


def check_tokens() -> None:
    if settings.text("token") and settings.text("token") == settings.text("adviser_token"):
        names = " and ".join(map(settings.variable, _TOKENS.values()))
        raise InputError(f"{names} are the same, which would let advisers write.")


def level_of(token: str) -> Level:
    """What ``token`` opens. A wrong or empty one opens nothing."""
    for level, name in _TOKENS.items():
        secret = settings.text(name)
        if secret and hmac.compare_digest(_bytes(token), _bytes(secret)):
            return level
    return Level.PUBLIC


def access() -> Level:
    """The caller's level. A wrong token is refused, or a typo would pass for "no students"."""
    if "access" not in g:
        g.access = Level.PUBLIC
        if "Authorization" in request.headers and _has_tokens() and not from_another_site():
            g.access = level_of(_given_token())
            if g.access is Level.PUBLIC:
                raise Refusal(401, "The token is not right.")
    level: Level = g.access
    return level


def require_steward() -> None:
    if not settings.text("token"):
        raise Refusal(403, f"This server is read-only: {settings.variable('token')} is not set.")
    if access() is Level.ADVISER:
        raise Refusal(403, "The adviser's token only reads.")
    _require_token("Writing")


def require_private() -> None:
    if not _has_tokens():
        raise Refusal(403, "This server shows no student records, since it has no token set.")
    _require_token("Reading a student's record")


def from_another_site() -> bool:
    """A browser repeats Basic credentials for any page that asks, so these must not count then."""
    if site := request.headers.get("Sec-Fetch-Site"):
        return site not in {"same-origin", "none"}
    origin = request.headers.get("Origin")
    return origin is not None and origin.partition("://")[2] != urlsplit(request.host_url).netloc


def _require_token(action: str) -> None:
    if from_another_site():
        raise Refusal(403, f"{action} is refused to another site's page.")
    if not access().private:
        raise Refusal(401, f"{action} needs a token: Authorization: Bearer TOKEN.")


def _has_tokens() -> bool:
    return any(map(settings.text, _TOKENS.values()))


def _given_token() -> str:
    scheme, _, token = request.headers["Authorization"].partition(" ")
    if scheme.lower() == "bearer":
        return token.strip()
    basic = request.authorization
    return (basic.password or basic.username or "") if basic and basic.type == "basic" else ""


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")
