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
from pathlib import Path
from typing import Any

from rageear import settings
from rageear.endpoint.refusal import Refusal
from rageear.endpoint.workers.handles import LOST, NurseryHandle, WorkerHandle
from rageear.endpoint.workers.messages import Failure, Job, Order, Outdated
from rageear.endpoint.workers.seats import Seats

log = logging.getLogger(__name__)

MOST_WAITING = 64
"""Waiting takes a thread of the server, and some must stay free for the product's own reads."""

_WATCH_SECONDS = 0.05
_SLOW_CPU_SECONDS = 0.4
_CROWDING_CPU_SECONDS = 1.5
_SPARE_IDLE_SECONDS = {Order.READER: 5, Order.WRITER: 120}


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
        self.size = size
        self._store = store
        self._seats = {Lane.OWN: Seats(size), Lane.OPEN: Seats(size), Lane.WRITE: Seats(1)}
        self._slow = Seats(settings.get("max_slow_reads"))
        self._idle: dict[Order, list[WorkerHandle]] = {Order.READER: [], Order.WRITER: []}
        self._nursery: NurseryHandle | None = None
        self._lock = threading.RLock()  # the collector may call close() on any thread

    def start(self) -> None:
        """Have the workers ready before the first request."""
        for _ in range(self.size):
            self._give_back(self._new(Order.READER), Order.READER)

    def close(self) -> None:
        with self._lock:
            for idle in self._idle.values():
                while idle:
                    idle.pop().end()
            if self._nursery:
                self._nursery.close()

    def end_spares(self) -> None:
        """End the workers that a burst of requests has left over."""
        with self._lock:
            for kind, keep in ((Order.READER, self.size), (Order.WRITER, 0)):
                idle, since = self._idle[kind], time.monotonic() - _SPARE_IDLE_SECONDS[kind]
                while len(idle) > keep and idle[0].idle_since < since:
                    idle.pop(0).end()

    def run(self, job: Job, lane: Lane, abandoned: Callable[[], bool] = bool) -> Any:
        """The job's result. Raises what the job raised, or a :class:`Refusal` if it was stopped."""
        run = _Run(lane, self._seats[lane], abandoned)
        crowded = lane is not Lane.OWN and run.seats.waiting >= MOST_WAITING
        if crowded or not run.seats.take(settings.get(run.time_limit)):
            raise Refusal(503, "The server is too busy to start this request. Try again soon.")
        try:
            while isinstance(reply := self._attempt(job, run), Outdated):
                pass
        finally:
            run.seats.leave()
        if isinstance(reply, Failure):
            raise reply.error
        return reply

    def _attempt(self, job: Job, run: _Run) -> Any:
        kind = Order.WRITER if job.writes else Order.READER
        worker = self._borrow(kind)
        try:
            worker.send(job)
            if not worker.has_replied(_WATCH_SECONDS):
                self._watch(worker, run)
            reply = worker.receive()
        except BaseException as error:
            worker.end()
            if not isinstance(error, LOST):
                raise
            log.warning("A worker crashed, and is replaced.")
            raise run.stopped(500, "ended because its worker crashed") from None
        if worker.reusable and not isinstance(reply, Outdated):
            self._give_back(worker, kind)
        else:
            worker.end()
        return reply

    def _watch(self, worker: WorkerHandle, run: _Run) -> None:
        """Wait for the reply, and raise if the job has to stop."""
        deadline = time.monotonic() + settings.get(run.time_limit) - _WATCH_SECONDS
        memory, cpu_before = settings.get(run.memory_limit), worker.cpu_seconds()
        while not worker.has_replied(_WATCH_SECONDS):
            if time.monotonic() > deadline:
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
                    self._make_way(worker, run, worker.cpu_seconds() - cpu_before)

    def _make_way(self, worker: WorkerHandle, run: _Run, cpu_seconds: float) -> None:
        """Processor time tells a long job from one that a busy machine has held up."""
        if cpu_seconds > _SLOW_CPU_SECONDS and self._slow.take():
            run.seats.leave()
            run.seats = self._slow
            worker.lower_priority()
        elif cpu_seconds > _CROWDING_CPU_SECONDS and run.lane is Lane.OPEN:
            limit = settings.variable("max_slow_reads")
            raise run.stopped(503, f"was stopped because too many long ones are running ({limit})")

    def _borrow(self, kind: Order) -> WorkerHandle:
        with self._lock:
            while self._idle[kind]:
                worker = self._idle[kind].pop()
                if not worker.has_replied(0):
                    return worker
                worker.end()  # it died while idle
        return self._new(kind)

    def _give_back(self, worker: WorkerHandle, kind: Order) -> None:
        worker.idle_since = time.monotonic()
        with self._lock:
            self._idle[kind].append(worker)

    def _new(self, kind: Order) -> WorkerHandle:
        with self._lock:
            if self._nursery and not self._nursery.is_alive():
                self._nursery.close()
                self._nursery = None
            nursery = self._nursery = self._nursery or NurseryHandle(self._store, self.size)
        try:
            return WorkerHandle(nursery, kind)
        except LOST:
            raise Refusal(503, "No worker could be started. The server's log says why.") from None
