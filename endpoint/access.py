"""Find out who is calling, and refuse what they may not do."""

from urllib.parse import urlsplit

from flask import g, request

from rageear import settings
from rageear.endpoint.caller import Caller
from rageear.endpoint.identity import demo, header, provider, session, tokens
from rageear.endpoint.refusal import Refusal
from rageear.messages import message

_FOR_PROGRAMS = {"sparql", "graph_store", "recommend", "description"}
"""The blueprints that serve no page."""


def caller() -> Caller:
    """A wrong token is refused, or a typo would pass for "no students"."""
    if "caller" not in g:
        g.caller = Caller()  # for the page that shows a refusal
        g.caller = _identified() or Caller()
    found: Caller = g.caller
    return found


def _identified() -> Caller | None:
    is_foreign = from_another_site()
    if "Authorization" in request.headers and tokens.in_use() and not is_foreign:
        if holder := tokens.holder(tokens.given()):
            return holder
        if not header.user():  # a proxy may pass on the password that it has checked itself
            raise Refusal(401, "The token is not right.")
    is_page = request.blueprint not in _FOR_PROGRAMS and (
        request.blueprint != "resources" or "text/html" in request.headers.get("Accept", "")
    )
    user = header.user()
    if is_foreign and not (is_page and _follows_a_link()):
        return None
    if user or not (sign_in := session.current()):
        return user
    # Whoever typed a shared token may read the pages, and no more.
    return sign_in.caller if is_page or sign_in.means != "token" else None


def require_steward() -> None:
    if not (settings.text("token") or settings.text("steward_groups") or demo.is_open()):
        raise Refusal(403, f"This server is read-only: {settings.variable('token')} is not set.")
    if not caller().writes:
        raise _refusal("Writing", f"Only a steward may write, and your role is {caller().role}.")


def require_record(student: str) -> None:
    if caller().may_read(student):
        return
    if not can_sign_in():
        raise Refusal(403, "This server shows no student records, since it has no token set.")
    raise _refusal("Reading a student's record", message("You may not see this student’s record."))


def can_sign_in() -> bool:
    return bool(tokens.in_use() or provider.is_in_use() or header.names() or demo.is_open())


def from_another_site() -> bool:
    """A browser sends its credentials for any page that asks, so these must not count then.

    A sibling subdomain, where students may have pages, is another site too.
    """
    if site := request.headers.get("Sec-Fetch-Site"):
        return site not in {"same-origin", "none"}
    origin = request.headers.get("Origin")
    return origin is not None and origin.partition("://")[2] != urlsplit(request.host_url).netloc


def _follows_a_link() -> bool:
    """The site that it came from cannot read the page, and may frame it only if it is listed."""
    return request.method == "GET" and request.headers.get("Sec-Fetch-Mode") == "navigate"


def _refusal(action: str, to_a_user: str) -> Refusal:
    if from_another_site():
        return Refusal(403, f"{action} is refused to another site's page.")
    if caller().user:
        return Refusal(403, to_a_user)
    return Refusal(401, f"{action} needs a token: Authorization: Bearer TOKEN.")
