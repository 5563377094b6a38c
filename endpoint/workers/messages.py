"""The messages between the processes. Any other reply from a worker is a job's result."""

import os
import pickle
import select
import socket
import struct
import traceback
from collections.abc import Callable
from enum import IntEnum
from typing import IO, Any, NamedTuple

from rageear.endpoint.bodies import Body
from rageear.endpoint.caller import Caller

COMMAND = struct.Struct("ii")
"""A message to the fork server: a :class:`Command` and a process id."""

_PLAIN, _FILE = b"p", b"f"


class Command(IntEnum):
    """Tells the fork server to fork a worker of some kind, or to end one."""

    READER = 0
    ONE_THREAD_READER = 1
    WRITER = 2
    END = 3


class Job(NamedTuple):
    function: Callable[..., Any]
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    writes: bool
    """A write is given the :class:`University`, and a read the latest :class:`Snapshot`."""
    caller: Caller = Caller()
    """Their role decides which view of the version a read is given."""


class Failure(NamedTuple):
    error: Exception


class Outdated:
    """The job did not run: the store has a new HNSW graph, which only new workers share."""


class Bug(Exception):
    """An unexpected error, as text that is safe to log."""

    @classmethod
    def of(cls, error: BaseException) -> Bug:
        """The error's own message is left out, since it may quote a question or a student's id."""
        if isinstance(error, Bug):
            return error
        frames = traceback.format_tb(error.__traceback__)
        return cls("".join([f"{type(error).__name__} at\n", *frames]))


class Channel:
    """One end of a worker's connection to the server. The two ends take turns to send.

    A message is a one-byte tag followed by a pickle. A body's file descriptor is sent with the
    tag, because the buffered reader of the pickle would drop it.
    """

    def __init__(self, end: socket.socket) -> None:
        self._socket = end
        self._pickles = end.makefile("rb")
        self._incoming = select.poll()
        self._incoming.register(end, select.POLLIN)

    def send(self, message: object) -> None:
        if isinstance(message, Body) and not isinstance(message.content, bytes):
            with message.content as file:
                socket.send_fds(self._socket, [_FILE], [file.fileno()])
            self._socket.sendall(pickle.dumps(message.media_type))
        else:
            self._socket.sendall(_PLAIN + pickle.dumps(message))

    def has_message(self, within_seconds: float) -> bool:
        """True also if the other end has gone."""
        return bool(self._incoming.poll(within_seconds * 1000))

    def receive(self) -> Any:
        """Raises :class:`EOFError` if the other end has gone."""
        tag, descriptors, *_ = socket.recv_fds(self._socket, 1, 1)
        if tag != _FILE:
            return pickle.load(self._pickles)
        (descriptor,) = descriptors
        file: IO[bytes] = os.fdopen(descriptor, "rb", buffering=0)
        return Body(file, pickle.load(self._pickles))

    def close(self) -> None:
        self._pickles.close()
        self._socket.close()
