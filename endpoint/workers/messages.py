"""What passes between the processes. A worker's reply that is none of these is a job's result."""

from __future__ import annotations

import struct
import traceback
from collections.abc import Callable
from enum import IntEnum
from typing import Any, NamedTuple

ORDER = struct.Struct("ii")
"""To the nursery: an :class:`Order`, and a process id."""


class Order(IntEnum):
    READER = 0
    WRITER = 1
    END = 2


class Job(NamedTuple):
    function: Callable[..., Any]
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    writes: bool
    """A write is given the :class:`University`, and a read the latest :class:`Snapshot`."""


class Failure(NamedTuple):
    error: Exception


class Outdated:
    """The job did not run: the store has a new search graph, which only a new worker shares."""


class Bug(Exception):
    """An unexpected error, as text that is safe to log."""

    @classmethod
    def of(cls, error: BaseException) -> Bug:
        """The error's own message is left out, since it may quote a question or a student's id."""
        if isinstance(error, Bug):
            return error
        frames = traceback.format_tb(error.__traceback__)
        return cls("".join([f"{type(error).__name__} at\n", *frames]))
