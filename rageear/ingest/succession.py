"""Which earlier imports ``--replace`` replaces.

They are those of the same kind from the same path, and those that it mostly repeats. So next
year's export may lie in a new folder, while another faculty's is left alone.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set

from rageear.ingest.kinds import COURSES, LESSONS, PLANS, RESULTS, STUDENTS
from rageear.ingest.ledger import Entry, Ledger
from rageear.ingest.merge import RDF_KIND, Batch
from rageear.rdf.vocabulary import Node, node_named

_TOPIC = "catalogues"


def remember_catalogues(ledger: Ledger, batches: Sequence[Batch]) -> None:
    """Note each source's courses, since the ledger's marks name only the first to give one."""
    if own := {b.source: sorted(map(str, b.given)) for b in batches if b.kind == COURSES.name}:
        ledger.remember(_TOPIC, (ledger.recall(_TOPIC) or {}) | own)


class Succession:
    def __init__(
        self, ledger: Ledger, batches: Sequence[Batch], entries: Mapping[Node, Entry]
    ) -> None:
        self._wrote: defaultdict[str, set[object]] = defaultdict(set)
        for node, entry in entries.items():
            for slot, (source, *_) in entry.items():
                # Two RDF files may well describe the same nodes, so there the fields must agree.
                self._wrote[source].add((node, slot) if source.startswith(RDF_KIND) else node)
        catalogues = (ledger.recall(_TOPIC) or {}).items()
        self._listed = {s: set(map(node_named, ns)) for s, ns in catalogues if s in self._wrote}

        self.replaced = {batch.source for batch in batches}
        for batch in batches:
            now = _content(batch)
            earlier = (source for source in self._wrote if source.startswith(f"{batch.kind}:"))
            self.replaced.update(s for s in earlier if self._repeats(s, now, batch.kind))
        # Lessons and plans go with the courses beside them, even if they all have new names.
        paths = [s.partition(":")[2] for s in self.replaced if s.startswith(f"{COURSES.name}:")]
        kinds = {batch.kind for batch in batches} & {LESSONS.name, PLANS.name}
        self.replaced.update(f"{kind}:{path}" for kind in kinds for path in paths)

        others = (nodes for source, nodes in self._listed.items() if source not in self.replaced)
        self.listed_elsewhere: set[Node] = set().union(*others)

    def _repeats(self, source: str, now: Set[object], kind: str) -> bool:
        wrote, listed = self._wrote[source], self._listed.get(source, set())
        shared = len(now & wrote)
        # One term's results, which settle the last term's enrolments, do not stand for all years.
        if kind in {STUDENTS.name, RESULTS.name}:
            return 2 * shared > len(wrote)
        sizes = len(now), len(wrote | listed)
        return (
            2 * shared > min(sizes)
            or 2 * shared >= max(sizes)
            or 2 * len(now & listed) > max(len(now), len(listed))
        )


def _content(batch: Batch) -> Set[object]:
    if batch.kind == RDF_KIND:
        return {(node, slot) for node, slots in batch.given.items() for slot in slots}
    return batch.given.keys()
