"""What an import is told, and what it tells."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from rageear.errors import InputError, InvalidData, Problem


@dataclass(frozen=True)
class ImportOptions:
    model: str | None = None
    base_iri: str | None = None
    replace: bool = False
    """Also remove what an earlier import of the same source gave, and this one does not."""
    overwrite: bool = False
    """Take the source's values even where a steward has changed them."""
    dry_run: bool = False
    demo: bool = False
    """The files are the demo's, which stays out of a store that holds other data."""
    encoding: str = "utf-8"
    columns: Mapping[str, str] = field(default_factory=dict)
    """The file's own header for a column: ``{"code": "Course ID", "lessons.title": "Topic"}``."""


@dataclass
class ImportReport:
    """The counters are by kind of record: course, lesson, student and so on."""

    added: Counter[str] = field(default_factory=Counter)
    updated: Counter[str] = field(default_factory=Counter)
    unchanged: Counter[str] = field(default_factory=Counter)
    removed: Counter[str] = field(default_factory=Counter)
    changes: list[str] = field(default_factory=list)
    """A line for each record that is added, updated or removed."""
    conflicts: list[Problem] = field(default_factory=list)
    """Fields that both a steward and the source changed. The steward's value was kept."""
    notes: list[Problem] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list, repr=False)
    embedded: int = 0
    version: int | None = None
    _noted: set[Hashable] = field(default_factory=set, repr=False)

    def note(self, where: str, message: str) -> None:
        self.notes.append(Problem(where, message))

    def note_once(self, topic: Hashable, where: str, message: str) -> None:
        """For what would be as true of a thousand further rows."""
        if topic not in self._noted:
            self._noted.add(topic)
            self.note(where, message)

    def refuse(self, where: str, message: str) -> None:
        self.problems.append(Problem(where, message.rstrip(".") + "." * (message[-1] != "?")))

    @contextmanager
    def reading(self, where: str) -> Iterator[None]:
        """Turn bad input into a problem and carry on, so that one pass finds them all."""
        try:
            yield
        except InputError as error:
            self.refuse(where, str(error))

    def raise_problems(self) -> None:
        if self.problems:
            raise InvalidData(list(dict.fromkeys(self.problems)))
