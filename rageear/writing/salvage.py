"""The vectors that a rebuilt index can take from the kept versions, however damaged these are."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rageear.errors import StoreError
from rageear.rdf.vocabulary import node_named
from rageear.retrieval.arrays import TextKeys
from rageear.retrieval.build import chunk_texts, course_text
from rageear.retrieval.embedder import Known
from rageear.retrieval.index import Layout
from rageear.retrieval.segment import text_keys
from rageear.snapshot import Snapshot
from rageear.store import checksums
from rageear.store.versions import Versions

_HEADER = 128
"""NumPy pads an array's header to this length. Rows are found without it, in case it is damaged."""


def intact_vectors(versions: Versions, fingerprint: Sequence[float]) -> list[Known]:
    """Call it while writing, so that no version is pruned meanwhile."""
    known: list[Known] = []
    seen: set[tuple[int, int]] = set()
    for manifest in versions.history():
        if not fingerprint or manifest.fingerprint != fingerprint:
            continue
        snapshot = Snapshot(versions.open(manifest.number))
        recorded = checksums.load(folder := snapshot.version.folder)
        for path in [*folder.glob("index/*/vectors.npy"), folder / "index/course-vectors.npy"]:
            with suppress(OSError, ValueError, EOFError, StoreError):
                status = path.stat()
                if (file := (status.st_dev, status.st_ino)) not in seen:
                    known += _runs(snapshot, path, recorded)
                    seen.add(file)
    return known


def _runs(snapshot: Snapshot, path: Path, recorded: checksums.Checksums) -> Iterator[Known]:
    """The stretches of rows that lie wholly in intact blocks."""
    dimensions, size = len(snapshot.manifest.fingerprint), path.stat().st_size
    width = 4 * dimensions
    if (count := (size - _HEADER) // width) <= 0:
        return
    vectors = np.asarray(np.memmap(path, "<f4", "r", _HEADER, (count, dimensions)))
    keys = _keys(snapshot, path, recorded)
    good: NDArray[np.bool_] = np.arange(count) < len(keys)
    if checksum := recorded.get(path.relative_to(snapshot.version.folder).as_posix()):
        for block, intact in enumerate(checksums.intact_blocks(path, checksum)):
            if not intact:
                first = block * checksums.BLOCK - _HEADER
                good[max(first // width, 0) : math.ceil((first + checksums.BLOCK) / width)] = False
    for start, stop in np.flatnonzero(np.diff(good, prepend=False, append=False)).reshape(-1, 2):
        yield keys[start:stop], vectors[start:stop]


def _keys(snapshot: Snapshot, vectors: Path, recorded: checksums.Checksums) -> TextKeys:
    """The key of each row: from its file or, if that is lost, from the layout and the graph."""
    folder = snapshot.version.folder

    def is_intact(path: Path) -> bool:
        checksum = recorded.get(path.relative_to(folder).as_posix())
        return checksums.is_intact(path, checksum) if checksum else path.exists()

    if is_intact(path := vectors.with_name(vectors.name.replace("vectors", "keys"))):
        return np.asarray(np.load(path))
    if not is_intact(folder / "index/layout.json"):
        return text_keys([])
    layout, dataset = Layout.load(folder / "index"), snapshot.dataset
    if vectors.parent.name not in layout.segments:
        return text_keys([course_text(dataset, node_named(name)) for name in layout.courses])
    number, texts = layout.segments.index(vectors.parent.name), list[str]()
    for lesson, (segment, start, _) in layout.lessons.items():
        if segment == number:
            texts += [""] * (start - len(texts))  # dead rows; no chunk's text is empty
            texts += chunk_texts(dataset, node_named(lesson)).values()
    return text_keys(texts)
