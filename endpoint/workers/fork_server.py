"""The fork server: a process that forks the workers, so they share one copy of the HNSW graphs.

It stays single-threaded, and so safe to fork, by never opening Oxigraph or a model's session.
It reaps a worker only when told to, so the server can never signal a reused process id.
"""

import gc
import os
import signal
import socket
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import rageear.endpoint.app  # noqa: F401  (so that each worker need not import its jobs)
from rageear import settings
from rageear.api import University
from rageear.endpoint.workers.messages import COMMAND, Channel, Command
from rageear.endpoint.workers.worker import Worker
from rageear.errors import RageearError
from rageear.retrieval.candidates import CandidateIndex
from rageear.retrieval.hnsw import HnswGraph
from rageear.snapshot import Snapshot
from rageear.store.versions import Versions


class ForkServer:
    def __init__(self, store: Path, commands: socket.socket) -> None:
        self._store = store
        self._commands = commands
        self._children: set[int] = set()
        self._version = ""
        self._graphs: dict[str, HnswGraph | None] = {}

    def run(self) -> None:
        """Run the server's commands. All workers are ended when this returns or raises."""
        try:
            while True:
                message, descriptors, *_ = socket.recv_fds(self._commands, COMMAND.size, 1)
                if not message:
                    return
                command, pid = COMMAND.unpack(message)
                if command == Command.END:
                    self._end(pid)
                else:
                    with socket.socket(fileno=descriptors[0]) as channel:
                        self._fork(channel, Command(command))
        finally:
            for pid in list(self._children):
                self._end(pid)

    def _end(self, pid: int) -> None:
        self._children.remove(pid)
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)

    def _fork(self, channel: socket.socket, kind: Command) -> None:
        with suppress(RageearError):  # the worker meets the same fault, and can report it
            self._load()
        if pid := os.fork():
            self._children.add(pid)
        else:
            self._work(Channel(channel), kind)

    def _load(self) -> None:
        snapshot = Snapshot(Versions(self._store).current())
        if snapshot.manifest.id == self._version:
            return
        self._version = snapshot.manifest.id
        indexes = _candidate_indexes(snapshot)
        self._graphs = {name: self._graphs.get(name) for name in indexes}
        gc.collect()  # graphs that the store no longer has go before the new ones come
        self._graphs = {name: index.hnsw for name, index in indexes.items()}
        if snapshot.manifest.model:
            snapshot.encoder()  # its tokenizer; the session opens with the first question

    def _work(self, channel: Channel, kind: Command) -> NoReturn:
        try:
            self._commands.close()
            gc.freeze()  # a collection would copy every page that is shared
            if kind is Command.ONE_THREAD_READER:
                os.environ[settings.variable("threads")] = "1"
            worker = Worker(University(self._store), self._shares_graphs)
            worker.serve(channel, warm_up=kind is not Command.WRITER)
        except ConnectionError, EOFError:
            pass  # the server has gone
        except BaseException as error:
            traceback.print_tb(error.__traceback__)
        finally:
            os._exit(0)

    def _shares_graphs(self, snapshot: Snapshot) -> bool:
        with suppress(RageearError):  # a damaged index must not stop plain SPARQL
            return (
                snapshot.manifest.id == self._version
                or _candidate_indexes(snapshot).keys() == self._graphs.keys()
            )
        return True


def _candidate_indexes(snapshot: Snapshot) -> dict[str, CandidateIndex]:
    segments = snapshot.index.segments
    return {each.folder.name: each.candidate_index for each in segments if each.candidate_index}


if __name__ == "__main__":
    # Ctrl-C and a service manager signal the whole group. The server alone decides when to stop.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    ForkServer(Path(sys.argv[1]), socket.socket(fileno=int(sys.argv[2]))).run()
