"""The writer's lock, which also makes a store's folder, and unmakes one that is left empty."""

import fcntl
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from rageear.errors import StoreError
from rageear.store.disk import sync

log = logging.getLogger(__name__)

_FILE = "write.lock"


@contextmanager
def write_lock(versions: Path) -> Iterator[None]:
    """Wait to be the only writer of the store whose versions lie in the given folder."""
    while True:
        made = _make(versions)
        with versions.with_name(_FILE).open("a") as lock:
            _wait_for(lock)
            try:
                # The writer before us may have unmade the store, and this lock with it.
                if os.fstat(lock.fileno()).st_nlink and versions.is_dir():
                    with _unmade_if_empty(versions, made):
                        yield
                    return
            finally:
                fcntl.flock(lock, fcntl.LOCK_UN)  # closing is not enough if the process has forked


def _wait_for(lock: IO[str]) -> None:
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        log.info("Waiting for another write to this store to finish…")
        fcntl.flock(lock, fcntl.LOCK_EX)


def _make(versions: Path) -> list[Path]:
    """Make the versions' folder, and return those above it that had to be made, innermost first."""
    if versions.is_dir():
        return []
    root = versions.parent
    # Another first writer may have made it since.
    if root.is_file() or (_entries(root) and not versions.is_dir()):
        raise StoreError(f"{root} holds other files. Name a new or empty folder.")
    made = [folder for folder in versions.parents if not folder.exists()]
    root.mkdir(parents=True, exist_ok=True)
    versions.mkdir(mode=0o700, exist_ok=True)  # student records are for the owner alone
    sync(root)
    sync(root.parent)
    return made


@contextmanager
def _unmade_if_empty(versions: Path, made: list[Path]) -> Iterator[None]:
    """Leave no trace of a first write that publishes nothing, unless its vectors wait there."""
    try:
        yield
    finally:
        with suppress(OSError):  # only empty folders go
            if _entries(versions.parent) == {versions.name}:
                versions.rmdir()
                versions.with_name(_FILE).unlink()
                for folder in made:
                    folder.rmdir()


def _entries(root: Path) -> set[str]:
    return {path.name for path in root.glob("[!.]*")} - {"lost+found", _FILE}
