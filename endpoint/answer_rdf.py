"""A recommendation as a schema.org list. Scores are named after the functions that give them."""

from collections.abc import Iterator
from contextlib import suppress

from pyoxigraph import BlankNode, NamedNode, Triple

from rageear.endpoint.statements import statements
from rageear.rdf.vocabulary import RDF, RDFS, RG, RGF, SCHEMA, Node
from rageear.recommending.answer import Answer, Blocked, LeftOut, Recommendation


def answer_triples(answer: Answer) -> list[Triple]:
    whole = BlankNode("answer")
    items = {BlankNode(f"item{course.rank}"): course for course in answer}
    missed: dict[BlankNode, Blocked | LeftOut] = {
        **{BlankNode(f"blocked{n}"): course for n, course in enumerate(answer.blocked, 1)},
        **{BlankNode(f"leftOut{n}"): course for n, course in enumerate(answer.left_out, 1)},
    }
    triples = statements(
        whole,
        {
            RDF.type: SCHEMA.ItemList,
            SCHEMA.name: answer.question,
            SCHEMA.numberOfItems: len(items),
            RGF.weakMatch: answer.weak_match,
            SCHEMA.itemListElement: list(items),
            SCHEMA.mentions: list(missed),
        },
    )
    for item, course in items.items():
        triples += _item(item, course)
    for note, other in missed.items():
        triples += _missed(note, other)
    return list(dict.fromkeys(triples))


def _item(item: BlankNode, course: Recommendation) -> Iterator[Triple]:
    passages = {BlankNode(f"{item.value}e{n}"): one for n, one in enumerate(course.evidence, 1)}
    yield from statements(
        item,
        {
            RDF.type: SCHEMA.ListItem,
            SCHEMA.position: course.rank,
            SCHEMA.item: _node(course.iri),
            RGF.score: course.score,
            RGF.goodMatch: course.good_match,
            SCHEMA.description: course.why,
            RGF.globalEvidence: course.global_evidence,
            RGF.rankedEvidence: course.ranked_evidence,
            RGF.lessonCoverage: course.lesson_coverage,
            RGF.evidence: list(passages),
        },
    )
    yield from _course(course)
    for position, (passage, evidence) in enumerate(passages.items(), 1):
        chunk, lesson = _node(evidence.iri), _node(evidence.lesson_iri)
        yield from statements(
            passage,
            {
                SCHEMA.position: position,
                SCHEMA.item: chunk,
                RGF.similarity: evidence.similarity,
                SCHEMA.startOffset: evidence.start,
                SCHEMA.endOffset: evidence.end,
                SCHEMA.url: evidence.url,
            },
        )
        yield from statements(lesson, {RDFS.label: evidence.lesson, RG.hasChunk: chunk})
        yield from statements(chunk, {RG.text: evidence.text or None})


def _missed(note: BlankNode, course: Blocked | LeftOut) -> Iterator[Triple]:
    route = course.route if isinstance(course, Blocked) else None
    steps = {BlankNode(f"{note.value}s{n}"): step for n, step in enumerate(route or ())}
    yield from statements(
        note,
        {
            SCHEMA.about: _node(course.iri),
            SCHEMA.description: course.reasons,
            SCHEMA.step: list(steps),
        },
    )
    yield from _course(course)
    for node, step in steps.items():
        yield from statements(node, {SCHEMA.position: step.stage, SCHEMA.item: _node(step.iri)})


def _course(course: Recommendation | Blocked | LeftOut) -> list[Triple]:
    values = {RDF.type: RG.Course, RG.code: course.code, RDFS.label: course.title}
    return statements(_node(course.iri), values)


def _node(name: str) -> Node:
    """An answer gives a blank node by its label."""
    with suppress(ValueError):
        return NamedNode(name)
    return BlankNode(name)
