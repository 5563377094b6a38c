"""Lend the idle workers of one kind, and start new ones when there are too few."""

import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue

from rageear.endpoint.refusal import Refusal
from rageear.endpoint.workers.handles import DEAD_PROCESS_ERRORS, WorkerHandle


class IdleWorkers:
    def __init__(
        self, new: Callable[[], WorkerHandle], *, keep: int, idle_seconds: float = 5
    ) -> None:
        self._new = new
        self._keep = keep
        self._idle_seconds = idle_seconds
        self._idle: list[tuple[float, WorkerHandle]] = []
        self._waiting: deque[SimpleQueue[WorkerHandle | None]] = deque()
        self._starting = 0
        self._lock = threading.RLock()  # the collector may close the pool on any thread

    def borrow(self) -> WorkerHandle:
        """The first worker to be free, old or new: starting one takes longer than most jobs."""
        mine: SimpleQueue[WorkerHandle | None] = SimpleQueue()
        with self._lock:
            if idle := self._take_idle():
                return idle
            self._waiting.append(mine)
            self._start_up_to(len(self._waiting))
        if worker := mine.get():
            return worker
        raise Refusal(503, "No worker could be started. The server's log says why.")

    def borrow_if_ready(self) -> WorkerHandle | None:
        """An idle worker. If there is none, return None and start one for the next call."""
        with self._lock:
            if not (idle := self._take_idle()):
                self._start_up_to(1)
            return idle

    def give_back(self, worker: WorkerHandle) -> None:
        with self._lock:
            if self._waiting:
                self._waiting.popleft().put(worker)
            else:
                self._idle.append((time.monotonic(), worker))

    def end_spares(self) -> None:
        """End the workers that a burst of requests has left over."""
        since = time.monotonic() - self._idle_seconds
        with self._lock:
            while len(self._idle) > self._keep and self._idle[0][0] < since:
                self._idle.pop(0)[1].end()

    def end_idle(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop()[1].end()

    def _take_idle(self) -> WorkerHandle | None:
        while self._idle:
            _, idle = self._idle.pop()
            if not idle.channel.has_message(0):
                return idle
            idle.end()  # it died while idle
        return None

    def _start_up_to(self, wanted: int) -> None:
        if self._starting < wanted:
            self._starting += 1
            threading.Thread(target=self._start, daemon=True).start()

    def _start(self) -> None:
        worker = None
        for _ in range(2):  # the fork server may have died just now, and is then replaced
            with suppress(*DEAD_PROCESS_ERRORS):
                worker = self._new()
                break
        with self._lock:
            self._starting -= 1
            if worker:
                self.give_back(worker)
            elif self._starting < len(self._waiting):
                self._waiting.popleft().put(None)
