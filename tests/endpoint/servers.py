"""Start ``rageear serve`` as a user would, on a free port of loopback."""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil
import requests

TOKEN = "a-token-for-the-steward"
ADVISER_TOKEN = "a-token-for-the-adviser"
STEWARD = {"Authorization": f"Bearer {TOKEN}"}
ADVISER = {"Authorization": f"Bearer {ADVISER_TOKEN}"}
NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")


@dataclass
class Server:
    url: str
    """With no closing slash."""
    process: subprocess.Popen
    log: Path

    def request(self, method, path, **options):
        with requests.Session() as session:
            session.trust_env = False
            return session.request(method, self.url + path, **{"timeout": 120, **options})

    def get(self, path, headers=None, **parameters):
        return self.request("GET", path, headers=headers, params=parameters)

    def query(self, text, headers=None, **parameters):
        return self.request("POST", "/sparql", headers=headers, data={"query": text, **parameters})

    def update(self, text, headers=STEWARD):
        return self.request("POST", "/sparql", headers=headers, data={"update": text})

    def ask(self, pattern, headers=None):
        return self.query(f"ASK {{ {pattern} }}", headers).json()["boolean"]

    def connect(self):
        return socket.create_connection(("127.0.0.1", int(self.url.rpartition(":")[2])))

    def workers(self):
        (fork_server,) = psutil.Process(self.process.pid).children()
        return fork_server.children()


def eventually(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


@contextmanager
def running(store, *, workers=2, through=(), options=(), **settings):
    """``settings`` are named as in ``rageear.settings``. Both tokens are set unless given as ""."""
    settings = {"token": TOKEN, "adviser_token": ADVISER_TOKEN, **settings}
    environment = os.environ | {f"RAGEEAR_{k.upper()}": str(v) for k, v in settings.items()}
    command = [sys.executable, "-P", "-m", "rageear", "serve", "--port=0", f"--store={store}"]
    with (
        tempfile.NamedTemporaryFile("w") as log,
        subprocess.Popen(
            [*through, *command, f"--workers={workers}", *options],
            env=environment,
            stdout=subprocess.PIPE,
            stderr=log,
            text=True,
        ) as process,
    ):
        try:
            url = re.search(r"http://[\d.:]+", process.stdout.readline())
            assert url, Path(log.name).read_text()
            yield Server(url[0], process, Path(log.name))
        finally:
            process.terminate()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as placeholder:
        return placeholder.getsockname()[1]


@contextmanager
def nginx_with(site, folder):
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    paths = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(
        f"""daemon off; master_process off; pid nginx.pid; error_log error.log; events {{}}
        http {{ access_log access.log; {paths} {site} }}"""
    )
    with subprocess.Popen([NGINX, "-p", folder, "-c", "nginx.conf", "-e", "error.log"]) as nginx:
        try:
            eventually(lambda: nginx.poll() is not None or (folder / "nginx.pid").exists())
            yield
        finally:
            nginx.terminate()
