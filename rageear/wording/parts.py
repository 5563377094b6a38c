"""A clause as its parts: the runs of tokens between its joints."""

from typing import NamedTuple

from rageear.wording.expression import Expression, all_of, codes_in
from rageear.wording.joining import COMMAS
from rageear.wording.tokens import Token, flattened, has

JOINTS = {"and", "or", *COMMAS}
EMPTY = {
    "filler",
    "passed",
    "required",
    "prerequisite",
    "of",
    "from",
    "in",
    "to",
    "with",
    "colon",
    "for",
}
"""These say nothing by themselves."""
CHOICES = {"count", "either"}
QUALIFIERS = {"concurrent", "mark"}
LEADS = {*CHOICES, *QUALIFIERS, "both", "amount", "example"}
OR = {"or", "comma_or"}
AND = {"and", "comma_and"}


class Part(NamedTuple):
    joint: str
    tokens: list[Token]

    @property
    def has_course(self) -> bool:
        return has(self.tokens, "course", "named")

    @property
    def kinds(self) -> set[str]:
        return {token.kind for token in self.tokens} - EMPTY


def split(tokens: list[Token], joints: set[str]) -> list[Part]:
    """Of several joints in a row, as in "A, , or B", the last counts."""
    parts = [Part("", [])]
    for token in tokens:
        if token.kind not in joints:
            parts[-1].tokens.append(token)
        elif parts[-1].tokens:
            parts.append(Part(token.kind, []))
        else:
            parts[-1] = Part(token.kind, [])
    return [part for part in parts if part.tokens]


def courses_of(tokens: list[Token]) -> list[Expression]:
    return [token.value for token in flattened(tokens) if token.kind == "course"]


def codes_of(tokens: list[Token]) -> list[str]:
    return codes_in(all_of(courses_of(tokens)))


def alternatives(parts: list[Part]) -> list[list[Part]]:
    runs: list[list[Part]] = []
    for part in parts:
        if not runs or part.joint in OR or has(part.tokens[:1], "both"):
            runs.append([])
        runs[-1].append(part)
    return runs


def sides_of(tokens: list[Token]) -> list[Part]:
    """Split at each slash, but not that of "graduate/professional standing"."""
    sides = [Part("", [])]
    solid = {"course", "named", "brackets", "mark"}
    for before, token, after in zip([None, *tokens], tokens, [*tokens[1:], None], strict=False):
        is_break = (
            token.kind == "slash"
            and before
            and after
            and (before.kind in solid or after.kind in {*solid, "consent"})
        )
        if is_break and sides[-1].tokens:
            sides.append(Part("", []))
        else:
            sides[-1].tokens.append(token)
    return sides
