"""A semaphore that serves its waiters in order, and says whether it has any."""

import threading
from collections import deque


class FairSemaphore:
    def __init__(self, count: int) -> None:
        self._count = self._free = count
        self._queue: deque[threading.Lock] = deque()
        self._lock = threading.Lock()

    @property
    def in_use(self) -> int:
        return self._count - self._free

    @property
    def waiting(self) -> int:
        return len(self._queue)

    def acquire(self, within_seconds: float = 0) -> bool:
        with self._lock:
            if self._free:
                self._free -= 1
                return True
            turn = threading.Lock()
            turn.acquire()
            self._queue.append(turn)
        if turn.acquire(timeout=min(within_seconds, threading.TIMEOUT_MAX)):
            return True
        with self._lock:
            if turn not in self._queue:  # the permit came just as the time ran out
                return True
            self._queue.remove(turn)
            return False

    def release(self) -> None:
        with self._lock:
            if self._queue:
                self._queue.popleft().release()
            else:
                self._free += 1
