"""Put in the brackets that a wording implies by its marks, or by leaving out a subject."""

import re
from collections.abc import Iterator

from rageear.wording.expression import one_of
from rageear.wording.parts import courses_of
from rageear.wording.tokens import Token

_MARK = re.compile(r"(?<![^\s:;,])\(?([a-h1-9]|i{1,3}|iv)\)", re.IGNORECASE)
_SERIES = ("a b c d e f g h", "1 2 3 4 5 6 7 8 9", "i ii iii iv")
_JOINTS = {"and", "or", "comma", "slash", "semicolon"}


def enumerated(tokens: list[Token], text: str) -> list[Token]:
    """Each item of "(a) … or (b) …" is one."""
    for marks in reversed(list(_series(text))):
        inside = [t for t in tokens if t.start >= marks[0].start()]
        done = tokens[: len(tokens) - len(inside)]
        for mark, later in zip(marks, [*marks[1:], None], strict=True):
            inside = [token for token in inside if token.start >= mark.end()]
            length = sum(t.start < later.start() for t in inside) if later else _last_item(inside)
            item, joints = inside[:length], list[Token]()
            while item and item[-1].kind in _JOINTS:
                joints.insert(0, item.pop())
            if later and len(joints) > 1:  # "; or" parts two items, and not two clauses
                joints = [token for token in joints if token.kind != "semicolon"]
            if item:
                start, end = mark.start(), item[-1].end
                done += [Token("open", start, start), *item, Token("close", end, end)]
            done += joints or ([Token("comma", later.start(), later.start())] if later else [])
            inside = inside[length:]
        tokens = done + inside
    return tokens


def by_subject(tokens: list[Token], text: str) -> list[Token]:
    """In "BIO 101, 102 or 103, ZOO 900", the first three are one choice."""
    signs = {"comma": ",", "or": "|", "and": "&"}
    kinds = "".join(
        signs.get(t.kind, "x") if t.kind != "course" else "n" if text[t.start].isdigit() else "C"
        for t in tokens
    )
    for run in reversed(list(re.finditer(r"(?:^|(?<=[,&]))C(?:,n)+,?\|n(?=,C)", kinds))):
        first, *inner = tokens[run.start() : run.end()]
        choice = Token("course", first.start, inner[-1].end, one_of(courses_of([first, *inner])))
        tokens = [*tokens[: run.start()], choice, *tokens[run.end() :]]
    return tokens


def _series(text: str) -> Iterator[list[re.Match[str]]]:
    """Each run of at least two marks in their order."""
    run: list[re.Match[str]] = []
    names: list[str] = []
    for mark in _MARK.finditer(text):
        if names[len(run) :][:1] == [mark[1].lower()]:
            run.append(mark)
        elif first := next((s for s in map(str.split, _SERIES) if s[0] == mark[1].lower()), None):
            yield from [run] * (len(run) > 1)
            run, names = [mark], first
    yield from [run] * (len(run) > 1)


def _last_item(tokens: list[Token]) -> int:
    """How many tokens it has. It ends with its clause, or where "and" opens another choice."""
    depth = 0
    for place, token in enumerate(tokens):
        depth += (token.kind == "open") - (token.kind == "close")
        pair = tuple(one.kind for one in tokens[place : place + 2])
        is_end = token.kind in {"stop", "semicolon"} or pair in {
            ("comma", "and"),
            ("and", "either"),
        }
        if depth < 0 or (is_end and not depth):
            return place
    return len(tokens)
