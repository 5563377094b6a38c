"""Give each ``.po`` file the texts that the source has now, and start one for each new tag.

python -m rageear.endpoint.pages.update_translations [TAG…]
"""

import re
import sys
from collections.abc import Iterator
from io import BytesIO
from itertools import product
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po, write_po

import rageear
from rageear import endpoint
from rageear.endpoint.pages.languages import LANGUAGES, TRANSLATIONS

_KEYWORDS = {
    ("**.py", "python"): {"message": None, "plural": (1, 2)},
    ("**.html", "jinja2"): {"_": None, "ngettext": (1, 2)},
}
_PLACEHOLDERS = re.compile(
    rb'^"(?:Project-Id|Report-|POT?-|Last-|Language-Team|Generated).*\n', re.M
)
"""Headers that Babel fills with made-up names and with dates."""


def texts() -> Iterator[str | tuple[str, ...]]:
    """A text with a plural is a pair."""
    for package, (method, keywords) in product((rageear, endpoint), _KEYWORDS.items()):
        for _, _, text, *_ in extract_from_dir(package.__path__[0], [method], None, keywords):
            yield text


def update(file: Path) -> None:
    template = Catalog()
    for text in texts():
        template.add(text)
    catalogue = Catalog(locale=file.stem, project="RAGEAR", fuzzy=False, header_comment="")
    if file.exists():
        with file.open("rb") as source:
            catalogue = read_po(source)
    catalogue.update(template, no_fuzzy_matching=True, update_creation_date=False)
    write_po(written := BytesIO(), catalogue, width=0, ignore_obsolete=True, sort_output=True)
    file.write_bytes(_PLACEHOLDERS.sub(b"", written.getvalue()))


if __name__ == "__main__":
    for tag in {*LANGUAGES[1:], *sys.argv[1:]}:
        update(TRANSLATIONS / f"{tag}.po")
