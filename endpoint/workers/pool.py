"""Lend workers to the server's threads, under the limits.

Callers' SPARQL, the product's own reads and writes each have their own seats, so that none can
crowd out another. While others wait, a long read gives up its seat and goes on at low priority.
"""

from __future__ import annotations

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
from rageear.endpoint.workers.handles import LOST, NurseryHandle, WorkerHandle
from rageear.endpoint.workers.messages import Failure, Job, Order, Outdated
from rageear.endpoint.workers.seats import Seats
from rageear.endpoint.workers.supply import Supply

log = logging.getLogger(__name__)

MOST_WAITING = 64
"""Waiting takes a thread of the server, and some must stay free for the product's own reads."""

_WATCH_SECONDS = 0.05
_SLOW_CPU_SECONDS = 0.4
_CROWDING_CPU_SECONDS = 1.5
_BUSY_SECONDS = 0.25
"""For so long after two jobs ran at once, the next is likely to have company too."""


class Lane(Enum):
    OWN = auto()
    """A read whose cost the product bounds: a recommendation, a page, a description."""
    OPEN = auto()
    """A read whose cost the caller chooses."""
    WRITE = auto()


@dataclass
class _Run:
    lane: Lane
    seats: Seats
    """Those of which it holds one."""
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

    def past(self, limit: str, unit: str) -> Refusal:
        amount = f"{settings.get(limit):,} {unit} ({settings.variable(limit)})"
        return self.stopped(503, f"was stopped at the limit of {amount}")


class Pool:
    def __init__(self, store: Path, size: int) -> None:
        self._size = size
        self._store = store
        self._seats = {Lane.OWN: Seats(size), Lane.OPEN: Seats(size), Lane.WRITE: Seats(1)}
        self._slow = Seats(settings.get("max_slow_reads"))
        # Several readers share the cores, with one thread each. So that a request which comes
        # alone need not leave the other cores idle, one more reader has all the threads.
        sharing = size > 1 and not settings.get("threads") and settings.threads() > 1
        kind = Order.ONE_THREAD_READER if sharing else Order.READER
        self._readers = Supply(partial(self._new, kind), keep=size)
        self._soloist = Supply(partial(self._new, Order.READER), keep=1) if sharing else None
        self._writers = Supply(partial(self._new, Order.WRITER), keep=0, idle_seconds=120)
        self._busy_until = 0.0
        self._nursery: NurseryHandle | None = None
        self._closed = False
        self._lock = threading.RLock()

    def start(self) -> None:
        """Have the workers ready before the first request."""
        for worker in [self._readers.borrow() for _ in range(self._size)]:
            self._readers.give_back(worker)
        if self._soloist:
            self._soloist.give_back(self._soloist.borrow())

    def close(self) -> None:
        for supply in filter(None, (self._readers, self._soloist, self._writers)):
            supply.end_idle()
        with self._lock:
            self._closed = True
            if self._nursery:
                self._nursery.close()

    def end_spares(self) -> None:
        self._readers.end_spares()
        self._writers.end_spares()

    def run(self, job: Job, lane: Lane, abandoned: Callable[[], bool] = bool) -> Any:
        """The job's result. Raises what the job raised, or a :class:`Refusal` if it was stopped."""
        run = _Run(lane, self._seats[lane], abandoned)
        crowded = lane is not Lane.OWN and run.seats.waiting >= MOST_WAITING
        if crowded or not run.seats.take(settings.get(run.time_limit)):
            raise Refusal(503, "The server is too busy to start this request. Try again soon.")
        try:
            while isinstance(reply := self._attempt(job, run), Outdated):
                # The other readers find out in turn. These two might hold the old graph for long.
                for supply in filter(None, (self._soloist, self._writers)):
                    supply.end_idle()
        finally:
            run.seats.leave()
        if isinstance(reply, Failure):
            raise reply.error
        return reply

    def _attempt(self, job: Job, run: _Run) -> Any:
        supply, worker = self._borrow(job)
        try:
            worker.channel.send(job)
            if not worker.channel.has_message(_WATCH_SECONDS):
                self._watch(worker, run)
            reply = worker.channel.receive()
        except BaseException as error:
            worker.end()
            if not isinstance(error, LOST):
                raise
            log.warning("A worker crashed, and is replaced.")
            raise run.stopped(500, "ended because its worker crashed") from None
        if worker.reusable and not isinstance(reply, Outdated):
            supply.give_back(worker)
        else:
            worker.end()
        return reply

    def _borrow(self, job: Job) -> tuple[Supply, WorkerHandle]:
        if job.writes:
            return self._writers, self._writers.borrow()
        if sum(seats.taken for seats in (*self._seats.values(), self._slow)) > 1:
            self._busy_until = time.monotonic() + _BUSY_SECONDS
        alone = time.monotonic() > self._busy_until
        if alone and self._soloist and (worker := self._soloist.borrow_if_ready()):
            return self._soloist, worker
        return self._readers, self._readers.borrow()

    def _watch(self, worker: WorkerHandle, run: _Run) -> None:
        """Wait for the reply, and raise if the job has to stop."""
        started, longest = time.monotonic() - _WATCH_SECONDS, settings.get(run.time_limit)
        memory, cpu_before = settings.get(run.memory_limit), worker.cpu_seconds()
        while not worker.channel.has_message(_WATCH_SECONDS):
            seconds = time.monotonic() - started
            if seconds > longest:
                raise run.past(run.time_limit, "s")
            grown = worker.megabytes_grown()
            if grown > memory:
                raise run.past(run.memory_limit, "MB of memory")
            if grown > memory / 4:
                worker.reusable = False  # the allocator would not give it back
            if run.lane is not Lane.WRITE:
                if run.abandoned():
                    raise run.stopped(499, "was stopped because its caller has gone")
                if run.seats is not self._slow and run.seats.waiting:
                    self._make_way(worker, run, seconds, worker.cpu_seconds() - cpu_before)

    def _make_way(
        self, worker: WorkerHandle, run: _Run, seconds: float, cpu_seconds: float
    ) -> None:
        """Processor time tells a long job from one that a busy machine has held up."""
        # On a very busy machine that time adds up slowly, so less of it is enough there.
        allowance = _SLOW_CPU_SECONDS / min(4, max(1, seconds))
        if cpu_seconds > allowance and self._slow.take():
            run.seats.leave()
            run.seats = self._slow
            worker.lower_priority()
        elif cpu_seconds > _CROWDING_CPU_SECONDS and run.lane is Lane.OPEN:
            limit = settings.variable("max_slow_reads")
            raise run.stopped(503, f"was stopped because too many long ones are running ({limit})")

    def _new(self, kind: Order) -> WorkerHandle:
        with self._lock:
            if self._closed:
                raise ConnectionError("The pool is closed.")
            if self._nursery and not self._nursery.is_alive():
                self._nursery.close()
                self._nursery = None
            nursery = self._nursery = self._nursery or NurseryHandle(self._store)
        return WorkerHandle(nursery, kind)
