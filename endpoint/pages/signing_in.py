"""Signing in and out."""

from dataclasses import replace
from urllib.parse import urlsplit

from flask import Blueprint, Response, request

from rageear import settings
from rageear.endpoint import context
from rageear.endpoint.access import caller, from_another_site
from rageear.endpoint.caller import Caller, Role
from rageear.endpoint.identity import demo, header, provider, session, tokens
from rageear.endpoint.identity.session import SignIn
from rageear.endpoint.pages import languages
from rageear.endpoint.pages.addresses import here, own_page, redirect, root
from rageear.endpoint.pages.rendering import page
from rageear.endpoint.refusal import Refusal
from rageear.messages import message

routes = Blueprint("signing_in", __name__)

_LONGEST_ONWARD = 1_500
"""It waits in a cookie. The page's script keeps a longer question or query."""


@routes.get("/sign-in")
def sign_in() -> Response:
    """A proxy that signs users in asks them to before it passes this request on."""
    onward = own_page(request.args.get("next", ""))
    if caller().is_member and not demo.is_open():
        return _go_on(onward, caller())
    if provider.is_in_use() and not (tokens.in_use() or demo.is_open()):
        return start()
    return _sign_in_page(onward, 200)


@routes.post("/sign-in")
def by_form() -> Response:
    _refuse_other_sites()
    onward, token = own_page(request.form.get("next", "")), request.form.get("token", "").strip()
    if (person := demo.PEOPLE.get(request.form.get("role", ""))) and demo.is_open():
        return _signed_in(SignIn(person, "demo"), onward)
    if holder := tokens.holder(token):
        adviser = SignIn(replace(holder, role=Role.ADVISER), "token")
        return _signed_in(adviser, onward, token)
    return _sign_in_page(onward, 403, message("That token is not right. Check it and try again."))


@routes.get("/sign-in/start")
def start() -> Response:
    if not provider.is_in_use():
        raise Refusal(404, message("This server has no sign-in service."))
    onward = own_page(request.args.get("next", ""))
    address = provider.start(
        context.own_url("/sign-in/callback").value,
        onward if len(onward) <= _LONGEST_ONWARD else urlsplit(onward).path[:_LONGEST_ONWARD] + "?",
        language=languages.current().language,
        ask_again=session.has_signed_out(),
    )
    return redirect(address)


@routes.get("/sign-in/callback")
def callback() -> Response:
    if not provider.is_in_use():
        raise Refusal(404, message("This server has no sign-in service."))
    person, onward = provider.finish()
    if not person.is_member:
        session.end()
        raise Refusal(403, message("This account is in none of the groups that may sign in here."))
    return _signed_in(SignIn(person, "provider"), own_page(onward))


@routes.post("/sign-out")
def sign_out() -> Response:
    _refuse_other_sites()
    session.end()
    if not header.user():
        return redirect(f"{root()}/")
    if address := settings.text("sign_out_url"):
        return redirect(address)
    return page("signed-out.html", private=True)


def refuse(reason: str, status: int = 403) -> Response:
    """The page for someone who may not see this one. If they are not signed in, they can do so."""
    if caller().user:
        raise Refusal(403, reason)
    return _sign_in_page(here(), status, reason=reason)


def _sign_in_page(onward: str, status: int, problem: str = "", reason: str = "") -> Response:
    return page(
        "sign-in.html",
        status,
        private=True,
        next=onward,
        problem=problem,
        reason=reason,
        by_provider=provider.is_in_use(),
        by_proxy=bool(header.names()),
        by_token=bool(tokens.in_use()),
        by_demo=demo.is_open(),
        hours=settings.get("sign_in_hours"),
    )


def _signed_in(sign_in: SignIn, onward: str, token: str = "") -> Response:
    response = _go_on(onward, sign_in.caller)
    session.begin(response, sign_in, token)
    return response


def _go_on(onward: str, person: Caller) -> Response:
    """The search page itself leads a student on to their own."""
    return redirect(root() + (onward or ("/adviser" if person.role is Role.ADVISER else "/")))


def _refuse_other_sites() -> None:
    if from_another_site():
        raise Refusal(403, message("Another site’s page cannot sign you in or out."))
