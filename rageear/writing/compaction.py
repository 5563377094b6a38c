"""Save a draft's graph, and compact it first when that is worth the time."""

from dataclasses import replace
from pathlib import Path

from rageear.store import graph_files
from rageear.writing.draft import Draft

_WORTH_COMPACTING = 50_000
_MOST_SMALL_TABLES = 100
_SLACK_BYTES = 2**22


def write_graph(draft: Draft, target: Path) -> None:
    """Save the draft's graph at ``target``.

    The graph is copied afresh whenever its files have doubled. That limits the disk space that it
    takes, at a constant average cost for each write.
    """
    store, folder = draft.dataset.store, draft.folder
    sizes = graph_files.table_sizes(folder)
    swollen = 0 < 2 * draft.manifest.fresh_bytes < sum(sizes) - _SLACK_BYTES
    if afresh := draft.copy_afresh or swollen:
        folder = folder.with_name("fresh")
        store = graph_files.copy_afresh(store, folder)
    # RocksDB compacts in the background, but a writer seldom lives to see a long one end.
    behind = sum(size < _SLACK_BYTES for size in sizes) > _MOST_SMALL_TABLES
    # Compacting rewrites the whole graph, so it takes a change of a tenth to pay for it.
    changed = len(draft.dataset.changes)
    large = changed > _WORTH_COMPACTING and not draft.dataset.is_larger_than(10 * changed)
    if afresh or behind or large:
        store.flush()
        store.optimize()
    graph_files.checkpoint(store, folder, target)
    size = sum(graph_files.table_sizes(target))
    if afresh or not draft.manifest.fresh_bytes:
        draft.manifest = replace(draft.manifest, fresh_bytes=size)
