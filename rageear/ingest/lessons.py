"""The records of ``lessons.csv``, with the chunks of their transcripts."""

from __future__ import annotations

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from pathlib import Path, PurePosixPath

from pyoxigraph import Literal, NamedNode, Triple

from rageear.chunking import Passage, chunk
from rageear.errors import InputError
from rageear.ingest import cells, files
from rageear.ingest.captions import TRANSCRIPT_SUFFIXES, Transcript, parse_transcript
from rageear.ingest.keys import Keys
from rageear.ingest.ledger import digest
from rageear.ingest.records import Field, Record, Slot
from rageear.ingest.tables import Row
from rageear.store.problems import Origin
from rageear.vocabulary import RDF, RDFS, RG, XSD, Node

TRANSCRIPT = Slot.of(RG.hasChunk, "*")

_COLUMNS = {
    RDFS.label: "title",
    RG.number: "number",
    RG.video: "video_url",
    RG.hasChunk: "transcript",
    RG.hasLesson: "course",
}


@dataclass(frozen=True)
class TranscriptFile:
    path: Path
    encoding: str

    def digest(self) -> str:
        """Raises if the file cannot be used, so that this is known before any embedding."""
        text = self._text()
        if self.path.suffix.lower() == ".json":
            parse_transcript(text, ".json")
        return digest(text.encode(errors="replace"))

    def read(self) -> Transcript:
        return parse_transcript(self._text(), self.path.suffix)

    def _text(self) -> str:
        return files.decode(files.read_bytes(self.path), self.encoding)


class Lessons:
    def __init__(self, keys: Keys, encoding: str, overflow: Callable[[str], float]) -> None:
        self._keys = keys
        self._encoding = encoding
        self._overflow = overflow
        self._files: defaultdict[Node, list[TranscriptFile]] = defaultdict(list)
        self._positions: defaultdict[Node, int] = defaultdict(int)

    def record(self, row: Row) -> Record | None:
        keys, report = self._keys, self._keys.report
        code = row.read("course", keys.courses.known, report)
        number = row.read("number", cells.number, report)
        file = row.read("transcript", partial(self._file, row.table.folder), report)
        if not code or (row["number"] and not number):
            return None
        course = keys.courses.nodes[code]
        self._positions[course] += 1
        # Without a number, the file's name is the key: a position shifts when a row is added.
        name = str(PurePosixPath(row["transcript"].replace("\\", "/")).stem)
        key = number.value if number else row["key"] or name or row["title"]
        if not key:
            report.refuse(row.place, "a lesson needs a number, a title or a transcript")
            return None
        node: Node = keys.mint("lesson", code, key)
        if number:
            node = keys.part(
                keys.mint("lesson", code, key), course, RG.hasLesson, number, self._number
            )
        record = Record(node, "lesson", f"lesson {key} of {code}", Origin(row.place, _COLUMNS))
        if not keys.is_first(node, row, record.name):
            return None
        record.typed(RG.Lesson).part_of(course, RG.hasLesson)
        untitled = None if keys.value(node, RDFS.label) and not name else name or f"Lesson {key}"
        record.set(RDFS.label, Literal(title) if (title := row["title"] or untitled) else None)
        record.set(RG.number, number or Literal(self._positions[course]))
        record.set(RG.video, row.read("video_url", cells.address, report))
        if file:
            with report.reading(f"{row.at('transcript')}, {file.path.name}"):
                record.fields.append(
                    Field(TRANSCRIPT, partial(self._chunks, record, file), file.digest())
                )
                self._files[course].append(file)
        elif not row["transcript"]:
            report.note(row.place, f"No transcript is given for {record.name}; the lesson is kept.")
        return record

    def speech(self, course: Node) -> Iterator[str]:
        """What is said in a course's lessons in this import."""
        return (cue.text for file in self._files[course] for cue in file.read().cues)

    def _number(self, lesson: Node) -> object:
        return self._keys.value(lesson, RG.number)

    def _file(self, folder: Path, cell: str) -> TranscriptFile:
        path = folder / cell.replace("\\", "/")
        if path.suffix.lower() not in TRANSCRIPT_SUFFIXES:
            raise InputError(
                f'"{cell[:200]}" is not a {", ".join(sorted(TRANSCRIPT_SUFFIXES))} file'
            )
        return TranscriptFile(_as_on_disk(path), self._encoding)

    def _chunks(self, record: Record, file: TranscriptFile) -> set[Triple] | None:
        report, transcript = self._keys.report, file.read()
        for note in transcript.notes:
            report.note(str(file.path), f"{note}.")
        if not transcript.cues:
            report.note(record.origin.place, f"{file.path.name} is empty; {record.name} is kept.")
            return None
        return chunk_triples(
            record.node, chunk(transcript.cues, self._overflow), self._keys.base_iri
        )


def chunk_triples(lesson: Node, passages: Sequence[Passage], base_iri: str) -> set[Triple]:
    own = lesson.value.startswith(f"{base_iri}lesson/")
    key = lesson.value.removeprefix(f"{base_iri}lesson/") if own else digest(lesson.value.encode())
    triples = set()
    for number, passage in enumerate(passages, 1):
        node = NamedNode(f"{base_iri}chunk/{key}/{number}")
        triples |= {
            Triple(lesson, RG.hasChunk, node),
            Triple(node, RDF.type, RG.Chunk),
            Triple(node, RG.number, Literal(number)),
            *passage_triples(node, passage),
        }
    return triples


def passage_triples(node: Node, passage: Passage) -> Iterator[Triple]:
    yield Triple(node, RG.text, Literal(passage.text))
    for predicate, seconds in ((RG.start, passage.start), (RG.end, passage.end)):
        if seconds is not None:
            plain = f"{Decimal(f'{seconds:.3f}').normalize():f}"
            yield Triple(node, predicate, Literal(plain, datatype=XSD.decimal))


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
