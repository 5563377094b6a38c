"""The server's handles on the fork server and on each worker."""

import os
import pickle
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from urllib.request import getproxies_environment

import psutil

from rageear.endpoint.workers.messages import COMMAND, Channel, Command

DEAD_PROCESS_ERRORS = (OSError, EOFError, pickle.UnpicklingError, psutil.Error)
"""The errors that talking to a dead process can raise."""

_LOW_PRIORITY = 10


class ForkServerHandle:
    def __init__(self, store: Path) -> None:
        environment = os.environ | {
            "OMP_NUM_THREADS": "1",
            "OPENBLAS_NUM_THREADS": "1",
            "VECLIB_MAXIMUM_THREADS": "1",
            "TOKENIZERS_PARALLELISM": "false",
            "ORT_DISABLE_TELEMETRY": "1",  # its uploader is a thread, which no fork may copy
        }
        # With no proxy variable at all, urllib asks macOS for its own, which crashes after a fork.
        if not getproxies_environment():
            environment["no_proxy"] = "*"
        self._commands, theirs = socket.socketpair()
        with theirs:
            module = "rageear.endpoint.workers.fork_server"
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", module, str(store), str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                env=environment,
                pass_fds=[theirs.fileno()],
            )

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def fork(self, kind: Command) -> Channel:
        ours, theirs = socket.socketpair()
        with theirs, suppress(OSError):  # if the fork server has died, ours reads as closed
            socket.send_fds(self._commands, [COMMAND.pack(kind, 0)], [theirs.fileno()])
        return Channel(ours)

    def reap(self, pid: int) -> None:
        with suppress(OSError):
            self._commands.sendall(COMMAND.pack(Command.END, pid))

    def close(self) -> None:
        """End the fork server, which ends every worker."""
        self._commands.close()
        self._process.wait()


class WorkerHandle:
    """Starts a worker and waits until it is ready. One thread uses the handle at a time."""

    def __init__(self, fork_server: ForkServerHandle, kind: Command) -> None:
        self._fork_server = fork_server
        self.channel = fork_server.fork(kind)
        try:
            self._process = psutil.Process(self.channel.receive())
            self._memory_at_first = self._memory()
        except DEAD_PROCESS_ERRORS:
            self.channel.close()
            raise
        self.reusable = True

    def cpu_seconds(self) -> float:
        times = self._process.cpu_times()
        return times.user + times.system

    def megabytes_grown(self) -> float:
        return (self._memory() - self._memory_at_first) / 2**20

    def lower_priority(self) -> None:
        self._process.nice(min(19, self._process.nice() + _LOW_PRIORITY))
        self.reusable = False  # only root may raise it again

    def end(self) -> None:
        with suppress(psutil.Error):
            self._process.kill()  # at once, even if the fork server is busy loading
        self._fork_server.reap(self._process.pid)
        self.channel.close()

    def _memory(self) -> int:
        """Mapped files, such as the vectors, are the system's cache and do not count."""
        memory = self._process.memory_info()
        return int(memory.rss - getattr(memory, "shared", 0))
