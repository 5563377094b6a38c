"""A request that overruns or crashes gets a clear status, and disturbs no other."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.parse import quote

import psutil
import pytest
from pyoxigraph import QueryResultsFormat, parse_query_results

from .servers import STEWARD, eventually, running

PRODUCT = "?a ?b ?c . ?d ?e ?f . ?g ?h ?i"
ENDLESS = f"SELECT (COUNT(*) AS ?n) {{ {PRODUCT} }}"


def has_ended(process):
    try:
        # Its sockets stay open until its last thread has gone.
        return process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1
    except psutil.NoSuchProcess:
        return True


def nameless_files(process):
    """Those that it holds open. Only Linux tells."""
    found = []
    for link in Path(f"/proc/{process.pid}/fd").glob("*"):
        with suppress(OSError):
            if link.is_file() and not link.stat().st_nlink and int(link.name) > 2:
                found.append(link.readlink())
    return found


def get_request(query):
    return f"GET /sparql?query={quote(query)} HTTP/1.1\r\nHost: a\r\n\r\n".encode()


def at_work(server, start, besides=None):
    """Call ``start``, and return its result with the worker that then gets busy."""
    server.get("/health")
    before = {w: w.cpu_times().user for w in server.workers() if w != besides}
    started = start()
    busy = eventually(lambda: [w for w, cpu in before.items() if w.cpu_times().user > cpu + 0.1])
    return started, busy[0]


@pytest.fixture(scope="module")
def strict(demo):
    limits = {"max_result_megabytes": 1, "max_body_kilobytes": 64, "max_memory_megabytes": 64}
    with running(demo.versions.root, workers=1, max_slow_reads=1, **limits) as server:
        yield server


def test_an_overrun_is_stopped_and_a_stopped_write_leaves_no_trace(serve, university):
    server = serve(university, workers=1, max_seconds=1, max_write_seconds=2)
    (worker,) = server.workers()
    response = server.query(ENDLESS)
    assert (response.status_code, "RAGEEAR_MAX_SECONDS" in response.text) == (503, True)
    eventually(lambda: has_ended(worker))
    response = server.update(f"CLEAR GRAPH rgg:private ; INSERT {{}} WHERE {{ {ENDLESS} }}")
    assert (response.status_code, "RAGEEAR_MAX_WRITE_SECONDS" in response.text) == (503, True)
    assert server.ask("?student rg:studentId 'S1'", STEWARD)
    assert university.update("INSERT DATA { <urn:lock> <urn:is> 'free' }").version == 2


@pytest.mark.parametrize(
    ("query", "status", "limit"),
    [
        (f"SELECT * {{ {PRODUCT} }} ORDER BY ?a", 503, "MAX_MEMORY_MEGABYTES"),
        (f"SELECT * {{ {PRODUCT} }}", 422, "MAX_RESULT_MEGABYTES"),
        (f"CONSTRUCT {{ [] ?b ?i }} {{ {PRODUCT} }}", 422, "MAX_RESULT_MEGABYTES"),
        ("ASK {} #" + "a" * 70_000, 413, "MAX_BODY_KILOBYTES"),
        ("ASK" + "{" * 5_000 + "}" * 5_000, 400, "MAX_NESTING"),
        ("SELECT * { ?c rg:code ?q FILTER(rgf:score(?q, ?c) > 9) }", 400, "MAX_SEARCHES"),
    ],
    ids=["memory", "rows", "triples", "body", "depth", "searches"],
)
def test_a_limit_is_named_and_nothing_is_cut_short(strict, query, status, limit):
    response = strict.query(query)
    assert (response.status_code, limit in response.text) == (status, True), response.text[:200]
    assert strict.ask("")


def test_a_long_answer_comes_whole_and_leaves_no_file_open(strict, demo):
    query = "SELECT ?text ?n { ?chunk rg:text ?text VALUES ?n { 1 2 3 4 5 } }"
    expected = sorted(tuple(map(str, row)) for row in demo.query(query))
    response = strict.get("/sparql", query=query, format="tsv")
    assert len(response.content) > 2**18
    rows = parse_query_results(response.content, QueryResultsFormat.TSV)
    assert sorted(tuple(map(str, row)) for row in rows) == expected

    head = strict.request("HEAD", "/sparql", params={"query": query, "format": "tsv"})
    assert int(head.headers["Content-Length"]) == len(response.content)
    with strict.connect() as leaving:
        leaving.sendall(get_request(query))
        leaving.recv(1)
    for process in (psutil.Process(strict.process.pid), *strict.workers()):
        eventually(lambda process=process: not nameless_files(process))


def test_the_steward_may_send_more(strict):
    assert strict.query("ASK {} #" + "a" * 700_000, STEWARD).ok


def test_a_crashed_worker_is_reported_and_replaced(strict):
    with ThreadPoolExecutor() as clients:
        answer, worker = at_work(strict, lambda: clients.submit(strict.query, ENDLESS))
        worker.kill()
    assert (answer.result().status_code, "crashed" in answer.result().text) == (500, True)
    assert strict.get("/recommend", q="logic").ok


def test_no_caller_notices_that_idle_workers_and_their_parent_died(strict):
    assert strict.ask("")
    family = [strict.workers()[0].parent(), *strict.workers()]
    for process in family:
        process.kill()
    eventually(lambda: all(map(has_ended, family)))
    assert strict.ask("")


def test_endless_queries_make_way_and_end_when_their_callers_leave(strict):
    def send():
        caller = strict.connect()
        caller.sendall(get_request(ENDLESS))
        return caller

    first, slow = at_work(strict, send)
    with first:
        assert strict.ask("")  # with the only permit taken
        assert slow.nice() > slow.parent().nice() or slow.nice() == 19
        second, crowding = at_work(strict, send, besides=slow)
        with second:
            assert strict.get("/recommend", q="logic").ok
            assert strict.ask("")  # with the only place for a slow query taken too
            assert b" 503 " in second.recv(100)
        eventually(lambda: has_ended(crowding))
        assert not has_ended(slow)
    eventually(lambda: has_ended(slow) and " 499 " in strict.log.read_text())


@pytest.mark.parametrize("ending", ["terminate", "kill"])
def test_no_worker_outlives_the_server(serve, demo, ending):
    server = serve(demo, workers=1)
    with ThreadPoolExecutor() as clients:
        _, worker = at_work(server, lambda: clients.submit(server.query, ENDLESS))
        fork_server = worker.parent()
        assert fork_server.num_threads() == 1
        getattr(server.process, ending)()
        eventually(lambda: has_ended(worker) and has_ended(fork_server))


def test_more_callers_may_connect_than_the_system_first_allows_open_files(serve, demo):
    server = serve(demo, workers=1, through=["sh", "-c", 'ulimit -S -n 256 && exec "$@"', "sh"])
    with ExitStack() as callers:
        for _ in range(300):
            callers.enter_context(server.connect())
        assert server.request("GET", "/health", timeout=20).ok


def test_the_command_says_why_it_cannot_start(command, demo, empty, server, monkeypatch):
    assert "no store" in command(empty, "serve").output
    assert "Cannot listen" in command(demo, "serve", "--port", server.url.rpartition(":")[2]).output
    monkeypatch.setenv("RAGEEAR_MAX_SECONDS", "soon")
    assert "whole number" in command(demo, "serve").output
