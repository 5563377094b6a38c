"""What a worker process does: run one job after another on the latest version."""

import gc
import os
from collections.abc import Callable
from typing import Any, NoReturn

from rageear.api import University
from rageear.endpoint.workers.messages import Bug, Channel, Failure, Job, Outdated
from rageear.errors import RageearError
from rageear.recommending.recommend import recommend
from rageear.recommending.request import Request
from rageear.snapshot import Snapshot
from rageear.store.audit_log import acting

_IDLE_SECONDS = 0.5


class Worker:
    def __init__(self, university: University, can_serve: Callable[[Snapshot], bool]) -> None:
        self._university = university
        self._can_serve = can_serve
        self._snapshot: Snapshot | None = None
        self._for_visitors: Snapshot | None = None
        self._wrote = False

    def serve(self, channel: Channel, *, warm_up: bool) -> NoReturn:
        """Say that this process is ready, and answer jobs until the server hangs up."""
        if warm_up:  # or the first caller's job would be judged slow
            self._answer(Job(recommend, (Request("warm up", top=1),), {}, writes=False))
        channel.send(os.getpid())
        while True:
            while not channel.has_message(_IDLE_SECONDS):
                self._leave_old_version()
            channel.send(self._answer(channel.receive()))

    def _answer(self, job: Job) -> Any:
        try:
            return self._run(job)
        except RageearError as error:
            return Failure(error)
        except Exception as error:
            return Failure(Bug.of(error))

    def _run(self, job: Job) -> Any:
        acting.set(job.caller.actor)
        if job.writes:
            try:
                return job.function(self._university, *job.args, **job.kwargs)
            finally:
                self._wrote = True
        self._leave_old_version()
        if self._snapshot is None:
            latest = Snapshot(self._university.versions.current())
            if not self._can_serve(latest):
                return Outdated()
            self._snapshot = latest
        if not (job.caller.is_member or self._for_visitors):
            self._for_visitors = self._snapshot.for_visitors()
        snapshot = self._snapshot if job.caller.is_member else self._for_visitors
        return job.function(snapshot, *job.args, **job.kwargs)

    def _leave_old_version(self) -> None:
        """Release an old version, because pruning and ``rageear forget`` wait for its readers."""
        held = self._snapshot and self._snapshot.version
        if self._wrote or (held and not self._university.versions.is_current(held)):
            held = self._snapshot = self._for_visitors = None
            self._wrote = False
            gc.collect()
