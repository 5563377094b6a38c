"""Share the work on one question among its threads."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from rageear import settings


def side_by_side[Item, Result](
    work: Callable[[Item], Result], items: Sequence[Item]
) -> list[Result]:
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
