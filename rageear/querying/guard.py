"""Refuse SPARQL that would crash Oxigraph or make it fetch something, without running it."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any
from urllib.parse import urlsplit
from uuid import uuid4

from pyoxigraph import Literal, NamedNode, Store, Variable

from rageear import settings
from rageear.errors import AccessError, QueryError
from rageear.querying.replace import with_stand_ins
from rageear.querying.size import check_size
from rageear.querying.syntax import explained
from rageear.querying.tokens import Token, closing, declarations, tokenize
from rageear.rdf.vocabulary import PREFIXES, RGF

_FETCHING = re.compile("service|load", re.IGNORECASE)
_DATASET = re.compile("from|using", re.IGNORECASE)
_SALT = uuid4().hex
_FAILING = " DROP GRAPH <urn:none>;"
_AGGREGATES: dict[NamedNode, Any] = {RGF.among: object}
"""Only their names matter to the parser, which must judge a text as it will when that runs."""


def check_query(text: str, base_iri: str | None = None) -> list[Token]:
    """Raise unless the query is well-formed and safe to run; return its tokens."""
    tokens = check_size(text)
    _check_keywords(text, tokens, partial(parse_query, base_iri=base_iri))
    _check_arguments(tokens)
    return tokens


def check_update(text: str, base_iri: str | None = None) -> None:
    """Raise unless one operation, with its prologue, is well-formed and fetches nothing."""
    _check_keywords(text, check_size(text), partial(parse_update, base_iri=base_iri))


def check_host(url: str) -> None:
    """Raise unless the operator allows fetching from ``url``."""
    allowed = {host.strip().lower() for host in settings.text("allowed_hosts").split(",")}
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in {"http", "https"} and parts.netloc.lower() in allowed - {""}:
            return
    raise AccessError(
        f"Nothing is fetched from <{url}>: its host is not in {settings.variable('allowed_hosts')}."
    )


def parse_query(text: str, base_iri: str | None) -> None:
    """Oxigraph has no call that only parses, so give it a substitution that it then rejects."""
    absent: dict[Variable, Any] = {Variable(f"absent{uuid4().hex}"): Literal("")}
    try:
        Store().query(
            with_stand_ins(text),
            base_iri=base_iri,
            prefixes=PREFIXES,
            substitutions=absent,
            custom_aggregate_functions=_AGGREGATES,
        )
    except SyntaxError as error:
        raise QueryError(f"The query is not valid SPARQL: {explained(error, text)}") from None
    except RuntimeError:
        return


def parse_update(text: str, base_iri: str | None) -> None:
    """Oxigraph has no call that only parses, so put an operation that fails before the others."""
    cut = max((declaration[-1].end for declaration in declarations(tokenize(text))), default=0)
    parsed = with_stand_ins(text)
    try:
        Store().update(parsed[:cut] + _FAILING + parsed[cut:], base_iri=base_iri, prefixes=PREFIXES)
    except SyntaxError as error:
        cause = explained(error, text, inserted=(cut, len(_FAILING)))
        raise QueryError(f"The update is not valid SPARQL: {cause}") from None
    except RuntimeError:
        return


def _check_keywords(text: str, tokens: Sequence[Token], parse: Callable[[str], None]) -> None:
    """Keywords need no spaces around them and may also stand in strings, so no pattern finds them.

    But a text that still parses with the words respelled throughout does not use them as keywords.
    """
    parse(text)
    if _FETCHING.search(text):
        _check_fetching(text, tokens, parse)
    if _DATASET.search(text):
        _check_dataset_clauses(text, tokens, parse)


def _respelled(word: re.Match[str]) -> str:
    """Names that differ stay different, and none becomes one that the caller could declare."""
    return word[0][:2] + _SALT + word[0][2:]


def _check_dataset_clauses(
    text: str, tokens: Sequence[Token], parse: Callable[[str], None]
) -> None:
    """We read FROM and USING from the tokens, so one glued to another word would be ignored."""
    starts = {t.start for t in tokens if t.kind == "word" and _DATASET.fullmatch(t.text)}
    rest = _DATASET.sub(lambda word: word[0] if word.start() in starts else _respelled(word), text)
    try:
        if rest != text:
            parse(rest)
    except QueryError:
        raise QueryError("Put spaces around FROM, USING and NAMED.") from None


def _check_fetching(text: str, tokens: Sequence[Token], parse: Callable[[str], None]) -> None:
    rest = text
    for index in reversed([i for i, token in enumerate(tokens) if token.text == "SERVICE"]):
        target = next((t for t in tokens[index + 1 : index + 3] if t.text != "SILENT"), None)
        if target and target.kind == "iri":
            check_host(target.text[1:-1])
            rest = f"{rest[: tokens[index].start]}GRAPH {rest[target.start :]}"
    try:
        parse(_FETCHING.sub(_respelled, rest))
    except QueryError:
        raise AccessError(
            "SERVICE needs the full IRI of an endpoint whose host is in "
            f"{settings.variable('allowed_hosts')}."
        ) from None


def _check_arguments(tokens: Sequence[Token]) -> None:
    """Oxigraph skips a function with an unbound argument, so a typo would pass for "no result"."""
    uses = Counter(token.text[1:] for token in tokens if token.kind == "variable")
    for index, token in enumerate(tokens[:-1]):
        if token.text.startswith(("rgf:", "<" + PREFIXES["rgf"])) and tokens[index + 1].text == "(":
            for argument in tokens[index + 2 : closing(tokens, index + 1)]:
                if argument.kind == "variable" and uses[argument.text[1:]] == 1:
                    raise QueryError(f"{token.text} is given {argument.text}, which nothing binds.")
