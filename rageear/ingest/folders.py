"""Find what there is to import in the files and folders that the user names."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from rageear.errors import InputError
from rageear.ingest import files, workbooks
from rageear.ingest.captions import CAPTION_SUFFIXES, TRANSCRIPT_SUFFIXES
from rageear.ingest.rdf_files import RDF_SUFFIXES
from rageear.ingest.report import ImportOptions, ImportReport
from rageear.ingest.tables import KINDS, TABLE_SUFFIXES, Row, Table, kind_named, read_tables

_NOT_LESSONS = {"readme", "license", "licence", "copying"}
_DEEPEST = 8


@dataclass
class Sources:
    tables: list[Table] = field(default_factory=list)
    rdf_files: list[Path] = field(default_factory=list)

    def add(self, path: Path, options: ImportOptions, report: ImportReport) -> None:
        suffix = path.suffix.lower()
        if path.is_dir():
            self._add_folder(path, options, report)
        elif not path.exists():
            raise InputError("there is no such file or folder")
        elif suffix in TABLE_SUFFIXES or (suffix == ".txt" and kind_named(path.stem)):
            self.tables += read_tables(path, path, options, report)
        elif suffix in CAPTION_SUFFIXES:
            raise InputError("a transcript needs its course. Import the folder, or a lessons.csv")
        else:
            self.rdf_files.append(path)

    def _add_folder(self, folder: Path, options: ImportOptions, report: ImportReport) -> None:
        entries = files.visible(folder)
        candidates = [path for path in entries if path.suffix.lower() in TABLE_SUFFIXES]
        chosen = _tables_among(candidates)
        for path in candidates:
            if path in chosen:
                with report.reading(path.name):
                    self.tables += read_tables(path, folder, options, report)
            elif path.suffix.lower() != ".tsv":
                report.note(path.name, "Left out. To import it as a table, name the file itself.")
        rdf_files = [path for path in entries if path.suffix.lower() in RDF_SUFFIXES - {".xml"}]
        self.rdf_files += rdf_files
        if not (chosen or rdf_files):
            self.tables += _course_folders(folder, report)


def _tables_among(paths: list[Path]) -> list[Path]:
    """``courses.csv`` is the table, and ``courses old.csv`` is only where there is no other."""
    exact = {path.stem.lower() for path in paths} & KINDS.keys()

    def is_table(path: Path) -> bool:
        if kind := kind_named(path.stem):
            return path.stem.lower() in exact or kind.name not in exact
        return not exact and path.suffix.lower() in workbooks.SUFFIXES

    return [path for path in paths if is_table(path)]


def _course_folders(folder: Path, report: ImportReport) -> list[Table]:
    """The tables that a folder of course folders amounts to; or those of one course's folder."""
    courses, lessons = (
        Table(KINDS[name], str(folder), folder, folder) for name in ("courses", "lessons")
    )
    found = {path: [*_transcripts(path, report)] for path in files.visible(folder) if path.is_dir()}
    if any(found.values()):
        for path in _transcripts(folder, report, depth=_DEEPEST):
            report.note(path.name, "Left out: it is in no course's folder.")
    else:
        found = {folder: [*_transcripts(folder, report)]}
    for course, transcripts in found.items():
        name = _text(course.resolve().name if course == folder else course.name)
        if transcripts:
            courses.rows.append(Row(courses, name, {"code": name, "title": name}))
        for path in transcripts:
            file, key = str(path.relative_to(folder)), path.relative_to(course).with_suffix("")
            cells = {
                "course": name,
                "transcript": file,
                "title": _text(path.stem),
                "key": _text(str(key)),
            }
            lessons.rows.append(Row(lessons, _text(file), cells))
    if not lessons.rows:
        raise InputError("it holds no courses.csv or other table, no RDF file and no transcript")
    return [courses, lessons]


def _transcripts(folder: Path, report: ImportReport, depth: int = 0) -> Iterator[Path]:
    """In natural order. Of files that differ only in format, one with times is taken."""
    best: dict[str, Path] = {}
    for path in files.visible(folder):
        if path.is_dir():
            best[path.name + "/"] = path
        elif path.suffix.lower() in TRANSCRIPT_SUFFIXES and path.stem.lower() not in _NOT_LESSONS:
            rival = best.setdefault(path.stem, path)
            if rival != path:
                best[path.stem], other = sorted([rival, path], key=_preference)
                report.note(
                    _text(str(other)), f"Left out in favour of {_text(best[path.stem].name)}."
                )
    for path in best.values():
        if not path.is_dir():
            yield path
        elif depth < _DEEPEST:
            yield from _transcripts(path, report, depth + 1)


def _preference(path: Path) -> tuple[bool, bool]:
    return path.suffix.lower() not in CAPTION_SUFFIXES, path.suffix.lower() == ".txt"


def _text(name: str) -> str:
    """A file's name need not be valid Unicode."""
    return name.encode(errors="replace").decode().strip() or "?"
