"""Cross-validate the weights of ``hybrid`` over courses, and show what each of its parts is worth.

    python benchmarks/tune_hybrid.py STORE QUESTIONS QRELS [QUESTIONS QRELS]... [--language en]

Each set of questions counts equally, whatever its size.
"""

from __future__ import annotations

import argparse
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

import rageear
from rageear.cli.output import say, say_table
from rageear.evaluation import measures, trec
from rageear.evaluation.runs import course_ids
from rageear.ranking.aggregate import Floats, best_first
from rageear.ranking.hybrid import Weights
from rageear.retrieval.search import Search

FOLDS = 5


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
        self._gains = [
            np.array([2 ** grades[name].get(self._ids[c], 0) - 1 for c in search.index.courses])
            for name, search in self._searches.items()
        ]

    def loss(self, weights: Weights, courses: set[str]) -> float:
        """The cross-entropy between the grades and the scores, both as shares."""
        losses = []
        for home, gains, search in zip(
            self.homes, self._gains, self._searches.values(), strict=True
        ):
            if home in courses:
                scores = search.hybrid_scores(weights)
                losses.append(-gains[scores > 0] @ np.log(scores[scores > 0]) / max(gains.sum(), 1))
        return float(np.mean(losses))

    def measure(self, weights: Weights | None) -> Floats:
        """A row for P@1 and one for nDCG@5; without weights, those of ``ragear``."""
        run = {}
        for name, search in self._searches.items():
            best = best_first(search.hybrid_scores(weights) if weights else search.scores)[:5]
            run[name] = [self._ids[search.index.courses[number]] for number in best]
        values = measures.per_question(run, self._grades, relevant=2)
        return np.stack([values["P@1"], values["nDCG@5"]])


def fit(sets: list[QuestionSet], courses: set[str]) -> Weights:
    """The weights for the questions about ``courses``. nDCG moves in steps, too noisy to fit."""

    def loss(weights: Floats) -> float:
        return sum(each.loss(Weights(*weights), courses) for each in sets)

    return Weights(
        *minimize(loss, np.full(4, 0.5), method="L-BFGS-B", tol=1e-5).x.round(2).tolist()
    )


def cross_validated(sets: list[QuestionSet]) -> list[Floats]:
    """Measure each fold of courses with weights fitted to the questions about the others."""
    courses = sorted({home for each in sets for home in each.homes})
    held_out = [np.empty((2, len(each.homes))) for each in sets]
    for fold in range(FOLDS):
        own = courses[fold::FOLDS]
        weights = fit(sets, set(courses).difference(own))
        say(f"Fold {fold + 1}: {weights}")
        for result, each in zip(held_out, sets, strict=True):
            chosen = np.isin(each.homes, own)
            result[:, chosen] = each.measure(weights)[:, chosen]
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
