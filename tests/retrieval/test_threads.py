import os
import subprocess
import sys
import threading

import pytest

from rageear.retrieval.threads import side_by_side


@pytest.mark.parametrize(("threads", "used"), [("1", 1), ("2", 2)])
def test_results_keep_their_order_on_as_many_threads_as_allowed(threads, used, monkeypatch):
    monkeypatch.setenv("RAGEEAR_THREADS", threads)

    items, workers = zip(*side_by_side(lambda x: (x, threading.get_ident()), "ab"), strict=True)

    assert (items, len(set(workers))) == (("a", "b"), used)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_does_not_wait_for_its_parents_threads(monkeypatch):
    monkeypatch.setenv("RAGEEAR_THREADS", "2")
    side_by_side(abs, range(8))

    if not (child := os.fork()):
        threading.Timer(20, os._exit, [1]).start()
        os._exit(0 if side_by_side(abs, [-1, -2]) == [1, 2] else 1)

    assert os.waitpid(child, 0)[1] == 0


def test_a_thread_may_go_on_searching_after_the_main_one_has_ended(monkeypatch):
    monkeypatch.setenv("RAGEEAR_THREADS", "2")
    script = """if True:
        import threading
        from rageear.retrieval.threads import side_by_side

        def late():
            threading.main_thread().join()
            print(side_by_side(abs, [-1, -2]))

        threading.Thread(target=late).start()
    """

    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)

    assert (ended.stdout, ended.stderr) == ("[1, 2]\n", "")
