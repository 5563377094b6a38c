"""What each file of a version held when it was first published.

There is a digest for each block, so that one bad sector in a file of vectors costs only its rows.
"""

import filecmp
import hashlib
import json
from collections.abc import Iterator
from pathlib import Path

FILE = "checksums.json"
BLOCK = 2**20
_WIDTH = 16

Checksums = dict[str, str]
"""For each path within a version, the digests of its blocks, end to end."""


def of_file(path: Path) -> str:
    return "".join(_digests(path))


def load(version: Path) -> Checksums:
    """Empty if the record itself is lost."""
    try:
        recorded = json.loads((version / FILE).read_bytes())
    except OSError, ValueError:
        return {}
    return recorded if isinstance(recorded, dict) else {}


def save(version: Path, known: Checksums) -> None:
    """Record every file. What is ``known`` is not read again, so damage never becomes the truth."""
    new = {name: of_file(version / name) for name in files(version) if name not in known}
    (version / FILE).write_text(json.dumps(known | new), encoding="utf-8")


def files(version: Path) -> list[str]:
    paths = (path for path in version.rglob("*") if path.is_file())
    return sorted({path.relative_to(version).as_posix() for path in paths} - {FILE})


def is_intact(path: Path, checksum: str) -> bool:
    try:
        return of_file(path) == checksum
    except OSError:
        return False


def damaged(version: Path) -> list[str]:
    """The files that are missing, or no longer what they were."""
    if not (recorded := load(version)):
        return [FILE]
    return sorted(name for name in recorded if not is_intact(version / name, recorded[name]))


def intact_blocks(path: Path, checksum: str) -> list[bool]:
    """For each block that the file still has, whether it is what it was."""
    return [
        digest == checksum[number * _WIDTH : (number + 1) * _WIDTH]
        for number, digest in enumerate(_digests(path))
    ]


def same(one: Path, other: Path) -> bool:
    """Whether one file is a link to the other or a copy of it."""
    try:
        return one.samefile(other) or filecmp.cmp(one, other, shallow=False)
    except FileNotFoundError:
        return False


def _digests(path: Path) -> Iterator[str]:
    with path.open("rb") as file:
        while block := file.read(BLOCK):
            yield hashlib.sha256(block).hexdigest()[:_WIDTH]
