"""Cross-validate the weights of ``hybrid`` over courses, and show what each of its parts is worth.

    python benchmarks/tune_hybrid.py STORE QUESTIONS QRELS [QUESTIONS QRELS]... [--language en]

Each set of questions counts equally, whatever its size.
"""

from __future__ import annotations

import argparse
from dataclasses import asdict, astuple, replace
from itertools import product
from pathlib import Path

import numpy as np

import rageear
from rageear.cli.output import say, say_table
from rageear.evaluation import measures, trec
from rageear.evaluation.runs import course_ids
from rageear.ranking.aggregate import Floats, best_first
from rageear.ranking.hybrid import Weights
from rageear.retrieval.search import Search

FOLDS = 5
GRID = [
    Weights(words=words, description=description, length=length)
    for words, description, length in product((0.2, 0.35, 0.5, 0.75), (0.1, 0.25, 0.5), (0.5, 1))
]
"""Scaling all weights alike changes no order, so that of the passages stays."""


class QuestionSet:
    def __init__(
        self, university: rageear.api.University, questions: Path, qrels: Path, language: list[str]
    ) -> None:
        self.name = questions.name
        self._ids = course_ids(university.snapshot())
        grades = trec.read_qrels(qrels).grades
        self._searches: dict[str, Search] = {
            name: search
            for name, text in trec.read_questions(questions).items()
            if name in grades
            and (search := university.recommend(text, method="ragear", language=language).search)
        }
        self._grades = {name: grades[name] for name in self._searches}
        self.homes = [
            max(sorted(graded), key=graded.__getitem__) for graded in self._grades.values()
        ]
        """Each question's best course, which decides its fold."""

    def measure(self, weights: Weights | None) -> Floats:
        """A row for P@1 and one for nDCG@5; without weights, those of ``ragear``."""
        run = {}
        for name, search in self._searches.items():
            best = best_first(search.hybrid_scores(weights) if weights else search.scores)[:5]
            run[name] = [self._ids[search.index.courses[number]] for number in best]
        values = measures.per_question(run, self._grades, relevant=2)
        return np.stack([values["P@1"], values["nDCG@5"]])


def cross_validated(sets: list[QuestionSet]) -> list[Floats]:
    """Measure each fold with the weights that were best for the questions of the other courses."""
    courses = sorted({home for each in sets for home in each.homes})
    folds = [np.array([courses.index(home) % FOLDS for home in each.homes]) for each in sets]
    tried = [np.stack([each.measure(weights) for weights in GRID]) for each in sets]
    held_out = [np.empty_like(values[0]) for values in tried]
    for fold in range(FOLDS):
        means = [v[:, 1, f != fold].mean(axis=1) for v, f in zip(tried, folds, strict=True)]
        best = int(np.sum(means, axis=0).argmax())
        say(f"Fold {fold + 1} chose {astuple(GRID[best])}")
        for result, values, of_set in zip(held_out, tried, folds, strict=True):
            result[:, of_set == fold] = values[best][:, of_set == fold]
    return held_out


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--language", action="append", default=[])
    arguments = parser.parse_args()
    university, files = rageear.open(arguments.store), arguments.files
    sets = [
        QuestionSet(university, questions, qrels, arguments.language)
        for questions, qrels in zip(files[::2], files[1::2], strict=True)
    ]
    variants = {"ragear": None, "hybrid": Weights()} | {
        f"without {part}": replace(Weights(), **{part: 0}) for part in asdict(Weights())
    }
    results = {name: [each.measure(weights) for each in sets] for name, weights in variants.items()}
    results["cross-validated"] = cross_validated(sets)
    say_table(
        ["", *(f"{each.name} {name}" for each in sets for name in ("P@1", "nDCG@5"))],
        [
            [name, *(f"{mean:.3f}" for values in by_set for mean in values.mean(axis=1))]
            for name, by_set in results.items()
        ],
    )


if __name__ == "__main__":
    main()
