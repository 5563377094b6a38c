"""Reword Oxigraph's syntax errors, whose lists of what it expected mislead more than they help."""

import re
from itertools import pairwise

from rageear.querying.tokens import tokenize
from rageear.rdf.vocabulary import PREFIXES

_ERROR = re.compile(r"error at (\d+):(\d+): (.*)", re.DOTALL)
_REASON = re.compile(r"(?:expected (?:one of )?|, )([A-Z][A-Za-z]* [^,]+)")
"""Among the keywords and signs that it expected, Oxigraph lists whole sentences."""
_QUOTED = 30


def explained(error: SyntaxError, text: str, *, inserted: tuple[int, int] = (0, 0)) -> str:
    """``inserted`` is the place and length of a part that Oxigraph read but ``text`` lacks."""
    if not (found := _ERROR.match(str(error))):
        return str(error)
    if (prefix := _undeclared_prefix(text)) is not None:
        return f'the prefix "{prefix[:_QUOTED]}:" is not declared.'
    line, column = int(found[1]), int(found[2])
    lines = text.split("\n")
    start = sum(len(earlier) + 1 for earlier in lines[: line - 1])
    if start <= inserted[0] < start + column:
        column = max(1, column - inserted[1])
    before = " ".join(text[: start + column - 1][-10 * _QUOTED :].split())[-_QUOTED:]
    place = f'error at or just before {line}:{column}, which follows "{before}"'
    return ". ".join([place, *_REASON.findall(found[3])]) + "."


def _undeclared_prefix(text: str) -> str | None:
    tokens = list(tokenize(text))
    known = {*PREFIXES, "_", *(b.text[:-1] for a, b in pairwise(tokens) if a.text == "PREFIX")}
    used = (token.text.partition(":")[0] for token in tokens if token.kind == "name")
    return next((prefix for prefix in used if prefix not in known), None)
