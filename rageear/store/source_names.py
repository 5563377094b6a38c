"""The names of the sources. Claims hold a source's id, so that a new name rewrites none of them."""

from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from rageear.store.portable import NOTHING, digest

_UNNAMED = "unnamed-"


def is_path_digest(key: str) -> bool:
    """Whether a source's id dates from format 1 or 2. Later ones are small numbers."""
    return len(key) == len(NOTHING)


class SourceNames:
    """Several ids may have one name: that is how sources are merged."""

    def __init__(self, names: dict[str, str], changed: dict[str, str]) -> None:
        self.names = names
        self.changed = changed
        """For each name, when its claims last changed."""
        self._ids = {name: key for key, name in names.items()}
        self._paths: dict[str, str] = {}

    def expect(self, path: str | Path, name: str) -> None:
        """Formats 1 and 2 knew a source only by a digest of its path. That one is now ``name``."""
        self._paths[digest(bytes(Path(path).resolve()))] = name

    def name(self, key: str) -> str:
        if key not in self.names and key in self._paths:
            self.names[key] = self._paths[key]
        return self.names.get(key) or _UNNAMED + key

    def key(self, name: str) -> str:
        if name not in self._ids:
            key = name.removeprefix(_UNNAMED)
            if key == name or key in self.names:
                key = next(str(n) for n in count(len(self.names)) if str(n) not in self.names)
                self.names[key] = name
            self._ids[name] = key
        return self._ids[name]

    def touch(self, name: str) -> None:
        self.changed[name] = datetime.now(UTC).isoformat(timespec="seconds")

    def rename(self, old: str, new: str) -> None:
        self.names.setdefault(self.key(old), old)
        self.names = {key: new if name == old else name for key, name in self.names.items()}
        if times := [self.changed.pop(name) for name in {old, new} & self.changed.keys()]:
            self.changed[new] = max(times)
        self._ids = {name: key for key, name in self.names.items()}

    def keep_only(self, names: set[str]) -> None:
        self.names = {key: name for key, name in self.names.items() if name in names}
        self.changed = {name: time for name, time in self.changed.items() if name in names}
        self._ids = {name: key for key, name in self.names.items()}
