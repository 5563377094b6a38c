"""Texts that a page can show in its reader's language. To all other code they are plain English.

Each is a ``str`` that remembers how it was made, also after it has left a worker.
"""

from collections.abc import Iterable, Mapping
from typing import Any, Protocol


class Reader(Protocol):
    language: str

    def gettext(self, text: str) -> str: ...

    def ngettext(self, singular: str, plural: str, count: float) -> str: ...

    def number(self, value: float) -> str: ...

    def language_name(self, tag: str) -> str | None: ...


class Text(str):
    def to(self, reader: Reader) -> str:
        raise NotImplementedError


class _Message(Text):
    forms: tuple[str, ...]
    values: Mapping[str, Any]

    def to(self, reader: Reader) -> str:
        if len(self.forms) == 1:
            template = reader.gettext(self.forms[0])
        else:
            template = reader.ngettext(self.forms[0], self.forms[1], self.values["num"])
        return template % {name: shown(value, reader) for name, value in self.values.items()}


class _Joined(Text):
    separator: str
    parts: list[str]

    def to(self, reader: Reader) -> str:
        return shown(self.separator, reader).join(shown(part, reader) for part in self.parts)


class _Number(Text):
    value: float

    def to(self, reader: Reader) -> str:
        return reader.number(self.value)


class Label(Text):
    """A name that the data has in several languages."""

    versions: Mapping[str, str]

    def to(self, reader: Reader) -> str:
        return self.versions.get(reader.language, self)


class LanguageName(Text):
    tag: str

    def to(self, reader: Reader) -> str:
        return reader.language_name(self.tag) or self


def message(template: str, /, **values: Any) -> str:
    """``template`` has a ``%(name)s`` for each value. The translations list it as it is written."""
    return _made(template, (template,), values)


def plural(one: str, several: str, num: float, /, **values: Any) -> str:
    """:func:`message`, in the form that goes with the value ``num``."""
    return _made(one if num == 1 else several, (one, several), values | {"num": num})


def joined(separator: str, parts: Iterable[str]) -> str:
    listed = list(parts)
    text = _Joined(separator.join(listed))
    text.separator, text.parts = separator, listed
    return text


def number(value: float) -> str:
    text = _Number(amount(value))
    text.value = value
    return text


def label(text: str, versions: Mapping[str, str]) -> str:
    """``versions`` are by the first part of their language's tag."""
    named = Label(text)
    named.versions = versions
    return named


def shown(value: Any, reader: Reader) -> str:
    if isinstance(value, Text):
        return value.to(reader)
    return reader.number(value) if type(value) in (int, float) else str(value)


def amount(value: float) -> str:
    return f"{value:,.2f}".rstrip("0").rstrip(".")


def _made(english: str, forms: tuple[str, ...], values: Mapping[str, Any]) -> str:
    written = {n: amount(v) if type(v) in (int, float) else v for n, v in values.items()}
    text = _Message(english % written)
    text.forms, text.values = forms, values
    return text
