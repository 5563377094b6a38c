"""Which entries of the index a write may have changed. Most writes change none."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from rageear.rdf.vocabulary import RDF, RDFS, RG, SKOS, Node
from rageear.store.dataset import Dataset
from rageear.store.editing import Changes

DIRECTORY = "directory"
"""The folder of an index that holds the courses' names and words."""

_OF_CHUNKS = {RG.text, RG.start, RG.end, RG.cueTimes}
_OF_LESSONS = {RDFS.label, RG.video}
_OF_COURSES = {RDFS.label, RG.description, RG.hasLesson}
_NAMING = {
    *(RG.code, RG.description, RG.discipline, RG.instructor, RG.language, RG.equivalentTo),
    *(SKOS.prefLabel, SKOS.altLabel, SKOS.broader),
}
_INDEXED = {RG.hasChunk, *_OF_CHUNKS, *_OF_LESSONS, *_OF_COURSES}


@dataclass
class Touched:
    courses: set[Node] = field(default_factory=set)
    lessons: set[Node] = field(default_factory=set)
    directory: bool = False

    def __bool__(self) -> bool:
        """Whether anything may have to be embedded."""
        return bool(self.courses or self.lessons)

    @classmethod
    def everything(cls, dataset: Dataset) -> Touched:
        lessons = dataset.select("SELECT DISTINCT ?lesson { ?lesson rg:hasChunk [] }")
        return cls(
            set(dataset.subjects(RDF.type, RG.Course)), {row[0] for row in lessons}, directory=True
        )

    @classmethod
    def by(cls, changes: Changes, dataset: Dataset) -> Touched:
        subjects: defaultdict[object, set[Any]] = defaultdict(set)
        touched, linked = cls(), set()
        for quad in changes:
            predicate = quad.predicate
            touched.directory |= predicate in _NAMING
            if predicate in _INDEXED:
                subjects[predicate].add(quad.subject)
                if predicate == RG.hasChunk:
                    linked.add(quad.object)
            elif predicate == RDF.type and quad.object == RG.Course:
                touched.courses.add(quad.subject)  # type: ignore[arg-type]
        chunks, lessons, courses = (
            set().union(*(subjects[predicate] for predicate in predicates))
            for predicates in (_OF_CHUNKS, _OF_LESSONS, _OF_COURSES)
        )
        touched.lessons = subjects[RG.hasChunk].union(
            *(dataset.subjects(RG.hasChunk, chunk) for chunk in chunks - linked),
            (node for node in lessons if dataset.has(node, RG.hasChunk, None)),
        )
        touched.directory |= bool(touched.courses) or any(
            dataset.has(node, RDF.type, RG.Course) or dataset.has(node, RDF.type, SKOS.Concept)
            for node in subjects[RDFS.label] - touched.lessons
        )
        touched.courses |= {node for node in courses if dataset.has(node, RDF.type, RG.Course)}
        return touched
