"""Kill writers at random moments, and verify the store after each: python -m benchmarks.crash

After every ``kill -9`` the store must hold the old texts or the new ones, the new ones if the write
was acknowledged, and pass ``rageear check``. This process imports and warms everything, but never
opens a graph, so it can fork each writer and each verifier cheaply.
"""

import json
import os
import random
import signal
import tempfile
import time
import traceback
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import click

import rageear
from rageear.encoding.encoder import encoder_for
from rageear.encoding.models import ENGLISH_MODEL
from rageear.ingest import apply, importer  # noqa: F401
from rageear.maintenance import check  # noqa: F401
from rageear.schema import Schema
from rageear.store import checksums
from rageear.store.versions import Versions
from rageear.writing import indexing, update, write  # noqa: F401

KINDS = ("import", "update", "prune")
IMPORTED, UPDATED = ("first", "second", "third"), ("fourth", "fifth")
TEXTS = "SELECT ?name ?text { [] rdfs:label ?name ; rg:hasChunk/rg:text ?text }"


@contextmanager
def child(work):
    """Fork ``work(say)``, and lend its process id and the lines that it says."""
    reading, writing = os.pipe()
    if not (pid := os.fork()):
        try:
            work(lambda line: os.write(writing, f"{line}\n".encode()))
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    os.close(writing)
    with os.fdopen(reading) as lines:
        try:
            yield pid, lines
        finally:
            _, status = os.waitpid(pid, 0)
    if os.waitstatus_to_exitcode(status) > 0:
        raise click.ClickException("A writer or a verifier failed.")


def revised(texts, kind, number):
    """Each write changes several lessons, so that half a write would show."""
    names = IMPORTED if kind == "import" else UPDATED
    return texts | {name: f"The {name} lesson, in revision {number}." for name in names}


def run_import(university, folder, texts):
    folder.mkdir(exist_ok=True)
    (folder / "courses.csv").write_text("code,title,language\nC1,Crashes,en\n")
    rows = [f"C1,{number},{name},{name}.txt\n" for number, name in enumerate(IMPORTED, 1)]
    (folder / "lessons.csv").write_text("".join(["course,number,title,transcript\n", *rows]))
    for name in IMPORTED:
        (folder / f"{name}.txt").write_text(texts[name])
    university.import_files(folder, model=ENGLISH_MODEL)


def run_update(university, texts):
    operations = [
        f"""DELETE WHERE {{ <urn:chunk:{name}> rg:text ?old }} ;
        INSERT {{ ?course rg:hasLesson <urn:{name}> .
                  <urn:{name}> a rg:Lesson ; rdfs:label "{name}" ; rg:hasChunk <urn:chunk:{name}> .
                  <urn:chunk:{name}> a rg:Chunk ; rg:text "{texts[name]}" }}
        WHERE {{ ?course rg:code "C1" }}"""
        for name in UPDATED
    ]
    university.update(" ; ".join(operations))


def write_until_killed(folder, kind, texts, delay):
    """Return whether the write was acknowledged, and for how long it ran."""

    def work(say):
        university = rageear.open(folder / "store")
        if kind == "prune":  # the clock starts when the new version is out, and pruning is next
            os.environ["RAGEEAR_KEEP_VERSIONS"] = "1"
            publish = university.versions.publish
            university.versions.publish = lambda *given: (publish(*given), say("started"))[0]
        else:
            say("started")
        if kind == "import":
            run_import(university, folder / "source", texts)
        else:
            run_update(university, texts)
        say("acknowledged")

    with child(work) as (pid, lines):
        lines.readline()
        start = time.perf_counter()
        if delay is not None:
            time.sleep(delay)
            os.kill(pid, signal.SIGKILL)
        return bool(lines.readline()), time.perf_counter() - start


def inspect(folder):
    """The store's texts, and whatever is wrong with it, as a new process finds them."""

    def work(say):
        university = rageear.open(folder / "store")
        texts = {row[0].value: row[1].value for row in university.snapshot().select(TEXTS)}
        problems = [str(problem) for problem in university.check().problems]
        for number in university.versions.numbers()[:-1]:
            problems += checksums.damaged(university.versions.open(number).folder)
        say(json.dumps([texts, problems]))

    with child(work) as (_, lines):
        found = lines.readline()
    return json.loads(found)


def warm(folder):
    os.environ["TOKENIZERS_PARALLELISM"] = "false"  # a fork would lose its threads
    list(encoder_for(ENGLISH_MODEL).passages(["Warm."]))
    schema = Schema.load(Versions(folder / "store").current().folder)
    return schema.rules, schema.compiled_shapes


def run(folder, kills, rng):
    texts = revised({}, "import", 0)
    write_until_killed(folder, "import", texts, None)
    warm(folder)
    seconds = {}
    for number, kind in enumerate(KINDS, 1):
        texts = revised(texts, kind, number)
        _, seconds[kind] = write_until_killed(folder, kind, texts, None)
    outcomes = Counter()
    for number in range(len(KINDS) + 1, len(KINDS) + 1 + kills):
        kind = KINDS[number % len(KINDS)]
        new = revised(texts, kind, number)
        acknowledged, _ = write_until_killed(folder, kind, new, rng.uniform(0, seconds[kind]))
        # The moments follow the machine's pace, so that about one write in six gets to its end.
        seconds[kind] *= 0.75 if acknowledged else 1.06
        found, problems = inspect(folder)
        if problems or found not in ([new] if acknowledged else [texts, new]):
            raise click.ClickException(f"After kill {number} ({kind}): {found} {problems}")
        outcomes[kind, "acknowledged" if acknowledged else "new" if found == new else "old"] += 1
        texts = found
    write_until_killed(folder, "prune", revised(texts, "prune", 0), None)
    left = [path.name for path in (folder / "store").glob("*/*") if path.is_dir()]
    if len(left) != 1:
        raise click.ClickException(f"The next write left debris behind: {left}")
    return outcomes


@click.command()
@click.option("--kills", default=200, show_default=True)
@click.option("--seed", default=0, show_default=True)
def main(kills, seed):
    """Count, for each kind of write, where the kills left the store."""
    with tempfile.TemporaryDirectory() as folder:
        outcomes = run(Path(folder), kills, random.Random(seed))
    print("| Killed during | Old version | New, unacknowledged | New, acknowledged |")
    print("|---|--:|--:|--:|")
    for kind in KINDS:
        counts = (str(outcomes[kind, state]) for state in ("old", "new", "acknowledged"))
        print(f"| {kind} | {' | '.join(counts)} |")
    print(f"\n{kills} kills, and the store was sound after each.")


if __name__ == "__main__":
    main()
