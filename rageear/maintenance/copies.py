"""Publish a version that exists already: rollback, backup, restore and read replicas."""

import gc
import logging
import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from rageear.errors import InputError, StoreError
from rageear.store import checksums
from rageear.store.audit_log import AuditLog
from rageear.store.disk import link_or_copy
from rageear.store.versions import (
    MANIFEST,
    DamagedVersion,
    Manifest,
    Role,
    Version,
    Versions,
    is_derived,
)

log = logging.getLogger(__name__)

_PATIENCE_SECONDS = 15


@dataclass(frozen=True)
class Replicated:
    version: int
    copied_bytes: int
    """0 if the replica was up to date."""


def history(versions: Versions) -> list[Manifest]:
    if not (manifests := list(versions.history())):
        versions.current()  # says why there are none
    return [manifest for manifest in manifests if manifest.number >= manifests[0].oldest]


def rollback(versions: Versions, number: int | None) -> Manifest:
    history(versions)
    with versions.writing() as scratch:
        kept, current = history(versions), versions.numbers()[-1]
        earlier = [manifest.number for manifest in kept if manifest.number < current]
        if number is None:
            number = max(earlier, default=current - 1)
        if number not in earlier:
            raise InputError(
                f"{_why_not(number, current, kept[0].oldest, earlier)} Nothing was changed."
            )
        source = versions.open(number)
        manifest = _successor(source.manifest, kept[0], f"rollback to {number}")
        return _publish(source, versions, scratch, manifest, own=source)[0]


def backup(versions: Versions, target: Versions) -> Manifest:
    source = versions.current()
    _check_apart(versions, target)
    if target.numbers():
        raise InputError(f"{target.root} holds a store or a backup. Name a new or empty folder.")
    with target.writing("backup") as scratch:
        return _publish(source, target, scratch, replace(source.manifest, role="backup"))[0]


def restore(backup: Versions, versions: Versions, *, replace_current: bool) -> Manifest:
    if not backup.numbers():
        raise InputError(f"{backup.root} is not a backup. `rageear backup FOLDER` makes one.")
    source = backup.current()
    _check_apart(backup, versions)
    with versions.writing() as scratch:
        latest = next(versions.history(), source.manifest)
        if versions.numbers() and not replace_current:
            raise InputError(
                f"There is a store at {versions.root}. Name a new folder with --store, or add "
                "--replace to make the backup its next version. Nothing was changed."
            )
        if not set(latest.erasures) <= set(source.manifest.erasures):
            raise InputError(
                "A student has been forgotten in this store, and the backup may still hold them. "
                "Restore it to a new folder, and run `rageear forget` there. Nothing was changed."
            )
        summary = f"restore of version {source.manifest.number}, of {source.manifest.created}"
        manifest = _successor(source.manifest, latest, summary)
        return _publish(source, versions, scratch, manifest)[0]


def replicate(versions: Versions, replica: Versions) -> Replicated:
    versions.current()
    _check_apart(versions, replica)
    with replica.writing("replica") as scratch:
        result = _catch_up(versions.current(), replica, scratch)
    clear_audit_log(replica)
    end_forgotten_versions(replica, "replica")
    return result


def clear_audit_log(versions: Versions) -> None:
    """If a student has been forgotten since the last time, take them out of it too."""

    def knowledge() -> Callable[[str], bool]:
        from rageear.maintenance.forget import knowledge_of

        return knowledge_of(versions)

    latest = next(versions.history(), None)
    if latest and latest.erasures:
        AuditLog(versions.root).forget(latest.erasures[-1], knowledge)


def end_forgotten_versions(versions: Versions, role: Role = "primary") -> None:
    """Wait for readers to let go of the versions that hold a forgotten student, and delete them."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    oldest = versions.current().manifest.oldest
    while held := [n for n in versions.numbers()[:-1] if n < oldest]:
        if time.monotonic() > deadline:
            raise StoreError(
                f"The student is gone from {versions.root}, but not yet from the disk: another "
                f"program has version {held[0]} open. Close it, and the next write deletes it."
            )
        gc.collect()  # a version that this process no longer uses may still hold its lock
        with versions.writing(role):  # which prunes
            time.sleep(0.1)


def _catch_up(source: Version, replica: Versions, scratch: Path) -> Replicated:
    latest = next(replica.history(), None)
    if latest and latest.store_id != source.manifest.store_id:
        raise InputError(f"{replica.root} is a replica of another store. Nothing was changed.")
    if latest and (latest.id, latest.number) == (source.manifest.id, replica.numbers()[-1]):
        return Replicated(latest.number, 0)
    own = replica.open(latest.number) if latest else None
    manifest = replace(source.manifest, role="replica")
    if latest and latest.erasures != manifest.erasures:  # a restored source numbers anew
        manifest = replace(manifest, oldest=max(manifest.oldest, replica.numbers()[-1] + 1))
    manifest, copied = _publish(source, replica, scratch, manifest, own=own)
    return Replicated(manifest.number, copied)


def _publish(
    source: Version, target: Versions, scratch: Path, manifest: Manifest, own: Version | None = None
) -> tuple[Manifest, int]:
    """Publish ``source``'s files in ``target``, and say how many bytes had to be copied.

    They are linked only to ``own``, a version of ``target``: a copy that shared files with its
    source would share their damage.
    """
    recorded, folder = checksums.load(source.folder), scratch / "version"
    at_hand = {v: own.folder / k for k, v in checksums.load(own.folder).items()} if own else {}
    copied, intact = 0, set()
    for name in checksums.files(source.folder):
        path, checksum = folder / name, recorded.get(name, "")
        path.parent.mkdir(parents=True, exist_ok=True)
        twin = at_hand.get(checksum) if checksum and name != MANIFEST else None
        if twin and checksums.is_intact(twin, checksum):
            link_or_copy(twin, path)
            intact.add(name)
        else:
            copied += shutil.copyfile(source.folder / name, path).stat().st_size
            if checksums.is_intact(path, checksum):
                intact.add(name)
    if damaged := sorted(recorded.keys() - intact) if recorded else [checksums.FILE]:
        message = f"{source.folder / damaged[0]} is damaged or missing."
        # A damaged index must not bar the only way back to a sound graph.
        if manifest.role != "primary" or not all(map(is_derived, damaged)):
            raise DamagedVersion(f"{message} `rageear check` says more. Nothing was changed.")
        log.warning("%s Run `rageear check --repair`.", message)
    return target.publish(folder, manifest, recorded), copied


def _successor(manifest: Manifest, latest: Manifest, summary: str) -> Manifest:
    """``manifest``'s content, as the version that follows ``latest``."""
    return replace(
        manifest,
        role="primary",
        summary=summary,
        added=0,
        removed=0,
        store_id=latest.store_id,
        oldest=latest.oldest,
    )


def _why_not(number: int, current: int, oldest: int, earlier: list[int]) -> str:
    if number == current:
        return f"Version {number} is the current one."
    if 0 < number < oldest:
        return f"Version {number} holds a student who has been forgotten since."
    if not earlier:
        return "The store keeps no earlier version."
    return f"There is no version {number}. The store keeps {', '.join(map(str, earlier))}."


def _check_apart(one: Versions, other: Versions) -> None:
    first, second = one.root.resolve(), other.root.resolve()
    if first.is_relative_to(second) or second.is_relative_to(first):
        raise InputError(f"{one.root} and {other.root} must not lie in one another.")
