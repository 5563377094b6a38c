"""Run a WSGI app on waitress.

It reads each request whole before a thread is spent on it, so slow clients hold nothing up, and it
needs no proxy in front. One process is enough, since the work is done in the workers.
"""

import logging
import resource
import signal
import socket
from collections.abc import Callable
from typing import Any
from wsgiref.types import WSGIApplication

from waitress import wasyncore
from waitress.channel import HTTPChannel
from waitress.server import create_server

from rageear import settings
from rageear.endpoint.workers.pool import MOST_WAITING
from rageear.errors import InputError

_CONNECTIONS = 900
_OPEN_FILES = 4 * _CONNECTIONS
"""A connection may hold a file for a long request, and another for a long answer."""
_SECONDS_TO_STOP = 0.1


class _Channel(HTTPChannel):
    def handle_write(self) -> None:
        # Waitress's own loop spins for as long as the thread that is sending holds this lock.
        with self.outbuf_lock:
            super().handle_write()


def serve_wsgi(
    app: WSGIApplication,
    *,
    host: str = "127.0.0.1",
    port: int = settings.DEFAULT_PORT,
    on_ready: Callable[[str], object] = print,
) -> None:
    """Serve until SIGINT or SIGTERM. Port 0 takes a free one; ``on_ready`` is given the URL."""
    family, name = (socket.AF_INET6, f"[{host}]") if ":" in host else (socket.AF_INET, host)
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}") from None
    _allow_open_files()
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    largest = max(settings.get("max_write_megabytes") * 2**10, settings.get("max_body_kilobytes"))
    channels: dict[int, Any] = {}
    server: Any = create_server(
        app,
        map=channels,
        sockets=[listener],
        ident="RAGEAR",
        threads=3 * MOST_WAITING,
        connection_limit=_CONNECTIONS,
        channel_timeout=30,
        cleanup_interval=5,
        asyncore_use_poll=True,
        max_request_body_size=largest * 2**10 + 1,
        channel_request_lookahead=1,  # lets a route see that its caller has gone
        clear_untrusted_proxy_headers=False,  # the app judges them
        log_socket_errors=False,
    )
    server.channel_class = _Channel
    # The handler only takes a note. One that raised might leave a lock of waitress's held for ever.
    received: list[int] = []
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda number, _: received.append(number))
    try:
        on_ready(f"http://{name}:{listener.getsockname()[1]}/")
        while not received:
            wasyncore.loop(_SECONDS_TO_STOP, use_poll=True, map=channels, count=1)
    finally:
        server.task_dispatcher.shutdown()
        server.close()


def _allow_open_files() -> None:
    """A process starts with a limit of 1,024 under systemd, and of 256 on macOS."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(_OPEN_FILES, hard)
    if 0 < soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
