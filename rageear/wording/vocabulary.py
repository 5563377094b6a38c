"""The words of each language, from ``words/``, and those that a steward has added."""

import tomllib
from collections import Counter
from collections.abc import Mapping
from functools import cache
from importlib import resources
from typing import Any

from rageear.wording.phrases import Atoms, Phrases, key

_ENGLISH = "en"
_BORROWED = {"and", "or", "concurrent", "recommended", "credits", "consent"}


@cache
def _files() -> dict[str, dict[str, Any]]:
    files = sorted((resources.files(__package__) / "words").iterdir(), key=lambda file: file.name)
    return {f.name.removesuffix(".toml"): tomllib.loads(f.read_text("utf-8")) for f in files}


@cache
def _table(language: str, name: str) -> dict[str, str]:
    """What each phrase means, by its key."""
    listed = _files()[language].get(name, {})
    return {key(phrase): meaning for meaning, own in listed.items() for phrase in own.split(",")}


@cache
def in_any_language(name: str) -> dict[str, str]:
    """The table ``statuses`` or ``terms``. English has the last word."""
    tables = (_table(language, name) for language in [*_files(), _ENGLISH])
    return {phrase: meaning for table in tables for phrase, meaning in table.items()}


@cache
def usual_scales() -> list[list[str]]:
    """The passing grades of each, from the worst to the best."""
    return [scale.split(" < ") for file in _files().values() for scale in file.get("scales", ())]


def says_nothing(text: str) -> bool:
    """Such as "none", "n/a" and "-"."""
    words = key(text.rstrip(". "))
    return not words or any(_table(one, "rules").get(words) == "none" for one in _files())


def statuses() -> list[str]:
    return list(_files()[_ENGLISH]["statuses"])


class Vocabulary:
    """``synonyms`` gives a steward's phrases, each with an English word that means the same."""

    def __init__(self, synonyms: Mapping[str, str] | None = None) -> None:
        self._synonyms = {key(phrase): key(word) for phrase, word in (synonyms or {}).items()}
        self._roles: dict[tuple[str, bool], Phrases[str]] = {}
        self._statuses = self._with_own(in_any_language("statuses") | {s: s for s in statuses()})

    def knows(self, word: str) -> bool:
        """Whether a steward's phrase can be a synonym of this."""
        role = _table(_ENGLISH, "rules").get(key(word), "none")
        return role != "none" or key(word) in statuses()

    def status(self, text: str) -> str | None:
        return self._statuses.get(key(text))

    def roles(self, atoms: Atoms) -> Phrases[str]:
        """Those of English, and of the other language that the text has most of."""
        shares = Counter[str]()
        for place in range(len(atoms)):
            _, phrase = longest_word(_every_phrase(), atoms, place)
            if phrase and not atoms.is_before_a_number(place):
                shares.update(dict.fromkeys(_languages_of(phrase), len(phrase)))
        other = max(
            shares.keys() - {_ENGLISH}, key=lambda one: (shares[one], one), default=_ENGLISH
        )
        choice = other, shares[other] > shares[_ENGLISH]
        if choice not in self._roles:
            english, own = _table(_ENGLISH, "rules"), _table(other, "rules")
            # In English text, the "non" of "non-majors" is not Italian.
            borrowed = {phrase: role for phrase, role in own.items() if role in _BORROWED}
            merged = english | own if choice[1] else borrowed | english
            self._roles[choice] = Phrases(self._with_own(merged))
        return self._roles[choice]

    def _with_own(self, table: dict[str, str]) -> dict[str, str]:
        return table | {own: table[word] for own, word in self._synonyms.items() if word in table}


def longest_word(phrases: Phrases[str], atoms: Atoms, first: int) -> tuple[int, str]:
    """Where it stops, and its value or "". The start of "o DER 101" is not the German "oder"."""
    found = first + 1, ""
    for stop, value in phrases.all(atoms, first):
        if stop == first + 1 or atoms[first].isupper() or not atoms.is_before_a_number(stop - 1):
            found = stop, value
    return found


@cache
def _every_phrase() -> Phrases[str]:
    return Phrases({phrase: phrase for one in _files() for phrase in _table(one, "rules")})


@cache
def _languages_of(phrase: str) -> list[str]:
    """One that English has too is no sign of another language."""
    having = [language for language in _files() if phrase in _table(language, "rules")]
    return [_ENGLISH] if _ENGLISH in having else having
