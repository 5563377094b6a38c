"""Who read which student's record, and who wrote what: a file of JSON lines for each day."""

import fcntl
import getpass
import json
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from datetime import UTC, datetime, timedelta
from functools import cache, partial
from pathlib import Path
from typing import Literal, NamedTuple

from rageear import settings
from rageear.errors import StoreError

FORGOTTEN = "(forgotten)"

Action = Literal["read", "list", "query", "write"]
"""A ``query`` may have read any record, and its students are only those that it names."""


class Actor(NamedTuple):
    user: str
    role: str


acting: ContextVar[Actor | None] = ContextVar("acting", default=None)
"""The server's caller. Without one, the actor is this process's user."""


class Entry(NamedTuple):
    time: str
    user: str
    role: str
    action: Action
    students: list[str]
    detail: str


_owner_only = partial(os.open, mode=0o600)


class AuditLog:
    """It lies beside a store's versions, since no rollback may change it."""

    def __init__(self, store: Path) -> None:
        self._folder = store / "audit"

    def record(
        self,
        action: Action,
        students: Iterable[str] = (),
        detail: str = "",
        by: Actor | None = None,
    ) -> None:
        """``detail`` must not name a student. Raises :class:`StoreError` if it cannot be kept."""
        if not settings.get("audit_days"):
            return
        time = datetime.now(UTC).isoformat(timespec="seconds")
        user, role = by or acting.get() or Actor(_local_user(), "local")
        file = self._folder / f"{time[:10]}.jsonl"
        with self._locked():
            if not file.exists():
                self.expire()
            with open(file, "ab", opener=_owner_only) as log:
                log.write(_line(Entry(time, user, role, action, sorted(students), detail)))

    def entries(self) -> Iterator[Entry]:
        """The oldest first."""
        self.expire()
        return (entry for file in self._files() for entry in _entries(file))

    def expire(self) -> None:
        """With the log switched off, what it holds stays."""
        if days := settings.get("audit_days"):
            first = (datetime.now(UTC) - timedelta(min(days, 100_000))).date().isoformat()
            for file in self._files():
                if file.stem < first:
                    with suppress(OSError):  # a backup may be read-only
                        file.unlink()

    def forget(self, mark: str, is_known: Callable[[], Callable[[str], bool]]) -> None:
        """Take out the students who are no longer known, unless that was done for this ``mark``."""
        done = self._folder / "forgotten"
        if not self._folder.is_dir() or (done.exists() and done.read_text() == mark):
            return
        knows = cache(is_known())
        with self._locked():
            for file in self._files():
                draft = file.with_suffix(".new")
                with open(draft, "wb", opener=_owner_only) as log:
                    log.writelines(_line(_without(entry, knows)) for entry in _entries(file))
                    log.flush()
                    os.fsync(log.fileno())
                draft.replace(file)
            done.write_text(mark)

    def _files(self) -> list[Path]:
        return sorted(self._folder.glob("*.jsonl"))

    @contextmanager
    def _locked(self) -> Iterator[None]:
        try:
            self._folder.mkdir(0o700, exist_ok=True)
            folder = os.open(self._folder, os.O_RDONLY)
            try:
                fcntl.flock(folder, fcntl.LOCK_EX)
                yield
            finally:
                os.close(folder)
        except OSError as error:
            raise StoreError(
                f"The audit log in {self._folder} cannot be written: {error.strerror}."
            ) from error


def _line(entry: Entry) -> bytes:
    """It opens with its line break, so that a line that was cut short spoils no other."""
    return b"\n" + json.dumps(entry._asdict()).encode()


def _entries(file: Path) -> Iterator[Entry]:
    with file.open("rb") as lines:
        for line in lines:
            with suppress(ValueError, TypeError):
                yield Entry(**json.loads(line))


def _without(entry: Entry, knows: Callable[[str], bool]) -> Entry:
    """A student reads no record but their own, so the user of such an entry goes too."""
    students = [student if knows(student) else FORGOTTEN for student in entry.students]
    is_theirs = entry.role == "student" and FORGOTTEN in students
    return entry._replace(students=students, user=FORGOTTEN if is_theirs else entry.user)


@cache
def _local_user() -> str:
    try:
        return getpass.getuser()
    except OSError:
        return f"uid {os.getuid()}"
