"""The store's folder: numbered, immutable versions, and the locks that guard them.

The highest-numbered folder under ``versions/`` is the current one, so a single rename publishes.
"""

import fcntl
import json
import logging
import os
import shutil
import uuid
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from rageear import settings
from rageear.errors import AccessError, StoreError
from rageear.store import checksums
from rageear.store.audit_log import AuditLog
from rageear.store.checksums import Checksums
from rageear.store.disk import sync
from rageear.store.lock import write_lock

log = logging.getLogger(__name__)

FORMAT = 3
MANIFEST = "manifest.json"
GO_BACK = "Go back with `rageear rollback`, or restore a backup."

Role = Literal["primary", "replica", "backup"]


class DamagedVersion(StoreError):
    """A version cannot be read, though others may be."""


@dataclass(frozen=True)
class Manifest:
    """What a version says of itself."""

    format: int = FORMAT
    number: int = 0
    id: str = ""
    """Unique among all versions of all stores."""
    store_id: str = ""
    """Shared by a store's versions, replicas and backups."""
    role: Role = "primary"
    created: str = ""
    summary: str = ""
    added: int = 0
    removed: int = 0
    """Asserted triples, against the version before."""
    base_iri: str = settings.DEFAULT_BASE_IRI
    model: str | None = None
    revision: str | None = None
    """The model's commit on the hub. None for a folder, and until an older store embeds again."""
    model_was_chosen: bool = False
    """False if RAGEAR picked the model by the courses' languages."""
    fingerprint: list[float] = field(default_factory=list, repr=False)
    schema_digest: str = ""
    demo: bool = False
    has_own_data: bool = False
    """Whether a store with the demo has had other files imported."""
    oldest: int = 0
    """Earlier versions hold a student who has been forgotten, and are never kept."""
    erasures: list[str] = field(default_factory=list)
    """A random mark for each time that a student was forgotten. A copy that lacks one has them."""
    marked_sources: list[str] = field(default_factory=list)
    """Hashed names of the sources that may still describe a forgotten student in RDF."""
    fresh_bytes: int = 0
    """The size of the graph when it last held no trace of deleted terms."""
    counts: dict[str, int] = field(default_factory=dict)

    @classmethod
    def load(cls, folder: Path) -> Manifest:
        try:
            fields = json.loads((folder / MANIFEST).read_bytes())
            if fields["format"] > FORMAT:
                raise StoreError(
                    f"The store at {folder.parent.parent} has format {fields['format']}, and this "
                    f"release reads up to format {FORMAT}. Upgrade rageear. Nothing was changed."
                )
            if fields.get("oldest") and "erasures" not in fields:  # formats 1 and 2
                fields["erasures"] = [f"{fields['store_id']}:{fields['oldest']}"]
            return cls(**fields)
        except (OSError, ValueError, TypeError, KeyError) as error:
            raise DamagedVersion(f"{folder / MANIFEST} is damaged ({error}). {GO_BACK}") from error


class Version:
    """A published version, which pruning leaves alone for as long as this object lives."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.store = folder.parents[1]
        lock = os.open(folder / MANIFEST, os.O_RDONLY)
        weakref.finalize(self, os.close, lock)
        fcntl.flock(lock, fcntl.LOCK_SH)
        folder.stat()  # raises if it was pruned while we waited for the lock
        self.identity = os.fstat(lock)
        self.manifest = Manifest.load(folder)

    def keep_for(self, user: object) -> None:
        """Keep the version for as long as ``user`` lives, too."""
        weakref.finalize(user, id, self)  # which holds on to its arguments


class Versions:
    """The versions of the store at ``root``."""

    def __init__(self, root: Path) -> None:
        self.root = root.absolute()
        self._folder = self.root / "versions"
        self._scratch = self.root / "scratch"
        self._pruned = self.root / "pruned"

    def numbers(self) -> list[int]:
        try:
            return sorted(int(name) for name in os.listdir(self._folder) if name.isdecimal())  # noqa: PTH208
        except FileNotFoundError, NotADirectoryError:
            return []

    def open(self, number: int) -> Version:
        """Raises :class:`FileNotFoundError` if there is no such version."""
        return Version(self._path(number))

    def is_current(self, version: Version) -> bool:
        """False also if the store has been replaced by another with as many versions."""
        try:
            # Every read asks this, and pathlib would take longer than the system calls.
            latest = os.stat(f"{self._folder}/{self.numbers()[-1]:08}/{MANIFEST}")  # noqa: PTH116
            return os.path.samestat(latest, version.identity)
        except IndexError, OSError:
            return False

    def current(self) -> Version:
        while numbers := self.numbers():
            try:
                return self.open(numbers[-1])
            except FileNotFoundError as error:
                if self.numbers() == numbers:
                    raise DamagedVersion(f"{error.filename} is missing. {GO_BACK}") from None
        raise StoreError(
            f"There is no store at {self.root}. Make one with `rageear import FOLDER` or "
            "`rageear demo`, or name another with --store."
        )

    def history(self) -> Iterator[Manifest]:
        """The manifests that can be read, newest first."""
        for number in reversed(self.numbers()):
            with suppress(DamagedVersion):  # or pruned just now
                yield Manifest.load(self._path(number))

    @contextmanager
    def writing(self, role: Role = "primary") -> Iterator[Path]:
        """Wait for the writer's lock, and lend an empty scratch folder beside the versions."""
        keep = max(1, settings.get("keep_versions")) if role == "primary" else 1
        self._admit(role)  # before anything is touched
        try:
            with write_lock(self._folder):
                self._admit(role)
                self._tidy(keep)  # after a writer that was killed, and to make room
                # A new name each time: a traceback may still hold an earlier draft's graph open.
                scratch = self._scratch / uuid.uuid4().hex
                self._scratch.mkdir(mode=0o700, exist_ok=True)
                scratch.mkdir()
                try:
                    yield scratch
                finally:
                    self._tidy(keep)
        except OSError as error:
            raise StoreError(
                f"The store at {self.root} cannot be written: {error}. Nothing was changed."
            ) from error

    def publish(
        self, draft: Path, manifest: Manifest, known: Checksums, students: Iterable[str] = ()
    ) -> Manifest:
        """Make ``draft`` the current version, durably. Call it while :meth:`writing`.

        ``known`` has the checksums of the files that ``draft`` takes over from another version.
        ``students`` are those whose records it changes, for the audit log.
        """
        number = max(max(self.numbers(), default=0) + 1, manifest.number)
        manifest = replace(manifest, format=FORMAT, number=number)
        if manifest.role == "primary":  # a copy keeps the identity of what it copies
            manifest = replace(
                manifest,
                id=uuid.uuid4().hex,
                store_id=manifest.store_id or uuid.uuid4().hex,
                created=datetime.now(UTC).isoformat(timespec="seconds"),
            )
        (draft / MANIFEST).write_text(json.dumps(vars(manifest)), encoding="utf-8")
        checksums.save(draft, {name: known[name] for name in known.keys() - {MANIFEST}})
        for path in [*draft.rglob("*"), draft]:
            on_disk = path.relative_to(draft).as_posix() in known and path.stat().st_nlink > 1
            if not on_disk:
                sync(path)
        draft.rename(self._path(number))
        try:
            sync(self._folder)
        except OSError as error:
            raise StoreError(
                f"Version {number} is published, but may not survive a power cut: {error}"
            ) from error
        if manifest.role == "primary":
            detail = f"{manifest.summary}: version {number}"
            if manifest.added or manifest.removed:  # a rollback counts no triples
                detail += f", +{manifest.added} -{manifest.removed}"
            try:
                AuditLog(self.root).record("write", students, detail)
            except StoreError as error:
                log.warning("%s Version %d is published all the same.", error, number)
        return manifest

    def _admit(self, role: Role) -> None:
        """Refuse a store of a newer format, and a write that would make a copy diverge."""
        latest = next(self.history(), None)
        if latest and latest.role != role:
            advice = {
                "primary": "Name a new or empty folder.",
                "replica": "Write to the store that it copies, then run `rageear replicate`.",
                "backup": "`rageear restore` makes a store of it.",
            }[latest.role]
            kind = "store of its own" if latest.role == "primary" else f"read-only {latest.role}"
            raise AccessError(
                f"The folder {self.root.name} is a {kind}. {advice} Nothing was changed."
            )

    def _tidy(self, keep: int) -> None:
        """Delete drafts, and versions that are neither kept nor open. This never fails a write."""
        for leftover in (self._scratch, self._pruned):
            shutil.rmtree(leftover, ignore_errors=True)
        numbers, latest = self.numbers(), next(self.history(), Manifest())
        doomed = {*numbers[:-keep], *(n for n in numbers[:-1] if n < latest.oldest)}
        # If the newest manifest is damaged, the one before it is the way back.
        for number in sorted(doomed - {latest.number}):
            try:
                self._delete(number)
            except BlockingIOError:
                continue  # a reader has it open
            except OSError as error:
                log.warning("Version %d could not be deleted: %s", number, error)

    def _delete(self, number: int) -> None:
        with (self._path(number) / MANIFEST).open("ab") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            self._path(number).rename(self._pruned)  # nobody sees half a version
        shutil.rmtree(self._pruned)

    def _path(self, number: int) -> Path:
        return self._folder / f"{number:08}"


def is_derived(file: str) -> bool:
    """Whether a file of a version can be made again from the others."""
    return file.startswith("index/") or file == checksums.FILE
