"""Find transcript files on disk, and read them."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from rageear.errors import InputError
from rageear.ingest.readers import files
from rageear.ingest.readers.captions import (
    CAPTION_SUFFIXES,
    TRANSCRIPT_SUFFIXES,
    Transcript,
    parse_transcript,
)
from rageear.ingest.report import ImportReport

_DEEPEST = 8
_ALWAYS_UTF_8 = {".vtt", ".webvtt", ".json"}
_NOT_LESSONS = re.compile(r"readme|licen[sc]e|copying|chat|.*(?:saved_|new)chat", re.I)
_ADVICE = {
    **dict.fromkeys(
        (".docx", ".doc"),
        "a Word file is not read. In Teams, download the transcript as .vtt; "
        "in Word, save it as plain text",
    ),
    **dict.fromkeys(
        (".ass", ".dfxp", ".scc", ".ssa", ".sub", ".ttml"),
        "this caption format is not read. Convert it to .vtt or .srt",
    ),
}


@dataclass(frozen=True)
class TranscriptFile:
    path: Path
    encoding: str

    def checked_text(self) -> str:
        """Raises :class:`InputError` if :meth:`read` would, at a fraction of its cost."""
        data = files.read_bytes(self.path)
        try:
            text = self._decoded(data)
            if self.path.suffix.lower() == ".json":
                parse_transcript(text, ".json")
        except InputError as error:
            raise InputError(f"{files.shown(self.path.name)}: {error}") from None
        return text

    def read(self) -> Transcript:
        return parse_transcript(self._decoded(files.read_bytes(self.path)), self.path.suffix)

    def _decoded(self, data: bytes) -> str:
        """The encoding that Excel gave the tables must not garble Zoom's captions beside them."""
        if self.path.suffix.lower() not in _ALWAYS_UTF_8:
            return files.decode(data, self.encoding)
        try:
            return files.decode(data, "utf-8")
        except InputError:
            raise InputError("this is not UTF-8 text, as WebVTT and JSON must be") from None


def named(folder: Path, cell: str) -> Path:
    """The file that a table in ``folder`` names."""
    path = folder / cell.replace("\\", "/")
    if re.match(r"\w+://", cell):
        raise InputError("nothing is downloaded. Save the transcript, and give the file's path")
    if path.suffix.lower() not in TRANSCRIPT_SUFFIXES:
        suffixes = ", ".join(sorted(TRANSCRIPT_SUFFIXES))
        raise InputError(advice(path) or f'"{cell[:200]}" is not a {suffixes} file')
    return _as_on_disk(path)


def is_transcript(path: Path) -> bool:
    return path.suffix.lower() in CAPTION_SUFFIXES or bool(advice(path))


def refuse_alone(path: Path, *_: object) -> NoReturn:
    needs = "a transcript needs its course. Import the folder, or a lessons.csv"
    raise InputError(advice(path) or needs)


def advice(path: Path) -> str | None:
    """What to do about a transcript in a format that is not read."""
    return _ADVICE.get(path.suffix.lower())


def inside(folder: Path, report: ImportReport, depth: int = _DEEPEST) -> Iterator[Path]:
    """In natural order. Of files that differ only in format, one with times is taken."""
    entries = files.visible(folder)
    best: dict[str, Path] = {}
    for path in sorted(entries, key=_preference):
        if path.is_dir():
            continue
        place = files.shown(path)
        if path.suffix.lower() in TRANSCRIPT_SUFFIXES and not _is_lesson(path):
            report.note(place, "Left out: it does not seem to be a lesson's transcript.")
        elif path.suffix.lower() in TRANSCRIPT_SUFFIXES:
            if best.setdefault(path.stem, path) != path:
                report.note(place, f"Left out in favour of {files.shown(best[path.stem].name)}.")
        elif advice(path) and path.stem not in best:
            report.note(place, f"Left out: {advice(path)}.")
    for path in entries:
        if best.get(path.stem) == path:
            yield path
        elif depth and path.is_dir() and not folder.resolve().is_relative_to(path.resolve()):
            yield from inside(path, report, depth - 1)


def _is_lesson(path: Path) -> bool:
    """Downloaders and recorders leave JSON of their own beside the captions."""
    if path.suffix.lower() == ".json":
        return b'"text"' in files.read_bytes(path) and not path.stem.endswith(".info")
    return not _NOT_LESSONS.fullmatch(path.stem)


def _preference(path: Path) -> list[bool]:
    suffix = path.suffix.lower()
    return [suffix not in TRANSCRIPT_SUFFIXES, suffix not in CAPTION_SUFFIXES, suffix == ".txt"]


def _as_on_disk(path: Path) -> Path:
    """A table made on Windows or macOS may spell a name in another case or Unicode form."""

    def folded(name: str) -> str:
        return " ".join(unicodedata.normalize("NFC", name).casefold().split())

    try:
        if path.exists() or len(path.parts) > 64:
            return path
        parent = _as_on_disk(path.parent)
        same = [entry for entry in parent.iterdir() if folded(entry.name) == folded(path.name)]
    except OSError:
        return path
    return same[0] if len(same) == 1 else path
