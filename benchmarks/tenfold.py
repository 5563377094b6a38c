"""A store ten times the size of a real one: 2,000 courses with rules, and 520,000 chunks.

Its lessons are copies of the real ones. Embedding them would take hours, so each copy's vector
is derived: the real chunk's, moved a quarter of the way to a nearby chunk of the same course,
plus noise. Everything else goes through the write path like any import.
"""

import csv
import random
import re
import tempfile
from itertools import count, islice
from pathlib import Path

import numpy as np
from pyoxigraph import Literal, Quad

import rageear
from rageear.ingest.apply import apply_inputs
from rageear.ingest.readers.inputs import Inputs
from rageear.ingest.report import ImportOptions, ImportReport
from rageear.rdf import iris
from rageear.rdf.vocabulary import RDF, RDFS, RG, node_named
from rageear.retrieval.segment import text_keys

COURSES, CHUNKS, DEPARTMENT, PLAN = 2_000, 520_000, 20, 60
FEW_STUDENTS = 200
_COURSE_COLUMNS = "code title credits discipline level language terms grade_scale prerequisites"


def code(number):
    return f"D{number // DEPARTMENT:02}-{number % DEPARTMENT:02}"


def build(real, path):
    snapshot = real.snapshot()
    lessons = list(_copies(snapshot))

    def edit(draft):
        draft.embed = _derived(snapshot.index)
        with tempfile.TemporaryDirectory() as folder:
            _write(folder, "courses", _courses(snapshot, lessons))
            _write(folder, "plans", _plans())
            write_students(folder, range(FEW_STUDENTS))
            options, report = ImportOptions(model=snapshot.manifest.model), ImportReport()
            apply_inputs(draft, Inputs([Path(folder)], options, report), options, report)
        draft.insert(_lesson_quads(snapshot.dataset, lessons, draft.manifest.base_iri))

    rageear.open(path).write("import", edit)


def write_students(folder, numbers):
    """Each has results in ten of the earlier courses of their plan's three departments."""
    students, results = [("id", "plan")], [("student", "course", "status", "grade")]
    for number in numbers:
        rng, plan = random.Random(number), number % (COURSES // PLAN)
        students.append((f"S{number}", f"P{plan}"))
        early = [n for n in range(plan * PLAN, (plan + 1) * PLAN) if n % DEPARTMENT < 8]
        for course in rng.sample(early, 10):
            status = rng.choice(["passed"] * 8 + ["failed", "enrolled"])
            results.append(
                (
                    f"S{number}",
                    code(course),
                    status,
                    rng.randint(18, 30) if status == "passed" else "",
                )
            )
    _write(folder, "students", students)
    _write(folder, "results", results)


def _write(folder, name, rows):
    with (Path(folder) / f"{name}.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)


def _copies(snapshot):
    """(copy, real lesson), until there are enough chunks."""
    chunks = 0
    for copy in count():
        for lesson, (_, start, stop) in sorted(snapshot.index.layout.lessons.items()):
            if chunks >= CHUNKS:
                return
            chunks += stop - start
            yield copy, node_named(lesson)


def _courses(snapshot, lessons):
    yield _COURSE_COLUMNS.split()
    rng = random.Random(0)
    for number in range(COURSES):
        first = lessons[-(-number * len(lessons) // COURSES)][1]
        title = snapshot.dataset.objects(first, RDFS.label)[0].value
        earlier = [code(n) for n in range(number - number % DEPARTMENT, number)]
        forms = [
            "{}",
            "{} and {}",
            "{} (grade >= 24) or {}",
            "{} and ({} or {})",
            "2 of ({}, {}, {})",
            "",
        ]
        rule = rng.choice(forms).format(*rng.sample(earlier, 3)) if len(earlier) > 3 else ""
        discipline = f"Faculty {number // 200} > Department {number // DEPARTMENT}"
        level, term = rng.choice(["Bachelor", "Master"]), rng.choice(["Autumn", "Spring"])
        yield code(number), title, rng.randint(1, 12), discipline, level, "en", term, "18..30", rule


def _plans():
    yield "plan", "course", "group", "min_credits", "max_credits"
    for number in range(COURSES // PLAN * PLAN):
        elective = ("Electives", 30, 180) if number % DEPARTMENT > 3 else ("", "", "")
        yield f"P{number // PLAN}", code(number), *elective


def _lesson_quads(dataset, lessons, base_iri):
    for position, (copy, real) in enumerate(lessons):
        course = code(position * COURSES // len(lessons))
        lesson = iris.mint(base_iri, "lesson", course, str(position))
        yield Quad(iris.mint(base_iri, "course", course), RG.hasLesson, lesson)
        yield Quad(lesson, RDF.type, RG.Lesson)
        yield Quad(lesson, RG.number, Literal(position))
        yield from (
            Quad(lesson, p, value)
            for p in (RDFS.label, RG.video)
            for value in dataset.objects(real, p)
        )
        for place, original in enumerate(dataset.objects(real, RG.hasChunk), 1):
            chunk = iris.mint(base_iri, "chunk", course, str(position), str(place))
            text = f"{dataset.objects(original, RG.text)[0].value} [{copy}]"
            yield Quad(lesson, RG.hasChunk, chunk)
            yield Quad(chunk, RG.text, Literal(text))
            for quad in dataset.match(original):
                if quad.predicate in {RG.number, RG.start, RG.end} or quad.object == RG.Chunk:
                    yield Quad(chunk, quad.predicate, quad.object)


def _derived(index):
    vectors = np.concatenate([segment.vectors for segment in index.segments])
    keys = np.concatenate([segment.keys for segment in index.segments])
    rows = dict(zip(keys.tolist(), count()))
    rng = np.random.default_rng(0)

    def embed(texts):
        texts = iter(texts)
        while batch := [re.sub(r" \[\d+\]$", "", text) for text in islice(texts, 4096)]:
            own = np.array([rows.get(key, key % len(vectors)) for key in text_keys(batch).tolist()])
            near = (own + rng.integers(-300, 300, len(own))) % len(vectors)
            mixed = 0.75 * vectors[own] + 0.25 * vectors[near]
            mixed += rng.normal(0, 0.3 / vectors.shape[1] ** 0.5, mixed.shape).astype(np.float32)
            yield from mixed / np.linalg.norm(mixed, axis=1, keepdims=True)

    return embed
