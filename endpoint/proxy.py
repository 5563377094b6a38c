"""Let the app see the address that its caller used, behind a reverse proxy too."""

import re
from collections.abc import Callable, Iterable
from urllib.parse import unquote, urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.middleware.proxy_fix import ProxyFix

from rageear import settings
from rageear.errors import StoreError

FORWARDED_HEADERS = "X-Forwarded-Proto, X-Forwarded-Host, X-Forwarded-Prefix"

_PLAUSIBLE = {
    "HTTP_X_FORWARDED_PROTO": re.compile(r"https?"),
    "HTTP_X_FORWARDED_HOST": re.compile(r"[\w.:\[\]-]+", re.ASCII),
    "HTTP_X_FORWARDED_PREFIX": re.compile(r"(/[\w.~@+-]+)*/?", re.ASCII),
}


def is_trusted(address: str | None) -> bool:
    trusted = settings.text("trusted_proxies") or "127.0.0.1,::1"
    return address in set(map(str.strip, trusted.split(","))) - {""}


class PublicAddress:
    """Trusted ``X-Forwarded-*`` headers say where the app stands; or else the store's base IRI."""

    def __init__(self, app: WSGIApplication, base_iri: Callable[[], str]) -> None:
        self._app = app
        self._base_iri = base_iri
        self._forwarded = ProxyFix(self._mounted, x_for=0, x_proto=1, x_host=1, x_prefix=1)

    def __call__(self, environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        # A proxy passes on what it does not set itself, so even its headers may be a caller's.
        trusted = is_trusted(environ.get("REMOTE_ADDR"))
        for name in _PLAUSIBLE.keys() & environ.keys():
            if not (trusted and _PLAUSIBLE[name].fullmatch(environ[name].split(",")[-1].strip())):
                del environ[name]
        forwarded = _PLAUSIBLE.keys() & environ.keys()
        return (self._forwarded if forwarded else self._mounted)(environ, start)

    def _mounted(self, environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        try:
            base = urlsplit(self._base_iri())
        except StoreError:  # the route reports it
            return self._app(environ, start)
        if environ.get("HTTP_HOST", "").lower() == base.netloc.lower():
            if "HTTP_X_FORWARDED_PROTO" not in environ:
                environ["wsgi.url_scheme"] = base.scheme
            if not environ.get("SCRIPT_NAME"):
                prefix = environ["SCRIPT_NAME"] = unquote(base.path, "latin-1").rstrip("/")
                if f"{environ['PATH_INFO']}/".startswith(f"{prefix}/"):
                    environ["PATH_INFO"] = environ["PATH_INFO"].removeprefix(prefix) or "/"
        return self._app(environ, start)
