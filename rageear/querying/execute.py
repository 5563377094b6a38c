"""Run a query on a dataset, with the ``rgf:`` functions, on the graphs that its caller may see."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol, cast

from pyoxigraph import NamedNode, QueryBoolean, QuerySolutions, QueryTriples, Store

from rageear.errors import QueryError
from rageear.querying import guard, library
from rageear.querying.replace import with_flags
from rageear.querying.size import check_size
from rageear.querying.tokens import Token, prologue_length
from rageear.rdf.vocabulary import MEMBERS, PREFIXES
from rageear.store.dataset import Dataset

Results = QuerySolutions | QueryBoolean | QueryTriples


class CustomFunctions(Protocol):
    def scalars(self) -> dict[NamedNode, Callable[..., Any]]: ...

    def aggregates(self) -> dict[NamedNode, Callable[[], Any]]: ...

    def raise_failure(self) -> None:
        """Raise what one of them raised, which Oxigraph has swallowed."""


@dataclass(frozen=True)
class GraphChoice:
    """The dataset that ``FROM``, ``USING``, ``WITH`` or the protocol asks for."""

    default: Sequence[NamedNode] = ()
    named: Sequence[NamedNode] | None = ()
    """None for every named graph."""


def checked(text: str, base_iri: str | None) -> tuple[str, GraphChoice | None]:
    """A caller's query as it will run, and the dataset that it asks for. Raises if it is unsafe."""
    if "rgq:" in text:
        check_size(text)
    text = library.expand(text)
    tokens = guard.check_query(text, base_iri)
    prologue = text[: tokens[prologue_length(tokens)].start]
    return with_flags(text), dataset_clauses("FROM", tokens, prologue, base_iri)


def dataset_clauses(
    keyword: str, tokens: Sequence[Token], prologue: str, base_iri: str | None
) -> GraphChoice | None:
    """Read them ourselves: once told which graphs to hide, Oxigraph ignores them."""
    default, named = [], []
    for index, token in enumerate(tokens):
        if token.text == keyword:
            if tokens[index + 1].text == "NAMED":
                named.append(resolve(tokens[index + 2], prologue, base_iri))
            else:
                default.append(resolve(tokens[index + 1], prologue, base_iri))
    return GraphChoice(default, named) if default or named else None


def resolve(token: Token, prologue: str, base_iri: str | None) -> NamedNode:
    """The IRI that a token stands for."""
    if token.kind not in {"iri", "name"}:
        raise QueryError(f'A graph is named by an IRI, not by "{token.text[:40]}".')
    query = f"{prologue}\nSELECT ({token.text} AS ?iri) {{}}"
    guard.check_query(query, base_iri)
    (row,) = cast(QuerySolutions, Store().query(query, base_iri=base_iri, prefixes=PREFIXES))
    return cast(NamedNode, row["iri"])


@contextmanager
def evaluate(
    dataset: Dataset,
    functions: CustomFunctions,
    text: str,
    *,
    private: bool,
    base_iri: str | None = None,
    graphs: GraphChoice | None = None,
) -> Iterator[Results]:
    """Lend the lazy results of a query that is checked or our own.

    Read them inside the block and act on them after it: a failure in a function is raised there.
    """
    default: Any = dataset.union(private=private)
    named = dataset.named_graphs(private=private)
    named += [MEMBERS] * dataset.has_members_text
    if graphs:
        visible = set(named)
        default = dataset.places(*(g for g in dict.fromkeys(graphs.default) if g in visible))
        if graphs.named is not None:
            named = [graph for graph in dict.fromkeys(graphs.named) if graph in visible]
    try:
        yield dataset.store.query(
            text,
            base_iri=base_iri,
            prefixes=PREFIXES,
            default_graph=list(default),
            named_graphs=cast(Any, named),
            custom_functions=functions.scalars(),
            custom_aggregate_functions=functions.aggregates(),
        )
    except (SyntaxError, RuntimeError) as error:
        raise QueryError(f"The query cannot be run: {error}") from None
    functions.raise_failure()
