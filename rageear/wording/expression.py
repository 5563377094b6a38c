"""A rule as it nests, and in words that read back as the same rule."""

from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass, replace

from rageear.messages import joined, message


@dataclass(frozen=True, order=True)
class Pass:
    """A pass in a course, with ``grade`` or better if that is not empty."""

    code: str
    grade: str = ""
    concurrent: bool = False
    """Taking the course at the same time will do."""


@dataclass(frozen=True, order=True)
class Credits:
    earned: float


@dataclass(frozen=True)
class Remark:
    """Something to read, which bars nobody: advice, or what cannot be understood."""

    text: str


@dataclass(frozen=True)
class AtLeast:
    count: int
    of: tuple[Expression, ...]

    @property
    def needs_all(self) -> bool:
        return self.count == len(self.of)


Expression = Pass | Credits | Remark | AtLeast | str
"""A string is a condition that only a person can decide."""

EVERYONE = AtLeast(0, ())


def all_of(parts: Iterable[Expression]) -> Expression:
    flat = _flat(parts, lambda part: part.needs_all)
    return flat[0] if len(flat) == 1 else AtLeast(len(flat), flat)


def one_of(parts: Iterable[Expression]) -> Expression:
    flat = _flat(parts, lambda part: part.count == 1)
    return flat[0] if len(flat) == 1 else AtLeast(1, flat)


def _flat(parts: Iterable[Expression], alike: Callable[[AtLeast], bool]) -> tuple[Expression, ...]:
    nested = (p.of if isinstance(p, AtLeast) and alike(p) else [p] for p in parts)
    return tuple(dict.fromkeys(part for own in nested for part in own))


def leaves(expression: Expression) -> Iterator[Expression]:
    if isinstance(expression, AtLeast):
        for part in expression.of:
            yield from leaves(part)
    else:
        yield expression


def codes_in(expression: Expression) -> list[str]:
    return [leaf.code for leaf in leaves(expression) if isinstance(leaf, Pass)]


def with_leaves(expression: Expression, change: Callable[[Expression], Expression]) -> Expression:
    if isinstance(expression, AtLeast):
        return AtLeast(expression.count, tuple(with_leaves(part, change) for part in expression.of))
    return change(expression)


def with_passes(expression: Expression, change: Callable[[Pass], Expression]) -> Expression:
    return with_leaves(expression, lambda leaf: change(leaf) if isinstance(leaf, Pass) else leaf)


def alongside(expression: Expression, codes: Container[str]) -> Expression:
    """With leave to take these courses at the same time."""
    return with_passes(
        expression, lambda one: replace(one, concurrent=True) if one.code in codes else one
    )


def worded(expression: Expression, *, quoted: bool = False) -> str:
    """With ``quoted``, each condition is in quotation marks, so that it is not read as a rule."""

    def inner(part: Expression) -> str:
        is_chain = isinstance(part, AtLeast) and (part.count == 1 or part.needs_all)
        text = worded(part, quoted=quoted)
        return joined("", ["(", text, ")"]) if is_chain else text

    match expression:
        case Pass(code, grade, concurrent):
            if grade:
                code = message("%(code)s (grade %(grade)s or better)", code=code, grade=grade)
            return message("%(course)s (concurrent)", course=code) if concurrent else code
        case Credits(earned):
            return message("%(credits)s earned credits", credits=format(earned, "g"))
        case Remark(text) | str(text):
            return '"{}"'.format(text.replace('"', "'")) if quoted else text
        case AtLeast(0, _):
            return message("none")
        case AtLeast(1, parts):
            return joined(message(" or "), map(inner, parts))
        case AtLeast(count, parts) if count < len(parts):
            options = joined(message(", "), map(inner, parts))
            return message("%(count)s of (%(options)s)", count=count, options=options)
    return joined(message(" and "), map(inner, expression.of))
