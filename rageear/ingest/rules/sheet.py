"""The review sheet: each wording beside how it was read."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import astuple, dataclass, fields
from typing import IO

from rageear.curriculum.rules import CourseRules, as_nested, rules_of
from rageear.ingest.rules.catalogue import Catalogue
from rageear.ingest.rules.interpretations import TEXTS, Wording
from rageear.rdf.vocabulary import RG, Node
from rageear.snapshot import Snapshot
from rageear.store.dataset import Dataset
from rageear.text import guarded, natural_order
from rageear.wording.expression import EVERYONE, Credits, Pass, all_of, leaves, worded
from rageear.wording.phrases import key

_LONGEST_NAME = 80


@dataclass(frozen=True)
class Line:
    """About one course's wording or, with no course, about a name that wordings use."""

    course: str
    title: str
    wording: str
    read_as: str
    doubt: str
    times: int | None
    """For a name that is not defined, the number of courses whose wording has it."""
    correction: str


def review(snapshot: Snapshot) -> list[Line]:
    """The doubtful courses, then the names by frequency, then the other courses."""
    dataset, courses = snapshot.dataset, rules_of(snapshot).courses
    texts, doubts = list(map(dataset.by_subject, TEXTS)), dataset.by_subject(RG.doubt)
    wordings = {
        node: Wording(*(min((text.value for text in own[node]), default="") for own in texts))
        for node in courses
        if node in doubts or any(own[node] for own in texts)
    }
    catalogue, lines = Catalogue(dataset, wordings), []
    for node, wording in wordings.items():
        course, correction = courses[node], catalogue.interpretations.correction(node, wording)
        lines.append(
            Line(
                course.code,
                course.facts.title,
                str(wording),
                _read_as(dataset, node, course, wording),
                " ".join(sorted(doubt.value for doubt in doubts.get(node, ()))),
                None,
                correction.meaning if correction else "",
            )
        )
    lines.sort(key=lambda line: natural_order(line.course))
    doubtful, clear = ([x for x in lines if bool(x.doubt) is flag] for flag in (True, False))
    return [*doubtful, *_names(catalogue, wordings), *clear]


def write_sheet(lines: Iterable[Line], file: IO[str]) -> None:
    writer = csv.writer(file)
    writer.writerow(field.name for field in fields(Line))
    writer.writerows([guarded(str(cell or "")) for cell in astuple(line)] for line in lines)


def _read_as(dataset: Dataset, node: Node, course: CourseRules, wording: Wording) -> str:
    """In words that a steward can copy into a correction, and change there."""
    rule = all_of(
        [
            *as_nested(course.requirements),
            *(Pass(code, concurrent=True) for code in course.facts.alongside),
            *[Credits(course.credits_needed)] * bool(course.credits_needed),
            *course.facts.conditions,
        ]
    )
    links = (RG.notAfter, RG.excludes) if wording.excludes else (RG.notAfter,)
    closing = (quad.object for link in links for quad in dataset.asserted(node, link))
    codes = sorted(c.value for other in closing for c in dataset.objects(other, RG.code))  # type: ignore[arg-type]
    sentences = [worded(rule, quoted=True)] * (rule != EVERYONE or not codes)
    return ". ".join(sentences + [f"Not after: {', '.join(codes)}"] * bool(codes))


def _names(catalogue: Catalogue, wordings: Iterable[Node]) -> Iterator[Line]:
    times, spellings = Counter[str](), dict[str, str]()
    for course in wordings:
        conditions = (leaf for leaf in leaves(catalogue.read(course).rule) if isinstance(leaf, str))
        names = {key(text): text for text in conditions if len(text) <= _LONGEST_NAME}
        times.update(names.keys())
        spellings |= {name: text for name, text in names.items() if name not in spellings}
    defined = catalogue.interpretations.definitions
    for name in sorted(times.keys() - set(map(key, defined)), key=lambda n: (-times[n], n)):
        yield Line("", "", spellings[name], "a condition to check", "", times[name], "")
    yield from (Line("", "", name, own, "", None, own) for name, own in sorted(defined.items()))
