"""Trying each role on the demo, with no provider."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from flask import current_app, request

from rageear.endpoint.caller import Caller, Role
from rageear.endpoint.proxy import FORWARDED_HEADERS
from rageear.errors import InputError
from rageear.store.versions import Manifest

PEOPLE = {
    "member": Caller(Role.MEMBER, "demo-member", "Demo Member"),
    "student": Caller(Role.STUDENT, "demo-student", "Demo Student Two", "S2"),
    "adviser": Caller(Role.ADVISER, "demo-adviser", "Demo Adviser"),
    "steward": Caller(Role.STEWARD, "demo-steward", "Demo Steward"),
}


def check(manifest: Manifest) -> None:
    if not _is_only_the_demo(manifest):
        raise InputError(
            "The demo's roles let anyone in, so they work only on a store that holds nothing but "
            "the demo. Make one with `rageear demo --store FOLDER`."
        )


def is_open() -> bool:
    """Only on this machine, and not through a proxy. An import of other files ends it at once."""
    if not current_app.config["DEMO_ROLES"]:
        return False
    forwarded = (*FORWARDED_HEADERS.split(", "), "X-Forwarded-For", "Forwarded")
    return (
        ip_address(request.remote_addr or "0.0.0.0").is_loopback
        and urlsplit(request.host_url).hostname in ("localhost", "127.0.0.1", "::1")
        and not any(name in request.headers for name in forwarded)
        and _is_only_the_demo(current_app.extensions["rageear"].manifest())
    )


def _is_only_the_demo(manifest: Manifest) -> bool:
    return manifest.demo and not manifest.has_own_data
