"""What someone asks for. Every interface makes one of these."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from rageear.errors import InputError
from rageear.messages import message
from rageear.text import well_formed

Wanted = str | float | bool
"""A filter's value. A number, or yes or no, may be given as text."""


@dataclass(frozen=True)
class Request:
    question: str
    method: str | None = None
    top: int = 5
    passages: int = 3
    filters: Mapping[str, tuple[Wanted, ...]] = field(default_factory=dict)
    """By a filter's name, the values of which a course needs one."""
    student: str | None = None
    """An id. The caller must be allowed to see this student's record."""
    passed: tuple[str, ...] | None = None
    """The codes of passes that someone claims; empty for a beginner."""
    outside_plan: bool = False

    @classmethod
    def of(
        cls,
        question: str,
        *,
        filters: Mapping[str, Wanted | Iterable[Wanted] | None] | None = None,
        passed: str | Iterable[str] | None = None,
        **options: Any,
    ) -> Request:
        """One value may stand for a list of one. A keyword that is no option names a filter."""
        own = {name: options.pop(name) for name in options.keys() & cls.__dataclass_fields__}
        wanted: dict[str, tuple[Wanted, ...]] = {}
        for name, values in [*options.items(), *(filters or {}).items()]:
            wanted[name] = tuple(dict.fromkeys([*wanted.get(name, ()), *_listed(name, values)]))
        lists = [str(text).replace(";", ",").split(",") for text in _listed("passed", passed)]
        codes = tuple(dict.fromkeys(_listed("passed", (code for each in lists for code in each))))
        question = well_formed(question)
        return cls(question, filters=wanted, passed=None if passed is None else codes, **own)

    @property
    def is_personal(self) -> bool:
        return self.student is not None or self.passed is not None


def given_twice(name: str) -> InputError:
    return InputError(message('"%(name)s" is given more than once.', name=name))


def wrong_kind(name: str, kind: str, value: str) -> InputError:
    values = {"name": name, "kind": kind, "value": value[:40]}
    return InputError(message('"%(name)s" must be %(kind)s, not "%(value)s".', **values))


def _listed(name: str, values: Any) -> list[Any]:
    """Without blank ones, which a form sends for what was left open."""
    if values is None:
        return []
    listed = [values] if isinstance(values, str) or not isinstance(values, Iterable) else values
    stripped = [value.strip() if isinstance(value, str) else value for value in listed]
    if any(isinstance(value, list | dict | set) for value in stripped):
        raise InputError(f'"{name}" takes a value or a list of values.')
    return [value for value in stripped if value != ""]
