"""Excerpts: the text, times and lesson that an answer shows for a chunk.

A segment keeps a copy of each, which takes one read. Getting it from the graph takes a dozen reads
that are scattered over Oxigraph's files.
"""

import json
import os
import weakref
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rageear.rdf.vocabulary import RDFS, RG, Node, preferred
from rageear.retrieval.arrays import damaged, load_array
from rageear.store.dataset import Dataset

_LINES, _ENDS = "excerpts.jsonl", "excerpt-ends.npy"


class Excerpt(NamedTuple):
    text: str
    start: float | None
    end: float | None
    lesson: str
    lesson_iri: str
    video: str | None
    cues: str = ""


def from_graph(dataset: Dataset, lesson: Node, chunks: Iterable[Node]) -> Iterator[Excerpt]:
    title = preferred(dataset.objects(lesson, RDFS.label))
    video = next((address.value for address in dataset.objects(lesson, RG.video)), None)
    for chunk in chunks:
        stated: dict[Any, Any] = {quad.predicate: quad.object for quad in dataset.match(chunk)}
        start, end = (float(stated[p].value) if p in stated else None for p in (RG.start, RG.end))
        end = None if start is None else end
        cues = stated[RG.cueTimes].value if RG.cueTimes in stated else ""
        yield Excerpt(stated[RG.text].value, start, end, title, lesson.value, video, cues)


def write_excerpts(folder: Path, excerpts: Iterable[Excerpt]) -> None:
    """Write one excerpt for each row of the segment in ``folder``."""
    lines = (json.dumps(excerpt, ensure_ascii=False) + "\n" for excerpt in excerpts)
    with (folder / _LINES).open("wb") as file:
        sizes = [file.write(line.encode()) for line in lines]
    np.save(folder / _ENDS, np.cumsum([0, *sizes]))


class Excerpts:
    """A segment's excerpts. The file is read, not mapped, so it never counts as process memory."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / _LINES
        self._ends = load_array(folder / _ENDS)
        try:
            self._file = os.open(self._path, os.O_RDONLY)
        except OSError as error:
            raise damaged(self._path, error) from error
        weakref.finalize(self, os.close, self._file)

    @classmethod
    def open(cls, folder: Path) -> Excerpts | None:
        """None for a segment of format 1."""
        return cls(folder) if (folder / _ENDS).exists() else None

    def __getitem__(self, row: int) -> Excerpt:
        start, stop = self._ends[row : row + 2].tolist()
        try:
            return Excerpt(*json.loads(os.pread(self._file, stop - start, start)))
        except (OSError, ValueError, TypeError) as error:
            raise damaged(self._path, error) from error
