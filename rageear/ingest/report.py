"""What an import is told, and what it tells."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from rageear.errors import InputError, InvalidData, Problem


@dataclass(frozen=True)
class ImportOptions:
    source: str | None = None
    """Whose claims these are. By default each path is a source of its own."""
    model: str | None = None
    base_iri: str | None = None
    replace: bool = False
    """Also withdraw what the source gave earlier, and no longer gives."""
    overwrite: bool = False
    """Take the source's values even where a steward has changed them."""
    dry_run: bool = False
    demo: bool = False
    """The files are the demo's, which stays out of a store that holds other data."""
    encoding: str = "utf-8"
    columns: Mapping[str, str] = field(default_factory=dict)
    """The file's own header for a column: ``{"code": "Course ID", "lessons.title": "Topic"}``."""


def source_name(given: str) -> str:
    """A path from the root counts in any of its spellings. Any other name counts as typed."""
    name = given.strip()
    if name.startswith("/") and "\0" not in name:
        name = str(Path(name).resolve())
    if not name:
        raise InputError("A source needs a name, such as --source catalogue.")
    return name.encode(errors="backslashreplace").decode()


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
    has_all_tables: bool = field(default=True, repr=False)
    """False if a file could not be read, so that what others say of its keys is no news."""
    _noted: dict[Hashable, tuple[int, Problem, set[str]]] = field(default_factory=dict, repr=False)

    def note(self, where: str, message: str) -> None:
        self.notes.append(Problem(where, message))

    def note_once(self, topic: Hashable, where: str, message: str) -> None:
        """For what may be as true of a thousand further rows, which are only counted."""
        index, first, places = self._noted.setdefault(
            topic, (len(self.notes), Problem(where, message), set())
        )
        places.add(where)
        likewise = f" Likewise for {len(places) - 1:,} more." * (len(places) > 1)
        self.notes[index : index + 1] = [replace(first, message=first.message + likewise)]

    def refuse(self, where: str, message: str) -> None:
        sentence = message if message.endswith("?") else message.rstrip(".") + "."
        self.problems.append(Problem(where, sentence))

    @contextmanager
    def reading(self, where: str, *, whole: bool = False) -> Iterator[None]:
        """Turn bad input into a problem and carry on, so that one pass finds them all.

        ``whole`` says that a failure costs a whole file.
        """
        try:
            yield
        except InputError as error:
            self.refuse(where, str(error))
            self.has_all_tables &= not whole

    def raise_problems(self) -> None:
        if self.problems:
            raise InvalidData(list(dict.fromkeys(self.problems)))
