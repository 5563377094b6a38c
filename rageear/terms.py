"""A store's calendar, and the SPARQL function that asks it."""

from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

from pyoxigraph import Literal, NamedNode

from rageear.rdf.vocabulary import RDF, RDFS, RG, RGF, Term
from rageear.store.dataset import Dataset

if TYPE_CHECKING:
    from rageear.wording.terms import Calendar


class Terms:
    """The calendar is read on first use, which most queries never come to."""

    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset

    @cached_property
    def calendar(self) -> Calendar:
        from rageear.wording.terms import Calendar

        dataset, stated = self._dataset, dict[str, float]()
        for term in dataset.subjects(RDF.type, RG.Term):
            for number in dataset.objects(term, RG.number):
                with suppress(ValueError):  # a write is validated only at its end
                    names = (name.value for name in dataset.objects(term, RDFS.label))
                    stated |= dict.fromkeys(names, float(number.value))
        return Calendar(stated)

    def compare(self, one: Term, other: Term) -> Literal | None:
        order = self.calendar.compare(one.value, other.value)
        return None if order is None else Literal(order)

    def functions(self) -> dict[NamedNode, Any]:
        return {RGF.compareTerms: self.compare}
