"""Refuse SPARQL that would crash Oxigraph or make it fetch something, without running it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import accumulate, islice
from typing import Any
from urllib.parse import urlsplit
from uuid import uuid4

from pyoxigraph import Literal, Store, Variable

from rageear import settings
from rageear.errors import AccessError, QueryError
from rageear.querying.tokens import Token, closing, prologue_length, tokenize
from rageear.vocabulary import PREFIXES

_NESTING = {"{": 1, "(": 1, "[": 1, "}": -1, ")": -1, "]": -1}
_FETCHING = re.compile("service|load", re.IGNORECASE)
_LONGEST_IRI = 1_000
_SIGNS_IN_IRI = re.compile(r"[-+*/!(\[,&]")


def check_query(text: str, base_iri: str | None = None) -> list[Token]:
    """Raise unless the query is well-formed and safe to run; return its tokens."""
    tokens = check_size(text)
    parse_query(text, base_iri)
    _check_fetching(text, tokens, lambda text: parse_query(text, base_iri))
    _check_arguments(tokens)
    return tokens


def check_update(text: str, base_iri: str | None = None) -> None:
    """Raise unless one operation, with its prologue, is well-formed and fetches nothing."""
    tokens = check_size(text)
    parse_update(text, base_iri)
    _check_fetching(text, tokens, lambda text: parse_update(text, base_iri))


def check_size(text: str) -> list[Token]:
    """Oxigraph recurses over nested brackets and over flat chains alike, until its stack ends."""
    settings.check("max_sparql_characters", len(text), "The length of the SPARQL text")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise QueryError("The SPARQL text is not valid Unicode.") from None
    deepest, longest = settings.get("max_nesting"), settings.get("max_sparql_tokens")
    tokens: list[Token] = []
    depth = size = 0
    data_depth: int | None = None  # VALUES and DATA blocks are read in a loop, so may be long
    for token in tokenize(text):
        tokens.append(token)
        depth = max(0, depth + _NESTING.get(token.text, 0))
        inner = 0
        if token.text == "<":  # "<<" nests too
            size += 1
        elif data_depth is None:
            size += 1
            if token.text in {"VALUES", "DATA"}:
                data_depth = depth
            elif token.kind == "iri" and "(" in token.text:
                # To Oxigraph, what looks like an IRI in "?a<((1))&&?b>2" is an expression.
                inner = max(accumulate(_NESTING.get(sign, 0) for sign in token.text))
            if token.kind in {"iri", "name"} and len(token.text) > _LONGEST_IRI:
                size += len(_SIGNS_IN_IRI.findall(token.text))
        elif depth < data_depth or (depth == data_depth and token.text == "}"):
            data_depth = None
        if depth + inner > deepest or size > longest:
            settings.check("max_nesting", depth + inner, "The nesting of the SPARQL text")
            settings.check("max_sparql_tokens", size, "The count of words and signs in the SPARQL")
    return tokens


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
        Store().query(text, base_iri=base_iri, prefixes=PREFIXES, substitutions=absent)
    except SyntaxError as error:
        raise QueryError(f"The query is not valid SPARQL: {error}") from None
    except RuntimeError:
        return


def parse_update(text: str, base_iri: str | None) -> None:
    """Oxigraph has no call that only parses, so put an operation that fails before the others."""
    head = list(islice(tokenize(text), 3_000))
    length = prologue_length(head)
    cut = head[length - 1].end if length else 0
    try:
        Store().update(
            f"{text[:cut]} DROP GRAPH <urn:none>;{text[cut:]}", base_iri=base_iri, prefixes=PREFIXES
        )
    except SyntaxError as error:
        raise QueryError(f"The update is not valid SPARQL: {error}") from None
    except RuntimeError:
        return


def _check_fetching(text: str, tokens: Sequence[Token], parse: Callable[[str], None]) -> None:
    """Keywords need no spaces around them and may also stand in strings, so no pattern finds them.

    But a text that still parses with the words respelled throughout does not use them as keywords.
    """
    if not _FETCHING.search(text):
        return
    rest = text
    for index in reversed([i for i, token in enumerate(tokens) if token.text == "SERVICE"]):
        target = next((t for t in tokens[index + 1 : index + 3] if t.text != "SILENT"), None)
        if target and target.kind == "iri":
            check_host(target.text[1:-1])
            rest = f"{rest[: tokens[index].start]}GRAPH {rest[target.start :]}"
    try:
        parse(_FETCHING.sub(lambda word: word[0][:-2] + "Qz", rest))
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
