"""The files of a study: questions, and TREC qrels and runs."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from urllib.parse import quote

from rageear import settings
from rageear.errors import InputError
from rageear.ingest.readers.kinds import Kind
from rageear.ingest.readers.separated import DELIMITERS, Separated
from rageear.retrieval.search import check_question

MODEL_LABELLED = "model-labelled"
"""Stands in the second column of qrels, which TREC tools ignore. They allow no comments."""

_HEADER_WITHIN = 30
_QUESTIONS = Kind(
    "questions",
    ("id", "question"),
    (),
    {"id": ("qid", "query id", "question id"), "question": ("query", "text")},
)

Run = dict[str, list[str]]
"""The courses returned for each question, best first."""
Grades = dict[str, dict[str, int]]
"""For each question, the grade of each judged course."""


@dataclass(frozen=True)
class Qrels:
    grades: Grades
    model_labelled: bool


def document_id(code: str) -> str:
    """A course's code as TREC files have it: they are split on white space."""
    return re.sub(r"[\s%]", lambda match: quote(match[0]), code)


def read_questions(path: Path) -> dict[str, str]:
    """Lines of an id, a tab and a question; or a table whose header names those two columns."""
    questions: dict[str, str] = {}
    for where, name, text in _question_rows(path):
        if len(name.split()) != 1:
            raise InputError(f"{where}: expected an id without spaces.")
        if name in questions:
            raise InputError(f'{where}: the id "{name}" is used twice.')
        try:
            check_question(text)
        except InputError as error:
            raise InputError(f"{where}: {error}") from None
        questions[name] = text
    if not questions:
        raise InputError(f"{path} has a header, but no question.")
    return questions


def _question_rows(path: Path) -> Iterator[tuple[str, str, str]]:
    """Each question's place in the file, its id and its text."""
    lines = list(_lines(path))
    for (_, line), delimiter in product(lines[:_HEADER_WITHIN], DELIMITERS):
        if len(_QUESTIONS.positions(line.split(delimiter), {})) == 2:
            yield from _under_header(path, Separated(_text(path), delimiter))
            return
    for where, line in lines:
        name, *rest = map(_unquoted, line.split("\t"))
        if not rest or any(rest[1:]):
            raise InputError(
                f"{where}: expected an id, a tab and a question. "
                'Any other table needs a header with "id" and "question".'
            )
        yield where, name, rest[0]


def _under_header(path: Path, table: Separated) -> Iterator[tuple[str, str, str]]:
    try:
        rows = [[" ".join(cell.split()) for cell in row] for row in table]
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    header: list[str] = []
    for number, row in enumerate(rows, 1):
        where = f"{path}, row {number}"
        if len(found := _QUESTIONS.positions(row, {})) == 2:
            header, name, text = row, found["id"][0], found["question"][0]
        elif header and any(row):
            if any(row[len(header) :]):
                raise InputError(f"{where}: it has more cells than the header. Quote the question.")
            cells = row + [""] * len(header)
            yield where, cells[name], cells[text]


def _unquoted(cell: str) -> str:
    """A spreadsheet wraps a cell in quotation marks, and doubles those inside it."""
    quoted = re.fullmatch(r'"((?:[^"]|"")*)"', cell.strip())
    return " ".join((quoted[1].replace('""', '"') if quoted else cell).split())


def read_qrels(path: Path) -> Qrels:
    grades: Grades = {}
    model_labelled = False
    for where, line in _lines(path):
        fields = line.split()
        if len(fields) != 4 or not re.fullmatch(r"[0-9]{1,2}", fields[3]):
            raise InputError(
                f"{where}: expected a question's id, 0, a course's code and a grade from 0 to 99."
            )
        question, mark, course, grade = fields
        if grades.setdefault(question, {}).setdefault(course, int(grade)) != int(grade):
            raise InputError(f"{where}: {course} already has another grade for {question}.")
        model_labelled |= mark == MODEL_LABELLED
    return Qrels(grades, model_labelled)


def holds_only_model_labels(path: Path) -> bool:
    lines = path.read_bytes().splitlines()
    return all(line.split()[1:2] == [MODEL_LABELLED.encode()] for line in lines)


def write_model_labels(path: Path, grades: Grades) -> None:
    lines = (
        f"{question} {MODEL_LABELLED} {course} {grade}\n"
        for question, courses in grades.items()
        for course, grade in courses.items()
    )
    path.write_text("".join(lines), encoding="utf-8")


def write_run(path: Path, name: str, run: Run) -> None:
    lines = (
        f"{question} Q0 {course} {rank} {score:g} {name}\n"
        for question, courses in run.items()
        for rank, (course, score) in enumerate(scored(courses).items(), 1)
    )
    path.write_text("".join(lines), encoding="utf-8")


def scored(courses: Sequence[str]) -> Mapping[str, float]:
    """Scores that only give the order: trec_eval ignores ranks, and breaks ties its own way."""
    return {course: float(len(courses) - place) for place, course in enumerate(courses)}


def _text(path: Path) -> str:
    settings.check("max_file_megabytes", path.stat().st_size / 2**20, f"The size of {path} in MB")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8: {error}") from None
    if not text.strip():
        raise InputError(f"{path} is empty.")
    return text


def _lines(path: Path) -> Iterator[tuple[str, str]]:
    for number, line in enumerate(_text(path).split("\n"), 1):
        if line.strip():
            yield f"{path}, line {number}", line
