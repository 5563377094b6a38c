"""What an answer says about a course besides its rank, looked up once a version."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache, partial

from pyoxigraph import NamedNode

from rageear.links import web_link
from rageear.rdf.vocabulary import RDFS, RG, SKOS, Node, preferred
from rageear.snapshot import Snapshot
from rageear.store.dataset import Dataset


@dataclass(frozen=True)
class Details:
    title: str
    credits: float | None
    url: str | None
    prerequisites: str | None
    disciplines: list[str]
    levels: list[str]
    languages: list[str]
    corequisites: list[str]
    to_check: list[str]


def details_of(snapshot: Snapshot, course: Node) -> Details:
    return snapshot.remember("details", lambda: cache(partial(_read, snapshot.dataset)))(course)


def _read(dataset: Dataset, course: Node) -> Details:
    def texts(predicate: NamedNode) -> list[str]:
        return sorted(value.value for value in dataset.objects(course, predicate))

    def names(predicate: NamedNode, *labels: NamedNode) -> list[str]:
        return sorted(
            preferred([name for label in labels for name in dataset.objects(other, label)])
            for other in dataset.objects(course, predicate)
        )

    return Details(
        title=preferred(dataset.objects(course, RDFS.label)),
        credits=next(map(float, texts(RG.credits)), None),
        url=next(map(web_link, texts(RG.url)), None),
        prerequisites=next(iter(texts(RG.prerequisiteText)), None),
        disciplines=names(RG.discipline, RDFS.label, SKOS.prefLabel),
        levels=texts(RG.level),
        languages=texts(RG.language),
        corequisites=names(RG.corequisite, RG.code),
        to_check=texts(RG.toCheck),
    )
