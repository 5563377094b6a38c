"""Share the work on one question among its threads."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from rageear import settings

Item = TypeVar("Item")
Result = TypeVar("Result")


def side_by_side(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Map ``work`` over the items in parallel. This is faster only if it releases the GIL."""
    if settings.threads() == 1:
        return list(map(work, items))
    try:
        others = _pool(os.getpid()).map(work, items[1:])
    except RuntimeError:  # Python closes all pools when the main thread ends, though others go on
        others = map(work, items[1:])
    return [work(items[0]), *others]


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One pool for each process, since a forked child lacks its parent's threads."""
    return ThreadPoolExecutor(settings.cores(), f"search-{process}")
