"""Split CSV or TSV into rows, without letting a stray quotation mark swallow any."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from rageear.errors import InputError

DELIMITERS = ",;\t|"

_ADVICE = 'Put a cell that holds one in quotation marks, and double its own: "a 5"" disk"'


@dataclass(frozen=True)
class Separated:
    """The rows of a text, supposing that ``delimiter`` separates their cells."""

    text: str
    delimiter: str

    def __iter__(self) -> Iterator[list[str]]:
        """Raises :class:`InputError` at the first row whose quotation marks do not pair up."""
        stream = io.StringIO(self.text, newline="")
        reader = csv.reader(stream, delimiter=self.delimiter, skipinitialspace=True)
        # The module's strict mode would refuse a mere space after a closing mark, too.
        sign = re.escape(self.delimiter)
        quoted = rf'"(?:[^"]++|"")*+"[ \xa0]*+(?![^{sign}\r\n])'
        opens_with_quotation = rf'"[^"{sign}\r\n]*+"(?!")[^{sign}]*+'
        cell = rf' *+(?:{quoted}|{opens_with_quotation}|(?!")[^{sign}]*+)'
        sound = re.compile(rf"{cell}(?:{sign}{cell})*+[\r\n]*")
        for number in count(1):
            start = stream.tell()
            try:
                row = next(reader)
            except StopIteration:
                return
            except csv.Error as error:
                raise InputError(f"row {number} cannot be read: {error}. {_ADVICE}") from None
            written = self.text[start : stream.tell()]
            if '"' in written and not sound.fullmatch(written):
                raise InputError(f"row {number} has a quotation mark that is not closed. {_ADVICE}")
            yield row

    def holds_rows(self, row: Sequence[object]) -> bool:
        """Whether each line of a row that spans several would make a whole row by itself."""
        lines = self.delimiter.join(map(str, row)).splitlines()
        return len(lines) > 1 and all(line.count(self.delimiter) == len(row) - 1 for line in lines)
