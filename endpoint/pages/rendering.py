"""Turn a template into a page in the reader's language, with the headers that every page needs."""

from collections.abc import Hashable, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from flask import Response, request
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from rageear import messages, settings, text
from rageear.endpoint.access import caller, can_sign_in
from rageear.endpoint.pages import addresses, assets, languages, wording
from rageear.endpoint.pages.languages import Language
from rageear.endpoint.pages.strip import strip
from rageear.endpoint.pages.theme import frame_ancestors
from rageear.links import clock
from rageear.messages import Label, Text

_POLICY = {
    "default-src": "'none'",
    "style-src": "'self'",
    "script-src": "'self'",
    "img-src": "'self'",
    "font-src": "'self'",
    "base-uri": "'none'",
}


def page(
    template: str,
    /,
    status: int = 200,
    *,
    private: bool = False,
    policy: Mapping[str, str] | None = None,
    **values: Any,
) -> Response:
    """``private`` keeps it out of caches, as signing in does. ``policy`` widens the CSP."""
    language = languages.current()
    frame = {"status": status, "path": request.path, "caller": caller(), "theme": assets.theme()}
    html = _templates(language).get_template(template).render(values, **frame)
    sign_out = urlsplit(settings.text("sign_out_url"))  # the form's answer leads there
    directives = {
        **_POLICY,
        "form-action": "'self'" + f" {sign_out.scheme}://{sign_out.netloc}" * bool(sign_out.netloc),
        "frame-ancestors": frame_ancestors(),
        **(policy or {}),
    }
    headers = {
        "Content-Security-Policy": "; ".join(f"{k} {v}" for k, v in directives.items()),
        "Content-Language": language.language,
        "Vary": "Accept-Language",
        # An address can hold a question or a student's id, which no video host should learn.
        "Referrer-Policy": "same-origin",
        "Cache-Control": "private, no-store" if private else "no-cache",
    }
    response = Response(html.encode(errors="replace"), status, headers, mimetype="text/html")
    languages.remember(response)
    return response


def fragment(template: str, /, **values: Hashable) -> Markup:
    """A part of a page that depends on ``values`` alone, and is the same for most requests."""
    return _fragment(template, languages.current(), **values)


@lru_cache(maxsize=64)
def _fragment(template: str, language: Language, /, **values: Hashable) -> Markup:
    return Markup(_templates(language).get_template(template).render(values))


@cache
def _templates(language: Language) -> Environment:
    """One for each language, so that no text has to ask which it is."""

    def local(value: Any) -> Any:
        return value.to(language) if isinstance(value, Text) else value

    def filled(template: str, values: Mapping[str, Any]) -> Markup:
        """A translation is markup, and its values are text."""
        shown = (
            v if isinstance(v, Markup) else messages.shown(v, language) for v in values.values()
        )
        return Markup(template) % dict(zip(values, shown, strict=True))

    def gettext(template: str, /, **values: Any) -> Markup:
        return filled(language.gettext(template), values)

    def ngettext(one: str, several: str, num: float, /, **values: Any) -> Markup:
        return filled(language.ngettext(one, several, num), values | {"num": num})

    def language_of(value: Any, otherwise: str | None) -> str | None:
        is_translated = isinstance(value, Label) and language.language in value.versions
        return language.language if is_translated else otherwise

    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        finalize=local,
    )
    templates.globals.update(
        _=gettext,
        ngettext=ngettext,
        reader=language,
        languages=list(map(languages.language, languages.LANGUAGES)),
        root=addresses.root,
        href=addresses.href,
        here=addresses.here,
        asset=assets.address,
        can_sign_in=can_sign_in,
        strip=strip,
    )
    templates.filters.update(
        amount=language.number,
        clock=clock,
        language_name=text.language_name,
        language_of=language_of,
        local=local,
        ordinal=wording.ordinal,
        sentence=lambda value: wording.sentence(local(value)),
    )
    templates.tests["translatable"] = lambda value: isinstance(value, Text)
    return templates
