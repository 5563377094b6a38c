"""Signing in and out, and picking a student."""

import re
from typing import Any
from urllib.parse import quote

from flask import Blueprint, Response, request

from rageear.catalogue.students import ListedStudent, find_students
from rageear.endpoint import context, sign_ins
from rageear.endpoint.access import from_another_site, level_of
from rageear.endpoint.pages import session
from rageear.endpoint.pages.rendering import page, root
from rageear.endpoint.refusal import Refusal
from rageear.snapshot import Snapshot

routes = Blueprint("adviser", __name__)

_OWN_PAGE = re.compile(r"/[a-z-]*(?:\?[!-~]*)?")


@routes.get("/adviser")
def students() -> Response:
    if not session.signed_in():
        return sign_in_page(request.args.get("next", ""), 200)
    wanted = request.args.get("find", "").strip()[:200]
    found, more = context.read(_find, wanted)
    return page("students.html", private=True, students=found, more=more, wanted=wanted)


@routes.post("/adviser/sign-in")
def sign_in() -> Response:
    _refuse_other_sites()
    token, onward = request.form.get("token", "").strip(), request.form.get("next", "")
    if not level_of(token).private:
        return sign_in_page(onward, 403, "That token is not right. Check it and try again.")
    response = _go_to(onward if _OWN_PAGE.fullmatch(onward) else "/adviser")
    session.begin(response, token)
    return response


@routes.post("/adviser/sign-out")
def sign_out() -> Response:
    _refuse_other_sites()
    session.end()
    return _go_to("/")


def sign_in_page(onward: str, status: int, problem: str | None = None) -> Response:
    """``onward`` is the page to go to afterwards, as :func:`here` gives it."""
    values: dict[str, Any] = {"possible": bool(session.tokens()), "hours": sign_ins.HOURS}
    return page("sign-in.html", status, private=True, next=onward, problem=problem, **values)


def here() -> str:
    return f"{request.path}?{quote(request.query_string, safe='%&=+')}"


def _find(snapshot: Snapshot, wanted: str) -> tuple[list[ListedStudent], bool]:
    return find_students(snapshot.dataset, wanted)


def _refuse_other_sites() -> None:
    if from_another_site():
        raise Refusal(403, "Another site's page cannot sign you in or out.")


def _go_to(address: str) -> Response:
    return Response(status=303, headers={"Location": root() + address, "Cache-Control": "no-store"})
