"""What macOS needs, with its own calls stood in for."""

import errno
import fcntl
import os
from urllib.request import getproxies_environment

import pytest

from rageear.store.disk import sync

from .endpoint.servers import running
from .mock_host import mock_host

SYSTEM_PROXIES = """
import os, urllib.request as request
request.getproxies = lambda: request.getproxies_environment() or os._exit(1)
"""


@pytest.fixture
def syncing(monkeypatch):
    """``syncing(error)`` gives the system a full sync that fails so, and lists the calls."""

    def install(error):
        def control(_, command):
            calls.append(command)
            if error:
                raise OSError(error, os.strerror(error))

        calls = []
        monkeypatch.setattr(fcntl, "F_FULLFSYNC", "full", raising=False)
        monkeypatch.setattr(fcntl, "fcntl", control)
        monkeypatch.setattr(os, "fsync", lambda _: calls.append("plain"))
        return calls

    return install


@pytest.mark.parametrize(("error", "expected"), [(0, ["full"]), (errno.ENOTSUP, ["full", "plain"])])
def test_a_sync_empties_the_drives_cache_where_it_can(syncing, tmp_path, error, expected):
    calls = syncing(error)
    sync(tmp_path)
    assert calls == expected


def test_a_full_sync_that_fails_on_the_drive_is_an_error(syncing, tmp_path):
    syncing(errno.EIO)
    with pytest.raises(OSError, match="Input/output"):
        sync(tmp_path)


@pytest.mark.parametrize("proxied", [False, True])
def test_a_forked_worker_takes_proxies_from_the_environment_alone(
    university, folder, monkeypatch, proxied
):
    for scheme in getproxies_environment():
        for name in (f"{scheme}_proxy", f"{scheme}_proxy".upper()):
            monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PYTHONPATH", str(folder({"sitecustomize.py": SYSTEM_PROXIES})))
    with mock_host() as source, mock_host() as proxy:
        if proxied:
            monkeypatch.setenv("http_proxy", proxy.url)
        with running(university.versions.root, workers=1, allowed_hosts=source.host) as server:
            assert server.update(f"LOAD <{source.url}/data>").status_code == 204
    assert (len(source.fetched), len(proxy.fetched)) == (not proxied, proxied)
