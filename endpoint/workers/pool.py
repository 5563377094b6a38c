"""Lend workers to the server's threads, and enforce the limits on time and memory.

Callers' SPARQL, the product's own reads and writes each have a semaphore, so that none can starve
another. If jobs are waiting, a long read releases its permit and continues at low priority.
"""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import Any

from rageear import settings
from rageear.endpoint.refusal import Refusal
from rageear.endpoint.workers.handles import DEAD_PROCESS_ERRORS, ForkServerHandle, WorkerHandle
from rageear.endpoint.workers.idle import IdleWorkers
from rageear.endpoint.workers.messages import Command, Failure, Job, Outdated
from rageear.endpoint.workers.semaphore import FairSemaphore

log = logging.getLogger(__name__)

MOST_WAITING = 64
"""Each waiting job blocks a server thread, and some must stay free for the product's own reads."""

_WATCH_SECONDS = 0.05
_SLOW_CPU_SECONDS = 0.4
_STOP_CPU_SECONDS = 1.5
_BUSY_SECONDS = 0.25
"""For this long after two jobs ran at once, the next job is expected to overlap with others."""


class Lane(Enum):
    """The kind of a job. Each kind waits in its own queue."""

    OWN = auto()
    """A read whose cost the product bounds: a recommendation, a page, a description."""
    OPEN = auto()
    """A read whose cost the caller chooses."""
    WRITE = auto()


@dataclass
class _Run:
    lane: Lane
    semaphore: FairSemaphore
    """The semaphore whose permit the job holds."""
    abandoned: Callable[[], bool]

    @property
    def time_limit(self) -> str:
        return "max_write_seconds" if self.lane is Lane.WRITE else "max_seconds"

    @property
    def memory_limit(self) -> str:
        return "max_write_memory_megabytes" if self.lane is Lane.WRITE else "max_memory_megabytes"

    def stopped(self, status: int, reason: str) -> Refusal:
        if self.lane is Lane.WRITE:
            return Refusal(status, f"The write {reason}. It took effect whole or not at all.")
        return Refusal(status, f"The request {reason}.")

    def over_limit(self, limit: str, unit: str) -> Refusal:
        amount = f"{settings.get(limit):,} {unit} ({settings.variable(limit)})"
        return self.stopped(503, f"was stopped at the limit of {amount}")


class Pool:
    def __init__(self, store: Path, size: int) -> None:
        self._size = size
        self._store = store
        self._semaphores = {
            Lane.OWN: FairSemaphore(size),
            Lane.OPEN: FairSemaphore(size),
            Lane.WRITE: FairSemaphore(1),
        }
        self._slow = FairSemaphore(settings.get("max_slow_reads"))
        # Several readers share the cores, with one thread each. One more reader has all the
        # threads, so that a request which runs alone can use every core.
        sharing = size > 1 and not settings.get("threads") and settings.threads() > 1
        kind = Command.ONE_THREAD_READER if sharing else Command.READER
        self._readers = IdleWorkers(partial(self._new, kind), keep=size)
        self._multithreaded = (
            IdleWorkers(partial(self._new, Command.READER), keep=1) if sharing else None
        )
        self._writers = IdleWorkers(partial(self._new, Command.WRITER), keep=0, idle_seconds=120)
        self._busy_until = 0.0
        self._fork_server: ForkServerHandle | None = None
        self._closed = False
        self._lock = threading.RLock()

    def start(self) -> None:
        """Have the workers ready before the first request."""
        for worker in [self._readers.borrow() for _ in range(self._size)]:
            self._readers.give_back(worker)
        if self._multithreaded:
            self._multithreaded.give_back(self._multithreaded.borrow())

    def close(self) -> None:
        for workers in filter(None, (self._readers, self._multithreaded, self._writers)):
            workers.end_idle()
        with self._lock:
            self._closed = True
            if self._fork_server:
                self._fork_server.close()

    def end_spares(self) -> None:
        self._readers.end_spares()
        self._writers.end_spares()

    def run(self, job: Job, lane: Lane, abandoned: Callable[[], bool] = bool) -> Any:
        """The job's result. Raises what the job raised, or a :class:`Refusal` if it was stopped."""
        run = _Run(lane, self._semaphores[lane], abandoned)
        queue_full = lane is not Lane.OWN and run.semaphore.waiting >= MOST_WAITING
        if queue_full or not run.semaphore.acquire(settings.get(run.time_limit)):
            raise Refusal(503, "The server is too busy to start this request. Try again soon.")
        try:
            while isinstance(reply := self._attempt(job, run), Outdated):
                # The other readers find out in turn. These two might hold the old graph for long.
                for workers in filter(None, (self._multithreaded, self._writers)):
                    workers.end_idle()
        finally:
            run.semaphore.release()
        if isinstance(reply, Failure):
            raise reply.error
        return reply

    def _attempt(self, job: Job, run: _Run) -> Any:
        workers, worker = self._borrow(job)
        try:
            worker.channel.send(job)
            if not worker.channel.has_message(_WATCH_SECONDS):
                self._watch(worker, run)
            reply = worker.channel.receive()
        except BaseException as error:
            worker.end()
            if not isinstance(error, DEAD_PROCESS_ERRORS):
                raise
            log.warning("A worker crashed, and is replaced.")
            raise run.stopped(500, "ended because its worker crashed") from None
        if worker.reusable and not isinstance(reply, Outdated):
            workers.give_back(worker)
        else:
            worker.end()
        return reply

    def _borrow(self, job: Job) -> tuple[IdleWorkers, WorkerHandle]:
        if job.writes:
            return self._writers, self._writers.borrow()
        if sum(each.in_use for each in (*self._semaphores.values(), self._slow)) > 1:
            self._busy_until = time.monotonic() + _BUSY_SECONDS
        alone = time.monotonic() > self._busy_until
        if alone and self._multithreaded and (worker := self._multithreaded.borrow_if_ready()):
            return self._multithreaded, worker
        return self._readers, self._readers.borrow()

    def _watch(self, worker: WorkerHandle, run: _Run) -> None:
        """Wait for the reply, and raise if the job has to stop."""
        started, longest = time.monotonic() - _WATCH_SECONDS, settings.get(run.time_limit)
        memory, cpu_before = settings.get(run.memory_limit), worker.cpu_seconds()
        while not worker.channel.has_message(_WATCH_SECONDS):
            seconds = time.monotonic() - started
            if seconds > longest:
                raise run.over_limit(run.time_limit, "s")
            grown = worker.megabytes_grown()
            if grown > memory:
                raise run.over_limit(run.memory_limit, "MB of memory")
            if grown > memory / 4:
                worker.reusable = False  # the allocator would not give it back
            if run.lane is not Lane.WRITE:
                if run.abandoned():
                    raise run.stopped(499, "was stopped because its caller has gone")
                if run.semaphore is not self._slow and run.semaphore.waiting:
                    self._demote_or_stop(worker, run, seconds, worker.cpu_seconds() - cpu_before)

    def _demote_or_stop(
        self, worker: WorkerHandle, run: _Run, seconds: float, cpu_seconds: float
    ) -> None:
        """Move a long read to low priority, or stop it if too many long ones are running.

        Length is measured in processor time, since a busy machine also delays short jobs.
        """
        # On a very busy machine that time adds up slowly, so less of it is enough there.
        allowance = _SLOW_CPU_SECONDS / min(4, max(1, seconds))
        if cpu_seconds > allowance and self._slow.acquire():
            run.semaphore.release()
            run.semaphore = self._slow
            worker.lower_priority()
        elif cpu_seconds > _STOP_CPU_SECONDS and run.lane is Lane.OPEN:
            limit = settings.variable("max_slow_reads")
            raise run.stopped(503, f"was stopped because too many long ones are running ({limit})")

    def _new(self, kind: Command) -> WorkerHandle:
        with self._lock:
            if self._closed:
                raise ConnectionError("The pool is closed.")
            if self._fork_server and not self._fork_server.is_alive():
                self._fork_server.close()
                self._fork_server = None
            fork_server = self._fork_server = self._fork_server or ForkServerHandle(self._store)
        return WorkerHandle(fork_server, kind)
