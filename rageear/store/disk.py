"""Make files durable, and share them between versions."""

import errno
import fcntl
import os
import shutil
from pathlib import Path

_UNSUPPORTED = {errno.ENOTSUP, errno.EOPNOTSUPP, errno.ENOTTY, errno.EINVAL}
"""What file systems without a full sync answer, network shares among them."""


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        if not _sync_fully(descriptor):
            os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _sync_fully(descriptor: int) -> bool:
    """On macOS, fsync leaves the data in the drive's own cache."""
    if not hasattr(fcntl, "F_FULLFSYNC"):
        return False
    try:
        fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
    except OSError as error:
        if error.errno in _UNSUPPORTED:
            return False
        raise
    return True


def link_or_copy(source: str | Path, target: str | Path) -> None:
    """Share an immutable file between versions, or copy it where there are no hard links."""
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)


def link_tree(source: Path, target: Path) -> None:
    shutil.copytree(source, target, copy_function=link_or_copy)
