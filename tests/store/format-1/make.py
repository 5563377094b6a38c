"""How ``store`` was made. Every later release must open it, so never make it again.

It stands for format 2 as well, which differs only in segments too large to commit; those are in
``tests/retrieval/test_nearest.py``. A format that changes small stores runs a copy of this folder.
"""

import os
import shutil
from pathlib import Path

import rageear

os.chdir(Path(__file__).parent)
os.environ["RAGEEAR_KEEP_VERSIONS"] = "1"
if Path("store").exists():
    raise SystemExit("The store exists, and must stay as it is.")
university = rageear.open("store")
university.import_files("source", base_iri="https://example.edu/")
university.update(
    """DELETE DATA { <course/M1> rg:credits 3 } ; INSERT DATA { <course/M1> rg:credits 4 }"""
)
university.write("compact", lambda draft: vars(draft).update(copy_afresh=True, must_publish=True))
shutil.rmtree("store/pending")
Path("store/write.lock").unlink()
