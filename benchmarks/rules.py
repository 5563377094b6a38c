"""How many of a catalogue's labelled prerequisites an import reads right, judged by who is let in.

    python -m benchmarks.rules FOLDER... [--show]

Each folder has a ``courses.csv``. Its labels are its ``truth.jsonl``, or else the file with its
name in ``benchmarks/catalogues``. Nothing is embedded.
"""

import argparse
import json
import random
import tempfile
import time
from collections import Counter
from pathlib import Path

import rageear
from rageear.catalogue.courses import Courses
from rageear.curriculum import satisfiability
from rageear.curriculum.rules import Rules, as_nested
from rageear.ingest.apply import apply_inputs
from rageear.ingest.readers.inputs import Inputs
from rageear.ingest.report import ImportOptions, ImportReport
from rageear.rdf.vocabulary import RG
from rageear.text import folded
from rageear.wording.expression import all_of, worded

_EXHAUSTIVE = 12
_SAMPLES = 4_096


def imported(folder):
    """The rules of each course by its code, the number in doubt, and the seconds to check them."""
    found = []

    def edit(draft):
        options, report = ImportOptions(), ImportReport()
        apply_inputs(draft, Inputs([folder / "courses.csv"], options, report), options, report)
        draft.settle()
        start = time.perf_counter()
        satisfiability.problems(draft.dataset)
        seconds = time.perf_counter() - start
        courses = Rules(draft.dataset, Courses(draft.dataset).all).courses.values()
        doubtful = len(draft.dataset.by_subject(RG.doubt))
        found.extend([{folded(course.code): course for course in courses}, doubtful, seconds])

    with tempfile.TemporaryDirectory() as scratch:
        rageear.open(Path(scratch) / "store").write("import", edit, dry_run=True)
    return found


def as_label(course):
    """Like a label, it leaves out grades, credits and the alternatives that are not courses."""
    groups = course.requirements
    return {
        "and": [{"atLeast": r.needed, "of": [o.course.code for o in r.options]} for r in groups]
    }


def _parts(rule):
    return rule.get("and") or rule.get("or") or rule.get("of") or []


def _codes(rule):
    if isinstance(rule, dict):
        return set().union(*map(_codes, _parts(rule)))
    return {folded(rule)} if rule else set()


def admits(rule, passed):
    if not isinstance(rule, dict):
        return rule is None or folded(rule) in passed
    needed = len(rule["and"]) if "and" in rule else rule.get("atLeast", 1)
    return sum(admits(part, passed) for part in _parts(rule)) >= needed


def _students(codes):
    """Every set of passes or, past a dozen courses, a seeded sample of sparse and dense ones."""
    if len(codes) <= _EXHAUSTIVE:
        return (
            {c for n, c in enumerate(codes) if bits >> n & 1} for bits in range(2 ** len(codes))
        )
    chance = random.Random(0)
    return (set(chance.sample(codes, chance.randint(0, len(codes)))) for _ in range(_SAMPLES))


def verdict(label, read):
    codes = sorted(_codes(label) | _codes(read))
    pairs = {(admits(label, passed), admits(read, passed)) for passed in _students(codes)}
    return "bars" if (True, False) in pairs else "admits" if (False, True) in pairs else "right"


def verdicts(folder, courses):
    """Of each label that is not marked as ambiguous."""
    file = folder / "truth.jsonl"
    file = file if file.exists() else Path(__file__).parent / "catalogues" / f"{folder.name}.jsonl"
    for label in map(json.loads, file.read_text("utf-8").splitlines()):
        if not label.get("ambiguous"):
            course = courses[folded(label["code"])]
            yield verdict(label["rule"], as_label(course)), label, course


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--show", action="store_true", help="Print each row that is read wrongly.")
    arguments = parser.parse_args()
    print("| Catalogue | Courses | In doubt | Labelled | Right | Bars | Admits | Check | Import |")
    for folder in arguments.folders:
        start = time.perf_counter()
        courses, doubtful, checking = imported(folder)
        importing, counts = time.perf_counter() - start - checking, Counter()
        for kind, label, course in verdicts(folder, courses):
            counts[kind] += 1
            if arguments.show and kind != "right":
                read = worded(all_of(as_nested(course.requirements)))
                print(
                    kind, course.code, course.facts.prerequisites, label["rule"], read, sep="\n  "
                )
        shares = (f"{counts[kind] / counts.total():.1%}" for kind in ("right", "bars", "admits"))
        size = sum(not course.facts.external for course in courses.values())
        cells = [folder.name, f"{size:,}", f"{doubtful:,}", counts.total(), *shares]
        print("", *cells, f"{checking:.1f} s", f"{importing:.0f} s", "", sep=" | ", flush=True)


if __name__ == "__main__":
    main()
