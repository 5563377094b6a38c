"""All that one import reads, by source."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from rageear.errors import InputError
from rageear.ingest.readers import folders, tables, transcripts
from rageear.ingest.readers.kinds import COURSES, check_mapping
from rageear.ingest.readers.parts import Part, RdfFile, Table
from rageear.ingest.report import ImportOptions, ImportReport, source_name


class Reader(NamedTuple):
    """One kind of file or folder. To read another, add its reader to :data:`READERS`."""

    accepts: Callable[[Path], bool]
    read: Callable[[Path, ImportOptions, ImportReport], Sequence[Part]]
    """Raises :class:`InputError` if nothing can be read, and reports any lesser problem."""


READERS = (
    Reader(Path.is_dir, folders.read_folder),
    Reader(tables.is_table, tables.read_tables),
    Reader(transcripts.is_transcript, transcripts.refuse_alone),
    Reader(Path.exists, lambda path, *_: [RdfFile(path)]),  # Protégé saves under any name
)
"""The first that accepts a path reads it."""


class Inputs:
    """Problems go to ``report``."""

    def __init__(self, paths: Iterable[Path], options: ImportOptions, report: ImportReport) -> None:
        self._mapped = options.columns
        self.parts: list[tuple[str, Part]] = []
        self.paths: dict[Path, str] = {}
        """Each file or folder that may have been a source before, with its source now."""
        for path in {path.resolve(): path for path in paths}.values():
            source = source_name(str(path.resolve()) if options.source is None else options.source)
            self.paths[path] = source
            with report.reading(
                path.name if path.is_file() or path.suffix else str(path), whole=True
            ):
                if not path.exists():
                    raise InputError("there is no such file or folder")
                reader = next(reader for reader in READERS if reader.accepts(path))
                self.parts += ((source, part) for part in reader.read(path, options, report))
        self.paths |= {file.path: source for source, file in self.rdf_files()}

    def read_columns(self, more: Mapping[str, tuple[str, ...]], report: ImportReport) -> None:
        """Read these further columns of courses, which have the given other names."""
        check_mapping(self._mapped, kind := COURSES.with_columns(more))
        for index, (source, part) in enumerate(self.parts):
            if isinstance(part, Table) and part.unread:
                self.parts[index] = source, part.unread.read(kind, report)

    def tables(self) -> Iterator[tuple[str, Table]]:
        return ((source, part) for source, part in self.parts if isinstance(part, Table))

    def rdf_files(self) -> Iterator[tuple[str, RdfFile]]:
        return ((source, part) for source, part in self.parts if isinstance(part, RdfFile))
