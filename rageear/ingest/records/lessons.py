"""The records of ``lessons.csv``, with the chunks of their transcripts."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import partial
from itertools import count
from pathlib import PurePosixPath

from pyoxigraph import Literal, NamedNode, Quad, Triple

from rageear.chunking import Passage, chunk, written_cues
from rageear.ingest.readers import files, transcripts
from rageear.ingest.readers.parts import Row
from rageear.ingest.readers.transcripts import TranscriptFile
from rageear.ingest.records import cells
from rageear.ingest.records.keys import Keys
from rageear.ingest.records.record import Cells, Costly, Record
from rageear.ingest.report import ImportOptions
from rageear.rdf.vocabulary import RDF, RDFS, RG, XSD, Node
from rageear.store.claims import NO_CLAIMS, Slot
from rageear.store.ledger import Ledger
from rageear.store.portable import digest
from rageear.text import folded
from rageear.writing.problems import Origin

TRANSCRIPT = Slot.of(RG.hasChunk, "*")

_CELLS: Cells = {
    "title": (RDFS.label, Literal),
    "video_url": (RG.video, cells.address),
    "access": (RG.access, partial(cells.choice, ("public", "members"))),
}
_COLUMNS = {
    **{predicate: column for column, (predicate, _) in _CELLS.items()},
    RG.number: "number",
    RG.hasChunk: "transcript",
    RG.hasLesson: "course",
}
_NOTES_FOR_A_FILE = 20


class Lessons:
    """Reads one source's rows. A transcript is chunked only if it has changed."""

    def __init__(
        self, keys: Keys, ledger: Ledger, options: ImportOptions, overflow: Callable[[str], float]
    ) -> None:
        self._keys = keys
        self._ledger = ledger
        self._options = options
        self._overflow = overflow
        self._files: defaultdict[Node, list[TranscriptFile]] = defaultdict(list)
        self._listed: defaultdict[Node, list[tuple[Record, Literal | None]]] = defaultdict(list)

    def record(self, row: Row) -> Record | None:
        keys, report = self._keys, self._keys.report
        code = keys.courses.find(row["course"], row.at("course"))
        number = row.read("number", cells.number, report)
        transcript = row.read("transcript", partial(self._transcript, row), report)
        if not code or (row["number"] and not number):
            return None
        course, path = keys.courses.nodes[code], _within_course(row["transcript"], code)
        place = f"untitled {len(self._listed[course]) + 1}"
        key = number.value if number else path or row["title"] or place
        minted = keys.mint("lesson", code, *key.split("/"))
        node = keys.part(minted, course, RG.hasLesson, number, self._number) if number else minted
        if node != minted and path and self._is_anothers_file(node, code, path):
            node = minted
        record = Record(node, "lesson", f"lesson {key} of {code}", Origin(row.place, _COLUMNS))
        if not keys.is_first(node, row, record.name):
            return None
        self._listed[course].append((record, number))
        record.typed(RG.Lesson).part_of(course, RG.hasLesson)
        record.set(RG.number, number)
        record.read(row, _CELLS, report)
        if not row["title"]:
            record.guess(RDFS.label, Literal(path or f"Lesson {key}"))
        if transcript:
            file, text_digest = transcript
            chunks = partial(self._chunks, record, file)
            record.fields[TRANSCRIPT] = Costly(text_digest, chunks)
            self._files[course].append(file)
        elif row.is_empty("transcript"):
            record.fields[TRANSCRIPT] = None
            report.note(row.place, f"No transcript is given for {record.name}; the lesson is kept.")
        return record

    def number_the_rest(self) -> None:
        """Lessons without a number go by their order, or after those of an earlier import."""
        for course, listed in self._listed.items():
            if all(number for _, number in listed):
                continue
            stored = set(self._keys.dataset.objects(course, RG.hasLesson))
            nodes = {record.node for record, _ in listed}
            afresh = stored <= nodes or self._options.replace
            numbers = [n for _, n in listed] + [self._number(x) for x in stored if not afresh]
            taken = {Decimal(number.value) for number in numbers if number}
            last = 0 if afresh else int(max(taken, default=0))
            for record, number in listed:
                if number:
                    last = int(Decimal(number.value)) if afresh else last
                    continue
                if afresh or record.node not in stored:
                    last = next(n for n in count(last + 1) if n not in taken)
                    taken.add(Decimal(last))
                elif own := self._number(record.node):
                    record.guess(RG.number, own)
                    continue
                # Only a new lesson is a reason to renumber the others.
                give = record.set if afresh and nodes - stored else record.guess
                give(RG.number, Literal(last))

    def speech(self, course: Node) -> Iterator[str]:
        return (cue.text for file in self._files[course] for cue in file.read().cues)

    def _is_anothers_file(self, lesson: Node, code: str, path: str) -> bool:
        """Whether another source lists it by another file, so that its number is only a place."""
        keys = self._keys
        key = lesson.value.removeprefix(f"{keys.mint('lesson', code).value}/")
        is_by_file = key != lesson.value and not key.replace(".", "").isdigit()
        if not is_by_file or lesson == keys.mint("lesson", code, *path.split("/")):
            return False
        claims = self._ledger.get(lesson).get(TRANSCRIPT, NO_CLAIMS).claims
        return bool(claims) and all(claim.author.source != keys.source for claim in claims)

    def _number(self, lesson: Node) -> Literal | None:
        number: Literal | None = self._keys.value(lesson, RG.number)
        return number

    def _transcript(self, row: Row, cell: str) -> tuple[TranscriptFile, str]:
        """Raises if the file cannot be used, so that this is known before the model is fetched."""
        file = TranscriptFile(transcripts.named(row.table.folder, cell), self._options.encoding)
        return file, digest(file.checked_text().encode(errors="replace"))

    def _chunks(self, record: Record, file: TranscriptFile) -> list[Quad] | None:
        report, transcript, name = self._keys.report, file.read(), files.shown(file.path)
        notes = transcript.notes
        for note in notes[:_NOTES_FOR_A_FILE]:
            report.note(name, f"{note}.")
        if rest := notes[_NOTES_FOR_A_FILE:]:
            report.note(name, f"Likewise {', '.join(note.partition(':')[0] for note in rest)}.")
        if not transcript.cues:
            report.note(name, f"The transcript is empty; {record.name} is kept.")
            return None
        passages = chunk(transcript.cues, self._overflow)
        return [Quad(*t) for t in _chunk_triples(record.node, passages, self._keys.base_iri)]


def passage_triples(node: Node, passage: Passage) -> Iterator[Triple]:
    yield Triple(node, RG.text, Literal(passage.text))
    for predicate, seconds in ((RG.start, passage.start), (RG.end, passage.end)):
        if seconds is not None:
            plain = f"{Decimal(f'{abs(seconds):.3f}').normalize():f}"
            yield Triple(node, predicate, Literal(plain, datatype=XSD.decimal))
    if passage.cues:
        yield Triple(node, RG.cueTimes, Literal(written_cues(passage.cues)))


def _chunk_triples(lesson: Node, passages: Sequence[Passage], base_iri: str) -> Iterator[Triple]:
    own = lesson.value.startswith(f"{base_iri}lesson/")
    key = lesson.value.removeprefix(f"{base_iri}lesson/") if own else digest(lesson.value.encode())
    for number, passage in enumerate(passages, 1):
        node = NamedNode(f"{base_iri}chunk/{key}/{number}")
        yield Triple(lesson, RG.hasChunk, node)
        yield Triple(node, RDF.type, RG.Chunk)
        yield Triple(node, RG.number, Literal(number))
        yield from passage_triples(node, passage)


def _within_course(cell: str, code: str) -> str:
    """``week 1/intro`` for ``talks/CS101/week 1/intro.vtt``: the key of a lesson with no number.

    A position would shift when a row is added, and Zoom gives every file the same name.
    """
    if not cell:
        return ""
    path = PurePosixPath(files.shown(cell).replace("\\", "/"))
    folders = list(path.parent.parts)
    starts = (i + 1 for i, folder in enumerate(folders) if folded(folder) == folded(code))
    return "/".join([*folders[max(starts, default=0) :], path.stem]).lstrip("/")
