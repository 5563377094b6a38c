"""The catalogue of one version. It keeps public data only, so all callers can share it."""

from functools import cached_property
from typing import TYPE_CHECKING

from rageear.catalogue.courses import Course, Courses
from rageear.catalogue.facets import Facet
from rageear.fields import Field, Fields
from rageear.querying import library
from rageear.querying.values import course_code, spellings
from rageear.rdf.vocabulary import RG, Node
from rageear.snapshot import Snapshot, per_version
from rageear.store.dataset import Dataset

if TYPE_CHECKING:
    from rageear.catalogue.plans import Plan
    from rageear.catalogue.students import Student


class Catalogue:
    def __init__(self, dataset: Dataset, fields: Fields) -> None:
        self.dataset = dataset
        self.fields = fields
        self.filters = fields.filters()
        self.courses = Courses(dataset, fields.values())
        self._facets: dict[str, Facet] = {}

    def course(self, code: str) -> Course:
        """In any letter case. Raises :class:`InputError` if there is none."""
        return self.courses[self.dataset.subjects(RG.code, course_code(self.dataset, code))[0]]

    def plan(self, id: str) -> Plan:
        from rageear.catalogue.plans import plan_of

        known = [quad.object for quad in self.dataset.match(None, RG.planId)]
        term = min(spellings("plan with the id", id, known), key=lambda term: term.value != id)
        return plan_of(self.dataset, self.courses, self.dataset.subjects(RG.planId, term)[0])

    def student(self, id: str) -> Student:
        """This reads private data, so the caller must be allowed to see it."""
        from rageear.catalogue.students import student_of

        return student_of(self.dataset, self.courses, id)

    def facet(self, field: Field) -> Facet:
        if field.name not in self._facets:
            self._facets[field.name] = Facet(self.dataset, field, self._offered)
        return self._facets[field.name]

    @cached_property
    def _offered(self) -> set[Node]:
        return {course for (course,) in self.dataset.select(library.text("on-offer"))}


@per_version
def catalogue_of(snapshot: Snapshot) -> Catalogue:
    return Catalogue(snapshot.dataset, snapshot.schema.fields)
