"""The values that a field has among the courses on offer, and the names that ask for them."""

from collections import defaultdict
from collections.abc import Iterator, Set
from typing import Any

from pyoxigraph import BlankNode, Literal

from rageear.catalogue.courses import FieldValue, value_of
from rageear.catalogue.nodes import Link, labels, lineage, with_broader
from rageear.fields import Field, FieldKind
from rageear.rdf.vocabulary import Node
from rageear.store.dataset import Dataset
from rageear.text import caseless


class Facet:
    def __init__(self, dataset: Dataset, field: Field, offered: Set[Node]) -> None:
        self._dataset = dataset
        self._field = field
        having: defaultdict[Any, set[Any]] = defaultdict(set)
        for quad in dataset.match(None, field.predicate):
            if quad.subject in offered:
                having[quad.object].add(quad.subject)
        self.unstated = len(offered) - len(set().union(*having.values()))
        """How many courses have no value."""
        for term in filter(self._is_concept, list(having)):
            for broader in with_broader(dataset, term):
                having[broader] |= having[term]

        names = {term: list(self._names(term)) for term in sorted(having, key=str)}
        self._terms: defaultdict[object, list[Any]] = defaultdict(list)
        self._spelt: dict[object, FieldValue] = {}
        for term, own in names.items():
            for key, name in {_key(name): name for name in own}.items():
                self._terms[key].append(term)
                self._spelt.setdefault(key, name)

        self.courses: dict[FieldValue, int] = {}
        """How many courses each value finds. A concept finds those of its narrower ones too."""
        self.paths: dict[FieldValue, tuple[Link, ...]] = {}
        """For each value that is a concept, the concepts from the widest down to it."""
        for term, own in names.items():
            # Concepts that share a title are told apart by their paths.
            keys = [*map(_key, own if self._is_concept(term) else own[:1])]
            for key in sorted(keys, key=lambda key: len(self._terms[key]) > 1)[:1]:
                found = set().union(*(having[other] for other in self._terms[key]))
                self.courses[self._spelt[key]] = len(found)
                if self._is_concept(term):
                    self.paths[self._spelt[key]] = lineage(dataset, term)

    def terms(self, name: FieldValue) -> list[Any]:
        """What a query is given for this name, in any letter case. Empty if it is unknown."""
        terms = self._terms.get(_key(name), [])
        if self._field.kind is FieldKind.LANGUAGE:  # "pt" stands for itself, even beside "pt-BR"
            return [Literal(str(self._spelt[_key(name)]))] if terms else []
        blanks = [term for term in terms if isinstance(term, BlankNode)]
        by_label = (label for blank in blanks for label in labels(self._dataset, blank))
        return [*(term for term in terms if term not in blanks), *by_label]

    def _is_concept(self, term: Any) -> bool:
        return self._field.kind is FieldKind.CONCEPT and isinstance(term, Node)

    def _names(self, term: Any) -> Iterator[FieldValue]:
        """The plainest first."""
        if self._is_concept(term):
            if own := labels(self._dataset, term):
                path = [link.title for link in lineage(self._dataset, term)]
                yield from (" > ".join(path[start:]) for start in reversed(range(len(path))))
                yield from (label.value for label in own)
        elif self._field.kind is FieldKind.LANGUAGE:
            yield from (term.value, term.value.partition("-")[0])
        elif not isinstance(term, BlankNode) and (value := value_of(self._field, term)) is not None:
            yield value


def _key(name: FieldValue) -> object:
    return ">".join(map(str.strip, caseless(name).split(">"))) if isinstance(name, str) else name
