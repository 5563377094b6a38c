"""Find the scale on which a rule's minimum grade is meant."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache

from rageear.ingest.records import cells
from rageear.ingest.records.keys import Keys
from rageear.ingest.records.scales import LOWEST_PERCENTAGE, Scale, Scales
from rageear.ingest.rules.catalogue import Read
from rageear.wording.expression import Expression, Pass, Remark, all_of, leaves, with_passes
from rageear.wording.vocabulary import usual_scales

_PERCENT = f"{LOWEST_PERCENTAGE}..100"


class Grades:
    def __init__(self, keys: Keys, reads: Iterable[Read]) -> None:
        self._courses = keys.courses
        self._scales = Scales((), keys)
        used = {x.grade for read in reads for x in leaves(read.rule) if isinstance(x, Pass)}
        self._usual = sorted(usual_scales(), key=lambda scale: -len(used.intersection(scale)))
        self._assumed = cache(self._scales.assumed)

    def scale(self, wanted: Pass, code: str) -> Scale | None:
        """That of the course that it names, or else of the course ``code``, or else a usual one."""
        known = filter(None, map(self._courses.spelling, [wanted.code, code]))
        scale = next(filter(None, (self._scales.of(self._courses.nodes[c]) for c in known)), None)
        if not scale:
            names = next((names for names in self._usual if wanted.grade in names), None)
            scale = self._assumed(" < ".join(names) if names else _PERCENT)
        return scale if scale.holds(cells.grade(wanted.grade)) else None

    def settle(self, read: Read) -> None:
        """Drop a minimum that every pass meets, and leave to a person one that is on no scale."""
        remarks = []

        def checked(wanted: Pass) -> Expression:
            if not wanted.grade:
                return wanted
            wanted = replace(wanted, grade=wanted.grade.removesuffix("%"))
            if not (scale := self.scale(wanted, read.code)):
                remarks.append(Remark(f"a grade of {wanted.grade} or better in {wanted.code}"))
                read.doubts.append(f"{wanted.grade} is not on a grade_scale of {wanted.code}.")
            elif not (scale.is_assumed and any(wanted.grade == names[0] for names in self._usual)):
                return wanted
            return replace(wanted, grade="")

        read.rule = all_of([with_passes(read.rule, checked), *remarks])
