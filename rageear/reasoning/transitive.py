"""Follows transitive properties in memory, to the end of each chain at once.

The rules alone would get there too, but in many rounds over the store, and would learn only after
storing them that the triples are too many.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from pyoxigraph import Literal, Variable

from rageear import settings
from rageear.errors import LimitError
from rageear.rdf.vocabulary import OWL, short
from rageear.reasoning.rules import Atom, Rule

_FOR_EACH_LINK = 50
"""Triples that are in proportion to the input, so that a wide hierarchy is never refused."""
_ANY = Variable("any")


class Closures:
    """``held`` are the inferences from before the write, which count towards no limit."""

    def __init__(
        self, rules: Iterable[Rule], match: Callable[[Atom], Iterator[Atom]], held: Iterable[Atom]
    ) -> None:
        transitive, symmetric = {OWL.sameAs}, {OWL.sameAs}
        for rule in rules:
            match rule.body:
                case [(x, p, y), (_, _, z) as onward] if onward[:2] == (y, p):
                    if rule.head == (x, p, z) and all(isinstance(v, Variable) for v in (x, y, z)):
                        transitive.add(p)
                case [(Variable() as x, p, Variable() as y)] if rule.head == (y, p, x):
                    symmetric.add(p)
        self._closures = {p: _Closure(symmetric=p in symmetric) for p in transitive}
        self._match = match
        self._held = {fact for fact in held if fact[1] in transitive}
        self._room = settings.get("max_chain_triples")

    def follow(self, facts: Iterable[Atom]) -> set[Atom]:
        """What follows from ``facts`` and the links beside them, unless that is past the limit."""
        links = set(filter(self._is_new, facts))
        beside = {end for s, p, o in links for end in ((_ANY, p, s), (o, p, _ANY))}
        links.update(link for end in beside for link in self._match(end) if self._is_new(link))
        self._room += _FOR_EACH_LINK * len(links)
        found = set()
        for subject, predicate, value in links:
            for start, end in self._closures[predicate].add(subject, value):
                found.add(fact := (start, predicate, end))
                self._room -= fact not in self._held
                if self._room < 0:
                    raise _too_many(fact)
        return found - links

    def _is_new(self, fact: Atom) -> bool:
        subject, predicate, value = fact
        return predicate in self._closures and not self._closures[predicate].has(subject, value)


class _Closure:
    def __init__(self, *, symmetric: bool) -> None:
        self._symmetric = symmetric
        self._after: defaultdict[Any, set[Any]] = defaultdict(set)
        self._before: defaultdict[Any, set[Any]] = defaultdict(set)

    def has(self, subject: Any, value: Any) -> bool:
        return value in self._after.get(subject, ())

    def add(self, subject: Any, value: Any) -> Iterator[tuple[Any, Any]]:
        """Each pair that is linked now and was not before."""
        yield from self._link(subject, value)
        if self._symmetric and not isinstance(value, Literal):
            yield from self._link(value, subject)

    def _link(self, subject: Any, value: Any) -> Iterator[tuple[Any, Any]]:
        if self.has(subject, value):
            return
        onward = {value} | self._after[value]
        for start in ({subject} | self._before[subject]) - self._before[value]:
            for end in onward - self._after[start]:
                self._after[start].add(end)
                self._before[end].add(start)
                yield start, end


def _too_many(fact: Atom) -> LimitError:
    return LimitError(
        f"{short(fact[1])} is transitive, and the triples that follow from its chains, such as "
        f"the one through {short(fact[0])}, are past the limit of "
        f"{settings.get('max_chain_triples'):,} ({settings.variable('max_chain_triples')}). "
        "Nothing was changed."
    )
