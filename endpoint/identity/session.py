"""A browser's sign-in. Its cookie says who signed in, and counts while the server has it on record.

So the server keeps no name. Its record is a proof that ties the cookie to the means by which it
was given out, and is void as soon as that changes.
"""

import hmac
import json
import secrets
from base64 import urlsafe_b64decode, urlsafe_b64encode
from dataclasses import astuple
from typing import Any, Literal, NamedTuple
from urllib.parse import quote

from flask import Response, after_this_request, request

from rageear import settings
from rageear.endpoint.caller import Caller, Role
from rageear.endpoint.identity import demo, provider, sign_ins, tokens

_COOKIE = "rageear_session"
_SIGNED_OUT = "rageear_signed_out"

Means = Literal["token", "provider", "demo"]


class SignIn(NamedTuple):
    caller: Caller
    means: Means


def current() -> SignIn | None:
    if not (cookie := request.cookies.get(_COOKIE)) or not (proof := sign_ins.proof(cookie)):
        return None
    _, means, role, *rest = json.loads(urlsafe_b64decode(cookie))
    is_valid = any(hmac.compare_digest(proof, _proof(s, cookie)) for s in _secrets(means))
    return SignIn(Caller(Role(role), *rest), means) if is_valid else None


def begin(response: Response, sign_in: SignIn, token: str = "") -> None:
    """``token`` is the one that was typed, if that was the means."""
    _end_on_server()  # the browser is about to lose the only means of ending an earlier one
    content = [secrets.token_urlsafe(), sign_in.means, *astuple(sign_in.caller)]
    cookie = urlsafe_b64encode(json.dumps(content).encode()).decode()
    sign_ins.begin(cookie, _proof(token or _secrets(sign_in.means)[0], cookie))
    seconds = settings.get("sign_in_hours") * 3600
    response.set_cookie(_COOKIE, cookie, max_age=seconds, **cookie_attributes())


def end() -> None:
    """The browser forgets the sign-in even if the server then fails to."""

    @after_this_request
    def forget(response: Response) -> Response:
        response.delete_cookie(_COOKIE, **cookie_attributes())
        # Chromium keeps even no-store pages for Back, until a cookie changes. For the page that
        # the sign-in led to, one change is not enough.
        response.set_cookie(_SIGNED_OUT, secrets.token_hex(8), **cookie_attributes())
        return response

    _end_on_server()


def has_signed_out() -> bool:
    """Whether anyone has, since this browser was opened. The next user may be someone else."""
    return _SIGNED_OUT in request.cookies


def cookie_attributes() -> dict[str, Any]:
    path = f"{quote(request.script_root)}/"
    return {"path": path, "httponly": True, "samesite": "Lax", "secure": request.is_secure}


def _secrets(means: Means) -> list[str]:
    if means == "demo":
        return ["demo"] * demo.is_open()
    return tokens.in_use() if means == "token" else [provider.secret()] * provider.is_in_use()


def _end_on_server() -> None:
    if cookie := request.cookies.get(_COOKIE):
        sign_ins.end(cookie)


def _proof(secret: str, cookie: str) -> str:
    key = secret.encode(errors="surrogatepass")
    return hmac.new(key, cookie.encode(errors="replace"), "sha256").hexdigest()
