"""Signing in at an OpenID Connect provider: the authorization code flow, with PKCE.

The provider's settings and keys are fetched for each sign-in. So a new key works at once, a
withdrawn one never does, and a provider that is down is found out before anyone is sent there.
"""

import hashlib
import logging
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from typing import Any
from urllib.parse import urlsplit

from flask import Flask, request, session
from flask.sessions import SecureCookieSessionInterface

from rageear import settings
from rageear.endpoint.caller import ROLE_SETTINGS, Caller, listed
from rageear.endpoint.refusal import Refusal
from rageear.errors import InputError
from rageear.messages import message

log = logging.getLogger(__name__)

_SETTINGS = "oidc_issuer", "oidc_client_id", "oidc_client_secret"
_LOOPBACK = "localhost", "127.0.0.1", "::1"
_SECONDS = 10
_LONGEST_NAME = 100
_waiting = threading.Semaphore(32)
"""A provider that hangs must not take all of the server's threads."""


class _PendingSignIns(SecureCookieSessionInterface):
    """Flask's session holds only the state, nonce and verifier of sign-ins that are under way."""

    def get_cookie_secure(self, app: Flask) -> bool:
        return request.is_secure


def is_in_use() -> bool:
    return bool(settings.text("oidc_issuer"))


def secret() -> str:
    """It changes with any setting that decides who signs in as what."""
    return repr([settings.text(name) for name in (*_SETTINGS, *ROLE_SETTINGS)])


def prepare(app: Flask) -> None:
    if not any(map(settings.text, _SETTINGS)):
        return
    for name in (name for name in _SETTINGS if not settings.text(name)):
        raise InputError(f"Signing in with OpenID Connect needs {settings.variable(name)} too.")
    issuer = urlsplit(settings.text("oidc_issuer"))
    if issuer.scheme != "https" and (issuer.scheme != "http" or issuer.hostname not in _LOOPBACK):
        raise InputError(f"{settings.variable('oidc_issuer')} must begin with https://.")
    if "/.well-known/" in issuer.path:
        raise InputError(f"{settings.variable('oidc_issuer')} must end before /.well-known/.")
    app.secret_key = hashlib.sha256(f"pending {secret()}".encode()).digest()
    app.session_interface = _PendingSignIns()
    app.config.update(SESSION_COOKIE_NAME="rageear_signing_in", SESSION_COOKIE_SAMESITE="Lax")


def start(callback: str, onward: str, *, language: str, ask_again: bool) -> str:
    """The address to send the browser to. With ``ask_again``, no earlier sign-in there counts."""
    with _client() as client:
        options = {"ui_locales": language} | ({"prompt": "login"} if ask_again else {})
        address: str = client.authorize_redirect(callback, **options).location
    session["onward"] = onward
    return address


def finish() -> tuple[Caller, str]:
    """Who has come back from the provider, and the page that they were on."""
    with _client() as client:
        audience = {"essential": True, "value": settings.text("oidc_client_id")}
        token = client.authorize_access_token(claims_options={"aud": audience}, leeway=60)
        claims = dict(token["userinfo"])  # those of the ID token
        if client.server_metadata.get("userinfo_endpoint"):
            claims = dict(client.userinfo(token=token)) | claims
    user = (_claim(claims, "preferred_username") or _claim(claims, "sub"))[0]
    name = next(iter(_claim(claims, "name")), "")[:_LONGEST_NAME]
    ids = _claim(claims, settings.text("student_claim") or "student_id")
    groups = _claim(claims, settings.text("groups_claim") or "groups")
    if not (ids and groups):
        _list_claims(frozenset(claims))
    return Caller.of(user, name, ids, groups), session.pop("onward", "")


@lru_cache(16)
def _list_claims(names: frozenset[str]) -> None:
    log.info("A sign-in had no student's id or no groups. Its claims: %.1000r.", sorted(names))


def _claim(claims: Mapping[str, Any], name: str) -> list[str]:
    """Its values. A name with dots may lead into an object: ``realm_access.roles``."""
    value: Any = claims.get(name)
    if value is None:
        outer, _, inner = name.partition(".")
        return _claim(claims[outer], inner) if isinstance(claims.get(outer), dict) else []
    if name == (settings.text("groups_claim") or "groups") and isinstance(value, str):
        return listed(value)
    values = value if isinstance(value, list) else [value]
    return [text for one in values if type(one) in (str, int) and (text := str(one).strip())]


@contextmanager
def _client() -> Iterator[Any]:
    """Whatever goes wrong in the block is a refusal that a person can read."""
    from authlib.integrations.flask_client import FlaskIntegration, FlaskOAuth2App

    down = message("The university’s sign-in service does not answer.")
    if not _waiting.acquire(blocking=False):
        raise Refusal(503, down)
    issuer, scopes = settings.text("oidc_issuer"), settings.text("oidc_scopes") or "profile"
    try:
        yield FlaskOAuth2App(
            FlaskIntegration("provider"),
            "provider",
            client_id=settings.text("oidc_client_id"),
            client_secret=settings.text("oidc_client_secret"),
            server_metadata_url=f"{issuer.rstrip('/')}/.well-known/openid-configuration",
            client_kwargs={
                "scope": " ".join(dict.fromkeys(["openid", *scopes.replace(",", " ").split()])),
                "code_challenge_method": "S256",
                "default_timeout": _SECONDS,
            },
        )
    except Exception as error:  # Authlib, joserfc and requests each raise their own kinds
        log.error("A sign-in failed: %s %.300r", type(error).__name__, str(error))
        raise Refusal(502, down) if isinstance(error, OSError) else _refusal(error) from None
    finally:
        _waiting.release()


def _refusal(error: Exception) -> Refusal:
    match getattr(error, "error", None):
        case "mismatching_state":
            cause = message("This sign-in was not started in this browser, or took too long.")
        case "access_denied":
            cause = message("The sign-in was cancelled, or the university did not allow it.")
        case "expired_token":
            cause = message("The answer from the sign-in service had expired.")
        case _:
            cause = message(
                "The answer from the sign-in service could not be verified. "
                "The server’s log says why."
            )
    return Refusal(403, cause)
