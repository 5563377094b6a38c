"""The store's folder: numbered, immutable versions, and the locks that guard them.

The highest-numbered folder under ``versions/`` is the current one, so a single rename publishes.
"""

from __future__ import annotations

import fcntl
import json
import logging
import os
import shutil
import uuid
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

from rageear import settings
from rageear.errors import StoreError

log = logging.getLogger(__name__)

FORMAT = 1
MANIFEST = "manifest.json"


@dataclass(frozen=True)
class Manifest:
    """What a version says of itself."""

    format: int = FORMAT
    number: int = 0
    id: str = ""
    """Unique among all versions of all stores."""
    created: str = ""
    summary: str = ""
    base_iri: str = settings.DEFAULT_BASE_IRI
    model: str | None = None
    model_was_chosen: bool = False
    """False if RAGEAR picked the model by the courses' languages."""
    fingerprint: list[float] = field(default_factory=list, repr=False)
    schema_digest: str = ""
    demo: bool = False
    oldest: int = 0
    """Earlier versions hold a student who has been forgotten, and are never kept."""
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
            return cls(**fields)
        except (OSError, ValueError, TypeError, KeyError) as error:
            raise StoreError(f"{folder / MANIFEST} is damaged: {error}") from error


class Version:
    """A published version, which pruning leaves alone for as long as this object lives."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        lock = os.open(folder / MANIFEST, os.O_RDONLY)
        weakref.finalize(self, os.close, lock)
        fcntl.flock(lock, fcntl.LOCK_SH)
        folder.stat()  # raises if it was pruned while we waited for the lock
        self.identity = os.fstat(lock)
        self.manifest = Manifest.load(folder)


class Versions:
    """The versions of the store at ``root``."""

    def __init__(self, root: Path) -> None:
        self.root = root.absolute()
        self._folder = self.root / "versions"
        self._scratch = self.root / "scratch"

    def numbers(self) -> list[int]:
        try:
            return sorted(int(name) for name in os.listdir(self._folder) if name.isdecimal())  # noqa: PTH208
        except (FileNotFoundError, NotADirectoryError):
            return []

    def open(self, number: int) -> Version:
        """Raises :class:`FileNotFoundError` if there is no such version."""
        return Version(self._path(number))

    def is_current(self, version: Version) -> bool:
        """False also if the store has been replaced by another with as many versions."""
        try:
            latest = self._path(self.numbers()[-1]) / MANIFEST
            return os.path.samestat(latest.stat(), version.identity)
        except (IndexError, OSError):
            return False

    def current(self) -> Version:
        while numbers := self.numbers():
            try:
                return self.open(numbers[-1])
            except FileNotFoundError as error:
                if self.numbers() == numbers:
                    raise StoreError(
                        f"The store is damaged: {error.filename} is missing."
                    ) from None
        raise StoreError(
            f"There is no store at {self.root}. Make one with `rageear import FOLDER` or "
            "`rageear demo`, or name another with --store."
        )

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """Wait for the writer's lock, and lend an empty scratch folder beside the versions."""
        self._create()
        with (self.root / "write.lock").open("a") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                log.info("Waiting for another write to this store to finish…")
                fcntl.flock(lock, fcntl.LOCK_EX)
            shutil.rmtree(self._scratch, ignore_errors=True)  # left by a writer that was killed
            self._scratch.mkdir(mode=0o700)
            try:
                yield self._scratch
            finally:
                shutil.rmtree(self._scratch, ignore_errors=True)

    def publish(self, draft: Path, manifest: Manifest) -> Manifest:
        """Make ``draft`` the current version, durably. Call it while :meth:`writing`."""
        manifest = replace(
            manifest,
            format=FORMAT,
            number=max(self.numbers(), default=0) + 1,
            id=uuid.uuid4().hex,
            created=datetime.now(UTC).isoformat(timespec="seconds"),
        )
        (draft / MANIFEST).write_text(json.dumps(asdict(manifest)), encoding="utf-8")
        for path in [*draft.rglob("*"), draft]:
            sync(path)
        draft.rename(self._path(manifest.number))
        sync(self._folder)
        self.prune(keep=max(1, settings.get("keep_versions")), oldest=manifest.oldest)
        return manifest

    def prune(self, *, keep: int, oldest: int = 0) -> list[int]:
        """Keep the last ``keep`` versions, from ``oldest`` on; return others that readers hold."""
        held, numbers = [], self.numbers()
        for number in sorted({*numbers[:-keep], *(n for n in numbers[:-1] if n < oldest)}):
            with (self._path(number) / MANIFEST).open("ab") as lock:
                try:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    held.append(number)
                else:
                    self._path(number).rename(self._scratch / f"pruned-{number}")
        return held

    def _path(self, number: int) -> Path:
        return self._folder / f"{number:08}"

    def _create(self) -> None:
        if self._folder.is_dir():
            return
        if self.root.is_file() or any(
            path != self._folder and path.name != "lost+found" for path in self.root.glob("[!.]*")
        ):
            raise StoreError(f"{self.root} holds other files. Give --store a new or empty folder.")
        self.root.mkdir(parents=True, exist_ok=True)
        self._folder.mkdir(mode=0o700, exist_ok=True)  # student records are for the owner alone
        sync(self.root)
        sync(self.root.parent)


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def link_or_copy(source: str | Path, target: str | Path) -> None:
    """Share an immutable file between versions, or copy it where there are no hard links."""
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)


def link_tree(source: Path, target: Path) -> None:
    shutil.copytree(source, target, copy_function=link_or_copy)
