"""Verify a version: its files against their checksums, and its index against its graph."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from rageear.errors import Problem, StoreError
from rageear.rdf.vocabulary import RG, node_named
from rageear.retrieval.build import chunk_texts, course_text
from rageear.retrieval.directory import Directory
from rageear.retrieval.embedder import is_sound
from rageear.retrieval.excerpts import from_graph
from rageear.retrieval.segment import text_keys
from rageear.retrieval.touched import Touched
from rageear.snapshot import Snapshot
from rageear.store import checksums
from rageear.store.versions import is_derived
from rageear.writing.draft import Draft


@dataclass(frozen=True)
class Findings:
    version: int
    problems: list[Problem]
    """Empty if the version is sound."""
    repairable: bool = True
    """False if more is damaged than what is derived from the graph."""
    repaired: list[Problem] = field(default_factory=list)
    embedded: int = 0


def check(snapshot: Snapshot) -> Findings:
    folder, number = snapshot.version.folder, snapshot.manifest.number
    if damaged := checksums.damaged(folder):
        problems = [
            Problem(name, f"This file is {'damaged' if (folder / name).exists() else 'missing'}.")
            for name in damaged
        ]
        return Findings(number, problems, repairable=all(map(is_derived, damaged)))
    try:
        return Findings(number, sorted({*_courses(snapshot), *_lessons(snapshot)}))
    except StoreError as error:
        return Findings(number, [Problem("index", str(error))])


def repair(draft: Draft) -> None:
    """The write path then takes every vector that is intact, and embeds the rest."""
    draft.rebuild_index = draft.must_publish = True


def _courses(snapshot: Snapshot) -> Iterator[Problem]:
    dataset, index = snapshot.dataset, snapshot.index
    in_graph = {str(course) for course in Touched.everything(dataset).courses}
    yield from _unmatched(in_graph, set(index.courses))
    if not index.with_directory(dataset).directory.equals(Directory.of(dataset, index.courses)):
        yield Problem(
            "index", "It has other codes, titles or words for the courses than the graph."
        )
    for name in in_graph.intersection(index.courses):
        course, row = node_named(name), index.course_numbers[name]
        if set(map(str, dataset.objects(course, RG.hasLesson))) != set(index.layout.courses[name]):
            yield Problem(name, "The index has other lessons for it than the graph.")
        (key,) = text_keys([course_text(dataset, course)])
        if key != index.course_keys[row] or not is_sound(index.course_vectors[row]):
            yield Problem(name, "The index has no vector for its title and description.")


def _lessons(snapshot: Snapshot) -> Iterator[Problem]:
    dataset, index = snapshot.dataset, snapshot.index
    in_graph = set()
    for lesson in Touched.everything(dataset).lessons:
        if not (texts := chunk_texts(dataset, lesson)):
            continue
        in_graph.add(name := str(lesson))
        if place := index.layout.lessons.get(name):
            number, start, stop = place
            segment = index.segments[number]
            if not (
                list(texts) == [segment.name(row) for row in range(start, stop)]
                and np.array_equal(segment.keys[start:stop], text_keys(list(texts.values())))
                and is_sound(segment.vectors[start:stop]).all()
            ):
                yield Problem(name, "Its vectors are not those of its chunks in the graph.")
            elif (kept := segment.excerpts) and [kept[row] for row in range(start, stop)] != list(
                from_graph(dataset, lesson, map(node_named, texts))
            ):
                yield Problem(name, "The index has other times, title or video than the graph.")
    yield from _unmatched(in_graph, set(index.layout.lessons))


def _unmatched(in_graph: set[str], in_index: set[str]) -> Iterator[Problem]:
    yield from (Problem(name, "The index lacks it.") for name in in_graph - in_index)
    yield from (Problem(name, "Only the index has it.") for name in in_index - in_graph)
