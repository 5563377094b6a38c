"""Progress bars, shown on standard error when the ``rageear`` logger shows information."""

from __future__ import annotations

import logging
import sys
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


def track(items: Iterable[T], total: int, label: str) -> Iterable[T]:
    """``items``, with a bar that gives the time left once the work has taken a second."""
    if not total or not logging.getLogger("rageear").isEnabledFor(logging.INFO):
        return items
    from tqdm import tqdm

    tracked: Iterable[T] = tqdm(
        items,
        total=total,
        desc=label,
        delay=1,
        smoothing=0.02,
        mininterval=0.2 if sys.stderr.isatty() else 15,  # a log file wants few lines
        bar_format="{desc}: {n:,} of {total:,} |{bar:20}| {remaining} left",
    )
    return tracked
