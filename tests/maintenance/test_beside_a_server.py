"""The commands that look after a store, while a real server answers from it."""

import threading
from concurrent.futures import ThreadPoolExecutor

import rageear

from ..endpoint.servers import ADVISER, running
from ..stores import note


def test_a_served_replica_moves_on_and_forgets_without_a_failed_request(university, tmp_path):
    replica, done = tmp_path / "replica", threading.Event()
    university.replicate(replica)

    def ask_until_done():
        statuses = []
        while not done.wait(0.05):
            statuses.append(server.get("/recommend", q="how do cells make energy?").status_code)
        return statuses

    with running(replica, workers=1) as server, ThreadPoolExecutor() as pool:
        assert server.ask('[] rg:studentId "S1"', ADVISER)
        asking = pool.submit(ask_until_done)
        try:
            for text in "abc":
                note(university, text)
                university.replicate(replica)
                assert server.ask(f'<urn:notes> rdfs:comment "{text}"')
            backup = rageear.open(replica).backup(tmp_path / "backup")
            university.forget("S1")
            university.replicate(replica)
        finally:
            done.set()

        assert set(asking.result()) == {200}
        assert (backup.number, rageear.open(replica).versions.numbers()) == (4, [5])
        assert not server.ask('[] rg:studentId "S1"', ADVISER)
        assert "read-only replica" in server.update("CLEAR DEFAULT").text
