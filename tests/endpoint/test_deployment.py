"""The deployment page's nginx, with TLS, in front of a server and its replica."""

import re
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
import requests

from .servers import (
    ADVISER,
    ADVISER_TOKEN,
    NGINX,
    STEWARD,
    free_port,
    nginx_with,
    running,
)

PAGE = Path(__file__).parents[2] / "docs" / "deployment.md"
BASE = "https://www.example.edu/courses/"
CERTIFY = (
    "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test "
    "-addext subjectAltName=IP:127.0.0.1 -keyout www.example.edu.key -out www.example.edu.pem"
)

pytestmark = pytest.mark.skipif(
    not (NGINX and shutil.which("openssl")), reason="nginx or openssl is not installed"
)


def configuration(folder, port, main, replica):
    """The page's own, with this test's addresses and folder."""
    page = PAGE.read_text(encoding="utf-8")
    site = re.search(r"```nginx\n(.*?)```", page, re.DOTALL)[1]
    backup = re.search(r"`(server \S+ backup;)`", page)[1]
    site = site.replace(":8000;", f":8000; {backup}").replace("443", f"127.0.0.1:{port}")
    for documented, server in (("127.0.0.1:8000", main), ("127.0.0.1:8001", replica)):
        site = site.replace(documented, server.url.removeprefix("http://"))
    return re.sub(r"/etc/ssl/\w+|/var/log/nginx", str(folder), site)


@contextmanager
def behind_nginx(folder, main, replica):
    """Lends a function that sends a request to a path under the base IRI."""
    port = free_port()
    subprocess.run(CERTIFY.split(), cwd=folder, check=True, capture_output=True)

    def send(path, headers=None, method="GET", **options):
        with requests.Session() as session:
            session.trust_env, session.verify = False, str(folder / "www.example.edu.pem")
            url = f"https://127.0.0.1:{port}/courses/{path}"
            headers = {"Host": "www.example.edu", **(headers or {})}
            return session.request(method, url, headers=headers, allow_redirects=False, **options)

    with nginx_with(configuration(folder, port, main, replica), folder):
        yield send


def test_the_site_works_behind_nginx_and_outlasts_its_main_server(university, tmp_path):
    university.rebase(BASE)
    university.replicate(tmp_path / "replica")
    with (
        running(university.versions.root, workers=1) as main,
        running(tmp_path / "replica", workers=1) as replica,
        behind_nginx(tmp_path, main, replica) as send,
    ):
        assert f"<{BASE}sparql>" in send("sparql").text
        assert (
            'href="/courses/lesson/CS101/1"' in send("course/CS101", {"Accept": "text/html"}).text
        )
        assert send("recommend", params={"q": "学習" * 1_000}).ok

        awkward = "course/A%20B%2B!2F%25"
        update = {"update": f"INSERT DATA {{ <{awkward}> <urn:p> 1 }} #{'a' * 2**21}"}
        assert send("sparql", STEWARD, "POST", data=update).status_code == 204
        assert f"<{BASE}{awkward}>" in send(awkward).text

        signed_in = send("sign-in", method="POST", data={"token": ADVISER_TOKEN})
        (cookie,) = signed_in.cookies
        assert (cookie.secure, cookie.path) == (True, "/courses/")

        main.process.terminate()
        main.process.wait()
        assert send("recommend?q=hush-hush&student=S2", ADVISER).ok
        assert "Advising" in send("?student=S2", {"Cookie": f"{cookie.name}={cookie.value}"}).text

    logs = "".join(log.read_text() for log in tmp_path.glob("*.log"))
    assert ("GET 200" in logs, "hush" in logs, "S2" in logs) == (True, False, False)
