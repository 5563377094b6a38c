"""Time calls and commands, and print the results as a Markdown table."""

import json
import subprocess
import sys
import time
from dataclasses import dataclass
from statistics import fmean, median

ROUNDS = 4

# A child starts with its parent's peak memory, so a small process in between does the measuring.
_LAUNCHER = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(json.dumps([time.perf_counter() - start, peak * (1 if sys.platform == "darwin" else 1024)]))
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    memory: int | None = None

    def cells(self):
        time = f"{self.seconds * 1000:.1f} ms" if self.seconds < 0.1 else f"{self.seconds:.2f} s"
        return [time, f"{self.memory / 2**20:,.0f} MB" if self.memory else ""]


def once(call):
    start = time.perf_counter()
    call()
    return Cost(time.perf_counter() - start)


def each(calls, inputs):
    """The mean time of each of ``calls`` over ``inputs``, after one call to warm up.

    They take turns, so that a change in the machine's pace falls on all alike.
    """
    times = {name: [] for name in calls}
    for turn in range(ROUNDS):
        for name, call in calls.items():
            time.sleep(0.2)  # the last one's threads are still spinning
            call(f"warming up, round {turn}")
            times[name] += [once(lambda: call(item)).seconds for item in inputs[turn::ROUNDS]]  # noqa: B023
    return {name: Cost(fmean(seconds)) for name, seconds in times.items()}


def command(*arguments, repeat=1):
    """The median time and the peak memory of a fresh Python process. ``{n}`` counts the runs."""
    runs = []
    for n in range(repeat):
        words = [str(argument).replace("{n}", str(n)) for argument in arguments]
        launch = [sys.executable, "-S", "-c", _LAUNCHER, sys.executable, *words]
        done = subprocess.run(launch, capture_output=True, text=True, check=False)
        if done.returncode:
            raise RuntimeError(f"{' '.join(words)} failed:\n{done.stderr}")
        runs.append(json.loads(done.stdout))
    return Cost(median(seconds for seconds, _ in runs), max(memory for _, memory in runs))


def rageear_command(store, *arguments, repeat=1):
    return command("-m", "rageear", *arguments, "--store", store, repeat=repeat)


def heading(title):
    print(f"\n## {title}\n")
    print("| Work | Interface | Time | Memory | Peer | Its time | Its memory | Ratio |")
    print("|---|---|--:|--:|---|--:|--:|--:|", flush=True)


def report(work, interface, ours, peer="", theirs=None):
    """The ratio is the peer's time over ours."""
    other = [*theirs.cells(), f"{theirs.seconds / ours.seconds:.2f}×"] if theirs else [""] * 3
    print("| " + " | ".join([work, interface, *ours.cells(), peer, *other]) + " |", flush=True)


def note(work, value):
    """A row for a figure that is not a time."""
    print(f"| {work}: **{value}** |" + " |" * 7, flush=True)
