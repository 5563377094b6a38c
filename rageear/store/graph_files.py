"""Oxigraph's files: a working copy of a version's graph, and a version's graph from that copy."""

import os
import shutil
from contextlib import suppress
from functools import cache
from pathlib import Path

from pyoxigraph import Store

from rageear.errors import StoreError
from rageear.store.disk import link_or_copy

_TABLES = "*.sst"
"""RocksDB never changes these once they are written, so versions share them."""


@cache
def _first_process() -> int:
    """The process that started RocksDB's threads, which a forked child lacks."""
    return os.getpid()


def open_published(folder: Path) -> Store:
    _first_process()
    return Store.read_only(str(folder))


def open_copy(source: Path | None, folder: Path) -> Store:
    """A writable store in ``folder``: empty, or with the published graph at ``source``."""
    if _first_process() != os.getpid():
        raise StoreError(
            "This process was forked after a store had been opened, so a write would wait for "
            'ever. Start it afresh, as the start method "spawn" of multiprocessing does.'
        )
    folder.mkdir()
    for path in source.iterdir() if source else ():
        (link_or_copy if path.match(_TABLES) else shutil.copyfile)(path, folder / path.name)
    return Store(folder)


def copy_afresh(old: Store, folder: Path) -> Store:
    """The only way to be rid of deleted IRIs and literals, which Oxigraph keeps for good."""
    store = Store(folder)
    store.bulk_extend(old)
    for graph in old.named_graphs():
        store.add_graph(graph)
    return store


def table_sizes(folder: Path) -> list[int]:
    sizes = []
    for path in folder.glob(_TABLES):
        with suppress(FileNotFoundError):  # compaction goes on in the background
            sizes.append(path.stat().st_size)
    return sizes


def checkpoint(store: Store, folder: Path, target: Path) -> None:
    """Put the store that is open in ``folder`` at ``target``. Oxigraph cannot be told to close."""
    store.flush()  # a checkpoint silently lacks what was not flushed
    if _has_hard_links(folder):
        store.backup(target)
        return
    # RocksDB's own checkpoint fails here. A copy is whole if no compaction ended during it.
    while True:
        with suppress(FileNotFoundError):
            before = _state(folder)
            target.mkdir()
            for name in before:
                shutil.copyfile(folder / name, target / name)
            if _state(folder) == before:
                return
        if not folder.is_dir():
            raise FileNotFoundError(folder)
        shutil.rmtree(target, ignore_errors=True)


def _state(folder: Path) -> dict[str, int]:
    """The size of each file, LOG and LOCK apart."""
    return {p.name: p.stat().st_size for p in folder.iterdir() if not p.name.startswith("LO")}


def _has_hard_links(folder: Path) -> bool:
    probe = folder.with_name("link-probe")
    try:
        os.link(folder / "CURRENT", probe)
    except OSError:
        return False
    probe.unlink()
    return True
