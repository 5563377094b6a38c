"""Let REPLACE nest deeply, as it does in a query that strips accents.

Oxigraph reads the arguments of a REPLACE twice if it has no flags or holds a mistake, and so those
of the innermost of twenty a million times. So mistakes are looked for with another function in its
place, and the query that runs has flags in each.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from rageear.errors import QueryError
from rageear.querying.size import structure
from rageear.querying.tokens import Token, edited

_CALL = re.compile(r"replace\s*[(#]", re.IGNORECASE)
_STAND_IN = "<urn:f>"
"""As long as REPLACE, so that the position in a message is the caller's."""


@dataclass
class _Call:
    name: Token
    arguments: int = 1
    end: int = 0


def with_stand_ins(text: str) -> str:
    """A text that is well-formed only if ``text`` is."""
    return edited(text, [(call.name.start, call.name.end, _STAND_IN) for call in _calls(text)])


def with_flags(text: str) -> str:
    """A text that means the same as the well-formed ``text``: empty flags are as none."""
    ends = [call.end for call in _calls(text) if call.arguments == 3]
    return edited(text, [(end, end, ',""') for end in ends])


def _calls(text: str) -> Iterator[_Call]:
    if not _CALL.search(text):
        return
    inside: list[_Call] = []
    for before, token in pairwise(structure(text)):
        if token.text in {"(", "{"}:
            inside.append(_Call(before))
        elif token.text == "," and inside:
            inside[-1].arguments += 1
        elif token.text in {")", "}"} and inside and (call := inside.pop()).name.text == "REPLACE":
            if token.text == ")" and call.arguments not in {3, 4}:
                line = text.count("\n", 0, call.name.start) + 1
                raise QueryError(
                    f"REPLACE takes 3 or 4 arguments, but one in line {line} has {call.arguments}."
                )
            call.end = token.start
            yield call
    yield from (call for call in inside if call.name.text == "REPLACE")  # never closed
