"""Time everything that users call, against a peer in the same run. See docs/performance.md."""

import compileall
import os
import platform
import tempfile
from pathlib import Path

import click

import rageear
from benchmarks import fidelity, measure, reading, serving, tenfold, writing
from benchmarks.subject import Subject
from rageear import endpoint, settings
from rageear.encoding.models import ENGLISH_MODEL

# Those that write come last.
SECTIONS = {
    "startup": reading.startup,
    "recommend": reading.recommend,
    "sparql": reading.sparql,
    "recall": fidelity.recall,
    "ndcg": fidelity.ndcg,
    "http": serving.http,
    "import": writing.imports,
    "update": writing.update,
    "lesson": writing.lesson,
    "students": reading.students,
}
SIZES = ("demo", "corpus", "tenfold")


@click.command()
@click.argument("corpus", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("stores", type=click.Path(file_okay=False, path_type=Path))
@click.option("--size", "sizes", multiple=True, type=click.Choice(SIZES), help="By default all.")
@click.option("--only", multiple=True, type=click.Choice([*SECTIONS]), help="By default all.")
def main(corpus, stores, sizes, only):
    """Measure on the demo, on CORPUS and on a store ten times its size.

    CORPUS is a catalogue folder with queries.tsv, student-queries.tsv and student-qrels.txt. The
    stores are built under STORES once, and are never changed by a run.
    """
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    for package in (rageear, endpoint):  # as pip does; a checkout may lack bytecode
        compileall.compile_dir(package.__path__[0], quiet=1)
    print(f"{settings.cores()} cores, {platform.machine()}, Python {platform.python_version()}")
    for size in sizes or SIZES:
        store = _built(size, corpus, stores)
        counts = ", ".join(f"{n:,} {kind}" for kind, n in store.status().counts.items())
        measure.heading(f"{size}: {counts}")
        with tempfile.TemporaryDirectory(dir=stores) as scratch:
            subject = Subject(size, store.versions.root, Path(scratch), corpus)
            for name, section in SECTIONS.items():
                if name in (only or SECTIONS):
                    section(subject)


def _built(size, corpus, stores):
    store = rageear.open(stores / size)
    if not store.versions.numbers():
        click.echo(f"Building the {size} store…", err=True)
        if size == "demo":
            store.import_demo()
        elif size == "corpus":
            store.import_files(corpus, model=ENGLISH_MODEL)
        else:
            tenfold.build(_built("corpus", corpus, stores), stores / size)
    return store


main()
