"""Which entries of the index a write may have changed. Most writes change none."""

from __future__ import annotations

from dataclasses import dataclass, field

from rageear.rdf.vocabulary import RDF, RDFS, RG, Node
from rageear.store.dataset import Dataset
from rageear.store.editing import Changes


@dataclass
class Touched:
    courses: set[Node] = field(default_factory=set)
    lessons: set[Node] = field(default_factory=set)

    def __bool__(self) -> bool:
        return bool(self.courses or self.lessons)

    @classmethod
    def everything(cls, dataset: Dataset) -> Touched:
        lessons = dataset.select("SELECT DISTINCT ?lesson { ?lesson rg:hasChunk [] }")
        return cls(set(dataset.subjects(RDF.type, RG.Course)), {row[0] for row in lessons})

    @classmethod
    def by(cls, changes: Changes, dataset: Dataset) -> Touched:
        subjects: dict[object, set[Node]] = {
            predicate: set()
            for predicate in (RG.hasChunk, RG.text, RG.hasLesson, RDFS.label, RG.description)
        }
        touched, linked = cls(), set()
        for quad in changes:
            predicate = quad.predicate
            if predicate in subjects:
                subjects[predicate].add(quad.subject)  # type: ignore[arg-type]
                if predicate == RG.hasChunk:
                    linked.add(quad.object)
            elif predicate == RDF.type and quad.object == RG.Course:
                touched.courses.add(quad.subject)  # type: ignore[arg-type]
        touched.lessons = subjects[RG.hasChunk].union(
            *(dataset.subjects(RG.hasChunk, chunk) for chunk in subjects[RG.text] - linked),
            (node for node in subjects[RDFS.label] if dataset.has(node, RG.hasChunk, None)),
        )
        described = subjects[RDFS.label] | subjects[RG.description] | subjects[RG.hasLesson]
        touched.courses |= {node for node in described if dataset.has(node, RDF.type, RG.Course)}
        return touched
