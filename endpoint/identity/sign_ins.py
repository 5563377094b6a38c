"""The sign-ins that are live: a file for each in the cache folder, readable by its owner alone.

So they outlast a restart, the servers that share the folder agree on them, and any other server
knows none. A file is named by a digest of the sign-in's cookie, which only the browser has.
"""

import hashlib
import logging
import math
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from rageear import settings
from rageear.endpoint.refusal import Refusal
from rageear.store.disk import sync

log = logging.getLogger(__name__)

_SWEEP_SECONDS = 60
_last_sweep = -math.inf


def begin(cookie: str, proof: str) -> None:
    with _recording("You are not signed in") as folder:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        _sweep(folder)
        with open(
            _file(cookie), "x", encoding="utf-8", opener=partial(os.open, mode=0o600)
        ) as record:
            record.write(proof)


def proof(cookie: str) -> str | None:
    """What :func:`begin` was given, or None if the sign-in is not live."""
    with suppress(OSError):
        if not _has_expired(file := _file(cookie)):
            return file.read_text(encoding="utf-8")
    return None


def end(cookie: str) -> None:
    with (
        _recording("A copy of your sign-in would work until it expires") as folder,
        suppress(FileNotFoundError, NotADirectoryError),
    ):
        _file(cookie).unlink()
        sync(folder)  # or a power cut could bring it back


def _sweep(folder: Path) -> None:
    """Not at every sign-in, since a university has thousands."""
    global _last_sweep
    if time.monotonic() - _last_sweep > _SWEEP_SECONDS:
        _last_sweep = time.monotonic()
        for file in folder.iterdir():
            with suppress(FileNotFoundError):  # another server may be sweeping too
                if _has_expired(file):
                    file.unlink()


@contextmanager
def _recording(consequence: str) -> Iterator[Path]:
    try:
        yield _folder()
    except OSError as error:
        cache = settings.variable("cache")
        log.error("Sign-ins cannot be written to %s (%s): %s", _folder(), cache, error.strerror)
        raise Refusal(
            503,
            f"{consequence}, because this server cannot write to its cache folder ({cache}). "
            "The server's log says why.",
        ) from None


def _folder() -> Path:
    return settings.cache_folder() / "sign-ins"


def _file(cookie: str) -> Path:
    return _folder() / hashlib.sha256(cookie.encode(errors="replace")).hexdigest()


def _has_expired(file: Path) -> bool:
    return time.time() - file.stat().st_mtime > settings.get("sign_in_hours") * 3600
