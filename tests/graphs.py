"""A store in memory with just reasoning and validation around it, and Turtle for filling it."""

from contextlib import suppress

from pyoxigraph import Store

from rageear.errors import InvalidData
from rageear.rdf.triples import from_text
from rageear.rdf.vocabulary import DEFAULT, ONTOLOGY, PREFIXES, SHAPES, Namespace
from rageear.reasoning import infer
from rageear.schema import Schema
from rageear.store.dataset import in_graph
from rageear.store.editing import Changes, EditableDataset
from rageear.validation import validate

EX = Namespace("http://example.org/")
PROLOGUE = "".join(f"@prefix {p}: <{iri}> .\n" for p, iri in {**PREFIXES, "": EX}.items())


def triples(turtle):
    return from_text(PROLOGUE + turtle)


def quads(turtle, graph=DEFAULT):
    return [in_graph(triple, graph) for triple in triples(turtle)]


def extended(turtle=""):
    return Schema.load(None).with_extension(triples(turtle), "extension.ttl")


class Workbench:
    def __init__(self, schema):
        self.dataset = EditableDataset(Store())
        self.use(schema)

    def use(self, schema):
        self.schema = schema
        for graph, content in ((ONTOLOGY, schema.ontology), (SHAPES, schema.shapes)):
            self.dataset.remove(list(self.dataset.graph(graph)))
            self.dataset.add(in_graph(triple, graph) for triple in content)
        infer(self.dataset, schema, None)

    def write(self, add=(), remove=()):
        """Edit and infer; the write's whole change is then in ``dataset.changes``."""
        self.dataset.changes = Changes()
        self.dataset.take_recent()
        self.dataset.remove(remove)
        self.dataset.add(add)
        infer(self.dataset, self.schema, self.dataset.take_recent())

    def check(self, add=(), remove=()):
        """Write, and validate just what changed."""
        with suppress(InvalidData):
            self.write(add, remove)
        return validate(self.dataset, self.schema, self.dataset.changes)

    def graph(self, name):
        return {quad.triple for quad in self.dataset.graph(name)}
