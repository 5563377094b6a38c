"""Query results, in memory and in the standard formats."""

from typing import IO

from pyoxigraph import (
    Literal,
    QueryBoolean,
    QueryResultsFormat,
    QuerySolution,
    QuerySolutions,
    QueryTriples,
    RdfFormat,
    Triple,
)

from rageear.errors import InputError
from rageear.querying.execute import Results
from rageear.rdf.serializing import write_rdf, xml_output
from rageear.rdf.vocabulary import short

TABLE_FORMATS = {
    "json": QueryResultsFormat.JSON,
    "xml": QueryResultsFormat.XML,
    "csv": QueryResultsFormat.CSV,
    "tsv": QueryResultsFormat.TSV,
}
RDF_FORMATS = {
    "turtle": RdfFormat.TURTLE,
    "jsonld": RdfFormat.JSON_LD,
    "rdfxml": RdfFormat.RDF_XML,
    "ntriples": RdfFormat.N_TRIPLES,
    "trig": RdfFormat.TRIG,
    "nquads": RdfFormat.N_QUADS,
}
_FOR_TRIPLES = {**RDF_FORMATS, "json": RdfFormat.JSON_LD, "xml": RdfFormat.RDF_XML}


class Solutions(list[QuerySolution]):
    """The rows of a ``SELECT``. ``row["name"]`` is an RDF term, or None where it is unbound."""

    def __init__(self, solutions: QuerySolutions) -> None:
        self.variables = [variable.value for variable in solutions.variables]
        super().__init__(solutions)


def in_memory(results: Results) -> Solutions | bool | list[Triple]:
    if isinstance(results, QuerySolutions):
        return Solutions(results)
    return bool(results) if isinstance(results, QueryBoolean) else list(results)


def write(results: Results, output: IO[bytes], format: str) -> None:
    """Write ``results`` in one of :data:`TABLE_FORMATS` or :data:`RDF_FORMATS`."""
    if isinstance(results, QueryTriples) and format in _FOR_TRIPLES:
        write_rdf(results, output, _FOR_TRIPLES[format])
    elif not isinstance(results, QueryTriples) and format in TABLE_FORMATS:
        results.serialize(xml_output(output) if format == "xml" else output, TABLE_FORMATS[format])
    else:
        fitting = RDF_FORMATS if isinstance(results, QueryTriples) else TABLE_FORMATS
        raise InputError(f"This query's results come as {', '.join(fitting)}, but not as {format}.")


def as_text(term: object) -> str:
    """A term as a table for people shows it."""
    if term is None:
        return ""
    return term.value if isinstance(term, Literal) else short(term)
