"""A study as tables, and as a folder with a report, plots and run files."""

import json
import re
from collections import defaultdict
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from rageear.evaluation.matching import Matching, Share
from rageear.evaluation.measures import CUTOFFS, MEASURES, Comparison, Estimate
from rageear.evaluation.runs import Runs
from rageear.evaluation.study import Estimates, Study
from rageear.evaluation.trec import write_run

_BY_KIND = ("P@1", "nDCG@5")
_MATCHING = {
    "uncovered_flagged": "Questions with no relevant course that are flagged as weak",
    "flagged_without_relevant": "Real questions flagged once the relevant courses are removed",
    "real_not_flagged": "Real questions that are not flagged",
    "relevant_among_good": "Good matches in the top five that are relevant",
    "best_kept": "Top-graded courses in the top five that are called good",
    "lookups_first": "Look-ups with the right course first, as a good match",
    "ndcg_gain_partly_recorded": "nDCG@5 over metadata if one course in four has transcripts",
    "ndcg": "nDCG@5 of the real questions",
}


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]


def notes(study: Study) -> list[str]:
    """What a reader must know before trusting the figures."""
    unjudged = ", ".join(f"{name} {share:.0%}" for name, share in study.unjudged.items())
    lines = [
        f"Graded questions: {study.questions:,}. P and MAP count grades of {study.relevant} "
        "or more; nDCG uses the grades as gains.",
        f"Top courses without a grade, which count as 0: {unjudged}.",
    ]
    if study.model_labelled:
        lines.append("The grades are model-labelled.")
    if study.unknown_courses:
        lines.append(f"Graded, but not in the store: {', '.join(study.unknown_courses[:20])}.")
    return lines


def matching_table(matching: Matching) -> Table:
    def cells(value: Share | float | None) -> list[str]:
        if isinstance(value, Share):
            return (
                [f"{value.count / value.of:.1%}", f"{value.count:,} of {value.of:,}"]
                if value.of
                else ["n/a", ""]
            )
        return ["n/a" if value is None else f"{value:.3f}", ""]

    rows = [[title, *cells(getattr(matching, name))] for name, title in _MATCHING.items()]
    return Table("Good matches, under hybrid", ["", "Result", "Cases"], rows)


def summary(runs: Runs, study: Study) -> list[Table]:
    gains: defaultdict[str, list[str]] = defaultdict(list)
    for comparison in study.comparisons:
        gains[_pair(comparison)].append(_gain(comparison) + "*" * (comparison.p < 0.05))
    tables = [
        _means("Methods", study.methods),
        Table(
            "Relative gains (* p < 0.05: paired t-test, Holm's correction)",
            ["", *MEASURES],
            [[pair, *cells] for pair, cells in gains.items()],
        ),
        _means("Ablation: ranking by products of the paper's factors", study.ablation),
        *([matching_table(runs.matching)] if runs.matching else []),
    ]
    return [table for table in tables if table.rows]


def as_json(runs: Runs, study: Study | None) -> dict[str, object]:
    matching = {"matching": asdict(runs.matching)} if runs.matching else {}
    return (asdict(study) if study else {}) | {"weak_matches": runs.weak} | matching


def write_report(folder: Path, about: list[str], runs: Runs, study: Study | None) -> None:
    """``about`` opens the report. Without a study, only the runs and weak matches are written."""
    for name, run in (runs.methods | runs.ablation).items():
        write_run(folder / f"{name}.run", name, run)
    (folder / "results.json").write_text(json.dumps(as_json(runs, study), indent=2), "utf-8")
    if study is None:
        return
    blocks = ["# Evaluation", *map(_escaped, [*about, *notes(study)])]
    for name, estimates in {"methods": study.methods, "ablation": study.ablation}.items():
        if estimates:
            _plot(folder / f"{name}.png", estimates)
            blocks.append(f"![The {name}, with 95% confidence intervals]({name}.png)")
    blocks += [
        _markdown(table) for table in (*summary(runs, study), *_details(study)) if table.rows
    ]
    (folder / "report.md").write_text("\n\n".join(blocks) + "\n", encoding="utf-8")


def _means(title: str, estimates: Estimates) -> Table:
    rows = [[name, *(f"{e.mean:.3f}" for e in row.values())] for name, row in estimates.items()]
    return Table(title, ["", *MEASURES], rows)


def _details(study: Study) -> list[Table]:
    columns = [(method, measure) for measure in _BY_KIND for method in study.methods]
    means = [[kind.methods[a][b].mean for a, b in columns] for kind in study.kinds.values()]
    kinds = [
        [name, str(kind.questions), *(f"{mean:.3f}" for mean in row)]
        for (name, kind), row in zip(study.kinds.items(), means, strict=True)
    ]
    if kinds:
        overall = (f"{fmean(column):.3f}" for column in zip(*means, strict=True))
        kinds.append(["Mean of the kinds", "", *overall])
    return [
        Table("By kind of question", ["", "Questions", *map(" ".join, columns)], kinds),
        Table(
            "Means, with 95% confidence intervals",
            ["", *study.methods],
            [
                [name, *(_interval(row[name]) for row in study.methods.values())]
                for name in MEASURES
            ],
        ),
        Table(
            "Paired differences, with 95% confidence intervals",
            ["", "Measure", "Gain", "Difference", "Corrected p"],
            [
                [_pair(c), c.measure, _gain(c), _interval(c.difference), f"{c.p:.2g}"]
                for c in sorted(study.comparisons, key=_pair)
            ],
        ),
    ]


def _pair(comparison: Comparison) -> str:
    return f"{comparison.method} over {comparison.baseline}"


def _gain(comparison: Comparison) -> str:
    return "n/a" if comparison.gain is None else f"{comparison.gain:+.1%}"


def _interval(estimate: Estimate) -> str:
    bounds = "" if estimate.low is None else f" ({estimate.low:.3f} to {estimate.high:.3f})"
    return f"{estimate.mean:.3f}{bounds}"


def _markdown(table: Table) -> str:
    header, *rows = (list(map(_escaped, row)) for row in (table.header, *table.rows))
    rule = ["---", *["--:"] * (len(header) - 1)]
    lines = (f"| {' | '.join(row)} |" for row in (header, rule, *rows))
    return "\n".join([f"## {_escaped(table.title)}", "", *lines])


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&]", r"\\\g<0>", text)


def _plot(path: Path, estimates: Estimates) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(11, 3.6), layout="constrained")
    panels = figure.subplots(1, 3, sharey=True)
    for panel, family in zip(panels, ("P", "nDCG", "MAP"), strict=True):
        for number, (name, row) in enumerate(estimates.items()):
            points = [row[f"{family}@{cutoff}"] for cutoff in CUTOFFS]
            shift = 0.8 * ((number + 0.5) / len(estimates) - 0.5)  # keeps the intervals apart
            panel.errorbar(
                [cutoff + shift for cutoff in CUTOFFS],
                [point.mean for point in points],
                [0 if point.low is None else point.mean - point.low for point in points],
                marker="os^vDPX"[number % 7],
                label=name,
            )
        panel.set(title=family, xticks=CUTOFFS, xlabel="Courses", ylim=(0, 1.02))
        panel.grid(axis="y", alpha=0.3)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center")
    figure.savefig(path, dpi=120)
