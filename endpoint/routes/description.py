"""What the server says of itself: its service description, VoID, OpenAPI and health."""

from typing import Any
from urllib.parse import quote

from flask import Blueprint, Response, jsonify, request
from pyoxigraph import BlankNode, Literal, NamedNode, Triple

from rageear import __version__, settings
from rageear.endpoint import context, openapi
from rageear.endpoint.bodies import Body, rdf_body
from rageear.endpoint.caching import versioned
from rageear.endpoint.negotiation import HTML, RDF, Wish
from rageear.endpoint.statements import SD, VOID, statements
from rageear.functions import SIGNATURES
from rageear.rdf.vocabulary import DCTERMS, PREFIXES, RDFS, RG, RGF, XSD, Namespace
from rageear.rdf.vocabulary import RDF as RDF_TERMS
from rageear.snapshot import Snapshot, per_version

routes = Blueprint("description", __name__)

_FORMATS = Namespace("http://www.w3.org/ns/formats/")
_RDF_FORMATS = [_FORMATS[name] for name in ("Turtle", "N-Triples", "JSON-LD", "RDF_XML")]
_TABLE_FORMATS = [_FORMATS[f"SPARQL_Results_{name}"] for name in ("JSON", "XML", "CSV", "TSV")]


@routes.get("/health")
def health() -> Response:
    """A worker answers, so this fails when reads would."""
    response = jsonify({"status": "ok", "release": __version__, **context.read(_status)})
    response.headers["Cache-Control"] = "no-store"
    return response


@routes.get("/openapi.json")
def api() -> Response:
    return jsonify(openapi.document(request.script_root or "/", context.read(openapi.filters_of)))


@routes.get("/.well-known/void")
def void() -> Response:
    media_type = Wish.of_request().choose(RDF)
    return versioned(lambda: context.read(_void, context.own_url().value, media_type))


def service_description() -> Response:
    media_type = Wish.of_request().choose({**RDF, **HTML})
    if media_type in HTML:
        return Response(status=303, headers={"Location": f"{quote(request.script_root)}/console"})
    service, root = context.own_url(request.path), context.own_url().value
    return versioned(lambda: context.read(_service, service, root, media_type))


def _status(snapshot: Snapshot) -> dict[str, Any]:
    snapshot.dataset.has(None, RG.code)
    manifest = snapshot.manifest
    counts = {kind: manifest.counts.get(kind, 0) for kind in ("courses", "lessons", "chunks")}
    return {"version": manifest.number, "model": manifest.model, **counts}


def _service(snapshot: Snapshot, service: NamedNode, root: str, media_type: str) -> Body:
    """Public graphs only, whoever asks."""
    dataset, default = BlankNode("dataset"), BlankNode("default")
    graphs = {
        BlankNode(f"graph{number}"): name
        for number, name in enumerate(snapshot.dataset.named_graphs(private=False))
    }
    functions = {RGF[name]: signature for name, signature in SIGNATURES.items()}
    languages = [SD.SPARQL11Query, *([SD.SPARQL11Update] if settings.text("token") else [])]
    triples = statements(
        service,
        {
            RDF_TERMS.type: SD.Service,
            SD.endpoint: service,
            SD.supportedLanguage: languages,
            SD.resultFormat: _TABLE_FORMATS + _RDF_FORMATS,
            SD.inputFormat: _RDF_FORMATS,
            SD.feature: [SD.UnionDefaultGraph, SD.EmptyGraphs],
            SD.extensionFunction: list(functions),
            SD.extensionAggregate: RGF.among,
            SD.defaultDataset: dataset,
            RDFS.seeAlso: NamedNode(f"{root}.well-known/void"),
        },
    )
    triples += statements(
        dataset, {RDF_TERMS.type: SD.Dataset, SD.defaultGraph: default, SD.namedGraph: list(graphs)}
    )
    triples += statements(default, {RDF_TERMS.type: SD.Graph})
    for graph, name in graphs.items():
        triples += statements(graph, {RDF_TERMS.type: SD.NamedGraph, SD.name: name})
    for function, signature in functions.items():
        triples += statements(function, {RDF_TERMS.type: SD.Function, RDFS.label: signature})
    among = {RDF_TERMS.type: SD.Aggregate, RDFS.label: "rgf:among(?course)"}
    return rdf_body(triples + statements(RGF.among, among), media_type)


def _void(snapshot: Snapshot, root: str, media_type: str) -> Body:
    """Counted over the public graphs only, whoever asks."""
    manifest = snapshot.manifest
    dataset = NamedNode(f"{manifest.base_iri}.well-known/void#dataset")
    classes, properties = _partitions(snapshot)
    example = next(snapshot.dataset.match(None, RDF_TERMS.type, RG.Course), None)
    triples = statements(
        NamedNode(f"{root}.well-known/void"),
        {
            RDF_TERMS.type: VOID.DatasetDescription,
            NamedNode("http://xmlns.com/foaf/0.1/primaryTopic"): dataset,
        },
    )
    triples += statements(
        dataset,
        {
            RDF_TERMS.type: VOID.Dataset,
            DCTERMS.title: "Courses, their lessons and what is said in them",
            DCTERMS.modified: Literal(manifest.created, datatype=XSD.dateTime),
            VOID.sparqlEndpoint: NamedNode(f"{root}sparql"),
            VOID.uriSpace: manifest.base_iri,
            VOID.vocabulary: [NamedNode(PREFIXES[name]) for name in ("rg", "skos", "schema")],
            VOID.feature: _RDF_FORMATS,
            VOID.exampleResource: example and example.subject,
            VOID.triples: sum(properties.values()),
            VOID.classes: len(classes),
            VOID.properties: len(properties),
        },
    )
    for link, key, measure, counts in (
        (VOID.classPartition, VOID["class"], VOID.entities, classes),
        (VOID.propertyPartition, VOID.property, VOID.triples, properties),
    ):
        for term, count in counts.items():
            part = BlankNode(f"part{len(triples)}")
            triples += [Triple(dataset, link, part), *statements(part, {key: term, measure: count})]
    return rdf_body(triples, media_type)


@per_version
def _partitions(snapshot: Snapshot) -> tuple[dict[NamedNode, int], dict[NamedNode, int]]:
    classes, properties = (
        {
            term: int(count.value)
            for term, count in snapshot.select(
                f"SELECT ?term (COUNT(*) AS ?count) {{ {pattern} }} GROUP BY ?term ORDER BY ?term"
            )
            if isinstance(term, NamedNode)
        }
        for pattern in ("?s a ?term", "?s ?term ?o")
    )
    return classes, properties
