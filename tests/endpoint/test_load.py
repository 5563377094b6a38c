"""The load test, for a few seconds."""

import subprocess
import sys
from pathlib import Path


def test_32_mixed_clients_meet_no_fault(demo):
    command = [
        sys.executable,
        "-m",
        "benchmarks.load",
        "--seconds=4",
        f"--store={demo.versions.root}",
    ]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.stdout.endswith("\n0 faults\n"), done.stdout + done.stderr
    assert done.returncode == 0
