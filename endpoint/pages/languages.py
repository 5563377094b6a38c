"""The reader's language: choosing it, and its words and numbers."""

import gettext
from contextlib import suppress
from functools import cache
from io import BytesIO
from pathlib import Path

from babel import Locale, UnknownLocaleError
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from babel.numbers import format_decimal
from flask import Flask, Response, request
from flask_babel import Babel, get_locale

from rageear.endpoint.identity.session import cookie_attributes
from rageear.messages import amount

ENGLISH = "en"
TRANSLATIONS = Path(__file__).parent / "translations"
LANGUAGES = [ENGLISH, *sorted(file.stem for file in TRANSLATIONS.glob("*.po"))]

_COOKIE = "rageear_language"
_YEAR = 365 * 24 * 3600


def register(app: Flask) -> None:
    Babel(app, locale_selector=_chosen, configure_jinja=False)


def current() -> Language:
    return language(str(get_locale()))


def asked_for() -> str | None:
    """By ``?lang=``."""
    tag = request.args.get("lang", "").partition("-")[0].lower()
    return tag if tag in LANGUAGES else None


def remember(response: Response) -> None:
    if tag := asked_for():
        attributes = cookie_attributes()
        if _cookie() != _COOKIE:
            attributes |= {"samesite": "None", "partitioned": True}
        response.set_cookie(_cookie(), tag, max_age=_YEAR, **attributes)


def _cookie() -> str:
    """Inside another site's frame, a browser keeps only a cookie that is made for frames."""
    return _COOKIE + "_in_frame" * (request.headers.get("Sec-Fetch-Dest") == "iframe")


def _chosen() -> str:
    accepted = (
        tag.partition("-")[0].lower() for tag, quality in request.accept_languages if quality
    )
    wishes = asked_for(), *map(request.cookies.get, (_cookie(), _COOKIE)), *accepted
    return next((tag for tag in wishes if tag in LANGUAGES), ENGLISH)


@cache
def language(tag: str) -> Language:
    return Language(tag)


class Language:
    """A :class:`rageear.messages.Reader`. Its ``.po`` file is compiled here, so none is built."""

    def __init__(self, tag: str) -> None:
        self.language = tag
        self._locale = Locale.parse(tag)
        self.name = (self._locale.display_name or tag).capitalize()
        self._words = gettext.NullTranslations()
        if tag != ENGLISH:
            with (TRANSLATIONS / f"{tag}.po").open("rb") as source:
                write_mo(compiled := BytesIO(), read_po(source))
            self._words = gettext.GNUTranslations(BytesIO(compiled.getvalue()))

    def gettext(self, text: str) -> str:
        return self._words.gettext(text)

    def ngettext(self, singular: str, plural: str, count: float) -> str:
        """A fraction takes the form of 2."""
        return self._words.ngettext(singular, plural, 2 if count % 1 else int(count))

    def number(self, value: float, pattern: str = "#,##0.##") -> str:
        if pattern == "#,##0.##" and (self.language == ENGLISH or value in range(1000)):
            return amount(value)
        return format_decimal(value, pattern, self._locale)

    def language_name(self, tag: str) -> str | None:
        with suppress(ValueError, UnknownLocaleError):
            if self.language != ENGLISH:
                return Locale.parse(tag, sep="-").get_display_name(self._locale)
        return None
