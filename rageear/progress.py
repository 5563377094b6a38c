"""Progress bars, shown on standard error when the ``rageear`` logger shows information."""

import logging
import sys
import time
from collections.abc import Iterable, Iterator

_DELAY_SECONDS = 1


def track[T](items: Iterable[T], total: int, label: str) -> Iterable[T]:
    """``items``, with a bar that gives the time left once the work has taken a second."""
    shown = logging.getLogger("rageear").isEnabledFor(logging.INFO)
    return _tracked(iter(items), total, label) if shown else items


def _tracked[T](items: Iterator[T], total: int, label: str) -> Iterator[T]:
    start = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if done < total and time.monotonic() - start > _DELAY_SECONDS:
            from tqdm import tqdm  # slow to import, so quick work goes without

            yield from tqdm(
                items,
                initial=done,
                total=total,
                desc=label,
                delay=_DELAY_SECONDS / 2,  # until it knows the pace
                smoothing=0.02,
                mininterval=0.2 if sys.stderr.isatty() else 15,  # a log file wants few lines
                bar_format="{desc}: {n:,} of {total:,} |{bar:20}| {remaining} left",
            )
            return
