"""Find what there is to import in the files and folders that the user names."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from rageear.errors import InputError
from rageear.ingest import files, transcripts, workbooks
from rageear.ingest.captions import CAPTION_SUFFIXES
from rageear.ingest.kinds import COURSES, KINDS, LESSONS, check_mapping, folded, kind_named
from rageear.ingest.report import ImportOptions, ImportReport
from rageear.ingest.tables import TABLE_SUFFIXES, NoHeader, Row, Table, read_tables

_TABLE_NAMES = {kind.name for kind in KINDS}
_RDF_SUFFIXES = {
    *(".ttl", ".trig", ".nt", ".nq", ".n3", ".jsonld", ".rdf", ".owl", ".rdfs"),
    *(".owx", ".ofn", ".omn", ".obo"),
}


class Sources:
    """The tables, read, and the RDF files, still unread. Their problems go to ``report``."""

    def __init__(self, paths: Iterable[Path], options: ImportOptions, report: ImportReport) -> None:
        check_mapping(options.columns)
        self.tables: list[Table] = []
        self.rdf_files: list[Path] = []
        self.complete = True
        """False if a table could not be read, so that what others say of its keys is no news."""
        self._options = options
        self._report = report
        for path in dict.fromkeys(paths):
            with report.reading(str(path)):
                self._add(path)

    def _add(self, path: Path) -> None:
        suffix = path.suffix.lower()
        if path.is_dir():
            self._add_folder(path)
        elif not path.exists():
            raise InputError("there is no such file or folder")
        elif suffix in TABLE_SUFFIXES or (suffix == ".txt" and kind_named(path.stem)):
            self.tables += self._read(path, path, must_be_table=True)
        elif suffix in CAPTION_SUFFIXES:
            raise InputError("a transcript needs its course. Import the folder, or a lessons.csv")
        elif advice := transcripts.advice(path):
            raise InputError(advice)
        else:
            self.rdf_files.append(path)

    def _add_folder(self, folder: Path) -> None:
        entries = files.visible(folder)
        tables = list(self._tables_among(entries, folder))
        rdf_files = [path for path in entries if path.suffix.lower() in _RDF_SUFFIXES]
        codes = {folded(row["code"]) for t in tables if t.kind is COURSES for row in t.rows}
        if not tables and self.complete:
            tables = self._course_folders(folder)
        elif codes and self.complete and not any(table.kind is LESSONS for table in tables):
            nearby = [sub for path in entries if path.is_dir() for sub in (path, *_folders(path))]
            named = [path for path in nearby if folded(files.shown(path.name)) in codes]
            tables += _lessons(folder, {p: [*transcripts.inside(p, self._report)] for p in named})
        if self.complete and not (tables or rdf_files):
            raise InputError(
                "it holds no courses.csv or other table, no RDF file and no transcript"
                + "".join(f". {note}" for note in self._report.notes[:3])
            )
        self.tables += tables
        self.rdf_files += rdf_files

    def _tables_among(self, entries: list[Path], folder: Path) -> Iterator[Table]:
        """``courses.csv`` is the table, and ``courses old.csv`` is only where there is no other."""
        paths = [
            path
            for path in entries
            if path.suffix.lower() in TABLE_SUFFIXES or _is_table_as_text(path)
        ]
        exact = {path.stem.lower() for path in paths} & _TABLE_NAMES
        for path in paths:
            kind, is_exact = kind_named(path.stem), path.stem.lower() in exact
            is_workbook = path.suffix.lower() in workbooks.SUFFIXES
            if is_exact or (kind.name not in exact if kind else is_workbook and not exact):
                # Beside well-named tables, "student-queries.tsv" may be something else.
                must_be_table = is_exact or bool(kind and not exact)
                yield from self._read(path, folder, must_be_table=must_be_table)
            else:
                self._report.note(path.name, "Left out. To import it, name the file itself.")

    def _read(self, path: Path, source: Path, *, must_be_table: bool) -> list[Table]:
        try:
            return read_tables(path, source, self._options, self._report)
        except InputError as error:
            if isinstance(error, NoHeader) and not must_be_table:
                self._report.note(path.name, f"Left out: {error}.")
            else:
                self._report.refuse(path.name, str(error))
                self.complete = False
        return []

    def _course_folders(self, folder: Path) -> list[Table]:
        """The tables that a folder of course folders amounts to, or else one course's folder."""
        found = {path: [*transcripts.inside(path, self._report)] for path in _folders(folder)}
        found = {course: paths for course, paths in found.items() if paths}
        loose = [*transcripts.inside(folder, self._report, depth=0)]
        if found:
            for path in loose:
                self._report.note(files.shown(path), "Left out: it is in no course's folder.")
        elif loose:
            found = {folder: loose}
        else:
            return []
        courses = Table(COURSES, str(folder), folder, folder, ["code"])
        courses.rows = [Row(courses, files.shown(path), {"code": _code(path)}) for path in found]
        return [courses, *_lessons(folder, found)]


def _is_table_as_text(path: Path) -> bool:
    """Excel saves tab-separated values as ``.txt``."""
    return path.suffix.lower() == ".txt" and path.stem.lower() in _TABLE_NAMES


def _folders(folder: Path) -> list[Path]:
    return [path for path in files.visible(folder) if path.is_dir()]


def _code(course: Path) -> str:
    return files.shown(course.resolve().name if course.name in {"", ".."} else course.name)


def _lessons(folder: Path, found: Mapping[Path, list[Path]]) -> list[Table]:
    table = Table(LESSONS, str(folder), folder, folder, LESSONS.required)
    for course, paths in found.items():
        for path in paths:
            cells = {"course": _code(course), "transcript": str(path.relative_to(folder))}
            table.rows.append(Row(table, files.shown(path), cells))
    return [table] if table.rows else []
