"""Run a SPARQL Update on a draft.

Oxigraph's own ``update`` reports no changes and cannot match on a union of graphs. So each
``WHERE`` runs as a query and its rows fill the templates, which Oxigraph parses for us as data.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, cast
from uuid import uuid4

from pyoxigraph import BlankNode, NamedNode, Quad, Store

from rageear import settings
from rageear.errors import AccessError, InputError, InvalidData, QueryError
from rageear.functions import Functions
from rageear.querying import execute, guard, library
from rageear.querying.execute import GraphChoice
from rageear.querying.prologue import Prologue
from rageear.querying.tokens import Token, closing, declarations, prologue_length, tokenize
from rageear.rdf.vocabulary import DEFAULT, PREFIXES, Graph
from rageear.store.dataset import Row, in_graph
from rageear.writing.draft import Draft

_VARIABLE = f"urn:variable:{uuid4().hex}:"


@dataclass(frozen=True)
class Operation:
    """One operation of a request, with the declarations in force for it."""

    request: str
    prologue: str
    tokens: list[Token]
    base_iri: str | None

    def text(self, first: int = 0, last: int = -1) -> str:
        return self.request[self.tokens[first].start : self.tokens[last].end]

    def iri(self, index: int) -> NamedNode:
        return execute.resolve(self.tokens[index], self.prologue, self.base_iri)


def run_update(
    draft: Draft, text: str, *, base_iri: str | None = None, graphs: GraphChoice | None = None
) -> None:
    """Apply every operation of ``text``. ``graphs`` is the protocol's ``using-graph-uri``."""
    operations = parse_update(text, base_iri or draft.manifest.base_iri)
    for operation in operations:
        match operation.tokens[0].text:
            case "INSERT" | "DELETE" | "WITH":
                _modify(draft, operation, graphs)
            case keyword:
                silent = any(token.text == "SILENT" for token in operation.tokens)
                try:
                    _manage(draft, operation, keyword, 1 + silent)
                except _Failed:
                    if not silent:
                        raise


def parse_update(text: str, base_iri: str | None) -> list[Operation]:
    """The operations of ``text``, each checked. Nothing is run."""
    settings.check("max_sparql_characters", len(text), "The length of the SPARQL text")
    text = library.expand(text)
    operations, prologue = [], Prologue(base_iri)
    groups = list(_between_semicolons(tokenize(text)))
    for group in groups:
        for declaration in declarations(group):
            with _placed(text, declaration, prologue, base_iri):
                prologue.declare(declaration)
        if tokens := group[prologue_length(group) :]:
            needed = prologue.needed_by(text[tokens[0].start : tokens[-1].end])
            operations.append(operation := Operation(text, needed, tokens, base_iri))
            with _placed(text, tokens, prologue, base_iri):
                guard.check_update(f"{needed}\n{_as_checked(operation)}", base_iri)
        elif group is not groups[-1]:
            raise QueryError('The update is not valid SPARQL: a ";" follows no operation.')
    return operations


@contextmanager
def _placed(
    text: str, tokens: list[Token], prologue: Prologue, base_iri: str | None
) -> Iterator[None]:
    """If a check of ``tokens`` fails, repeat it on their own line, which the message then names."""
    try:
        yield
    except QueryError:
        part, lines = text[tokens[0].start : tokens[-1].end], text.count("\n", 0, tokens[0].start)
        guard.check_update(prologue.needed_by(part) + "\n" * lines + part, base_iri)
        raise


def _between_semicolons(tokens: Iterable[Token]) -> Iterator[list[Token]]:
    group: list[Token] = []
    depth = 0
    for token in tokens:
        depth += (token.text == "{") - (token.text == "}")
        if token.text == ";" and not depth:
            yield group
            group = []
        else:
            group.append(token)
    yield group


def _as_checked(operation: Operation) -> str:
    """We do the fetching for a LOAD, so all that Oxigraph has to judge of it is its shape."""
    tokens = [token for token in operation.tokens if token.text != "SILENT"]
    if not tokens or tokens[0].text != "LOAD":
        return operation.text()
    if len(tokens) not in {2, 5} or [token.text for token in tokens[2:4]] not in (
        [],
        ["INTO", "GRAPH"],
    ):
        raise QueryError("LOAD is written LOAD [SILENT] <source> [INTO GRAPH <graph>].")
    guard.check_host(execute.resolve(tokens[1], operation.prologue, operation.base_iri).value)
    return ""


def _modify(draft: Draft, operation: Operation, using: GraphChoice | None) -> None:
    tokens = operation.tokens
    target: Graph = operation.iri(1) if tokens[0].text == "WITH" else DEFAULT
    templates: dict[str, list[Quad]] = {"DELETE": [], "INSERT": []}
    index = 2 if tokens[0].text == "WITH" else 0
    while index < len(tokens) and tokens[index].text in templates:
        opening = index + (1 if tokens[index + 1].text == "{" else 2)
        end = closing(tokens, opening)
        templates[tokens[index].text] = _template(operation, opening, end, target)
        index = end + 1
    if index < len(tokens) and tokens[index].text not in {"USING", "WHERE"}:
        raise _glued(operation)
    rows: list[Row] = [None]
    if tokens[1].text != "DATA":
        start = 2 if tokens[1].text == "WHERE" else [t.text for t in tokens].index("{", index)
        graphs = execute.dataset_clauses(
            "USING", tokens[index:start], operation.prologue, operation.base_iri
        )
        if isinstance(target, NamedNode):
            graphs = graphs or GraphChoice([target], None)
        if graphs and using:
            raise QueryError("An update with USING or WITH takes no using-graph-uri parameters.")
        rows = _solutions(draft, operation, operation.text(start), graphs or using)
    draft.delete(quad for row in rows for quad in _filled(templates["DELETE"], row))
    draft.insert(quad for row in rows for quad in _filled(templates["INSERT"], row))


def _template(operation: Operation, opening: int, end: int, target: Graph) -> list[Quad]:
    """The quads between two braces, with an IRI standing in for each variable."""
    pieces, done = [f"{operation.prologue}\nINSERT DATA "], operation.tokens[opening].start
    for token in operation.tokens[opening:end]:
        if token.kind == "variable":
            name = token.text[1:].encode().hex()
            pieces += [operation.request[done : token.start], f" <{_VARIABLE}{name}> "]
            done = token.end
    text = "".join([*pieces, operation.request[done : operation.tokens[end].end]])
    guard.check_update(text, operation.base_iri)
    scratch = Store()
    scratch.update(text, base_iri=operation.base_iri, prefixes=PREFIXES)
    return [in_graph(quad, target) if quad.graph_name == DEFAULT else quad for quad in scratch]


def _solutions(
    draft: Draft, operation: Operation, pattern: str, graphs: GraphChoice | None
) -> list[Row]:
    with suppress(InvalidData):  # a later operation may put it right; the write is checked whole
        draft.settle()
    query, _ = execute.checked(f"{operation.prologue}\nSELECT * {pattern}", operation.base_iri)
    with execute.evaluate(
        draft.dataset,
        Functions(draft.base),
        query,
        private=True,
        base_iri=operation.base_iri,
        graphs=graphs,
    ) as results:
        return list(cast(Iterator[Row], results))


def _filled(template: list[Quad], row: Row) -> Iterator[Quad]:
    if row is None:
        yield from template
        return
    fresh: defaultdict[BlankNode, BlankNode] = defaultdict(BlankNode)

    def fill(term: Any) -> Any:
        if isinstance(term, NamedNode) and term.value.startswith(_VARIABLE):
            return row[bytes.fromhex(term.value.removeprefix(_VARIABLE)).decode()]
        return fresh[term] if isinstance(term, BlankNode) else term

    for quad in template:
        terms = [fill(term) for term in quad]
        # SPARQL skips a quad with an unbound variable, or with a term out of its place.
        if None not in terms:
            with suppress(TypeError):
                yield Quad(*terms)


class _Failed(InputError):
    """What ``SILENT`` silences."""


def _manage(draft: Draft, operation: Operation, keyword: str, index: int) -> None:
    words = [token.text for token in operation.tokens]

    def graph_at(position: int) -> Graph:
        return DEFAULT if words[position] == "DEFAULT" else operation.iri(position)

    def existing(graph: Graph) -> Graph:
        if not draft.has_graph(graph):
            raise _Failed(f"There is no graph {graph}. Nothing was changed.")
        return graph

    if keyword == "LOAD":
        target = graph_at(-1) if "INTO" in words else DEFAULT
        draft.insert(in_graph(quad, target) for quad in _loaded(operation.iri(index).value))
    elif keyword == "CREATE":
        if draft.has_graph(graph_at(-1)):
            raise _Failed(f"The graph {graph_at(-1)} exists already. Nothing was changed.")
        draft.create(graph_at(-1))
    elif keyword in {"CLEAR", "DROP"}:
        every = draft.dataset.asserted_graphs(private=True)
        graphs = {"ALL": every, "NAMED": every[1:]}.get(words[-1])
        for graph in [existing(graph_at(-1))] if graphs is None else graphs:
            (draft.clear if keyword == "CLEAR" else draft.drop)(graph)
        if words[-1] == "ALL":
            draft.start_afresh()
    elif keyword in {"ADD", "COPY", "MOVE"} and "TO" in words:
        source, target = existing(graph_at(words.index("TO") - 1)), graph_at(-1)
        if source != target:
            quads = [in_graph(quad, target) for quad in draft.contents(source)]
            if keyword != "ADD":
                draft.clear(target)
            draft.create(target)
            draft.insert(quads)
            if keyword == "MOVE":
                draft.drop(source)
    else:
        raise _glued(operation)


def _loaded(url: str) -> list[Quad]:
    from rageear.writing.fetch import fetch  # an HTTP client is slow to import

    try:
        return fetch(url)
    except (OSError, InputError, AccessError) as error:
        raise _Failed(f"<{url}> could not be loaded: {error}") from error


def _glued(operation: Operation) -> QueryError:
    return QueryError(f'Put spaces between the keywords of "{operation.text()[:60]}".')
