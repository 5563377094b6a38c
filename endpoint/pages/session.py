"""The adviser's sign-in: a cookie that only the pages read, and that opens nothing but reading.

It holds a random value and a time, signed with the token that was given. So it needs no state on
the server, works on every replica, and is void as soon as that token changes.
"""

from __future__ import annotations

import hashlib
import secrets
from typing import Any

from flask import Response, request
from itsdangerous import TimestampSigner

from rageear import settings
from rageear.endpoint.access import access, from_another_site
from rageear.endpoint.pages.rendering import root

HOURS = 8
_COOKIE = "rageear_adviser"


def tokens() -> list[str]:
    return [token for name in ("adviser_token", "token") if (token := settings.text(name))]


def signed_in() -> bool:
    """Whether the caller may see student records, by their cookie or their own token."""
    if access().private:
        return True
    cookie = request.cookies.get(_COOKIE)
    # SameSite lets the cookie through from a sibling subdomain, where students may have pages.
    if not cookie or from_another_site():
        return False
    return any(_signer(token).validate(cookie, max_age=HOURS * 3600) for token in tokens())


def begin(response: Response, token: str) -> None:
    value = _signer(token).sign(secrets.token_urlsafe()).decode()
    response.set_cookie(_COOKIE, value, max_age=HOURS * 3600, **_attributes())


def end(response: Response) -> None:
    response.delete_cookie(_COOKIE, **_attributes())


def _signer(token: str) -> TimestampSigner:
    key = token.encode(errors="surrogatepass")
    return TimestampSigner(key, _COOKIE, key_derivation="hmac", digest_method=hashlib.sha256)


def _attributes() -> dict[str, Any]:
    path = f"{root()}/"
    return {"path": path, "httponly": True, "samesite": "Strict", "secure": request.is_secure}
