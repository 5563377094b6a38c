"""Read a folder: the tables and RDF files at its top, and the transcripts of its courses."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from rageear.errors import InputError
from rageear.ingest.readers import files, json_tables, rdf, transcripts, workbooks
from rageear.ingest.readers.kinds import COURSES, LESSONS, NAMED_KINDS, RULES, TERMS, kind_named
from rageear.ingest.readers.parts import Part, RdfFile, Row, Table
from rageear.ingest.readers.tables import TABLE_SUFFIXES, NoHeader, is_table, read_tables
from rageear.ingest.report import ImportOptions, ImportReport
from rageear.text import folded

_TABLE_NAMES = {kind.name for kind in NAMED_KINDS}
_EXTRA_NAMES = {RULES.name, TERMS.name}
"""Files with these names may also be about something else."""


def read_folder(folder: Path, options: ImportOptions, report: ImportReport) -> list[Part]:
    entries = files.visible(folder)
    tables = list(_tables_among(entries, options, report))
    rdf_files = [RdfFile(path) for path in entries if path.suffix.lower() in rdf.SUFFIXES]
    codes = {folded(row["code"]) for t in tables if t.kind is COURSES for row in t.rows}
    if not tables and report.has_all_tables:
        tables = _course_folders(folder, report)
    elif codes and report.has_all_tables and not any(table.kind is LESSONS for table in tables):
        nearby = [sub for path in entries if path.is_dir() for sub in (path, *_folders(path))]
        named = [path for path in nearby if folded(files.shown(path.name)) in codes]
        tables += _lessons(folder, {p: [*transcripts.inside(p, report)] for p in named})
    if report.has_all_tables and not (tables or rdf_files):
        raise InputError(
            "it holds no courses.csv or other table, no RDF file and no transcript"
            + "".join(f". {note}" for note in report.notes[:3])
        )
    return [*rdf_files, *tables]


def _tables_among(
    entries: list[Path], options: ImportOptions, report: ImportReport
) -> Iterator[Table]:
    """``courses.csv`` is the table, and ``courses old.csv`` is only where there is no other."""
    paths = [p for p in entries if p.suffix.lower() in TABLE_SUFFIXES or _is_table_as_text(p)]
    paths += _json_tables(entries, {path.stem.lower() for path in paths})
    exact = {path.stem.lower() for path in paths} & _TABLE_NAMES
    for path in paths:
        kind = kind_named(path.stem)
        is_exact, is_extra = path.stem.lower() in exact, path.stem.lower() in _EXTRA_NAMES
        is_workbook = path.suffix.lower() in workbooks.SUFFIXES
        if not (
            is_exact or is_extra or (kind.name not in exact if kind else is_workbook and not exact)
        ):
            report.note(path.name, "Left out. To import it, name the file itself.")
            continue
        with report.reading(path.name, whole=True):
            try:
                yield from read_tables(path, options, report)
            except NoHeader as error:
                # Beside well-named tables, "student-queries.tsv" may be something else.
                if is_exact or (kind and not exact):
                    raise
                report.note(path.name, f"Left out: {error}.")


def _course_folders(folder: Path, report: ImportReport) -> list[Table]:
    """The tables that a folder of course folders amounts to, or else one course's folder."""
    found = {path: [*transcripts.inside(path, report)] for path in _folders(folder)}
    found = {course: paths for course, paths in found.items() if paths}
    loose = [*transcripts.inside(folder, report, depth=0)]
    if found:
        for path in loose:
            report.note(files.shown(path), "Left out: it is in no course's folder.")
    elif loose:
        found = {folder: loose}
    else:
        return []
    courses = Table(COURSES, str(folder), folder, ["code"])
    courses.rows = [Row(courses, files.shown(path), {"code": _code(path)}) for path in found]
    return [courses, *_lessons(folder, found)]


def _json_tables(entries: list[Path], found: set[str]) -> list[Path]:
    """Only by their exact names, since "lesson 1.json" is a transcript."""
    wanted = (_TABLE_NAMES | _EXTRA_NAMES) - found
    named = (
        p for p in entries if p.suffix.lower() in json_tables.SUFFIXES and p.stem.lower() in wanted
    )
    return list(filter(is_table, named))


def _is_table_as_text(path: Path) -> bool:
    return path.suffix.lower() == ".txt" and path.stem.lower() in _TABLE_NAMES


def _folders(folder: Path) -> list[Path]:
    return [path for path in files.visible(folder) if path.is_dir()]


def _code(course: Path) -> str:
    return files.shown(course.resolve().name if course.name in {"", ".."} else course.name)


def _lessons(folder: Path, found: Mapping[Path, list[Path]]) -> list[Table]:
    table = Table(LESSONS, str(folder), folder, LESSONS.required)
    for course, paths in found.items():
        for path in paths:
            cells = {"course": _code(course), "transcript": str(path.relative_to(folder))}
            table.rows.append(Row(table, files.shown(path), cells))
    return [table] if table.rows else []
