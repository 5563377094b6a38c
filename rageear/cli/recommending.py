"""The ``recommend`` command."""

import shlex
import shutil
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import rageear
from rageear.cli.filters import WithFilters, filter_option
from rageear.cli.options import store_option, text_or_json_option
from rageear.cli.output import say, say_json, say_table
from rageear.links import clock
from rageear.text import counted

if TYPE_CHECKING:
    from rageear.recommending.answer import Answer, Blocked, LeftOut, Recommendation


@click.command(cls=WithFilters)
@click.argument("question", nargs=-1, required=True)
@store_option
@click.option("--method", help="hybrid (the default), ragear, sump or metadata.")
@click.option("--top", default=5, show_default=True, help="How many courses.")
@click.option("--passages", default=3, show_default=True, help="How many passages for each.")
@filter_option
@click.option("--student", metavar="ID", help="Only what this student may take.")
@click.option("--passed", multiple=True, metavar="CODE,CODE", help="Only what these passes allow.")
@click.option("--outside-plan", is_flag=True, help="Also courses outside the student's plan.")
@click.option("--show-query", is_flag=True, help="Also print an equivalent SPARQL query.")
@text_or_json_option
def recommend(
    question: tuple[str, ...],
    store: Path | None,
    passed: tuple[str, ...],
    show_query: bool,
    format: str,
    **options: Any,
) -> None:
    """Rank the courses for what a student wants to learn."""
    answer = rageear.open(store).recommend(" ".join(question), passed=passed or None, **options)
    if format == "json":
        say_json(answer.to_json() | ({"query": answer.query} if show_query else {}))
        return
    if show_query:
        say(answer.query + "\n")
    say_answer(answer)


@click.command()
@store_option
def fields(store: Path | None) -> None:
    """List the fields of a course: the columns that can be imported, and the filters."""
    from rageear.rdf.vocabulary import short

    catalogue = rageear.open(store).catalogue()
    rows = [
        [
            name,
            field.kind,
            ", ".join(filter.name for filter in field.filters()),
            short(field.predicate),
        ]
        for name, field in catalogue.fields.items()
    ]
    say_table(["Column", "Kind", "Filters", "Property"], rows)


def say_answer(answer: Answer) -> None:
    good = [course for course in answer if course.good_match]
    if answer.searched_for != answer.question.strip():
        _wrapped(f"Searched for: {answer.searched_for}", 0)
        say()
    if not good:
        say(_nothing_good(answer) + "\n", bold=True)
    for course in good:
        _say_course(course, answer.method)
    if answer.blocked:
        say("Good matches that are not open yet:", bold=True)
        for blocked in answer.blocked:
            _say_blocked(blocked)
        say()
    if answer.left_out:
        say("Good matches that were left out:", bold=True)
        for other in answer.left_out:
            _wrapped(f"{other.code}  {other.title}: {'; '.join(other.reasons)}.{_lift(other)}", 3)
        say()
    if nearest := [course for course in answer if not course.good_match]:
        say("The nearest other courses:" if good else "The nearest courses:", bold=True)
        for course in nearest:
            _wrapped(f"{course.code}  {course.title}. {' '.join(course.why)}", 3)
        say()
    for field, count in answer.unstated.items():
        if count:
            say(f"Left out: {counted(count, 'course')} with no stated {field.replace('_', ' ')}.")


def _nothing_good(answer: Answer) -> str:
    if answer.blocked or answer.left_out:
        return "No good match is within these limits."
    if not answer.recommendations:
        return "No course in scope matches. Try fewer filters, or other words."
    if answer.weak_match:
        return "Nothing here matches well. Try other words."
    return f"The method {answer.method} ranks no good match this high. Try --method hybrid."


def _lift(course: LeftOut) -> str:
    advice = []
    for name, value in (course.lift or {}).items():
        option = f"--{name.replace('_', '-')}"
        if isinstance(value, list):
            advice.append(f"with {option} {shlex.quote(','.join(value))}")
        elif name == "top":
            advice.append(f"with {option} {value}")
        elif value or name != "outside_plan":
            advice.append(f"{'with' if value else 'without'} {option}")
    return f" Ask again {' and '.join(advice)}." if advice else ""


def _say_course(course: Recommendation, method: str) -> None:
    say(f"{course.rank}. {course.code}  {course.title}", bold=True)
    credits = filter(None, [course.course.credits_in_words])
    terms = map(str, course.fields.get("term", ()))
    if details := [*credits, *course.disciplines, *course.levels, *terms]:
        _wrapped(" · ".join(details), 3)
    if course.equivalents:
        codes = ", ".join(other.code for other in course.equivalents)
        _wrapped(f"Equivalent, or described alike: {codes}", 3)
    _wrapped(" ".join(course.why), 3)
    if method != "hybrid":
        factors = (
            f"global evidence {course.global_evidence:.3f}, ranked evidence "
            f"{course.ranked_evidence:.3f}, lesson coverage {course.lesson_coverage:.3f}"
        )
        say(f"   score {course.score:.3g}; {factors}", dim=True)
    if course.corequisites:
        _wrapped(f"Take with or after: {', '.join(course.corequisites)}", 3)
    for condition in course.to_check:
        _wrapped(f"To check: {condition}", 3)
    if course.from_description:
        _wrapped("No transcript passage supports it, only the catalogue.", 3)
    for passage in course.evidence:
        time = "" if passage.quote_start is None else f", at {clock(passage.quote_start)}"
        say(f"   ▸ {passage.lesson}{time}  {passage.quote_url or ''}".rstrip())
        _wrapped(f"“{passage.quote}”", 5)
    say()


def _say_blocked(course: Blocked) -> None:
    _wrapped(f"{course.code}  {course.title}: {'; '.join(course.reasons)}.", 3)
    if titled := [f"{c.code} is {c.title}" for c in course.named if c.title not in ("", c.code)]:
        _wrapped("; ".join(titled) + ".", 5)
    if course.route:
        stages: dict[int, list[str]] = {}
        for step in course.route:
            stages.setdefault(step.stage, []).append(
                step.code + (f" ({step.note})" if step.note else "")
            )
        route = ", then ".join(" and ".join(codes) for codes in stages.values())
        unknown = ", plus some that are not stated" * any(s.credits is None for s in course.route)
        doubt = "" if course.route_is_cheapest else " A shorter route may exist."
        _wrapped(f"Route: {route}. That is {course.route_credits:g} credits{unknown}.{doubt}", 5)


def _wrapped(text: str, margin: int) -> None:
    width = max(40, min(shutil.get_terminal_size().columns, 100))
    say(textwrap.fill(text, width, initial_indent=" " * margin, subsequent_indent=" " * margin))
