"""The commands that ``demo`` prints run as typed, however it was started."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

BIN = Path(sys.executable).parent
PYTHON = Path(sys.executable).name


@pytest.fixture
def shell(university, tmp_path):
    """Start a line in a folder with the demo in ``my store``, and this environment in ``.venv``."""
    university.versions.root.rename(tmp_path / "my store")
    (tmp_path / ".venv").symlink_to(BIN.parent)

    def start(line, path):
        return subprocess.Popen(
            ["/bin/sh", "-c", line],
            cwd=tmp_path,
            env=os.environ | {"PATH": str(path)},
            stdout=subprocess.PIPE,
            text=True,
        )

    return start


@pytest.mark.parametrize(
    ("program", "path", "demo_line"),
    [
        (".venv/bin/rageear", os.defpath, "{} demo --store 'my store'"),
        ("rageear", BIN, "RAGEEAR_STORE='my store' {} demo"),
        (f"{PYTHON} -m rageear", BIN, "{} demo --store 'my store'"),
        (f"{shlex.quote(sys.executable)} -m rageear", os.defpath, "{} demo --store 'my store'"),
    ],
    ids=["by its path", "on the PATH", "Python on the PATH", "Python by its path"],
)
def test_the_commands_that_demo_prints_run_as_typed(shell, program, path, demo_line):
    printed, _ = shell(demo_line.format(program), path).communicate()

    shown, suggested, serve = re.findall(rf"^(?:\$|  ?) ({re.escape(program)} .*)", printed, re.M)
    assert "1. AI301" in shell(shown, path).communicate()[0]
    assert "AI410" in shell(suggested, path).communicate()[0]
    with shell(f"exec {serve} --port 0", path) as server:
        try:
            assert server.stdout.readline().startswith("Serving at http://127.0.0.1:")
        finally:
            server.terminate()
