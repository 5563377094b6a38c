"""Read the wordings of a store's courses, each with all the others in mind."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from rageear.ingest.rules.interpretations import CONFIRMED, Interpretation, Interpretations, Wording
from rageear.rdf.vocabulary import RDF, RDFS, RG, Node, preferred
from rageear.store.dataset import Dataset
from rageear.wording.codes import Codes
from rageear.wording.expression import (
    EVERYONE,
    Credits,
    Expression,
    Remark,
    all_of,
    codes_in,
    leaves,
    with_leaves,
    worded,
)
from rageear.wording.phrases import tidy
from rageear.wording.reader import Reader

_LABELS = "prerequisite", "concurrent", "exclusion"


@dataclass
class Read:
    """What one course's wording says."""

    code: str
    wording: Wording
    rule: Expression = EVERYONE
    corequisites: list[str] = field(default_factory=list)
    """Those that the column of corequisites names."""
    excludes: list[str] = field(default_factory=list)
    not_after: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    is_corrected: bool = False
    """A steward has written the rule."""
    is_confirmed: bool = False


class Catalogue:
    def __init__(self, dataset: Dataset, wordings: Mapping[Node, Wording]) -> None:
        self.interpretations = Interpretations(dataset)
        self.codes = {node: own[0].value for node, own in dataset.by_subject(RG.code).items()}
        self._wordings = wordings
        self._has_credits = dataset.has(None, RG.credits) or dataset.has(
            None, RG.earnedCredits, private=True
        )
        courses = set(dataset.subjects(RDF.type, RG.Course)) & self.codes.keys()
        titles = {self.codes[c]: preferred(dataset.objects(c, RDFS.label)) for c in courses}
        # An external course that wording made must not change how wording is read the next time.
        external, codes = set(self.codes.values()) - titles.keys(), Codes(titles)
        titles |= {code: "" for code in external if not codes.is_code(code)}
        texts = [(self.codes[c], w.prerequisites) for c, w in wordings.items() if w.prerequisites]
        self.reader = Reader(titles, lambda: texts, self.interpretations.definitions)

    def read(self, course: Node) -> Read:
        read = Read(self.codes[course], self._wordings[course])
        correction = self.interpretations.correction(course, read.wording)
        read.is_confirmed = bool(correction and correction.meaning.casefold() == CONFIRMED)
        if correction and not read.is_confirmed:
            read.is_corrected = True
            readings = {"": self.reader.read_strictly(correction.meaning, read.code)}
        else:
            texts = zip(_LABELS, read.wording, strict=True)
            readings = {n: self.reader.read(text, read.code, n) for n, text in texts if text}
        for label, reading in readings.items():
            (read.excludes if label == "exclusion" else read.not_after).extend(reading.not_after)
            read.corequisites += codes_in(reading.rule) * (label == "concurrent")
            read.doubts += reading.doubts
        read.rule = all_of(reading.rule for reading in readings.values())
        if not self._has_credits:  # nobody could earn any
            read.rule = with_leaves(read.rule, lambda x: worded(x) if isinstance(x, Credits) else x)
        return read

    def fault(self, one: Interpretation) -> str | None:
        """What a steward writes must have one reading, and a stray word must not end a rule."""
        if one.meaning.casefold() == CONFIRMED:
            return None if one.course else 'only a course can be "ok". Write "everyone" or a rule'
        if not one.course and self.reader.vocabulary.knows(one.meaning):
            return None
        reading = self.reader.read_strictly(one.meaning, self.codes.get(one.course, ""))
        if reading.doubts:
            return f"the correction is not clear. {' '.join(reading.doubts)}"
        parts = list(leaves(reading.rule))
        is_prose = parts and all(isinstance(part, str | Remark) for part in parts)
        if is_prose and not reading.not_after and '"' not in tidy(one.meaning):
            return (
                f'"{one.meaning[:60]}" names no course. Write a rule, none or ok, or put a '
                "condition to check in quotation marks"
            )
        return None
