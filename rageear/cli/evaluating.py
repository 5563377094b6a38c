"""The ``evaluate`` and ``judge`` commands."""

import re
from collections.abc import Callable
from pathlib import Path

import click

import rageear
from rageear import settings
from rageear.cli.filters import WithFilters, filter_option
from rageear.cli.options import store_option, text_or_json_option
from rageear.cli.output import say, say_json, say_table
from rageear.errors import ModelError
from rageear.text import counted

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_RUN_DEPTH = 10


def _study_options(command: Callable[..., None]) -> Callable[..., None]:
    options = [
        store_option,
        click.option(
            "--method",
            "methods",
            multiple=True,
            default=["metadata", "sump", "ragear", "hybrid"],
            help="Only this method; may be repeated. By default, all four.",
        ),
        filter_option,
    ]
    for option in reversed(options):
        command = option(command)
    return command


@click.command(cls=WithFilters)
@click.argument("questions", type=_FILE)
@click.argument("qrels", type=_FILE, required=False)
@_study_options
@click.option(
    "--relevant",
    type=click.IntRange(1, 99),
    help="The lowest grade that P and MAP count. By default, any above half of the highest.",
)
@click.option(
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Write a report with plots, and TREC run files.",
)
@text_or_json_option
def evaluate(
    questions: Path,
    qrels: Path | None,
    store: Path | None,
    methods: tuple[str, ...],
    relevant: int | None,
    output: Path | None,
    format: str,
    filters: dict[str, list[str]],
) -> None:
    """Compare the ranking methods on graded questions.

    QUESTIONS has an id, a tab and a question on each line. QRELS grades courses by their codes, in
    TREC's format. Without it, only the weak matches are counted.
    """
    from rageear.evaluation import report, runs, study, trec

    asked, graded = trec.read_questions(questions), qrels and trec.read_qrels(qrels)
    snapshot = rageear.open(store).snapshot()
    courses = runs.course_ids(snapshot).values()
    if graded:
        study.check_overlap(asked, graded, courses)
    if output:
        output.mkdir(parents=True, exist_ok=True)
    found = runs.run_methods(
        snapshot, asked, methods, _RUN_DEPTH, filters, graded.grades if graded else None
    )
    results = study.analyse(found, graded, courses, relevant) if graded else None
    scope = "".join(f"; {re.sub('[-_]', ' ', n)}: {', '.join(v)}" for n, v in filters.items())
    about = [
        f"{questions.name}; version {snapshot.manifest.number}; {snapshot.manifest.model}{scope}.",
        f"Weak matches: {len(found.weak):,} of {counted(len(asked), 'question')}.",
    ]
    if output:
        report.write_report(output, about, found, results)
    if format == "json":
        say_json(report.as_json(found, results))
        return
    say("\n".join(about + (report.notes(results) if results else [])))
    for table in report.summary(found, results) if results else ():
        say(f"\n{table.title}")
        say_table(table.header, table.rows)


@click.command(cls=WithFilters)
@click.argument("questions", type=_FILE)
@click.argument("qrels", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--endpoint", required=True, metavar="URL", help="An OpenAI-compatible base URL.")
@click.option("--model", required=True, help="The model's name at that endpoint.")
@_study_options
@click.option("--top", default=5, show_default=True, help="Courses to pool from each method.")
@click.option("--retries", default=3, show_default=True, type=click.IntRange(0, 10))
@click.option("--timeout", default=120, show_default=True, type=click.IntRange(1, 3600))
@click.option("--compare", type=_FILE, metavar="QRELS", help="Report agreement with these labels.")
@click.option("--unlisted-is-zero", is_flag=True, help="Those labels leave out their zeros.")
def judge(
    questions: Path,
    qrels: Path,
    endpoint: str,
    model: str,
    store: Path | None,
    methods: tuple[str, ...],
    top: int,
    retries: int,
    timeout: int,
    compare: Path | None,
    unlisted_is_zero: bool,
    filters: dict[str, list[str]],
) -> None:
    """Have a model grade the methods' top courses, and write the grades to QRELS.

    The endpoint is sent the questions and the courses' descriptions and excerpts, with the key in
    RAGEEAR_JUDGE_KEY if that is set. Run it again to go on where it stopped.
    """
    from rageear.evaluation import judge, measures, runs, trec
    from rageear.evaluation.chat import Chat

    key = settings.text("judge_key")
    chat = Chat(endpoint, model, key, retries, timeout)
    asked, others = trec.read_questions(questions), compare and trec.read_qrels(compare)
    snapshot, journal = rageear.open(store).snapshot(), judge.Journal(qrels)
    pairs = judge.pool(runs.run_methods(snapshot, asked, methods, top, filters))
    done = judge.judge(snapshot, asked, pairs, chat, journal)
    say(
        f"{qrels} has {counted(len(pairs) - done.unreadable, 'model-labelled grade')}. "
        f"{model} was asked about {counted(done.asked, 'pair')} of {len(pairs):,}."
    )
    if others:
        agreed = measures.agreement(done.grades, others.grades, unlisted_is_zero=unlisted_is_zero)
        kappa, rho = (
            "undefined" if x is None else f"{x:.3f}" for x in (agreed.kappa, agreed.spearman)
        )
        say(
            f"Agreement with {compare} on {counted(agreed.pairs, 'pair')}: "
            f"quadratic-weighted kappa {kappa}, Spearman's rank correlation {rho}."
        )
    if done.unreadable:
        raise ModelError(
            f"No grade could be read for {counted(done.unreadable, 'pair')}; the replies are in "
            f"{journal.path}. Run the command again to retry them, or choose another model."
        )
