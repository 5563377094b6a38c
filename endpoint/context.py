"""What a route or a page may ask for while it handles a request."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar, cast

from flask import current_app, g, request
from werkzeug.datastructures import MultiDict

from rageear.endpoint.access import Level, access, level_of
from rageear.endpoint.service import Service
from rageear.endpoint.workers.messages import Job
from rageear.endpoint.workers.pool import Lane
from rageear.errors import InputError
from rageear.store.versions import Manifest

if TYPE_CHECKING:
    from rageear.api import University
    from rageear.store.snapshot import Snapshot

__all__ = [
    "Level",
    "access",
    "href",
    "level_of",
    "manifest",
    "read",
    "read_open",
    "recommend_options",
    "service",
    "write",
]

P = ParamSpec("P")
T = TypeVar("T")

_SWITCH = dict.fromkeys(["true", "1", "on", "yes"], True) | dict.fromkeys(
    ["false", "0", "off", "no"], False
)
_SINGLE: dict[str, tuple[Callable[[str], Any], str]] = {
    "method": (str, "a name"),
    "top": (int, "a whole number"),
    "passages": (int, "a whole number"),
    "min_credits": (float, "a number"),
    "max_credits": (float, "a number"),
    "student": (str, "an id"),
    "outside_plan": (lambda text: _SWITCH[text.lower()], "true or false"),
}
_SEVERAL = ("discipline", "level", "language", "term", "passed")
RECOMMEND_OPTIONS = (*_SINGLE, *_SEVERAL)


def service() -> Service:
    return cast(Service, current_app.extensions["rageear"])


def manifest() -> Manifest:
    """That of the version which was current when this request first asked."""
    if "manifest" not in g:
        g.manifest = service().manifest()
    return cast(Manifest, g.manifest)


def read(job: Callable[Concatenate[Snapshot, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """Run a module-level function on the latest version, in a worker and under the limits.

    Its arguments and result are pickled, and its :class:`RageearError` is raised here.
    """
    return cast(T, _run(Job(job, args, kwargs, writes=False), Lane.OWN))


def read_open(
    job: Callable[Concatenate[Snapshot, P], T], /, *args: P.args, **kwargs: P.kwargs
) -> T:
    """:func:`read`, for a job whose cost the caller chooses, such as their own SPARQL."""
    return cast(T, _run(Job(job, args, kwargs, writes=False), Lane.OPEN))


def write(job: Callable[Concatenate[University, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """:func:`read`, for a job that changes the store. The route checks who is calling."""
    return cast(T, _run(Job(job, args, kwargs, writes=True), Lane.WRITE))


def _run(job: Job, lane: Lane) -> Any:
    return service().pool.run(job, lane, request.environ.get("waitress.client_disconnected", bool))


def href(iri: str) -> str:
    """The link to one of the store's own IRIs, wherever this server stands; others stay as is."""
    base = manifest().base_iri
    if not iri.startswith(base):
        return iri
    # A browser would read "//" at the start as another host.
    return f"{request.script_root}/{iri.removeprefix(base).lstrip('/')}"


def recommend_options(parameters: MultiDict[str, str]) -> dict[str, Any]:
    """URL parameters as the keywords of ``recommend``. The caller checks access to ``student``."""
    options: dict[str, Any] = {}
    for name in RECOMMEND_OPTIONS:
        values = [value.strip() for value in parameters.getlist(name) if value.strip()]
        if values and name in _SEVERAL:
            options[name] = values
        elif len(set(values)) > 1:
            raise InputError(f'"{name}" is given more than once.')
        elif values:
            convert, kind = _SINGLE[name]
            try:
                options[name] = convert(values[0])
            except (ValueError, KeyError):
                raise InputError(f'"{name}" must be {kind}, not "{values[0][:40]}".') from None
    return options
