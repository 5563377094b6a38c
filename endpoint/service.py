"""What the server's threads share: the store's current version, and the workers."""

import threading
from itertools import count
from pathlib import Path

from rageear.endpoint.background import Background
from rageear.endpoint.workers.pool import Pool
from rageear.store.audit_log import AuditLog
from rageear.store.versions import Manifest, Version, Versions

_TIDY_SECONDS = 0.5
_TICKS_AN_HOUR = int(3600 / _TIDY_SECONDS)


class Service:
    def __init__(self, store: Path, workers: int) -> None:
        self._versions = Versions(store)
        self._version: Version | None = self._versions.current()
        self.pool = Pool(self._versions.root, workers)
        self.audit_log = AuditLog(self._versions.root)
        self.background = Background()
        self._closed = threading.Event()
        threading.Thread(target=self._tidy, name="rageear-tidy", daemon=True).start()

    def manifest(self) -> Manifest:
        version = self._version
        if version is None or not self._versions.is_current(version):
            version = self._version = self._versions.current()
        return version.manifest

    def base_iri(self) -> str:
        """It seldom changes, so this may be half a second old and costs nothing."""
        version = self._version
        return (version.manifest if version else self.manifest()).base_iri

    def close(self) -> None:
        self._closed.set()
        self._version = None
        self.background.close()
        self.pool.close()

    def _tidy(self) -> None:
        for tick in count():
            if self._closed.wait(_TIDY_SECONDS):
                return
            if tick % _TICKS_AN_HOUR == 0:
                self.audit_log.expire()
            self._version = None  # an idle server must not keep a version from being pruned
            self.pool.end_spares()
