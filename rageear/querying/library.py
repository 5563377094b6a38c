"""The queries in ``sparql/``: find one by name, include one in another, and give it values.

A query takes a parameter through a ``VALUES ?name { … }`` block, which holds an example, so each
file runs as it is. ``SERVICE rgq:name { }`` stands for the named query as a sub-select; any
``VALUES`` blocks between its braces are passed on to it.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import resources
from pathlib import Path
from textwrap import indent

from pyoxigraph import Literal, NamedNode

from rageear import suggestions
from rageear.errors import QueryError
from rageear.querying.tokens import Token, closing, tokenize

_PARAMETER = re.compile(r"^#\s+\?(\w+)\s+(.+)$", re.MULTILINE)
_HEADER = re.compile(r"(?:#.*\n)*")


@dataclass(frozen=True)
class NamedQuery:
    name: str
    folder: str
    source: str

    @property
    def summary(self) -> str:
        return self.source.partition("\n")[0].removeprefix("# ")

    @property
    def body(self) -> str:
        return _HEADER.sub("", self.source, count=1).strip()

    @property
    def parameters(self) -> dict[str, str]:
        """What each parameter means, from the file's opening comment."""
        return dict(_PARAMETER.findall(self.source.removesuffix(self.body + "\n")))


@cache
def _queries() -> dict[str, NamedQuery]:
    root = Path(str(resources.files("rageear.sparql")))
    return {
        file.stem: NamedQuery(file.stem, file.parent.name, file.read_text(encoding="utf-8"))
        for file in sorted(root.rglob("*.rq"))
    }


def named(name: str) -> NamedQuery:
    if name not in _queries():
        raise QueryError(f'There is no query named "{name}".{suggestions.near(name, _queries())}')
    return _queries()[name]


def for_stewards() -> list[NamedQuery]:
    """The queries that are useful on their own, as opposed to as parts of others."""
    return [query for query in _queries().values() if query.folder == "library"]


@cache
def text(name: str) -> str:
    """The named query in plain SPARQL, with its examples as values."""
    return expand(named(name).body)


def expand(sparql: str, parts: Mapping[str, str] | None = None) -> str:
    """Write out each ``SERVICE rgq:name { }``. ``parts`` gives other texts for some names."""
    if "rgq:" not in sparql:
        return sparql
    tokens = list(tokenize(sparql))
    pieces, done = [], 0
    for index, (keyword, name, brace) in enumerate(_threes(tokens)):
        if keyword.text == "SERVICE" and name.text.startswith("rgq:") and brace.text == "{":
            key, end = name.text.removeprefix("rgq:"), tokens[closing(tokens, index + 2)]
            part = parts[key] if parts and key in parts else text(key)
            part = _with_values(part, _arguments(key, sparql[brace.end : end.start], part))
            line = sparql[sparql.rfind("\n", 0, keyword.start) + 1 : keyword.start]
            margin = " " * min(40, len(line) - len(line.lstrip()))
            pieces += [sparql[done : keyword.start], f"{{ # {key}\n"]
            pieces += [indent(part, margin + "  "), f"\n{margin}}}"]
            done = end.end
    return "".join([*pieces, sparql[done:]])


def bind(sparql: str, values: Mapping[str, Iterable[Literal | NamedNode]]) -> str:
    """Put RDF terms, as Oxigraph writes them, in the ``VALUES`` blocks of those names."""
    return _with_values(sparql, {name: " ".join(map(str, terms)) for name, terms in values.items()})


def _with_values(sparql: str, values: Mapping[str, str]) -> str:
    pieces, done = [], 0
    for name, start, end in _value_blocks(sparql):
        if name in values:
            pieces += [sparql[done:start], f" {values[name]} "]
            done = end
    return "".join([*pieces, sparql[done:]])


def _arguments(name: str, given: str, part: str) -> dict[str, str]:
    blocks = _value_blocks(given)
    if [token.text for token in tokenize(_with_values(given, {n: "" for n, *_ in blocks}))] != [
        text for n, *_ in blocks for text in ("VALUES", f"?{n}", "{", "}")
    ]:
        raise QueryError(f"The braces after rgq:{name} may hold only VALUES ?parameter {{ … }}.")
    known = {parameter for parameter, *_ in _value_blocks(part)}
    for parameter, *_ in blocks:
        if parameter not in known:
            hint = suggestions.near(parameter, known)
            raise QueryError(f"rgq:{name} has no parameter ?{parameter}.{hint}")
    return {parameter: given[start:end].strip(" ") for parameter, start, end in blocks}


@lru_cache(maxsize=256)
def _value_blocks(sparql: str) -> list[tuple[str, int, int]]:
    """Each ``VALUES ?name { … }``: the name, and the offsets of what is between the braces."""
    tokens = list(tokenize(sparql))
    return [
        (name.text[1:], brace.end, tokens[closing(tokens, index + 2)].start)
        for index, (keyword, name, brace) in enumerate(_threes(tokens))
        if keyword.text == "VALUES" and name.kind == "variable" and brace.text == "{"
    ]


def _threes(tokens: Sequence[Token]) -> Iterator[tuple[Token, Token, Token]]:
    return zip(tokens, tokens[1:], tokens[2:], strict=False)
