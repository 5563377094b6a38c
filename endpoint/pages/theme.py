"""The university's own name, logo, colours and links, from the folder ``RAGEEAR_THEME``."""

import re
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rageear import settings, suggestions
from rageear.endpoint.pages.languages import LANGUAGES
from rageear.errors import InputError
from rageear.links import web_link
from rageear.messages import label, message

FILE_KINDS = ".css", ".svg", ".png", ".jpg", ".jpeg", ".webp", ".ico", ".woff2"
"""Only these are served from the folder."""

_KEYS = "name", "logo", "icon", "colours", "links"
_COLOURS = "accent", "paper", "card", "ink", "mark"
_HEX = re.compile(r"#(?:[0-9a-f]{3}){1,2}", re.IGNORECASE)
_SITE = re.compile(r"https?://(?:\*\.)?[a-z0-9.-]+(?::\d+)?", re.IGNORECASE)
# Links and buttons keep the accent's hue, at a lightness that can be read.
_LIGHT = """--accent: oklch(from {0} min(l, .48) c h); --accent-soft: oklch(from {0} .79 .05 h);
    --tint: oklch(from {0} .955 .014 h);"""
_DARK = """--accent: oklch(from {0} .8 min(c, .1) h); --on-accent: oklch(from {0} .22 .03 h);
    --accent-soft: oklch(from {0} .48 .05 h); --tint: oklch(from {0} .3 .025 h);"""


@dataclass(frozen=True)
class Theme:
    folder: Path | None = None
    name: str = field(default_factory=lambda: message("Course finder"))
    logo: str | None = None
    icon: str | None = None
    colours: str = ""
    """As CSS."""
    links: tuple[tuple[str, str], ...] = ()
    has_styles: bool = False
    """Whether the folder has a ``theme.css``."""

    @classmethod
    def load(cls) -> Theme:
        if not settings.text("theme"):
            return cls()
        folder = Path(settings.text("theme")).expanduser().resolve()
        try:
            given = tomllib.loads((folder / "theme.toml").read_text("utf-8-sig"))
            _check_keys(given, _KEYS)
            if not isinstance(given.get("links", []), list):
                raise InputError("each link needs the heading [[links]], with double brackets.")
            return cls(
                folder,
                name=_text(given["name"]) if "name" in given else cls().name,
                logo=_file(folder, given.get("logo")),
                icon=_file(folder, given.get("icon")),
                colours=_css(given.get("colours", {})),
                links=tuple(map(_link, given.get("links", ()))),
                has_styles=(folder / "theme.css").is_file(),
            )
        except (OSError, ValueError, InputError) as error:
            cause = getattr(error, "strerror", error)
            raise InputError(f"{folder / 'theme.toml'} cannot be used: {cause}") from None


def frame_ancestors() -> str:
    """As a Content-Security-Policy lists them."""
    sites = [
        site.rstrip("/") for site in settings.text("frame_ancestors").replace(",", " ").split()
    ]
    for site in sites:
        if not _SITE.fullmatch(site):
            raise InputError(
                f'{settings.variable("frame_ancestors")} has "{site}", but takes sites such as '
                "https://moodle.example.edu."
            )
    return " ".join(sites) or "'none'"


def _check_keys(table: Any, known: tuple[str, ...]) -> None:
    if not isinstance(table, dict):
        raise InputError(f"a table of {', '.join(known)} is needed in place of {table!r}.")
    for key in table.keys() - set(known):
        raise InputError(f'there is no key "{key}".{suggestions.near(key, known)}')


def _text(value: Any) -> str:
    """One text, or a table of them by language."""
    versions = value if isinstance(value, dict) else {"": value}
    if not versions or not all(isinstance(text, str) and text for text in versions.values()):
        raise InputError(f"{value!r} is not a text in quotation marks.")
    for tag in versions.keys() - {"", *LANGUAGES}:
        raise InputError(f'"{tag}" is none of the pages\' languages: {", ".join(LANGUAGES)}.')
    return label(versions.get("en") or next(iter(versions.values())), versions)


def _file(folder: Path, name: Any) -> str | None:
    if name is None:
        return None
    if name not in [f.name for f in folder.iterdir() if f.suffix.lower() in FILE_KINDS]:
        raise InputError(f'the folder has no image "{name}".')
    return str(name)


def _css(colours: Any) -> str:
    _check_keys(colours, _COLOURS)
    for name, colour in colours.items():
        if not _HEX.fullmatch(str(colour)):
            raise InputError(f'{name} must be a colour such as "#7a1f2b", not "{colour}".')
    light = "".join(f"--{name}: {colour}; " for name, colour in colours.items() if name != "accent")
    dark = _DARK.format(accent) if (accent := colours.get("accent")) else ""
    light += _LIGHT.format(accent) if accent else ""
    when = "screen and (prefers-color-scheme: dark)"
    css = f"@media not {when} {{ :root {{ {light} }} }}\n@media {when} {{ :root {{ {dark} }} }}\n"
    return css if colours else ""


def _link(link: Any) -> tuple[str, str]:
    _check_keys(link, ("text", "url"))
    url = str(link.get("url", ""))
    if not (web_link(url) or url.startswith("mailto:")):
        raise InputError(f'a link needs a url that begins with https:// or mailto:, not "{url}".')
    if not link.get("text"):
        raise InputError(f"the link to {url} needs a text.")
    return _text(link["text"]), url
