"""How the store of each format was made. Later releases must open it: never make it again.

Run it with the folder to make, such as ``format-3``. Large segments, which are too large to commit,
are in ``tests/retrieval/test_nearest.py``.
"""

import os
import shutil
import sys
from pathlib import Path

import rageear

os.chdir(Path(__file__).parent)
(name,) = sys.argv[1:]
os.environ["RAGEEAR_KEEP_VERSIONS"] = "1"
if Path(name).exists():
    raise SystemExit("The store exists, and must stay as it is.")
university = rageear.open(name)
university.import_files("source", base_iri="https://example.edu/")
university.update(
    """DELETE DATA { <course/M1> rg:credits 3 } ; INSERT DATA { <course/M1> rg:credits 4 }"""
)
university.write("compact", lambda draft: vars(draft).update(copy_afresh=True, must_publish=True))
shutil.rmtree(f"{name}/pending")
for leftover in ("write.lock", "repeats.json"):
    Path(name, leftover).unlink()
