"""The step of a write that makes a new index. It is imported only by a write that needs one."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from rageear.retrieval.arrays import Vectors
from rageear.retrieval.build import build_index
from rageear.retrieval.embedder import Embedder, Known
from rageear.retrieval.index import Index
from rageear.retrieval.touched import Touched
from rageear.store.versions import Versions
from rageear.writing.draft import Draft
from rageear.writing.salvage import intact_vectors


@contextmanager
def new_index(versions: Versions, draft: Draft, touched: Touched, folder: Path) -> Iterator[int]:
    """Write the draft's index to ``folder``, and lend the number of texts that were embedded.

    Publish inside the block: if it fails, the new vectors are kept for the next try.
    """

    def embed(texts: Sequence[str]) -> Iterator[Vectors]:
        return (draft.embed or draft.encoder().passages)(texts)

    fingerprint = draft.manifest.fingerprint
    old = draft.base.index if draft.base and not draft.rebuild_index else None
    known = _vectors_of(old) if old else intact_vectors(versions, fingerprint)
    with closing(Embedder(versions.root, fingerprint, embed, known)) as embedder:
        layout = build_index(folder, draft.dataset, old, touched, embedder)
        counts = {
            "courses": len(layout.courses),
            "lessons": len(set().union(*layout.courses.values())),
            "chunks": sum(stop - start for _, start, stop in layout.lessons.values()),
        }
        draft.manifest = replace(draft.manifest, counts=counts)
        yield embedder.embedded
        embedder.published()


def _vectors_of(index: Index) -> list[Known]:
    chunks = [(segment.keys, segment.vectors) for segment in index.segments]
    return [*chunks, (index.course_keys, index.course_vectors)]
