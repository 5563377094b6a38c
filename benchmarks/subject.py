"""A store under measurement, with what the benchmarks need to know of it."""

import pickle
import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

import rageear
from rageear.rdf.vocabulary import RG, node_named
from rageear.store.disk import link_or_copy


def read_questions(corpus, name="student-queries.tsv"):
    lines = (corpus / name).read_text(encoding="utf-8").splitlines()
    return dict(line.split("\t") for line in lines)


def catalogue_of(snapshot, scope=None):
    """A store's chunks and their vectors, as the reference stack takes them."""
    index, dataset, card = snapshot.index, snapshot.dataset, snapshot.encoder().card
    chunks, rows, lessons = [], [], {}
    for course in scope or index.courses:
        code = dataset.objects(node_named(course), RG.code)[0].value
        lessons[code] = len(index.layout.courses[course])
        for lesson in filter(index.layout.lessons.__contains__, index.layout.courses[course]):
            for row in range(*index.spans[index.lesson_numbers[lesson]]):
                text = dataset.objects(node_named(index.chunk(row)), RG.text)[0].value
                chunks.append((code, lesson, text))
                rows.append(row)
    catalogue = {
        "model": snapshot.manifest.model,
        "question_prefix": card.question_prefix,
        "passage_prefix": card.passage_prefix,
        "chunks": chunks,
        "lessons": lessons,
    }
    return catalogue, np.concatenate([segment.vectors for segment in index.segments])[rows]


@dataclass
class Subject:
    name: str
    original: Path
    scratch: Path
    corpus: Path

    @cached_property
    def path(self):
        """A copy, since some benchmarks write."""
        current = rageear.open(self.original).snapshot().version.folder
        copy = self.scratch / "store"
        shutil.copytree(current, copy / "versions" / current.name, copy_function=_share)
        return copy

    @cached_property
    def university(self):
        return self.open()

    def open(self):
        return rageear.open(self.path)

    def warm_up(self, call):
        """With questions that are never timed: the first words of some lecture summaries."""
        for summary in list(read_questions(self.corpus, "queries.tsv").values())[::20]:
            call(" ".join(summary.split()[:16]))

    @cached_property
    def questions(self):
        return list(read_questions(self.corpus).values())

    @cached_property
    def reference_folder(self):
        """The reference searches our vectors: its own would take as long to search."""
        catalogue, vectors = catalogue_of(self.university.snapshot())
        folder = self.scratch / "reference"
        folder.mkdir()
        (folder / "chunks.pickle").write_bytes(pickle.dumps(catalogue))
        np.save(folder / "vectors.npy", vectors)
        return folder

    def first(self, pattern):
        """The least ``?x`` that matches, or None."""
        rows = self.university.query(f"SELECT ?x WHERE {{ {pattern} }} ORDER BY ?x LIMIT 1")
        return rows[0]["x"] if rows else None


def _share(source, target):
    """A manifest is a version's lock, so the copy needs one of its own."""
    (shutil.copyfile if source.endswith("manifest.json") else link_or_copy)(source, target)
