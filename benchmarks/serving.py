"""The running server, against the reference stack on the same WSGI server and Oxigraph's own."""

import os
import secrets
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from itertools import count
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from benchmarks.measure import Cost, each, note, once, report
from benchmarks.reading import PLAIN_QUERIES, in_one_query
from benchmarks.writing import add_course, one_triple
from rageear.rdf.vocabulary import PREFIXES

_CLIENTS = 8
_TOKEN = secrets.token_hex(16)
_JSON = {"Accept": "application/sparql-results+json"}
_PROLOGUE = "".join(f"PREFIX {name}: <{PREFIXES[name]}> " for name in ("rg", "rdfs"))
_SERVE_REFERENCE = """
import pathlib, sys
from benchmarks.reference import web_app
from rageear.endpoint.server import serve_wsgi
serve_wsgi(web_app(pathlib.Path(sys.argv[1])), port=int(sys.argv[2]))
"""


class Server:
    """A client of a server on loopback, with a kept connection for each thread."""

    def __init__(self, process, port):
        self.process, self._port, self._local = process, port, threading.local()

    def ask(self, path, headers=None, body=None, **parameters):
        if not hasattr(self._local, "connection") or time.monotonic() - self._local.used > 5:
            self._local.connection = HTTPConnection("127.0.0.1", self._port)
        target = f"{path}?{urlencode(parameters)}" if parameters else path
        self._local.used = time.monotonic()
        try:
            self._local.connection.request("POST" if body else "GET", target, body, headers or {})
        except OSError:
            del self._local.connection
            raise
        response = self._local.connection.getresponse()
        answer = response.read()
        if response.status >= 300:
            raise RuntimeError(f"{target} answered {response.status}: {answer[:200]}")

    def memory(self):
        """Of the server and all its descendants, with shared pages counted once. Linux only."""
        total, waiting = 0, [self.process.pid]
        while waiting and sys.platform == "linux":
            folder = Path("/proc", str(waiting.pop()))
            lines = (folder / "smaps_rollup").read_text().splitlines()
            total += sum(int(line.split()[1]) * 1024 for line in lines if line.startswith("Pss:"))
            waiting += [
                pid for file in folder.glob("task/*/children") for pid in file.read_text().split()
            ]
        return total or None


@contextmanager
def running(*arguments, probe="/health"):
    """Start a server on a free port, which ``{port}`` in the arguments stands for."""
    with socket.create_server(("127.0.0.1", 0)) as placeholder:
        port = placeholder.getsockname()[1]
    words = [str(argument).replace("{port}", str(port)) for argument in arguments]
    environment = os.environ | {"RAGEEAR_TOKEN": _TOKEN}
    with subprocess.Popen(
        words, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        try:
            server = Server(process, port)
            for _ in range(1200):
                try:
                    server.ask(probe)
                    break
                except OSError:
                    time.sleep(0.1)
            yield server
        finally:
            process.terminate()


def ours(subject, *options):
    serve = ("-m", "rageear", "serve", "--store", subject.path, "--port", "{port}")
    return running(sys.executable, *serve, *options)


def http(subject):
    with ours(subject) as server:
        reference = running(
            sys.executable, "-c", _SERVE_REFERENCE, subject.reference_folder, "{port}"
        )
        with reference as peer:
            _recommendations(subject, server, peer)
        _plain_sparql(subject, server)
        path = urlsplit(subject.first("?x a rg:Course").value).path
        cost = each({path: lambda _: server.ask(path, {"Accept": "text/turtle"})}, range(40))
        report("dereference a course", "HTTP", cost[path])
        add_course(subject)
        headers = {"Authorization": f"Bearer {_TOKEN}", "Content-Type": "application/sparql-update"}
        numbers = (f"HTTP {number}" for number in count())
        cost = each(
            {"": lambda _: server.ask("/sparql", headers, one_triple(next(numbers)))}, range(12)
        )
        report("one-triple update", "HTTP", cost[""])
    with ours(subject, "--workers", 4) as server:
        _under_load(lambda question: server.ask("/recommend", q=question), subject.questions)
        _under_load(
            lambda question: server.ask("/recommend", q=question, max_credits=6), subject.questions
        )
        note(
            "memory of a server with 4 workers, all processes",
            f"{(server.memory() or 0) / 2**20:,.0f} MB",
        )


def _recommendations(subject, server, peer):
    calls = {
        "reference": lambda question: peer.ask("/recommend", q=question),
        "`/recommend`": lambda question: server.ask("/recommend", q=question),
        "`/recommend`, `ragear`": lambda question: server.ask(
            "/recommend", q=question, method="ragear"
        ),
        "the short SPARQL form": lambda question: server.ask(
            "/sparql", _JSON, query=in_one_query(question)
        ),
    }
    subject.warm_up(calls["`/recommend`"])
    page = {"page": lambda question: server.ask("/", {"Accept": "text/html"}, q=question)}
    alone = each(calls | page, subject.questions)
    loaded = {name: _under_load(call, subject.questions) for name, call in calls.items()}
    report("the results page", "HTTP", alone.pop("page"), "`/recommend`", alone["`/recommend`"])
    for costs, how in ((alone, "one client"), (loaded, f"{_CLIENTS} clients, time per request")):
        reference = costs.pop("reference")
        for name, cost in costs.items():
            report(f"{name}, {how}", "HTTP", cost, "reference", reference)


def _under_load(call, questions):
    """The inverse of the requests a second."""
    distinct = [question + mark for mark in (" ?", " !") for question in questions]
    with ThreadPoolExecutor(_CLIENTS) as clients:
        list(clients.map(call, [f"warming up {number}" for number in range(4 * _CLIENTS)]))
        return Cost(once(lambda: list(clients.map(call, distinct))).seconds / len(distinct))


def _plain_sparql(subject, server):
    oxigraph, folder = Path(sys.executable).with_name("oxigraph"), subject.scratch / "oxigraph"
    data = subject.scratch / "data.nt"
    with data.open("wb") as file:
        subject.university.export(file, format="ntriples")
    for step in (["load", "--file", data], ["optimize"]):
        subprocess.run([oxigraph, *step, "--location", folder], check=True, capture_output=True)
    serve = (oxigraph, "serve", "--location", folder, "--bind", "127.0.0.1:{port}")
    with running(*serve, probe="/") as peer:
        for name, query in PLAIN_QUERIES.items():
            calls = {
                "ours": lambda _, query=query: server.ask(
                    "/sparql", _JSON, query=_PROLOGUE + query
                ),
                "peer": lambda _, query=query: peer.ask("/query", _JSON, query=_PROLOGUE + query),
            }
            costs = each(calls, range(120))
            report(f"SPARQL: {name}", "HTTP", costs["ours"], "`oxigraph serve`", costs["peer"])
