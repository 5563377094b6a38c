"""Bring the index up to date with a write, lesson by lesson.

A changed lesson's old rows stay in their segment but become dead, and the lesson is written to a
new segment. The new segment merges with the segments before it while they are no larger. So there
are few segments, and a large one is rewritten only after changes of its own size.
"""

from collections import Counter
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import numpy as np

from rageear.progress import track
from rageear.rdf.vocabulary import RDF, RDFS, RG, Node, node_named
from rageear.retrieval.directory import Directory
from rageear.retrieval.embedder import Embedder
from rageear.retrieval.excerpts import from_graph, write_excerpts
from rageear.retrieval.index import Index, Layout
from rageear.retrieval.lexicon import write_postings
from rageear.retrieval.segment import Rows, Segment, text_keys
from rageear.retrieval.touched import DIRECTORY, Touched
from rageear.store.dataset import Dataset
from rageear.store.disk import link_tree

_SMALL = 512
"""A segment up to this size is always merged into the new one."""


def build_index(
    folder: Path,
    dataset: Dataset,
    old: Index | None,
    touched: Touched,
    embedder: Embedder,
) -> Layout:
    """Write to ``folder`` the index of the public graph, sharing what it can with ``old``."""
    folder.mkdir()
    before = old.layout if old else Layout()
    layout = Layout()
    fresh = _share_segments(folder, dataset, old, touched.lessons, layout)
    if fresh:
        _write_segment(folder, dataset, fresh, embedder, layout)

    lessons_of = dict(before.courses)
    texts: dict[str, str] = {}
    for course in touched.courses:
        lessons_of.pop(str(course), None)
        if dataset.has(course, RDF.type, RG.Course):
            lessons_of[str(course)] = sorted(map(str, dataset.objects(course, RG.hasLesson)))
            texts[str(course)] = course_text(dataset, course)
    layout.courses = dict(sorted(lessons_of.items()))
    keys, vectors = text_keys(list(texts.values())), embedder.vectors(list(texts.values()))
    rows = {name: row for row, name in enumerate(texts)}
    if old and old.courses:
        rows = {name: row + len(texts) for name, row in old.course_numbers.items()} | rows
        keys = np.concatenate([keys, old.course_keys])
        vectors = np.concatenate([vectors, old.course_vectors])
    order = [rows[name] for name in layout.courses]
    np.save(folder / "course-keys.npy", keys[order])
    np.save(folder / "course-vectors.npy", vectors[order])
    layout.save(folder)
    if old and not touched.directory and (old.folder / DIRECTORY).is_dir():
        link_tree(old.folder / DIRECTORY, folder / DIRECTORY)
    else:
        Directory.of(dataset, list(layout.courses)).save(folder / DIRECTORY)
    return layout


def course_text(dataset: Dataset, course: Node) -> str:
    """A course's title and description, which the method ``metadata`` compares with a question."""
    fields = (dataset.objects(course, predicate) for predicate in (RDFS.label, RG.description))
    return ". ".join(text for values in fields for text in sorted(v.value for v in values))


def chunk_texts(dataset: Dataset, lesson: Node) -> dict[str, str]:
    """The text of each of a lesson's chunks, in the order of their rows."""
    chunks = dataset.objects(lesson, RG.hasChunk)
    texts = (
        (str(chunk), text.value) for chunk in chunks for text in dataset.objects(chunk, RG.text)
    )
    return dict(sorted(texts))


def _share_segments(
    folder: Path, dataset: Dataset, old: Index | None, touched: set[Node], layout: Layout
) -> dict[str, dict[str, str]]:
    """Link the old segments that are worth keeping; return the chunks of all other lessons."""
    fresh = {str(lesson): chunk_texts(dataset, lesson) for lesson in touched}
    if old:
        kept = {name: place for name, place in old.layout.lessons.items() if name not in fresh}
        shared = _segments_to_keep(old, kept.values(), sum(map(len, fresh.values())))
        for segment in old.segments[:shared]:
            link_tree(segment.folder, folder / segment.folder.name)
            layout.segments.append(segment.folder.name)
        for name, place in kept.items():
            if place[0] < shared:
                layout.lessons[name] = place
            else:
                fresh[name] = chunk_texts(dataset, node_named(name))
    # In this order, a course's lessons end up side by side.
    return {name: chunks for name, chunks in sorted(fresh.items()) if chunks}


def _write_segment(
    folder: Path,
    dataset: Dataset,
    lessons: dict[str, dict[str, str]],
    embedder: Embedder,
    layout: Layout,
) -> None:
    names: list[str] = []
    texts: list[str] = []
    for name, chunks in lessons.items():
        layout.lessons[name] = len(layout.segments), len(names), len(names) + len(chunks)
        names += chunks
        texts += chunks.values()
    starts = [layout.lessons[name][1] for name in lessons]
    segment = Segment.write(folder, Rows(names, texts, embedder.vectors(texts), starts))
    titled = (
        (
            " ".join(title.value for title in dataset.objects(node_named(name), RDFS.label)),
            " ".join(chunks.values()),
        )
        for name, chunks in lessons.items()
    )
    write_postings(segment.folder, track(titled, len(lessons), "Indexing words"))
    excerpts = (
        from_graph(dataset, node_named(name), map(node_named, chunks))
        for name, chunks in track(lessons.items(), len(lessons), "Copying excerpts")
    )
    write_excerpts(segment.folder, chain.from_iterable(excerpts))
    layout.segments.append(segment.folder.name)


def _segments_to_keep(old: Index, kept: Iterable[tuple[int, int, int]], new_rows: int) -> int:
    live: Counter[int] = Counter()
    for segment, start, stop in kept:
        live[segment] += stop - start
    mostly_dead = (n for n, segment in enumerate(old.segments) if 2 * live[n] < len(segment))
    keep = next(mostly_dead, len(old.segments))
    new_rows += sum(rows for segment, rows in live.items() if segment >= keep)
    while keep and new_rows and live[keep - 1] <= max(new_rows, _SMALL):
        keep -= 1
        new_rows += live[keep]
    return keep
