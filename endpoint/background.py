"""Slow work that runs apart from any request, once for each version."""

import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple

_RETRY_SECONDS = 600


class _Run(NamedTuple):
    version: str
    started: float
    result: Future[Any]


class Background:
    """A caller who hangs up neither stops nor repeats it, and a failure is not soon retried."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._thread = ThreadPoolExecutor(1, "rageear-background")
        self._latest: dict[Hashable, _Run] = {}

    def result(self, task: Hashable, version: str, work: Callable[[], Any]) -> Future[Any]:
        with self._lock:
            if run := self._latest.get(task):
                failed = run.result.done() and run.result.exception()
                retry = failed and time.monotonic() - run.started > _RETRY_SECONDS
                if run.version == version and not retry:
                    return run.result
                run.result.cancel()
            run = self._latest[task] = _Run(version, time.monotonic(), self._thread.submit(work))
            return run.result

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)
