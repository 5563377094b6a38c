"""Read the files of an import, within the size limits."""

import unicodedata
from pathlib import Path

from rageear import settings
from rageear.errors import InputError
from rageear.text import natural_order, well_formed

_HIDDEN = (".", "~$", "__MACOSX", "__pycache__")


def read_bytes(path: Path, limit: str = "max_file_megabytes") -> bytes:
    try:
        if not path.is_file():
            raise InputError(f"there is no file {shown(path)}")
        settings.check(limit, path.stat().st_size / 2**20, f"The size in MB of {path.name}")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{shown(path)} cannot be read: {error.strerror}") from None


def decode(data: bytes, encoding: str) -> str:
    try:
        text = data.decode(encoding)
    except LookupError:
        raise InputError(f'"{encoding}" is not a text encoding') from None
    except UnicodeError:
        raise _not_text(encoding) from None
    if "\0" in text:  # no text has one, yet UTF-16 often passes for UTF-8 that is full of them
        raise _not_text(encoding)
    return text.removeprefix("\ufeff")


def _not_text(encoding: str) -> InputError:
    return InputError(
        f"this is not {encoding.upper()} text. Text is read as UTF-8 unless --encoding says "
        "otherwise: save the file as UTF-8, or pass, for example, --encoding cp1252 or utf-16"
    )


def visible(folder: Path) -> list[Path]:
    """A folder's entries in natural order, without hidden ones and Office's lock files."""
    try:
        entries = [path for path in folder.iterdir() if not path.name.startswith(_HIDDEN)]
    except OSError as error:
        raise InputError(f"{shown(folder)} cannot be read: {error.strerror}") from None
    return sorted(entries, key=lambda path: (natural_order(path.stem), path.name))


def shown(name: str | Path) -> str:
    """A file's name as text, which on disk need be neither valid Unicode nor composed."""
    text = unicodedata.normalize("NFC", well_formed(str(name)))
    return " ".join(text.split()) or "?"
