"""Links that open a recording at a given second."""

from functools import lru_cache
from urllib.parse import urlsplit, urlunsplit

_YOUTUBE = (".youtube.com", ".youtube-nocookie.com", ".youtu.be")


@lru_cache(maxsize=4096)
def web_link(address: str | None) -> str | None:
    """``address`` if it is safe to follow: a ``javascript:`` one, for example, is not."""
    try:
        parts = urlsplit(address or "")
    except ValueError:
        return None
    return urlunsplit(parts) if parts.scheme in {"http", "https"} and parts.hostname else None


def video_link(address: str | None, start: float | None) -> str | None:
    if start is None:
        return web_link(address)
    around = _around_the_second(address)
    return f"{around[0]}{int(start)}{around[1]}" if around else None


@lru_cache(maxsize=4096)
def _around_the_second(address: str | None) -> tuple[str, str] | None:
    if not (link := web_link(address)):
        return None
    parts = urlsplit(link)
    host = f".{parts.hostname}"
    if not host.endswith(_YOUTUBE):
        # Vimeo wants a unit; anything else gets a W3C media fragment.
        return urlunsplit(parts._replace(fragment="t=")), "s" * host.endswith(".vimeo.com")
    kept = [
        pair for pair in parts.query.split("&") if pair.partition("=")[0] not in {"", "t", "start"}
    ]
    name, unit = ("start=", "") if parts.path.startswith("/embed/") else ("t=", "s")
    return urlunsplit(parts._replace(query="&".join([*kept, name]), fragment="")), unit


def clock(seconds: float) -> str:
    """For example ``4:05`` or ``1:04:05``."""
    minutes, second = divmod(int(seconds), 60)
    hour, minute = divmod(minutes, 60)
    return f"{hour}:{minute:02}:{second:02}" if hour else f"{minute}:{second:02}"
