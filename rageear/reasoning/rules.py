"""Rules over triples, as an ontology compiles to them."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar, NamedTuple

from pyoxigraph import BlankNode, Literal, NamedNode, Variable

from rageear.rdf.triples import from_text
from rageear.reasoning.datatypes import fits, same_value

Atom = tuple[Any, Any, Any]
"""A triple pattern. One without variables is a fact."""
Binding = dict[Any, Any]


def _both_literals(a: object, b: object) -> bool:
    return isinstance(a, Literal) and isinstance(b, Literal)


_TESTS: dict[str, Callable[[Any, Any], bool]] = {
    "identical": lambda a, b: a == b,
    "unequal literals": lambda a, b: _both_literals(a, b) and not same_value(a, b),
    "fits": fits,
    "misfits": lambda value, datatype: not fits(value, datatype),
}


class Rule(NamedTuple):
    """``body`` implies ``head``. With no head it is a contradiction, which ``cause`` explains.

    ``cause`` names variables in braces. ``tests`` are conditions such as ``("fits", x, type)``.
    """

    body: tuple[Atom, ...]
    head: Atom | None
    tests: tuple[tuple[str, Any, Any], ...] = ()
    cause: str = ""

    def conclusion(self, binding: Binding) -> Atom:
        assert self.head is not None
        return filled(self.head, binding)

    def allows(self, binding: Binding) -> bool:
        return all(_TESTS[test](binding.get(a, a), binding.get(b, b)) for test, a, b in self.tests)


@dataclass(frozen=True)
class RuleSet:
    FORMAT: ClassVar[str] = "1"
    """Part of the schema's digest: change it when the compiler's output changes."""

    rules: tuple[Rule, ...]
    subclasses: tuple[tuple[Any, Any], ...]
    """Every pair of a class and one of its superclasses."""
    slow: tuple[str, ...]
    """A sentence for each axiom that only owlrl itself can apply."""
    inert: tuple[str, ...]
    """A sentence for each axiom that OWL 2 RL has no rule for."""
    contradictions: tuple[str, ...]
    """What is inconsistent in the ontology by itself."""

    def to_json(self) -> str:
        return json.dumps(vars(self), default=lambda term: {"term": str(term)})

    @classmethod
    def from_json(cls, text: str) -> RuleSet:
        fields = {name: _decoded(value) for name, value in json.loads(text).items()}
        return cls(**{**fields, "rules": tuple(Rule(*rule) for rule in fields["rules"])})


def filled(atom: Atom, binding: Binding) -> Atom:
    subject, predicate, value = atom
    get = binding.get
    return get(subject, subject), get(predicate, predicate), get(value, value)


def unify(atom: Atom, fact: Atom, binding: Binding) -> Binding | None:
    """``binding`` extended so that ``atom`` is ``fact``, if it can be."""
    binding = dict(binding)
    for term, value in zip(atom, fact, strict=True):
        if (binding.setdefault(term, value) if isinstance(term, Variable) else term) != value:
            return None
    return binding


class AtomIndex:
    """Finds the rules that have an atom which matches a fact."""

    def __init__(self) -> None:
        self._entries: dict[tuple[Any, Any], list[tuple[Rule, Atom, tuple[Atom, ...]]]] = {}

    def add(self, rule: Rule, atom: Atom, rest: tuple[Atom, ...]) -> None:
        predicate, value = (None if isinstance(term, Variable) else term for term in atom[1:])
        self._entries.setdefault((predicate, value), []).append((rule, atom, rest))

    def find(self, fact: Atom) -> Iterator[tuple[Rule, Binding, tuple[Atom, ...]]]:
        """Each such rule, what the fact binds, and the atoms that remain to be matched."""
        for key in (fact[1:], (fact[1], None), (None, None)):
            for rule, atom, rest in self._entries.get(key, ()):
                if (binding := unify(atom, fact, {})) is not None:
                    yield rule, binding, rest


def _decoded(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(_decoded, value))
    return _term(value["term"]) if isinstance(value, dict) else value


@cache
def _term(text: str) -> Any:
    if text[0] == "?":
        return Variable(text[1:])
    if text[0] == "<":
        return NamedNode(text[1:-1])
    return BlankNode(text[2:]) if text[0] == "_" else from_text(f"[] a {text} .")[0].object
