"""The errors that RAGEAR raises on purpose. Each interface translates them in one place."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

_PROBLEMS_SHOWN = 50


class RageearError(Exception):
    """Something that the user can put right; the message says what and how."""

    @property
    def message(self) -> str:
        """Unlike ``str``, this keeps a text of :mod:`rageear.messages` translatable."""
        return self.args[0] if self.args and isinstance(self.args[0], str) else str(self)


class InputError(RageearError):
    """A file, option or value cannot be used as it is."""


class QueryError(InputError):
    """A SPARQL text is malformed or misuses an ``rgf:`` function."""


class LimitError(InputError):
    """An input or a result is past one of the limits in :mod:`rageear.settings`."""


class AccessError(RageearError):
    """The caller may not read, write or fetch what was asked for."""


class ModelError(RageearError):
    """The embedding model cannot be fetched, loaded or used for this data."""


class StoreError(RageearError):
    """The store is missing, damaged, full or from a newer release."""


@dataclass(frozen=True, order=True)
class Problem:
    """One fault in the data, and where a person would look for it."""

    where: str
    message: str

    def __str__(self) -> str:
        return f"{self.where}: {self.message}" if self.where else self.message


class InvalidData(RageearError):
    """A write was refused whole. ``report`` is a SHACL report in Turtle, if shapes refused it."""

    def __init__(self, problems: Sequence[Problem], report: str | None = None) -> None:
        super().__init__(problems, report)
        self.problems = list(problems)
        self.report = report

    def __str__(self) -> str:
        lines = [str(problem) for problem in self.problems[:_PROBLEMS_SHOWN]]
        if len(self.problems) > _PROBLEMS_SHOWN:
            lines.append(f"… and {len(self.problems) - _PROBLEMS_SHOWN:,} more. In all, by kind:")
            lines += _by_kind(self.problems)
        return "\n".join([*lines, "Nothing was changed."])


def _by_kind(problems: Sequence[Problem]) -> list[str]:
    """Those are of a kind that are in the same column, and differ only in names and numbers."""
    kinds = defaultdict(list)
    for problem in problems:
        column = problem.where.rpartition(", ")[2]
        words = re.sub(r'"[^"]*"|\S*\d\S*|\b[A-Z]{2,}\b', "", problem.message)
        gist = " ".join(re.split(r"[.:] ", words)[0].rstrip(".").split()[:8])
        kinds[column * (" " not in column), gist].append(problem)
    commonest = sorted(kinds.values(), key=len, reverse=True)
    lines = [f"{len(own):>7,} like {own[0]}" for own in commonest[:_PROBLEMS_SHOWN]]
    others = sum(map(len, commonest[_PROBLEMS_SHOWN:]))
    return lines + [f"{others:>7,} of other kinds"] * bool(others)
