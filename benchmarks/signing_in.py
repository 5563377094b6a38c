"""What being signed in adds to a request, over HTTP on the demo."""

import statistics
import tempfile
import time
from pathlib import Path

import requests

import rageear
from tests.endpoint.servers import running

_ROUNDS = 500
_ADDRESSES = "/course/CS101", "/recommend?q=how+computers+learn", "/?q=how+computers+learn"
_HEADERS = {"user_header": "X-User", "student_header": "X-Student"}


def main():
    with tempfile.TemporaryDirectory() as folder:
        rageear.open(store := Path(folder, "store")).import_demo()
        with running(store, workers=1, options=["--demo-roles"], **_HEADERS) as server:
            callers = {name: requests.Session() for name in ("visitor", "cookie", "header")}
            # The demo's cookie is checked as a provider's is.
            callers["cookie"].post(f"{server.url}/sign-in", {"role": "student"})
            callers["header"].headers.update({"X-User": "two", "X-Student": "S2"})
            for address in _ADDRESSES:
                visitor, *signed_in = _medians(server.url + address, callers.values())
                cookie, header = (median - visitor for median in signed_in)
                print(f"{address}: {visitor:.2f} ms; cookie {cookie:+.2f}; header {header:+.2f}")


def _medians(url, sessions):
    """In milliseconds. The callers take turns, so that a busy moment slows them all."""
    times = {session: [] for session in sessions}
    for _ in range(_ROUNDS):
        for place, (session, own) in enumerate(times.items()):
            start = time.perf_counter()
            response = session.get(url)
            own.append((time.perf_counter() - start) * 1000)
            assert response.ok
            assert ("private" in response.headers["Cache-Control"]) == bool(place)
    return map(statistics.median, times.values())


if __name__ == "__main__":
    main()
