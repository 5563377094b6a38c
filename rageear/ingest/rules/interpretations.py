"""What stewards have said that wordings mean."""

from collections.abc import Iterator
from typing import NamedTuple

from rageear.rdf.vocabulary import RG, Node
from rageear.store.dataset import Dataset
from rageear.wording.phrases import tidy

CONFIRMED = "ok"
"""The correction which says that a reading is right as it is."""


class Wording(NamedTuple):
    """A course's cells, as far as they are not plain lists."""

    prerequisites: str = ""
    corequisites: str = ""
    excludes: str = ""

    def parts(self) -> list[str]:
        labels = "", "Corequisites: ", "Excludes: "
        return [label + text for label, text in zip(labels, self, strict=True) if text]

    def __str__(self) -> str:
        return " // ".join(self.parts())


TEXTS = (RG.prerequisiteText, RG.corequisiteText, RG.exclusionText)
"""In the order of :class:`Wording`."""


class Interpretation(NamedTuple):
    node: Node
    wording: str
    meaning: str
    course: Node | None


class Interpretations:
    def __init__(self, dataset: Dataset) -> None:
        self.all = sorted(_stated(dataset), key=lambda one: one.node.value)
        self.definitions = {one.wording: one.meaning for one in self.all if not one.course}
        self._corrections = {(one.course, comparable(one.wording)): one for one in self.all}
        self.corrected = {one.course: one.meaning for one in self.all}
        """A correction for each course that has one, for whichever wording."""

    def correction(self, course: Node, wording: Wording) -> Interpretation | None:
        """One holds only while the course has the wording that it was made for."""
        return self._corrections.get((course, comparable(str(wording)))) if self.all else None


def comparable(wording: str) -> str:
    return tidy(wording).casefold().rstrip(". ")


def _stated(dataset: Dataset) -> Iterator[Interpretation]:
    for node, (meaning, *_) in dataset.by_subject(RG.meaning).items():
        for wording in dataset.objects(node, RG.wording)[:1]:
            for course in dataset.objects(node, RG.forCourse) or [None]:
                yield Interpretation(node, wording.value, meaning.value, course)
