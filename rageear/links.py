"""Links that open a recording at a given second."""

from __future__ import annotations

from urllib.parse import urlsplit, urlunsplit

_YOUTUBE = (".youtube.com", ".youtube-nocookie.com", ".youtu.be")


def web_link(address: str | None) -> str | None:
    """``address`` if it is safe to follow: a ``javascript:`` one, for example, is not."""
    try:
        parts = urlsplit(address or "")
    except ValueError:
        return None
    return urlunsplit(parts) if parts.scheme in {"http", "https"} and parts.hostname else None


def video_link(address: str | None, start: float | None) -> str | None:
    link = web_link(address)
    if link is None or start is None:
        return link
    parts, second = urlsplit(link), int(start)
    host = f".{parts.hostname}"
    if host.endswith(_YOUTUBE):
        kept = [
            pair
            for pair in parts.query.split("&")
            if pair.partition("=")[0] not in {"", "t", "start"}
        ]
        time = f"start={second}" if parts.path.startswith("/embed/") else f"t={second}s"
        return urlunsplit(parts._replace(query="&".join([*kept, time]), fragment=""))
    # Vimeo wants a unit; anything else gets a W3C media fragment.
    return urlunsplit(parts._replace(fragment=f"t={second}{'s' * host.endswith('.vimeo.com')}"))


def clock(seconds: float) -> str:
    """For example ``4:05`` or ``1:04:05``."""
    minutes, second = divmod(int(seconds), 60)
    hour, minute = divmod(minutes, 60)
    return f"{hour}:{minute:02}:{second:02}" if hour else f"{minute}:{second:02}"
