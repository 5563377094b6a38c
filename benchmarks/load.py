"""32 clients on one server, with writes, endless and over-deep queries among them.

``python -m benchmarks.load [--store DIR]`` works on a copy, and exits with 1 if a check fails.
"""

import statistics
import tempfile
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from pathlib import Path

import click
import psutil
from pyoxigraph import RdfFormat, parse

import rageear
from tests.endpoint.servers import running

_QUESTIONS = ["how computers learn", "eigenvalues", "markets and prices", "cells and genes"]
_RANKING = """SELECT ?code { ?course a rg:Course ; rg:code ?code .
    BIND(rgf:score("%s", ?course) AS ?score) FILTER(?score > 0) } ORDER BY DESC(?score) LIMIT 3"""
_ENDLESS = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }"
_TOO_DEEP = ["ASK" + "{" * 5_000 + "}" * 5_000, "ASK { FILTER(1" + "+1" * 20_000 + ") }"]
_ROWS = 20
_FLAT = 1.25
_IDLE_CORES = 0.05


class Clients:
    """Each method is one request of a kind of client. It raises if the answer is wrong."""

    def __init__(self, server, university):
        self._server = server
        self._recommended = {q: [c.code for c in university.recommend(q)] for q in _QUESTIONS}
        self._ranked = {q: [r[0].value for r in university.query(_RANKING % q)] for q in _QUESTIONS}
        course = university.query("SELECT ?course { ?course a rg:Course } LIMIT 1")[0][0]
        self._path = "/" + course.value.removeprefix(university.status().base_iri)
        self._facts = set(university.query(f"CONSTRUCT WHERE {{ {course} ?p ?o }}"))
        self._acknowledged = 0
        rows = " ".join(f"<urn:row:{row}> <urn:count> 0 ." for row in range(_ROWS))
        server.update(f"INSERT DATA {{ {rows} }}").raise_for_status()

    def recommend(self, turn):
        question = _QUESTIONS[turn % len(_QUESTIONS)]
        answer = _ok(self._server.get("/recommend", q=question)).json()
        _expect(
            [course["code"] for course in answer["recommendations"]], self._recommended[question]
        )

    def rank(self, turn):
        question = _QUESTIONS[turn % len(_QUESTIONS)]
        _expect(self._column(_RANKING % question), self._ranked[question])

    def dereference(self, _):
        found = parse(_ok(self._server.get(self._path)).content, RdfFormat.TURTLE)
        _expect(self._facts - {quad.triple for quad in found}, set())

    def watch(self, _):
        """Each write raises every row by one, so rows that differ are half a write."""
        least = self._acknowledged
        counts = self._column("SELECT ?count { ?row <urn:count> ?count }")
        _expect(counts, [str(max(least, int(counts[0])))] * _ROWS)

    def write(self, turn):
        update = """DELETE { ?row <urn:count> ?old } INSERT { ?row <urn:count> ?new }
            WHERE { ?row <urn:count> ?old BIND(?old + 1 AS ?new) }"""
        _ok(self._server.update(update))
        self._acknowledged = turn + 1

    def invalid(self, _):
        _expect(self._server.update("INSERT DATA { <urn:bad> a rg:Course }").status_code, 422)

    def endless(self, _):
        _expect(self._server.query(_ENDLESS).status_code, 503)

    def deep(self, turn):
        _expect(self._server.query(_TOO_DEEP[turn % 2]).status_code, 400)

    def _column(self, query):
        return _ok(self._server.query(query, format="csv")).text.splitlines()[1:]


_MIX = Counter(recommend=10, rank=6, dereference=4, watch=4, write=1, invalid=1, endless=4, deep=2)


def _ok(response):
    if not response.ok:
        raise ValueError(f"{response.status_code} {response.text[:200]}")
    return response


def _expect(found, expected):
    if found != expected:
        raise ValueError(f"got {found}, not {expected}")


def _total(server, measure):
    total, root = 0, psutil.Process(server.process.pid)
    for process in [root, *root.children(recursive=True)]:
        with suppress(psutil.Error):
            total += measure(process)
    return total


def _megabytes(process):
    """Shared pages count once, where the system tells."""
    memory = process.memory_full_info()
    return getattr(memory, "pss", memory.uss) / 2**20


def load(server, clients, seconds):
    """Run the mix and print what happened; return the faults."""
    faults, times, memory = [], defaultdict(list), []
    end = time.monotonic() + seconds

    def client(kind):
        for turn in count():
            started = time.monotonic()
            try:
                getattr(clients, kind)(turn)
            except Exception as error:
                faults.append(f"{kind}: {error}")
            times[kind].append(time.monotonic() - started)
            if time.monotonic() > end:
                return

    with ThreadPoolExecutor(_MIX.total()) as threads:
        threads.map(client, _MIX.elements())
        while time.monotonic() < end:
            time.sleep(2)
            memory.append(_total(server, _megabytes))
    for kind, taken in times.items():
        median, longest = statistics.median(taken), max(taken)
        print(f"{kind:12}{len(taken):6} requests, median {median:6.2f} s, longest {longest:6.2f} s")

    third = max(1, len(memory) // 3)
    middle, last = (
        statistics.median(memory[third:][:third] or memory),
        statistics.median(memory[-third:]),
    )
    print(f"memory: {middle:.0f} MB in the middle third, {last:.0f} MB in the last")
    if seconds >= 30 and last > _FLAT * middle:  # a shorter run is all warming up
        faults.append("memory grows")

    time.sleep(1.5)
    before = _total(server, lambda process: sum(process.cpu_times()[:4]))
    time.sleep(2)
    cores = (_total(server, lambda process: sum(process.cpu_times()[:4])) - before) / 2
    print(f"afterwards: {cores:.3f} cores busy")
    return faults + ["a processor stays busy"] * (cores > _IDLE_CORES)


@click.command(help=__doc__)
@click.option("--store", type=click.Path(exists=True), help="By default the demo.")
@click.option("--seconds", default=60, show_default=True)
def main(store, seconds):
    with tempfile.TemporaryDirectory() as folder, rageear.open(Path(folder, "store")) as university:
        university.restore(store) if store else university.import_demo()
        root, limit = university.versions.root, min(30, max(10, seconds // 2))
        with running(root, max_seconds=limit) as server:
            clients = Clients(server, university)
            university.close()
            faults = load(server, clients, seconds)
    for fault, times in Counter(faults).most_common(10):
        print(f"FAULT ({times} times) {fault}")
    print(f"{len(faults)} faults")
    raise SystemExit(bool(faults))


if __name__ == "__main__":
    main()
