"""Fit the weights of ``hybrid`` and of the judgement of matches, and cross-validate them by course.

    python -m benchmarks.fit --set STORE QUESTIONS QRELS [--set …]... [--language en]

Each store is also seen with no transcripts, with those of one course in four, and with only a few
lessons. The first store with transcripts, and the first without, set the thresholds.
"""

import argparse
import random
import zlib
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.linear_model import LogisticRegression

import rageear
from rageear.cli.output import say, say_table
from rageear.evaluation import matching, report, trec
from rageear.evaluation.runs import course_ids
from rageear.ranking import hybrid
from rageear.ranking.hybrid import Weights
from rageear.ranking.judgement import WORD_CLUES, Clues, Judge, log_odds
from rageear.retrieval.matches import Matches
from rageear.retrieval.question import Question

FOLDS = 5
CANDIDATES = 60
"""Of a large catalogue, only so many courses with the nearest descriptions are kept."""
SMALL = (2, 12, 100)
"""The numbers of lessons in the small views."""
VIEW_WEIGHTS = {"quarter": 0.25, "small": 0.2}
FLAGGED = {"recorded": 0.04, "unrecorded": 0.08}
"""The share of real questions that may be flagged as weak. Descriptions tell less."""


class Case(NamedTuple):
    """A question in one view of a store. The last axis of each array is that of the courses."""

    fold: int
    view: str
    real: bool
    covered: bool
    grades: np.ndarray
    recorded: np.ndarray
    signals: hybrid.Signals
    clues: np.ndarray


class Store:
    def __init__(self, path, files, language):
        university = rageear.open(path)
        self.name, self.snapshot = Path(path).name, university.snapshot()
        self.index, self.ids = self.snapshot.index, course_ids(self.snapshot)
        self.questions, self.grades = {}, {}
        for questions, qrels in files:
            self.questions |= trec.read_questions(Path(questions))
            self.grades |= trec.read_qrels(Path(qrels)).grades
        self.scope = university.recommend("any", language=language).search.scope
        self.trials = matching.Trials(self.index, self.scope, self.ids)

    def fold(self, name):
        """That of the question's best course, so that no course is in two folds."""
        graded = self.grades.get(name, {name: 0})
        return zlib.crc32(max(sorted(graded), key=graded.get).encode()) % FOLDS

    def matches(self, name, index, *fitted):
        return Matches(Question(self.questions[name], index, self.snapshot.encoder), *fitted)

    def cases(self):
        views = [("whole", self.index)]
        if self.index.transcribed.any():
            views.append(("none", self.index.with_lessons(())))
            views += [("quarter", index) for index in self.trials.partly_recorded]
        for name in self.questions:
            graded = self.grades.get(name, {})
            grades = np.array([graded.get(self.ids[course], 0) for course in self.index.courses])
            for view, index in [*views, *self.small_views(name, grades)]:
                matches = self.matches(name, index)
                if (matches.named > 1).any():
                    continue
                signals = matches.everywhere.signals
                nearness = np.where(self.scope.courses, signals.description, -np.inf)
                kept = np.argsort(-nearness)[: min(CANDIDATES, self.scope.courses.sum())]
                yield Case(
                    self.fold(name),
                    view,
                    bool(graded) and not name.startswith(matching.LOOKUP),
                    bool(graded),
                    grades[kept],
                    index.transcribed[kept],
                    hybrid.Signals(*np.array(signals)[:, kept]),
                    np.array(matches.clues)[:, kept],
                )

    def small_views(self, name, grades):
        """Lessons drawn by chance and, if the question has one, a lesson that answers it."""
        index, rng = self.index, random.Random(name)
        lessons, own = list(index.layout.lessons), []
        if grades.any() and lessons:
            hits = self.matches(name, index).everywhere
            positions, courses = index.membership.course_pairs(hits.lessons)
            own = hits.lessons[positions[grades[courses] == grades.max()]][:10].tolist()
        for size in SMALL if lessons and bool(own) == grades.any() else ():
            answer = [lessons[rng.choice(own)]] if own else []
            yield "small", index.with_lessons({*rng.sample(lessons, size), *answer})


def softmax_fit(tables, start, least=None):
    """The weights for which the scores' shares are nearest to those of the grades' gains."""
    groups = defaultdict(list)
    for values, grades in tables:
        if grades.any():
            groups[len(grades)].append((values, (2.0**grades - 1) / (2.0**grades - 1).sum()))
    stacked = [tuple(map(np.array, zip(*group, strict=True))) for group in groups.values()]

    def loss(weights):
        total, slope = 0.01 * weights @ weights, 0.02 * weights
        for values, gains in stacked:
            logarithms = log_softmax(np.einsum("qkc,k->qc", values, weights), axis=1)
            total -= (gains * logarithms).sum()
            slope = slope + np.einsum("qkc,qc->k", values, np.exp(logarithms) - gains)
        return total, slope

    return rounded(minimize(loss, start, jac=True, bounds=[(least, None)] * len(start)).x)


def rounded(values):
    return tuple((np.round(values, 2) + 0.0).tolist())


def fit_signals(cases, *, recorded):
    used = np.array(
        [recorded or n not in ("passages", "words", "length") for n in hybrid.Signals._fields]
    )
    alike = (case for case in cases if (case.recorded == recorded).all())
    return softmax_fit(
        ((np.array(c.signals) * used[:, None], c.grades) for c in alike), used * 0.5, least=0
    )


def leaders(case, weights):
    sums = hybrid.parts(case.signals, case.recorded, weights).sum(axis=0)
    return sums, hybrid.leaders(sums, case.recorded, np.ones(len(sums), bool))


def fit_clues(by_store, weights, kind, ignored=()):
    """From the best course of the kind: does any course of that kind teach what was asked?"""
    recorded, rows, thresholds = kind == "recorded", [], []
    used = [name for name in Clues._fields[:-1] if name not in ignored]
    for cases in by_store:
        own = []
        for case in cases:
            for leader in leaders(case, weights)[1]:
                if case.recorded[leader] != recorded or (case.view == "small" and not recorded):
                    continue
                best = case.grades[case.recorded == recorded].max()
                # A description cannot show what only the lectures say.
                taught = best >= 2 and (recorded or case.grades[leader] > 0)
                weight = 1 if taught or not case.covered else 0.3 * (best == 0)
                clues = case.clues[[Clues._fields.index(name) for name in used], leader]
                rows.append((clues, taught, weight * VIEW_WEIGHTS.get(case.view, 1)))
                own += [clues] * (case.view == "whole" and case.real)
        thresholds = thresholds or own
    model = LogisticRegression(alpha=0.2, solver="newton-cholesky").fit(
        *map(np.array, zip(*rows, strict=True))
    )
    fitted = dict(zip(used, rounded(model.coef_[0]), strict=True))
    fitted["constant"] = -np.quantile(np.array(thresholds) @ list(fitted.values()), FLAGGED[kind])
    return rounded([fitted.get(name, 0) for name in Clues._fields])


def fit_between(cases, weights, judge):
    def table(case):
        sums, (with_transcripts, without) = leaders(case, weights)
        odds = log_odds(Clues(*case.clues), case.recorded, np.zeros_like(case.recorded), judge)
        lead = np.where(case.recorded, sums[with_transcripts], sums[without])
        columns = case.recorded * odds[with_transcripts], ~case.recorded * odds[without]
        return np.array([sums - lead, *columns, case.recorded]), case.grades

    scale, *rest = softmax_fit((table(c) for c in cases if c.view == "quarter"), np.full(4, 0.5))
    return rounded(np.array(rest) / scale)


def fit(by_store):
    cases = [case for own in by_store for case in own]
    weights = Weights(fit_signals(cases, recorded=True), fit_signals(cases, recorded=False))
    unused = {
        "recorded": ("description_lead", "entry", "terms", "courses"),
        "unrecorded": ("passage", "passages", "lessons", "rare_words", "heading", "chunks"),
    }
    columns = [
        fit_clues(by_store, weights, kind, unused[kind] + foreign)
        for foreign in ((), WORD_CLUES)
        for kind in unused
    ]
    judge = Judge(dict(zip(Clues._fields, zip(*columns, strict=True), strict=True)))
    return weights._replace(between=fit_between(cases, weights, judge)), judge


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", nargs=3, action="append", required=True, dest="sets")
    parser.add_argument("--language", action="append", default=[])
    arguments, files = parser.parse_args(), defaultdict(list)
    for store, *own in arguments.sets:
        files[store].append(own)
    stores = [Store(path, own, arguments.language) for path, own in files.items()]
    by_store = [list(store.cases()) for store in stores]
    say("\n".join(map(repr, fit(by_store))))
    folds = [fit([[c for c in own if c.fold != n] for own in by_store]) for n in range(FOLDS)]
    for store in stores:
        outcomes = {
            name: store.trials.outcome(
                store.matches(name, store.index, *folds[store.fold(name)]),
                store.grades.get(name, {}),
            )
            for name in store.questions
        }
        table = report.matching_table(matching.summarise(outcomes, store.grades))
        say(f"\n{store.name}, with the weights fitted to other courses' questions:")
        say_table(table.header, table.rows)


if __name__ == "__main__":
    main()
