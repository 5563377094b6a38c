"""Fuzz the parsers: mutated input may be refused, but must not crash, hang or exhaust memory.

    python -m benchmarks.fuzz --seconds 600 captions tables prerequisites sparql

The mutator is seeded. An input that draws a message not seen before is mutated further.
"""

import argparse
import io
import random
import re
import resource
import signal
import sys
import tempfile
import time
import traceback
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from rageear.chunking import chunk
from rageear.errors import InputError, RageearError
from rageear.ingest.readers.captions import parse_transcript
from rageear.ingest.readers.tables import read_tables
from rageear.ingest.records import cells
from rageear.ingest.report import ImportOptions, ImportReport
from rageear.querying import guard
from rageear.querying.size import check_size
from rageear.rdf.vocabulary import PREFIXES
from rageear.wording.expression import worded
from rageear.wording.nesting import nested
from rageear.wording.normal_form import normal_form
from rageear.wording.reader import Reader
from rageear.wording.terms import Calendar
from rageear.writing.update import parse_update

_LONGEST = 100_000
_HANG_SECONDS = 5
_MEMORY_BYTES = 4 << 30
_MOST_INPUTS = 2_000
_MOST_PATTERNS = 80
"""Oxigraph plans more for minutes, uninterruptibly. See docs/settings.md."""
_ODDITIES = [
    *"\0\t\n\r \"'\\,;:.|<>()[]{}&#?$=-+/%²٣İß学\u0301\u2028\xa0\ufeff\U0001f600",
    *("\r\n", "\n\n", "0", "-1", "1e999", "99999999999999999999", "NaN", "null", "\\ud800"),
]

_TRANSCRIPTS = [
    "WEBVTT\n\nNOTE a\n\nid\n00:01.000 --> 00:02.500 line:0\n<v Ada>a < b &amp; c</v>\n \n"
    "00:02.500 --> 00:03.000\n \nso<00:02.700><c> on</c> [LAUGHTER] <ruby>学<rt>x</rt></ruby>\n",
    "1\r\n00:00:01,000 --> 00:00:02,000\r\nPROFESSOR: Hi. {\\an8}Dr. X?\r\n\r\n2\r\n0:0:x -> 3\r\n",
    "0:00:01.000,0:00:02.000\n>> one[br]two [? three ?]\n\n0:00:02.000,0:00:01.000\n你好。再见！\n",
    "[Ada L] 14:02:31\nThe end.Next one.\n\n[Ada L] 14:02:35\nAda: more\n",
    "0:00\nhello\n[00:04.000 --> 00:08.000] there &#x41; &#99999999;\n12:00:01 on\n",
    '{"text": "a", "segments": [{"start": 0, "end": 1.5, "text": " Hi."}]}',
    '{"chunks": [{"timestamp": [0.0, null], "text": "a"}]}',
    '{"transcription": [{"offsets": {"from": 0, "to": 900}, "text": "a"}]}',
]
_TABLES = [
    'Title\n\ncode,title,credits,language,retired\n="007","A ""b"", c\nd",7.5,pt-br,yes\n',
    "Course;Number;Transcript\r\n18.02;1,5;a.vtt\r\n;;\r\n1E+11;#N/A;b.srt;\r\n",
    "student\tcourse\tstatus\tgrade\nS1\tA\tPass\tB+\nS2\tA\tfailed\tGerman\n",
    '<worksheet><sheetData><row r="1"><c r="A1" t="inlineStr"><is><t>code</t></is></c>'
    '<c r="B1" t="inlineStr"><is><t>title</t></is></c></row><row r="2"><c r="A2"><v>6.0</v></c>'
    '<c r="B2" t="d"><v>2026-01-02</v></c></row><row><c t="b"><v>1</v></c><c t="e"><v>#N/A</v></c>'
    '</row></sheetData><mergeCells><mergeCell ref="A2:A3"/></mergeCells></worksheet>',
]
_WORKBOOK = {
    "_rels/.rels": '<Relationships><Relationship Id="r" Target="xl/workbook.xml" Type="http://'
    'schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"/></Relationships>',
    "xl/workbook.xml": '<workbook><sheets><sheet name="a" r:id="r"/></sheets></workbook>',
    "xl/_rels/workbook.xml.rels": '<Relationships><Relationship Id="r" Type="http://schemas.'
    'openxmlformats.org/officeDocument/2006/relationships/worksheet" Target="worksheets/a.xml"/>'
    "</Relationships>",
}
_RULES = [
    "A and (B or C); 18.01|6.C01",
    "2 of (A, B (grade >= 24), C and/or CS101) or permission of instructor",
    "Prerequisite: CS101 Basics with a grade of B+ or better, A/B, and at least 7,5 credits",
    "one of the following: [A & B], C (or equivalent), or all of A, B. Maths is recommended",
]
_SPARQL = [
    'PREFIX e: <urn:e:> SELECT ?a (SUM(?b) AS ?c) { ?a e:p "x"@en, """y""" . # load\n'
    "OPTIONAL { ?a e:q+/^e:r [ e:s (1 2.5e0) ] } FILTER(?a<(1)&&?b>2) } GROUP BY ?a",
    "SELECT * { VALUES (?a ?b) { (1 UNDEF) } BIND(rgf:score('q', ?a) AS ?s) << ?a ?b ?c >> ?d ?e }",
    "BASE <urn:b:> ASK { SERVICE SILENT <urn:s> { ?a ?b ?c } } ",
    "PREFIX e: <urn:e:> INSERT DATA { GRAPH e:g { e:a e:b 'c;' ; e:d 1 } } ; DROP SILENT ALL ;",
    "WITH <urn:g> DELETE { ?a ?b ?c } INSERT { ?a ?b 1 } USING <urn:h> WHERE { ?a ?b ?c }",
    "LOAD SILENT <urn:x> INTO GRAPH <urn:g>; MOVE DEFAULT TO <urn:g>; DELETE WHERE { ?a ?b ?c }",
]
_FETCHING = re.compile("service|load", re.IGNORECASE)
_NAMES_A_HOST = re.compile("|".join(["//", "http", r"\\u", *(f"{p}:" for p in PREFIXES)]), re.I)


def _captions(text: str, _: Path) -> str:
    suffix = ".json" if text[:2] in {'{"', "[{"} else ".vtt" if len(text) % 2 else ".txt"
    transcript = parse_transcript(text, suffix)
    chunks = chunk(transcript.cues, lambda text: len(text) / 200, words=20)
    said, kept = ("".join("".join(p.text.split()) for p in ps) for ps in (transcript.cues, chunks))
    assert said == kept, "speech was dropped"
    assert all(0 <= (c.start or 0) <= (c.end or 0) < 1e7 for c in chunks), "impossible times"
    kept.encode()
    return f"{suffix} {'c' * min(len(chunks), 9)} {'n' * min(len(transcript.notes), 9)}"


def _tables(text: str, scratch: Path) -> str:
    data, path = text.encode(), scratch / "table.csv"
    if text.startswith("<"):
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            for name, content in {**_WORKBOOK, "xl/worksheets/a.xml": text}.items():
                archive.writestr(name, content)
        data, path = packed.getvalue(), scratch / "table.xlsx"
    path.write_bytes(data)
    report = ImportReport()
    tables = read_tables(path, ImportOptions(), report)
    for cell in {cell for table in tables for row in table.rows for cell in row.cells.values()}:
        for read in (cells.year, cells.grade, cells.boolean, cells.span, cells.language):
            with suppress(InputError):
                read(cell)
        Calendar({}).compare(cell, "2026 Spring")
    return path.suffix + " ".join(sorted({p.message[:20] for p in report.problems + report.notes}))


def _prerequisites(text: str, _: Path) -> str:
    """Wording is never refused, so any error at all is a failure."""
    titles = dict.fromkeys(["A", "B", "C", "CS101", "BIO 10A", "BIO 10B", "BIO 101", "18.01"], "")
    reader = Reader(titles | {"BIO 103": "Genetics"}, lambda: [("A", text)], {"GIR": "A or B"})
    try:
        reading = reader.read(
            text, "BIO 101", ("prerequisite", "concurrent", "exclusion")[len(text) % 5 % 3]
        )
        rules = normal_form(reading.rule)
        reader.read_strictly(worded(nested(rules.groups), quoted=True))
    except RageearError as error:
        raise AssertionError(f"refused: {error}") from error
    assert all(1 <= group.needed <= len(group.options) for group in rules.groups), "unmeetable"
    assert all(map(str.strip, rules.to_check)), "an empty condition"
    shape = "g" * min(len(rules.groups), 20) + "c" * min(len(rules.to_check), 9)
    return (
        shape + "t" * min(len(rules.corequisites), 3) + "".join(d[-25:] for d in reading.doubts[:1])
    )


def _sparql(text: str, _: Path) -> str:
    """These functions only parse. Should one ever fail to, there must be no host to reach."""
    if _FETCHING.search(text) and _NAMES_A_HOST.search(text):
        return "skipped"
    if sum(token.text in {".", ",", ";"} for token in check_size(text)) > _MOST_PATTERNS:
        return "slow"
    with suppress(RageearError):
        guard.check_query(text)
        return "query"
    return "u" * min(len(parse_update(text, None)), 9)


TARGETS: dict[str, tuple[Callable[[str, Path], str], list[str]]] = {
    "captions": (_captions, _TRANSCRIPTS),
    "tables": (_tables, _TABLES),
    "prerequisites": (_prerequisites, _RULES),
    "sparql": (_sparql, _SPARQL),
}


@dataclass
class Findings:
    executions: int = 0
    accepted: int = 0
    failures: dict[str, str] = field(default_factory=dict)
    """For each way of failing, the shortest input that did."""


def fuzz(name: str, *, seed: int, executions: float, seconds: float, scratch: Path) -> Findings:
    """Stop at either bound. If the process dies, ``scratch/last-input`` is what killed it."""
    target, seeds = TARGETS[name]
    generator, inputs, outcomes, findings = random.Random(seed), [*seeds], set(), Findings()
    deadline = time.monotonic() + seconds
    while findings.executions < executions and time.monotonic() < deadline:
        text = generator.choice(inputs if generator.random() < 0.5 else seeds)
        for _ in range(generator.choice([1, 1, 2, 3, 8])):
            text = _mutated(text, seeds, generator)[:_LONGEST]
        (scratch / "last-input").write_bytes(text.encode())
        findings.executions += 1
        try:
            with _time_limit():
                outcome = target(text, scratch)
            findings.accepted += 1
        except RageearError as error:
            outcome = re.sub(r'".*"|\d+', "", str(error))[:60]
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            outcome = f"{type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}"
            findings.failures[outcome] = min(text, findings.failures.get(outcome, text), key=len)
            continue
        if outcome not in outcomes and len(inputs) < _MOST_INPUTS and len(text) < 2_000:
            outcomes.add(outcome)
            inputs.append(text)
    return findings


def _mutated(text: str, seeds: Sequence[str], generator: random.Random) -> str:
    def span(within: str) -> tuple[int, int]:
        start = generator.randint(0, len(within))
        return start, start + generator.choice([0, 1, 1, 2, 4, 8, 30, 200])

    start, stop = span(text)
    other = generator.choice(seeds)
    times = generator.choices([2, 30, 1_000, 30_000], [100, 20, 3, 1])[0]
    piece = generator.choice(
        [
            lambda: "",
            lambda: generator.choice(_ODDITIES),
            lambda: other[slice(*span(other))],
            lambda: generator.choice(other.split()) + " ",
            lambda: text[start:stop] * times,
            lambda: generator.choice(_ODDITIES) * times,
        ]
    )()
    return text[:start] + piece + text[stop:]


@contextmanager
def _time_limit() -> Iterator[None]:
    """In processor time, so that a busy machine is no hang."""

    def expire(*_: object) -> None:
        raise _Hang

    previous = signal.signal(signal.SIGPROF, expire)
    signal.setitimer(signal.ITIMER_PROF, _HANG_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, previous)


class _Hang(Exception):
    pass


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="+", choices=TARGETS)
    parser.add_argument("--seconds", type=float, default=600, help="for each target")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_BYTES, _MEMORY_BYTES))
    scratch, failed = Path(tempfile.mkdtemp(prefix="fuzz-")), False
    print(f"Inputs that fail are kept in {scratch}.", flush=True)
    for name in given.targets:
        started = time.process_time()
        found = fuzz(name, seed=given.seed, executions=1e18, seconds=given.seconds, scratch=scratch)
        print(
            f"{name}: {found.executions:,} executions in {time.process_time() - started:.0f} s of "
            f"processor time, {found.accepted:,} accepted, {len(found.failures)} ways of failing",
            flush=True,
        )
        for number, (failure, text) in enumerate(found.failures.items(), 1):
            (scratch / f"{name}-{number}").write_bytes(text.encode())
            print(f"  {name}-{number}: {failure}: {text[:200]!r}", flush=True)
            failed = True
    sys.exit(failed)


if __name__ == "__main__":
    main()
