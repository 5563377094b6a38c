"""Measure, as part of a write, how the new version answers the probe questions."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from rageear.ranking import weak, words
from rageear.ranking.aggregate import Floats, Indices
from rageear.ranking.weak import Calibration
from rageear.retrieval.arrays import Vectors, load_array
from rageear.retrieval.index import Index, Layout, Part
from rageear.retrieval.scanning import highest
from rageear.retrieval.segment import Segment

if TYPE_CHECKING:
    from rageear.encoding.encoder import Encoder

_SAMPLE = 1_024


@cache
def probe_vectors(encoder: Encoder) -> Vectors:
    return np.stack([encoder.question(probe) for probe in weak.PROBES])


def write_probe_scores(segment: Segment, probes: Vectors) -> None:
    """Save each lesson's best similarity with each probe, so later writes need not search again."""
    best = np.maximum.reduceat(segment.vectors @ probes.T, segment.lesson_starts)
    np.save(segment.folder / "probe-scores.npy", best)


def write_calibration(folder: Path, layout: Layout, probes: Vectors) -> None:
    """Save the calibration. It depends only on the version's content, not on earlier writes."""
    index = Index(folder, layout)
    np.save(folder / "probes.npy", probes)
    np.save(
        folder / "calibration.npy", _calibrate(index, probes) if index.courses else Calibration()
    )


def _calibrate(index: Index, probes: Vectors) -> Calibration:
    of_segments = [load_array(segment.folder / "probe-scores.npy") for segment in index.segments]
    best = np.concatenate([np.empty((0, len(probes)), np.float32), *of_segments])[index.slots]
    similarities, agreements = [], []
    for text, vector, of_lessons in zip(weak.PROBES, probes, best.T, strict=True):
        lessons, scores = _hits(index, vector, _best(of_lessons, weak.HITS))
        similarities.append(weak.top_mean(scores))
        matches = index.lexicon.matches(words.question_terms(text))
        agreements.append(weak.top_mean(matches[lessons]))
    return Calibration(
        spread=float((_sample(index) @ probes.T).std(axis=0).mean()) or 1,
        similarity=weak.threshold(similarities),
        agreement=weak.threshold(agreements),
        description=weak.threshold((index.course_vectors @ probes.T).max(axis=0)),
    )


def _best(scores: Vectors, count: int) -> Indices:
    """The places of the highest scores, in order. Only those that can be among them are sorted."""
    candidates = highest(scores, count)
    return candidates[np.argsort(-scores[candidates], kind="stable")[:count]]


def _hits(index: Index, vector: Vectors, lessons: Indices) -> tuple[Indices, Floats]:
    """The lesson and similarity of each chunk of ``lessons``, best first."""
    scores = [index.lesson_vectors(lesson) @ vector for lesson in lessons.tolist()]
    joined = np.concatenate([[], *scores])
    order = np.argsort(-joined, kind="stable")
    return lessons.repeat([len(each) for each in scores])[order], joined[order]


def _sample(index: Index) -> Vectors:
    """A repeatable sample of chunk and description vectors: those with the lowest keys."""
    sources = [(index.course_vectors, index.course_keys, np.arange(len(index.courses)))]
    sources += [(p.segment.vectors, p.segment.keys, _lowest(p)) for p in index.scope(None).parts]
    drawn = np.concatenate([keys[rows] for _, keys, rows in sources])
    last = np.sort(drawn)[:_SAMPLE][-1]
    return np.concatenate([vectors[rows[keys[rows] <= last]] for vectors, keys, rows in sources])


def _lowest(part: Part) -> Indices:
    """Some live rows that include those with the lowest keys. Keys are uniform, so few suffice."""
    keys, wanted = part.segment.keys, min(_SAMPLE, part.size)
    bound = 2**64 * _SAMPLE // part.size
    while True:
        bound = min(2 * bound, 2**64 - 1)
        rows = np.flatnonzero(keys <= np.uint64(bound))
        if len(rows := rows[part.holds(rows)]) >= wanted:
            return rows
