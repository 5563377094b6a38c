"""Brings both graphs of inferred triples up to date, and refuses a contradiction."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import chain, islice
from typing import Any, Protocol

from pyoxigraph import NamedNode, Quad, Triple, Variable

from rageear.errors import InvalidData, Problem
from rageear.rdf.vocabulary import MANAGED_GRAPHS, ONTOLOGY, OWL, PRIVATE, PRIVATE_GRAPHS, short
from rageear.reasoning.layer import Layer, as_fact, by_body
from rageear.reasoning.rules import Atom, Binding, Rule, RuleSet, filled
from rageear.store.dataset import as_stored
from rageear.store.editing import Changes, EditableDataset

_BULK = 50_000
_COST_OF_REMOVAL = 5
"""In additions: following a removal means doubting and rederiving."""
_MOST_PROBLEMS = 200

_X, _Y, _Z, _P = map(Variable, "xyzp")
_SAME = (_X, OWL.sameAs, _Y)
_EQUALITY = (
    Rule((_SAME,), (_Y, OWL.sameAs, _X)),
    Rule((_SAME, (_X, _P, _Z)), (_Y, _P, _Z)),
    Rule((_SAME, (_Z, _P, _X)), (_Z, _P, _Y)),
    Rule((_SAME, (_Z, _X, _P)), (_Z, _Y, _P)),
)
_SELF_DIFFERENT = Rule(
    ((_X, OWL.differentFrom, _X),), None, cause="is said to differ from something that it is"
)


class HasRules(Protocol):
    """The part of a schema that reasoning needs."""

    @property
    def rules(self) -> RuleSet: ...


def infer(dataset: EditableDataset, schema: HasRules, changes: Changes | None) -> None:
    """Follow ``changes``, which are already applied, or with None start afresh.

    Raises :class:`InvalidData` on a contradiction, after the graphs have been brought up to date.
    """
    rules = [*schema.rules.rules, _SELF_DIFFERENT]
    if changes is not None and _is_bulk(dataset, changes):
        changes = None
    if _may_equate(dataset, rules, changes):
        rules += _EQUALITY
    public, private = (Layer(dataset, rules, private=flag) for flag in (False, True))
    problems: set[Problem] = set()
    new: list[Quad] | None = None
    if schema.rules.slow:
        problems = _run_owlrl(public) | _run_owlrl(private)
    elif changes is None:
        public.rebuild()
        if next(dataset.graph(PRIVATE), None):
            private.rebuild()
        else:
            private.replace(set())
    else:
        added, removed = _asserted(changes.added), set(map(as_fact, _asserted(changes.removed)))
        public.update([quad for quad in added if quad.graph_name != PRIVATE], removed)
        matters = _matters_privately(dataset, rules, changes)
        private.update(
            added + [quad for quad in public.added if matters(quad.predicate)],
            removed | {fact for fact in public.removed if matters(fact[1])},
        )
        new = added + public.added + private.added
    found = islice(_contradictions(private, rules, new), _MOST_PROBLEMS)
    if problems := {_problem(private, *match) for match in found} or problems:
        raise InvalidData(sorted(problems))


def _is_bulk(dataset: EditableDataset, changes: Changes) -> bool:
    """Whether scanning the whole store beats following each change, which costs twice as much."""
    work = len(changes.added) + _COST_OF_REMOVAL * len(changes.removed)
    return work > _BULK and not dataset.is_larger_than(2 * work)


def _asserted(quads: Iterable[Quad]) -> list[Quad]:
    return [quad for quad in quads if quad.graph_name not in MANAGED_GRAPHS]


def _matters_privately(
    dataset: EditableDataset, rules: list[Rule], changes: Changes
) -> Callable[[Any], bool]:
    """Whether a property shares a rule with one that student records use, or used until now."""
    gone = {quad.predicate for quad in changes.removed if quad.graph_name in PRIVATE_GRAPHS}
    groups = {frozenset(atom[1] for atom in (*r.body, r.head)) for r in rules if r.head}

    @cache
    def is_used(predicate: Any) -> bool:
        held = dataset.lookup(None, predicate, None, list(PRIVATE_GRAPHS))
        return predicate in gone or next(held, None) is not None

    @cache
    def matters(predicate: Any) -> bool:
        return any(
            not all(isinstance(other, NamedNode) for other in group)  # it may be any property
            or (predicate in group and any(map(is_used, group)))
            for group in groups
        )

    return matters


def _may_equate(dataset: EditableDataset, rules: list[Rule], changes: Changes | None) -> bool:
    """Whether the rules of equality, which every triple triggers, can have any effect."""
    return (
        any(rule.head and rule.head[1] == OWL.sameAs for rule in rules)
        or dataset.has(None, OWL.sameAs, private=True)
        or any(quad.predicate == OWL.sameAs for quad in changes or ())
    )


def _run_owlrl(layer: Layer) -> set[Problem]:
    from rageear.reasoning.closure import close, is_informative

    dataset = layer.dataset
    graphs = [ONTOLOGY, *dataset.asserted_graphs(private=layer.private)]
    closed, errors = close(quad.triple for graph in graphs for quad in dataset.graph(graph))
    layer.replace({as_fact(as_stored(triple)) for triple in closed if is_informative(triple)})
    return {Problem("", error) for error in errors}


def _contradictions(
    layer: Layer, rules: list[Rule], new: list[Quad] | None
) -> Iterator[tuple[Rule, Binding]]:
    """The contradictions that one of the ``new`` facts takes part in, or all of them."""
    rules = [rule for rule in rules if rule.head is None]
    if new is None:
        return ((rule, match) for rule in rules for match in layer.solve_by_sparql(rule))
    candidates = chain.from_iterable(map(by_body(rules).find, map(as_fact, new)))
    return (
        (rule, match)
        for rule, start, rest in candidates
        for match in layer.solve(rule, rest, start)
    )


def _problem(layer: Layer, rule: Rule, binding: Binding) -> Problem:
    names = {variable.value: short(term) for variable, term in binding.items()}
    message = f"This {rule.cause.format(**names)}."
    for fact in (filled(atom, binding) for atom in rule.body):
        if (grounds := _grounds(layer, fact)) not in ([], [fact]):
            message += f" {_words(fact)} follows from {' and '.join(map(_words, grounds))}."
    return Problem(short(binding[_X]), message)


def _grounds(layer: Layer, fact: Atom) -> list[Atom]:
    """The nearest asserted facts on the way back from ``fact``, which a person can correct."""
    steps, seen = [[fact]], {fact}
    for step in steps:
        if asserted := [f for f in step if layer.dataset.holders(Triple(*f)) - MANAGED_GRAPHS]:
            return asserted
        for premises in (p for f in step for p in islice(layer.premises(f), _MOST_PROBLEMS)):
            if not seen.issuperset(premises):
                seen.update(premises)
                steps.append(premises)
    return []


def _words(fact: Atom) -> str:
    return f"“{' '.join(map(short, fact))}”"
