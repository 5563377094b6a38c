"""Follow docs/tutorial.md in an empty folder, taking every file and command from the page."""

import os
import re
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
import requests
from bs4 import BeautifulSoup

PAGE = (Path(__file__).parents[1] / "docs" / "tutorial.md").read_text(encoding="utf-8")
BLOCK = re.compile(r"(?:`(?P<file>\S+)`:\n\n)?^```(?P<kind>\w*)\n(?P<text>.*?)^```", re.M | re.S)
SITE = "http://127.0.0.1:8000/"


def start(command, folder):
    environment = {
        k: v for k, v in os.environ.items() if k == "RAGEEAR_CACHE" or "RAGEEAR" not in k
    }
    environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.defpath}"
    return subprocess.Popen(
        ["/bin/sh", "-c", f"exec {command}"],
        cwd=folder,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )


def check_command(command, shown, folder):
    process = start(command, folder)
    printed = process.communicate()[0].rstrip()
    assert process.returncode == 0, printed

    assert printed == shown.rstrip(), command


def serve(command, shown, folder, stack):
    """Start the server on a free port in place of the page's, and return its address."""
    server = stack.enter_context(start(f"{command} --port 0", folder))
    stack.callback(server.terminate)
    printed = "".join(server.stdout.readline() for _ in shown.splitlines())
    address = re.search(r"http://127\.0\.0\.1:\d+/", printed)
    assert address, printed
    assert printed.replace(address[0], SITE) == shown
    return address[0]


def check_site(address):
    """Each address in the page's table shows the words that are in bold beside it."""
    rows = re.findall(rf"^\| <{re.escape(SITE)}(\S*)> \|(.*)", PAGE, re.M)
    assert len(rows) == PAGE.count("<http") > 0
    with requests.Session() as browser:
        browser.trust_env = False
        for path, description in rows:
            response = browser.get(address + path, headers={"Accept": "text/html"}, timeout=120)
            assert response.status_code == 200, path
            text = " ".join(BeautifulSoup(response.text, "html.parser").main.get_text(" ").split())
            promised = re.findall(r"\*\*(.+?)\*\*", description)
            assert promised
            assert [words for words in promised if words not in text] == [], text


@pytest.mark.usefixtures("demo")  # It fetches the model, which prints more than the page shows.
def test_the_tutorial_works_as_written(tmp_path):
    with ExitStack() as stack:
        for block in BLOCK.finditer(PAGE):
            if block["kind"] != "console":
                assert block["file"], f"The page does not say where to save this:\n{block['text']}"
                (tmp_path / block["file"]).write_text(block["text"], encoding="utf-8")
                continue
            before, *steps = re.split(r"^\$ ", block["text"], flags=re.M)
            assert not before
            for command, shown in (step.split("\n", 1) for step in steps):
                if command.startswith("rageear serve"):
                    address = serve(command, shown, tmp_path, stack)
                else:
                    check_command(command, shown, tmp_path)
        check_site(address)
