"""The queries in ``sparql/``: find one by name, include one in another, and give it values.

A query takes a parameter through a ``VALUES ?name { … }`` block, which holds an example, so each
file runs as it is. ``SERVICE rgq:name { }`` stands for the named query as a sub-select; any
``VALUES`` blocks between its braces are passed on to it. These two are a query's *slots*. They are
found by their tokens, and filling one that the query lacks is an error.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import resources
from pathlib import Path
from typing import NamedTuple

from pyoxigraph import Literal, NamedNode

from rageear import suggestions
from rageear.errors import QueryError
from rageear.querying.tokens import Edit, Token, closing, edited, tokenize

Terms = Iterable[Literal | NamedNode]

_PARAMETER = re.compile(r"^#\s+\?(\w+)\s+(.+)$", re.MULTILINE)
_INTEGER = re.compile(r'"([0-9]+)"\^\^<http://www\.w3\.org/2001/XMLSchema#integer>')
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
def text(name: str, unexpanded: frozenset[str] = frozenset()) -> str:
    """The named query in plain SPARQL, with its examples as values."""
    return expand(named(name).body, unexpanded)


def parameters(name: str) -> set[str]:
    """Those of the named query, and of the queries that it includes."""
    return {parameter for parameter, *_ in _value_blocks(text(name))}


def fill(name: str, parts: Mapping[str, str] | None = None, /, **values: Terms) -> str:
    """The named query with these values, and with ``parts`` in place of the queries that they name.

    Neither is parsed, so the time taken does not depend on what they hold.
    """
    sparql = text(name, frozenset(parts or ()))
    edits = _value_edits(sparql, {key: _written(terms) for key, terms in values.items()})
    for key, part in (parts or {}).items():
        if not (slots := [slot for slot in _inclusions(sparql) if slot.name == key]):
            raise LookupError(f"{name}.rq has no SERVICE rgq:{key} {{ }} to fill.")
        edits += ((s.start, s.end, _group(key, part, s.margin)) for s in slots)
    return edited(sparql, edits)


def group(name: str, /, **values: Terms) -> str:
    """:func:`fill`, in the braces that make it a part of another query."""
    return _group(name, fill(name, **values), "")


def bind(sparql: str, values: Mapping[str, Terms]) -> str:
    """Put RDF terms in the ``VALUES`` blocks of those names."""
    return _with_values(sparql, {name: _written(terms) for name, terms in values.items()})


def expand(sparql: str, unexpanded: frozenset[str] = frozenset()) -> str:
    """Write out each ``SERVICE rgq:name { }``, but for those named in ``unexpanded``."""
    edits = []
    for name, start, end, margin, given in _find_inclusions(sparql) if "rgq:" in sparql else ():
        if name not in unexpanded:
            part = _group(name, text(name, unexpanded), margin)
            edits.append((start, end, _with_values(part, _arguments(name, given, part))))
    return edited(sparql, edits)


class _Inclusion(NamedTuple):
    name: str
    start: int
    end: int
    margin: str
    arguments: str


def _find_inclusions(sparql: str) -> Iterator[_Inclusion]:
    tokens = list(tokenize(sparql))
    for index, (keyword, name, brace) in enumerate(_threes(tokens)):
        if keyword.text == "SERVICE" and name.text.startswith("rgq:") and brace.text == "{":
            end = tokens[closing(tokens, index + 2)]
            line = sparql[sparql.rfind("\n", 0, keyword.start) + 1 : keyword.start]
            margin = " " * min(40, len(line) - len(line.lstrip()))
            arguments = sparql[brace.end : end.start]
            yield _Inclusion(
                name.text.removeprefix("rgq:"), keyword.start, end.end, margin, arguments
            )


@cache
def _inclusions(own_query: str) -> list[_Inclusion]:
    return list(_find_inclusions(own_query))


def _group(name: str, part: str, margin: str) -> str:
    return f"{{ # {name}\n{part}".replace("\n", f"\n{margin}  ") + f"\n{margin}}}"


def _written(terms: Terms) -> str:
    return " ".join(whole[1] if (whole := _INTEGER.fullmatch(t)) else t for t in map(str, terms))


def _with_values(sparql: str, values: Mapping[str, str]) -> str:
    return edited(sparql, _value_edits(sparql, values))


def _value_edits(sparql: str, values: Mapping[str, str]) -> list[Edit]:
    blocks = _value_blocks(sparql) if values else []
    for missing in values.keys() - {name for name, *_ in blocks}:
        raise LookupError(f"The query has no VALUES ?{missing} to fill.")
    return [(start, end, f" {values[name]} ") for name, start, end in blocks if name in values]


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
