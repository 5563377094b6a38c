"""The declarations in force at some point of an update.

Each operation is parsed by itself. It is given only the declarations that it may use, or a long
request would repeat all the earlier ones for each operation.
"""

from collections.abc import Sequence
from functools import cache

from rageear.querying import guard
from rageear.querying.execute import resolve
from rageear.querying.tokens import Token


class Prologue:
    def __init__(self, base_iri: str | None) -> None:
        self._base_iri = base_iri
        self._base = ""
        self._prefixes: dict[str, str] = {}
        self._lengths: set[int] = set()
        # Clients repeat their prefixes for each operation.
        self._check, self._resolve = cache(guard.check_update), cache(resolve)

    def declare(self, declaration: Sequence[Token]) -> None:
        """Raise unless it is well-formed. A relative IRI is resolved now, as the base may move."""
        self._check(self._base + " ".join(token.text for token in declaration), self._base_iri)
        if declaration[0].text == "VERSION":
            return
        iri = self._resolve(declaration[-1]._replace(start=0, end=0), self._base, self._base_iri)
        if declaration[0].text == "BASE":
            self._base = f"BASE {iri} "
        else:
            prefix = declaration[1].text.removesuffix(":")
            self._prefixes[prefix] = f"PREFIX {prefix}: {iri} "
            self._lengths.add(len(prefix))

    def needed_by(self, operation: str) -> str:
        """On one line. A prefix may be glued to a keyword, so all that precedes a colon counts."""
        longest = max(self._lengths, default=0)
        ends = {piece[max(0, len(piece) - longest) :] for piece in operation.split(":")[:-1]}
        used = {end[len(end) - length :] for end in ends for length in self._lengths}
        return self._base + "".join(self._prefixes[p] for p in sorted(used) if p in self._prefixes)
