"""The sign-ins that are live: a file for each in the cache folder, readable by its owner alone.

So they outlast a restart, the servers that share the folder agree on them, and any other server
knows none. A file is named by a digest of the sign-in's id, which only the browser has.
"""

import hashlib
import logging
import os
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from rageear import settings
from rageear.endpoint.refusal import Refusal
from rageear.store.disk import sync

log = logging.getLogger(__name__)

HOURS = 8


def new_id() -> str:
    return secrets.token_urlsafe()


def begin(id: str, holder: str) -> None:
    """``holder`` says who signed in, or with what."""
    with _recording("You are not signed in") as folder:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        for file in folder.iterdir():
            with suppress(FileNotFoundError):  # another request may be sweeping too
                if _has_expired(file):
                    file.unlink()
        with open(_file(id), "x", encoding="utf-8", opener=partial(os.open, mode=0o600)) as record:
            record.write(holder)


def holder(id: str) -> str | None:
    """What :func:`begin` was given, or None if the sign-in is not live."""
    with suppress(OSError):
        if not _has_expired(file := _file(id)):
            return file.read_text(encoding="utf-8")
    return None


def end(id: str) -> None:
    with (
        _recording("A copy of your sign-in would work until it expires") as folder,
        suppress(FileNotFoundError, NotADirectoryError),
    ):
        _file(id).unlink()
        sync(folder)  # or a power cut could bring it back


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


def _file(id: str) -> Path:
    return _folder() / hashlib.sha256(id.encode(errors="replace")).hexdigest()


def _has_expired(file: Path) -> bool:
    return time.time() - file.stat().st_mtime > HOURS * 3600
