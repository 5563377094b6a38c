"""Import, updates, validation and export."""

import csv
import io
import os
import pickle
import random
from itertools import count

import numpy as np

import rageear
from benchmarks import fidelity
from benchmarks.measure import command, each, once, rageear_command, report
from benchmarks.subject import catalogue_of
from rageear.ingest.readers.captions import parse_transcript

_FULL_PYSHACL = """
import sys, time, pyshacl, rdflib
data, shapes = (rdflib.Graph().parse(file) for file in sys.argv[1:3])
start = time.perf_counter()
assert pyshacl.validate(data, shacl_graph=shapes)[0]
open(sys.argv[3], "w").write(str(time.perf_counter() - start))
"""
_REFERENCE_IMPORT = """
import numpy, pickle, sys
from benchmarks.reference import Reference
index = Reference(pickle.loads(open(sys.argv[1], "rb").read())).index
numpy.save(sys.argv[2], index.reconstruct_n(0, index.ntotal))
"""
_TOO_LARGE_FOR_RDFLIB = 100_000


def one_triple(number):
    return f'INSERT DATA {{ <urn:benchmark:course> rg:offeredIn "Term {number}" }}'


def add_course(subject):
    subject.university.update(
        'INSERT DATA { <urn:benchmark:course> a rg:Course ; rg:code "BENCHMARK" ; '
        'rdfs:label "Benchmark" ; rg:language "en" }'
    )


def update(subject):
    """The peer of an update and of ``validate`` is pySHACL's validation, without parsing."""
    university, numbers = subject.university, count()
    add_course(subject)
    exported = subject.scratch / "export.nt"
    report("export", "command", rageear_command(subject.path, "export", exported, "--students"))
    pyshacl = None
    if university.status().counts["chunks"] < _TOO_LARGE_FOR_RDFLIB:
        shapes, seconds = subject.scratch / "shapes.nt", subject.scratch / "seconds"
        shapes.write_text("".join(f"{t} .\n" for t in university.snapshot().schema.shapes), "utf-8")
        whole = command("-c", _FULL_PYSHACL, exported, shapes, seconds)
        pyshacl = type(whole)(float(seconds.read_text()), whole.memory)
    exported.unlink()
    peer = "pySHACL" if pyshacl else ""
    report("validate", "command", rageear_command(subject.path, "validate"), peer, pyshacl)
    warm = each({"update": lambda _: university.update(one_triple(next(numbers)))}, range(20))
    report("one-triple update", "Python", warm["update"], peer, pyshacl)
    cold = rageear_command(subject.path, "update", one_triple("cold {n}"), repeat=3)
    report("one-triple update", "command", cold, peer, pyshacl)


def lesson(subject):
    """A real lecture, with each sentence's words in reverse so that every chunk is new."""
    university, folder = subject.university, subject.scratch / "lesson"
    add_course(subject)
    folder.mkdir()
    lectures = sorted(subject.corpus.glob("transcripts/*/*.vtt"), key=os.path.getsize)[-200:]
    for number, interface in enumerate(("warm-up", "Python", "command")):
        cues = parse_transcript(lectures[number].read_text("utf-8-sig"), ".vtt").cues
        (folder / "new.txt").write_text(
            "\n".join(" ".join(cue.text.split()[::-1]) for cue in cues), "utf-8"
        )
        (folder / "lessons.csv").write_text(
            f"course,number,transcript\nBENCHMARK,{number},new.txt\n"
        )
        if interface == "command":
            cost = rageear_command(subject.path, "import", folder)
        else:
            cost = once(lambda: university.import_files(folder))
        rows = university.query(
            "SELECT ?text { <urn:benchmark:course> rg:hasLesson "
            f"[ rg:number {number} ; rg:hasChunk/rg:text ?text ] }}"
        )
        texts, encoder = [row["text"].value for row in rows], university.snapshot().encoder()
        embedding = once(lambda: list(encoder.passages(texts)))  # noqa: B023
        if number:
            report(
                f"add a lesson of {len(texts)} chunks", interface, cost, "its embedding", embedding
            )


def imports(subject):
    """The reference is given our chunks, so it only embeds and indexes them."""
    if subject.name == "tenfold":
        return
    store, model = subject.scratch / "imported", subject.university.status().model
    if subject.name == "demo":
        source = os.path.join(rageear.__path__[0], "demo", "catalogue")  # noqa: PTH118
    else:
        source = corpus_slice(subject.corpus, subject.scratch / "slice")
    ours = rageear_command(store, "import", source, "--model", model)
    catalogue, _ = catalogue_of(rageear.open(store).snapshot())
    (subject.scratch / "chunks.pickle").write_bytes(pickle.dumps(catalogue))
    vectors = subject.scratch / "float32.npy"
    theirs = command("-c", _REFERENCE_IMPORT, subject.scratch / "chunks.pickle", vectors)
    report(f"import {len(catalogue['chunks']):,} chunks", "command", ours, "reference", theirs)
    report(
        "import them again",
        "command",
        rageear_command(store, "import", source, repeat=3),
        "first import",
        ours,
    )
    if subject.name == "corpus":
        fidelity.compare("on that slice", subject, rageear.open(store), catalogue, np.load(vectors))
        again = rageear_command(subject.path, "import", subject.corpus)
        report("import the whole corpus again", "command", again)


def corpus_slice(corpus, folder):
    """Tables for one seeded random lesson of each English course."""
    rng = random.Random(0)
    tables = {
        name: list(csv.DictReader(io.StringIO((corpus / f"{name}.csv").read_text("utf-8"))))
        for name in ("courses", "lessons")
    }
    english = [row for row in tables["courses"] if row["language"] == "en"]
    chosen = {
        "courses": english,
        "lessons": [],
    }
    for course in chosen["courses"]:
        own = [row for row in tables["lessons"] if row["course"] == course["code"]]
        for row in rng.sample(own, 1):
            chosen["lessons"].append(row | {"transcript": (corpus / row["transcript"]).resolve()})
    folder.mkdir()
    for name, rows in chosen.items():
        with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(rows)
    return folder
