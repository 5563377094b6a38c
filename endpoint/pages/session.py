"""The adviser's sign-in: a cookie that only the pages read, and that opens nothing but reading.

It holds the random id of a sign-in on the server. That is tied to the token that was given, and so
is void as soon as the token changes.
"""

import hmac
from typing import Any

from flask import Response, after_this_request, request

from rageear import settings
from rageear.endpoint import sign_ins
from rageear.endpoint.access import access, from_another_site
from rageear.endpoint.pages.rendering import root

_COOKIE = "rageear_adviser"
_SIGNED_OUT = "rageear_signed_out"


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
    holder = sign_ins.holder(cookie) or ""
    return any(hmac.compare_digest(holder, _proof(token, cookie)) for token in tokens())


def begin(response: Response, token: str) -> None:
    _end_on_server()  # the browser is about to lose the only means of ending an earlier one
    cookie = sign_ins.new_id()
    sign_ins.begin(cookie, _proof(token, cookie))
    response.set_cookie(_COOKIE, cookie, max_age=sign_ins.HOURS * 3600, **_attributes())


def end() -> None:
    """The browser forgets the sign-in even if the server then fails to."""

    @after_this_request
    def forget(response: Response) -> Response:
        response.delete_cookie(_COOKIE, **_attributes())
        # Chromium keeps even no-store pages for Back, until a cookie changes. For the page that
        # the sign-in led to, one change is not enough.
        response.set_cookie(_SIGNED_OUT, sign_ins.new_id(), max_age=60, **_attributes())
        return response

    _end_on_server()


def _end_on_server() -> None:
    if cookie := request.cookies.get(_COOKIE):
        sign_ins.end(cookie)


def _proof(token: str, cookie: str) -> str:
    key = token.encode(errors="surrogatepass")
    return hmac.new(key, cookie.encode(errors="replace"), "sha256").hexdigest()


def _attributes() -> dict[str, Any]:
    path = f"{root()}/"
    return {"path": path, "httponly": True, "samesite": "Strict", "secure": request.is_secure}
