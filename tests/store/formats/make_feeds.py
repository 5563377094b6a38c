"""How ``format-2-feeds`` was made, with 0.2.0: from several sources, and with that release's leaks.

Never make it again. Its ledger knows each source by a digest of its path under ``/srv/feeds``.
"""

import os
import shutil
from pathlib import Path

import rageear

assert rageear.__version__ == "0.2.0"
os.chdir(Path(__file__).parent)
os.environ["RAGEEAR_KEEP_VERSIONS"] = "1"
feeds = Path(shutil.copytree("feeds", "/srv/feeds"))
with (feeds / "catalogue/students.csv").open("a") as students:
    students.write("S3,Third Student\n")
university = rageear.open("format-2-feeds")
for source in ("catalogue", "exams", "minor", "corrections.ttl"):
    university.import_files(feeds / source, base_iri="https://example.edu/")
university.forget("S3")
university.update(
    """DELETE DATA { <course/M1> rg:credits 3 } ; INSERT DATA { <course/M1> rg:credits 4 ;
         rg:requires [ a rg:Requirement ; rg:atLeast 1 ;
                       rg:option [ a rg:Option ; rg:optionCourse <course/G2> ] ] .
       <student/S2> <address> <address/7> . <address/7> <street> "Qjxzvk" } ;
       INSERT { <student/S1> <waived> ?rule } WHERE { <course/M1> rg:requires ?rule }"""
)
university.write("compact", lambda draft: vars(draft).update(copy_afresh=True, must_publish=True))
shutil.rmtree(feeds)
shutil.rmtree("format-2-feeds/pending", ignore_errors=True)
for leftover in ("write.lock", "receipts.json"):
    Path("format-2-feeds", leftover).unlink()
