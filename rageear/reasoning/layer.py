"""Keeps one graph of inferred triples current, by deleting and rederiving."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from pyoxigraph import BlankNode, Literal, NamedNode, Quad, Triple, Variable

from rageear.rdf.vocabulary import INFERRED, OWL, PRIVATE_GRAPHS, PRIVATE_INFERRED
from rageear.reasoning.joins import conclusions, links_far_ends
from rageear.reasoning.rules import Atom, AtomIndex, Binding, Rule, filled, unify
from rageear.reasoning.transitive import Closures
from rageear.store.editing import EditableDataset


class Layer:
    """The public inferences, or the private ones that rest on everything else.

    The *base* is whatever the layer can see outside its own graph.
    """

    def __init__(self, dataset: EditableDataset, rules: Sequence[Rule], *, private: bool) -> None:
        self.dataset = dataset
        self.private = private
        self.graph = PRIVATE_INFERRED if private else INFERRED
        self.added: list[Quad] = []
        self.removed: set[Atom] = set()
        self._rules = [rule for rule in rules if rule.head]
        self._chains = set(filter(links_far_ends, self._rules))
        self._by_body = by_body(self._rules)
        self._by_head = AtomIndex()
        for rule in self._rules:
            self._by_head.add(rule, rule.conclusion({}), rule.body)
        # Inferences that count as absent until something derives them again.
        self._doubted: set[Atom] = set()
        # Facts that have left the base, which count as present while their effects are traced.
        self._gone: dict[tuple[Any, Any, Any], list[Atom]] = {}

    def update(self, added: Collection[Quad], removed: set[Atom]) -> None:
        """Follow a change in the base. Either part may name facts that did not change."""
        self._disown(filter(self._inferred, map(as_fact, added)))
        removed = {fact for fact in removed if not self._holds(fact)}
        self._doubted = self._dependants(removed)
        self._derive(self._derivable(self._doubted | removed), set(map(as_fact, added)))

    def rebuild(self) -> None:
        """Derive everything from the base, and write only the difference."""
        held = set(map(as_fact, self.dataset.graph(self.graph)))
        self._disown(fact for fact in held if self._in_base(fact))
        self._doubted = held - self.removed
        others = [rule for rule in self._rules if rule not in self._chains]
        direct = {rule.conclusion(b) for rule in others for b in self.solve_by_sparql(rule)}
        links = {fact for rule in self._chains for fact in self._match(rule.body[0])}
        self._derive(set(filter(_storable, direct)), links)

    def replace(self, closure: set[Atom]) -> None:
        """Make the graph hold what is in ``closure`` and not in the base."""
        wanted = {fact for fact in closure if not self._in_base(fact)}
        self._disown(set(map(as_fact, self.dataset.graph(self.graph))) - wanted)
        self.dataset.add(Quad(*fact, self.graph) for fact in wanted)

    def solve(self, rule: Rule, atoms: Sequence[Atom], binding: Binding) -> Iterator[Binding]:
        """Each way to extend ``binding`` over ``atoms``, by look-ups in the store's indexes."""
        if not atoms:
            if rule.allows(binding):
                yield binding
            return
        atom, *rest = sorted(atoms, key=lambda atom: _cost(atom, binding))
        for fact in self._match(filled(atom, binding)):
            if (extended := unify(atom, fact, binding)) is not None:
                yield from self.solve(rule, rest, extended)

    def solve_by_sparql(self, rule: Rule) -> Iterator[Binding]:
        """Every match of a contradiction, or of a rule that adds to the base from the base."""
        atoms = [*rule.body, rule.head] if rule.head else rule.body
        terms = dict.fromkeys(term for atom in atoms for term in atom)
        if not rule.body or any(isinstance(term, BlankNode) for term in terms):
            # SPARQL cannot name a blank node, such as a class expression.
            yield from self.solve(rule, rule.body, {})
            return

        if not all(map(self._size, rule.body)):
            return

        def pattern(atom: Atom) -> str:
            text = " ".join(map(str, atom))
            graphs = self.dataset.places(self.graph) if self._doubted else ()
            inferred = " ".join(f"MINUS {{ GRAPH {graph} {{ {text} }} }}" for graph in graphs)
            return f"{{ {text} {inferred} }}"

        needed = terms if rule.tests or not rule.head else dict.fromkeys(rule.head)
        variables = [term for term in needed if isinstance(term, Variable)]
        where = " ".join(map(pattern, sorted(rule.body, key=self._size)))
        where += f" MINUS {pattern(rule.head)}" if rule.head else ""
        query = f"SELECT DISTINCT {' '.join(map(str, variables))} WHERE {{ {where} }}"
        for row in self.dataset.select(query, private=self.private):
            binding = dict(zip(variables, row, strict=True))
            if rule.allows(binding):
                yield binding

    def premises(self, fact: Atom) -> Iterator[list[Atom]]:
        """The facts behind each way to derive ``fact`` in one step."""
        for rule, binding, body in self._by_head.find(fact):
            for solution in self.solve(rule, body, binding):
                yield [filled(atom, solution) for atom in body]

    def _consequences(self, facts: Iterable[Atom]) -> set[Atom]:
        starts = chain.from_iterable(map(self._by_body.find, facts))
        return set(filter(_storable, conclusions(starts, self.solve)))

    def _dependants(self, removed: set[Atom]) -> set[Atom]:
        """The inferences that one of ``removed`` may have had a part in."""
        for fact in removed:
            for key in _patterns(fact):
                self._gone.setdefault(key, []).append(fact)
        found: set[Atom] = set()
        while removed:
            removed = set(filter(self._inferred, self._consequences(removed) - found))
            found |= removed
        self._gone = {}
        return found

    def _derivable(self, facts: set[Atom]) -> set[Atom]:
        """Those of ``facts`` that follow in one step from what is not in doubt."""
        found: set[Atom] = set()
        first_links: set[tuple[Rule, Atom]] = set()
        for fact in filter(_storable, facts):
            for rule, binding, body in self._by_head.find(fact):
                if rule in self._chains:  # many facts share a first link, so go forwards from it
                    first_links.add((rule, filled(body[0], binding)))
                elif any(True for _ in self.solve(rule, body, binding)):
                    found.add(fact)
                    break
        starts = (
            (rule, start, rule.body[1:])
            for rule, link in first_links
            for fact in self._match(link)
            if (start := unify(rule.body[0], fact, {})) is not None
        )
        return found | set(filter(_storable, facts & conclusions(starts, self.solve)))

    def _derive(self, derived: set[Atom], seeds: set[Atom]) -> None:
        """Store ``derived`` and what follows from it and ``seeds``; drop what stays in doubt."""
        closures = Closures(self._rules, self._match, self._doubted)

        def following(facts: set[Atom]) -> set[Atom]:
            return set(filter(_storable, closures.follow(facts))) | self._consequences(facts)

        derived = derived | following(seeds)
        seen: set[Atom] = set()
        while derived:
            seen |= derived
            restored = derived & self._doubted
            fresh = {fact for fact in derived - restored if not self._holds(fact)}
            self._doubted -= restored
            self.dataset.add(quads := [Quad(*fact, self.graph) for fact in fresh])
            self.added += quads
            derived = following(fresh | restored) - seen
        self._disown(self._doubted)
        self._doubted = set()

    def _disown(self, facts: Iterable[Atom]) -> None:
        facts = set(facts)
        self.dataset.remove(Quad(*fact, self.graph) for fact in facts)
        self.removed |= facts

    def _match(self, atom: Atom) -> Iterator[Atom]:
        subject, predicate, value = _pattern(atom)
        if isinstance(subject, Literal) or isinstance(predicate, Literal | BlankNode):
            return
        yield from self._gone.get((subject, predicate, value), ())
        for quad in self.dataset.match(subject, predicate, value, private=self.private):
            if (fact := as_fact(quad)) not in self._doubted:
                yield fact

    def _size(self, atom: Atom) -> int:
        """A rough count of matches. Oxigraph has no statistics, and joins in the order given."""
        return sum(
            1 for _ in islice(self.dataset.match(*_pattern(atom), private=self.private), 200)
        )

    def _holds(self, fact: Atom) -> bool:
        return self.dataset.holds(*fact, *self.dataset.union(private=self.private))

    def _inferred(self, fact: Atom) -> bool:
        return self.dataset.holds(*fact, self.graph)

    def _in_base(self, fact: Atom) -> bool:
        unseen = {self.graph} if self.private else {self.graph, *PRIVATE_GRAPHS}
        return bool(self.dataset.holders(Triple(*fact)) - unseen)


def by_body(rules: Iterable[Rule]) -> AtomIndex:
    index = AtomIndex()
    for rule in rules:
        for n, atom in enumerate(rule.body):
            index.add(rule, atom, rule.body[:n] + rule.body[n + 1 :])
    return index


def as_fact(quad: Quad | Triple) -> Atom:
    return quad.subject, quad.predicate, quad.object


def _storable(fact: Atom) -> bool:
    subject, predicate, value = fact
    if predicate == OWL.sameAs and (subject == value or isinstance(value, Literal)):
        return False
    return isinstance(predicate, NamedNode) and not isinstance(subject, Literal)


def _cost(atom: Atom, binding: Binding) -> tuple[bool, int]:
    """Atoms that join with what is bound come first, and of those the most specific."""
    free = sum(isinstance(term, Variable) and term not in binding for term in atom)
    return not any(term in binding for term in atom), free


def _pattern(atom: Atom) -> list[Any]:
    return [None if isinstance(term, Variable) else term for term in atom]


def _patterns(fact: Atom) -> Iterator[tuple[Any, Any, Any]]:
    subject, predicate, value = fact
    return ((s, p, o) for s in (subject, None) for p in (predicate, None) for o in (value, None))
