"""What a route or a page may ask for while it handles a request."""

from collections.abc import Callable, Iterable
from concurrent.futures import Future
from functools import partial
from typing import TYPE_CHECKING, Any, Concatenate, cast
from urllib.parse import quote

from flask import current_app, g, request
from pyoxigraph import NamedNode

from rageear.endpoint.access import caller
from rageear.endpoint.service import Service
from rageear.endpoint.workers.messages import Job
from rageear.endpoint.workers.pool import Lane
from rageear.errors import InputError
from rageear.store.audit_log import Action
from rageear.store.versions import Manifest

if TYPE_CHECKING:
    from rageear.api import University
    from rageear.snapshot import Snapshot


def service() -> Service:
    return cast(Service, current_app.extensions["rageear"])


def manifest() -> Manifest:
    """That of the version which was current when this request first asked."""
    if "manifest" not in g:
        g.manifest = service().manifest()
    return cast(Manifest, g.manifest)


def read[**P, T](
    job: Callable[Concatenate[Snapshot, P], T], /, *args: P.args, **kwargs: P.kwargs
) -> T:
    """Run a module-level function on the latest version, in a worker and under the limits.

    Its arguments and result are pickled, and its :class:`RageearError` is raised here.
    """
    return cast(T, _run(_reading(job, args, kwargs), Lane.OWN))


def read_open[**P, T](
    job: Callable[Concatenate[Snapshot, P], T], /, *args: P.args, **kwargs: P.kwargs
) -> T:
    """:func:`read`, for a job whose cost the caller chooses, such as their own SPARQL."""
    return cast(T, _run(_reading(job, args, kwargs), Lane.OPEN))


def read_in_background[**P, T](
    job: Callable[Concatenate[Snapshot, P], T], /, *args: P.args, **kwargs: P.kwargs
) -> Future[T]:
    """:func:`read_open`, once for each view of a version and set of arguments, whoever waits."""
    work = partial(service().pool.run, _reading(job, args, kwargs), Lane.OPEN, bool)
    task = job, caller().is_member, args, *kwargs.items()
    return service().background.result(task, manifest().id, work)


def write[**P, T](
    job: Callable[Concatenate[University, P], T], /, *args: P.args, **kwargs: P.kwargs
) -> T:
    """:func:`read`, for a job that changes the store. The route checks who is calling."""
    return cast(T, _run(Job(job, args, kwargs, writes=True, caller=caller()), Lane.WRITE))


def note_reading(action: Action, students: Iterable[str] = (), detail: str = "") -> None:
    """Put it in the audit log. If that fails, so does the request."""
    service().audit_log.record(action, students, detail, by=caller().actor)


def _reading(job: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Job:
    return Job(job, args, kwargs, writes=False, caller=caller())


def _run(job: Job, lane: Lane) -> Any:
    return service().pool.run(job, lane, request.environ.get("waitress.client_disconnected", bool))


def own_url(path: str = "/") -> NamedNode:
    """The full address of ``path`` on this server, as the caller reached it."""
    try:
        return NamedNode(request.host_url[:-1] + quote(request.script_root) + path)
    except ValueError:
        raise InputError("The Host header does not name a host.") from None
