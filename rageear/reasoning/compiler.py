"""Turns an ontology into rules about data: owlrl closes it, then each axiom fills in its rule.

The names in comments are those of the rule tables in OWL 2 Profiles, section 4.3.
"""

from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import Any

from pyoxigraph import BlankNode, Literal, Triple, Variable

from rageear.errors import InputError
from rageear.rdf.axioms import AXIOM_PREDICATES, AXIOM_TYPES, SWRL, is_axiom, is_reserved, terms
from rageear.rdf.triples import TripleIndex
from rageear.rdf.vocabulary import OWL, RDF, RDFS, short
from rageear.reasoning.closure import close, is_informative
from rageear.reasoning.datatypes import is_datatype
from rageear.reasoning.rules import Atom, Rule, RuleSet
from rageear.store.dataset import as_stored

X, Y, Z = map(Variable, "xyz")
TYPE, SAME = RDF.type, OWL.sameAs

# Members of these classes, and subjects of these properties, are part of the ontology itself.
_META = (AXIOM_PREDICATES | AXIOM_TYPES | {OWL.Thing}) - {RDFS.Class, RDF.Property}
_LISTS = terms(
    OWL, "distinctMembers hasKey intersectionOf members oneOf propertyChainAxiom unionOf"
)
_AT_MOST = terms(OWL, "maxCardinality maxQualifiedCardinality")
_CARDINALITIES = _AT_MOST | terms(
    OWL, "cardinality minCardinality minQualifiedCardinality qualifiedCardinality"
)
_TAKE_LITERALS = _CARDINALITIES | terms(OWL, "hasSelf hasValue oneOf")
_NO_RULE = terms(OWL, "datatypeComplementOf disjointUnionOf hasSelf withRestrictions")


def compile_rules(ontology: Iterable[Triple]) -> RuleSet:
    stated = TripleIndex(map(as_stored, ontology))
    _check_form(stated)
    triples, contradictions = close(stated)
    closed = TripleIndex(triples)
    hierarchy = [(a, b) for a, b in closed.pairs(RDFS.subClassOf) if _says_something(a, b)]
    drafts = [
        *(Rule((), tuple(t)) for t in triples if is_axiom(t) and is_informative(t)),
        *(Rule(((X, TYPE, a),), (X, TYPE, b)) for a, b in hierarchy),  # cax-sco, cax-eqc
        *_property_rules(stated, closed),
        *_class_rules(stated),
        *_restriction_rules(stated),
        *_contradictions(stated),
    ]
    rules = tuple(dict.fromkeys(filter(None, (_finished(d, stated) for d in drafts))))
    return RuleSet(
        rules=rules,
        subclasses=tuple(pair for pair in hierarchy if not any(map(is_reserved, pair))),
        slow=tuple(dict.fromkeys(_slow(stated, rules))),
        inert=tuple(dict.fromkeys(_inert(stated))),
        contradictions=tuple(contradictions),
    )


def _says_something(narrow: object, wide: object) -> bool:
    return narrow not in (wide, OWL.Nothing) and wide != OWL.Thing and not is_datatype(narrow)


def _check_form(stated: TripleIndex) -> None:
    """Raise for a broken list, which owlrl does not survive, or for a literal out of place."""
    for triple in filter(is_axiom, stated):
        _, predicate, value = triple
        parts = stated.items(value) if predicate in _LISTS else [value]
        if predicate not in _TAKE_LITERALS and any(isinstance(part, Literal) for part in parts):
            raise InputError(f"{short(predicate)} needs IRIs, but one axiom gives it a literal.")


def _property_rules(stated: TripleIndex, closed: TripleIndex) -> Iterator[Rule]:
    for p, c in stated.pairs(RDFS.domain):
        yield Rule(((X, p, Y),), (X, TYPE, c))
    for p, c in stated.pairs(RDFS.range):
        yield Rule(((X, p, Y),), (Y, TYPE, c))
    for p, q in closed.pairs(RDFS.subPropertyOf):  # prp-spo1, prp-eqp
        if p != q:
            yield Rule(((X, p, Y),), (X, q, Y))
    for p, q in stated.pairs(OWL.inverseOf):
        yield Rule(((X, p, Y),), (Y, q, X))
        yield Rule(((X, q, Y),), (Y, p, X))
    for p in stated.typed(OWL.SymmetricProperty):
        yield Rule(((X, p, Y),), (Y, p, X))
    for p in stated.typed(OWL.TransitiveProperty):
        yield Rule(((X, p, Y), (Y, p, Z)), (X, p, Z))
    for p, head in stated.pairs(OWL.propertyChainAxiom):
        links = stated.items(head)
        stops = [Variable(f"v{n}") for n in range(len(links) + 1)]
        if links:
            yield Rule(tuple(zip(stops, links, stops[1:], strict=False)), (stops[0], p, stops[-1]))
    for p in stated.typed(OWL.FunctionalProperty):
        yield from _at_most_one(p)
    for p in stated.typed(OWL.InverseFunctionalProperty):
        yield Rule(((X, p, Z), (Y, p, Z)), (X, SAME, Y))
    for c, head in stated.pairs(OWL.hasKey):
        keys = enumerate(stated.items(head))
        shared = [(node, p, Variable(f"v{n}")) for n, p in keys for node in (X, Y)]
        if shared:
            yield Rule((*shared, (X, TYPE, c), (Y, TYPE, c)), (X, SAME, Y))


def _at_most_one(p: object, *conditions: Atom) -> Iterator[Rule]:
    body = ((X, p, Y), (X, p, Z), *conditions)
    yield Rule(body, (Y, SAME, Z))
    cause = f"has both {{y}} and {{z}} as its {_name(p)}, and may have only one"
    yield Rule(body, None, (("unequal literals", Y, Z),), cause)


def _class_rules(stated: TripleIndex) -> Iterator[Rule]:
    # cls-int2 and cls-uni are subclass rules once the ontology is closed.
    for c, head in stated.pairs(OWL.intersectionOf):
        if parts := stated.items(head):
            yield Rule(tuple((X, TYPE, part) for part in parts), (X, TYPE, c))
    for c, head in stated.pairs(OWL.oneOf):
        members = (member for member in stated.items(head) if not isinstance(member, Literal))
        yield from (Rule((), (member, TYPE, c)) for member in members)


def _restriction_rules(stated: TripleIndex) -> Iterator[Rule]:
    for c, p in stated.pairs(OWL.onProperty):
        member = (X, TYPE, c)
        for filler in stated.objects(c, OWL.someValuesFrom):
            yield Rule(((X, p, Y), *_typed(Y, filler)), member)
        for filler in stated.objects(c, OWL.allValuesFrom):
            yield Rule(((X, p, Y), member), (Y, TYPE, filler))
        for value in stated.objects(c, OWL.hasValue):
            yield Rule((member,), (X, p, value))
            yield Rule(((X, p, value),), member)
        filler = stated.value(c, OWL.onClass) or stated.value(c, OWL.onDataRange) or OWL.Thing
        for most in stated.objects(c, *_AT_MOST):
            if most.value == "0":
                cause = f"has {{y}} as its {_name(p)}, which its class forbids"
                yield Rule((member, (X, p, Y), *_typed(Y, filler)), None, cause=cause)
            elif most.value == "1":
                yield from _at_most_one(p, member, *_typed(Y, filler), *_typed(Z, filler))


def _typed(node: Variable, kind: object) -> list[Atom]:
    return [] if kind == OWL.Thing else [(node, TYPE, kind)]


def _contradictions(stated: TripleIndex) -> Iterator[Rule]:
    def never(cause: str, *body: Atom) -> Rule:
        return Rule(body, None, cause=cause)

    def pairs(kind: object) -> Iterator[tuple[Any, Any]]:
        for group in stated.typed(kind):
            for head in stated.objects(group, OWL.members, OWL.distinctMembers):
                yield from combinations(stated.items(head), 2)

    yield never("is an owl:Nothing, a class that can have no members", (X, TYPE, OWL.Nothing))
    opposed = stated.pairs(OWL.disjointWith) + stated.pairs(OWL.complementOf)
    for a, b in [*opposed, *pairs(OWL.AllDisjointClasses)]:
        cause = f"is in both {_name(a, stated)} and {_name(b, stated)}, which are disjoint"
        yield never(cause, (X, TYPE, a), (X, TYPE, b))
    for p, q in [*stated.pairs(OWL.propertyDisjointWith), *pairs(OWL.AllDisjointProperties)]:
        cause = f"has {{y}} as both its {_name(p)} and its {_name(q)}, which are disjoint"
        yield never(cause, (X, p, Y), (X, q, Y))
    for p in stated.typed(OWL.IrreflexiveProperty):
        yield never(f"is its own {_name(p)}, which is irreflexive", (X, p, X))
    for p in stated.typed(OWL.AsymmetricProperty):
        cause = f"and {{y}} are each other's {_name(p)}, which is asymmetric"
        yield never(cause, (X, p, Y), (Y, p, X))
    for a, b in pairs(OWL.AllDifferent):
        cause = f"is both the same as and different from {_name(b)}"
        yield Rule(((X, SAME, b),), None, (("identical", X, a),), cause)
    for denial, source in stated.pairs(OWL.sourceIndividual):
        for p in stated.objects(denial, OWL.assertionProperty):
            for target in stated.objects(denial, OWL.targetIndividual, OWL.targetValue):
                cause = f"has {_name(target)} as its {_name(p)}, which the ontology denies"
                yield Rule(((X, p, target),), None, (("identical", X, source),), cause)


def _finished(rule: Rule, stated: TripleIndex) -> Rule | None:
    """``rule`` in terms of what a store can hold, or None if it says nothing.

    No triple has a blank predicate, so an inverse is turned round. None has a literal subject, so
    membership of a datatype becomes a test.
    """

    def forwards(atom: Atom) -> Atom:
        named = stated.value(atom[1], OWL.inverseOf) if isinstance(atom[1], BlankNode) else None
        return (atom[2], named, atom[0]) if named else atom

    rule = rule._replace(
        body=tuple(map(forwards, rule.body)), head=rule.head and forwards(rule.head)
    )
    if rule.head in rule.body:
        return None
    body = [atom for atom in rule.body if not _is_datatype_atom(atom)]
    tests = [("fits", atom[0], atom[2]) for atom in rule.body if _is_datatype_atom(atom)]
    if (rule.head and rule.head[1:] == (TYPE, OWL.Thing)) or (rule.body and not body):
        return None
    if rule.head and _is_datatype_atom(rule.head):
        value, _, datatype = rule.head
        cause = f"has {{{value.value}}} as its {_name(body[0][1])}, which must be {_name(datatype)}"
        return Rule(tuple(body), None, (*tests, ("misfits", value, datatype)), cause)
    return rule._replace(body=tuple(body), tests=(*rule.tests, *tests))


def _is_datatype_atom(atom: Atom) -> bool:
    return isinstance(atom[0], Variable) and atom[1] == TYPE and is_datatype(atom[2])


def _slow(stated: TripleIndex, rules: Iterable[Rule]) -> Iterator[str]:
    """Axioms about OWL's own vocabulary, through which data can change the ontology."""
    for rule in rules:
        for _, predicate, value in [*rule.body, rule.head] if rule.head else rule.body:
            term = value if predicate == TYPE else predicate
            if rule.body and term in _META:
                yield (
                    f"An axiom redefines or builds on {short(term)}, so every write runs the "
                    "whole reasoner over all data."
                )


def _inert(stated: TripleIndex) -> Iterator[str]:
    def note(what: str, construct: object) -> str:
        return (
            f"{what} uses {short(construct)} in a way that OWL 2 RL draws no conclusion from. "
            "Write a shape to enforce it."
        )

    for triple in stated:
        subject, predicate, value = triple
        if predicate in _NO_RULE:
            yield note(_name(subject, stated), predicate)
        elif predicate in _CARDINALITIES:
            if predicate not in _AT_MOST or value.value not in ("0", "1"):
                yield note(_name(subject, stated), predicate)
        elif predicate == TYPE and value in (OWL.ReflexiveProperty, SWRL.Imp):
            yield note(_name(subject, stated), value)
        elif predicate in (RDFS.subClassOf, RDFS.domain, RDFS.range):
            for construct in (OWL.someValuesFrom, OWL.unionOf, OWL.oneOf):
                if isinstance(value, BlankNode) and stated.objects(value, construct):
                    yield note(f"An axiom about {_name(subject, stated)}", construct)


def _name(term: object, stated: TripleIndex | None = None) -> str:
    """A term for a message, with braces doubled for ``str.format``."""
    if not isinstance(term, BlankNode):
        return short(term).replace("{", "{{").replace("}", "}}")
    restricted = stated.value(term, OWL.onProperty) if stated else None
    return f"a restriction on {_name(restricted)}" if restricted else "an unnamed expression"
