"""Ask a model behind an OpenAI-compatible endpoint."""

import json
import time
import urllib.request
from dataclasses import dataclass, field
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.parse import urlsplit

from rageear.errors import InputError, ModelError

Messages = list[dict[str, str]]

_MAY_PASS = {408, 409, 429, 500, 502, 503, 504}
_LONGEST_WAIT = 60
_LONGEST_REPLY = 1_000_000


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """A redirect would take the key to a host that the user did not name."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


@dataclass(frozen=True)
class Chat:
    """``endpoint`` is the base URL, such as ``http://localhost:8080/v1``."""

    endpoint: str
    model: str
    key: str = field(default="", repr=False)
    retries: int = 3
    timeout: float = 120

    def __post_init__(self) -> None:
        try:
            parts = urlsplit(self.endpoint)
            usable = parts.scheme in {"http", "https"} and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable or parts.username or not _plain(self.endpoint):
            raise InputError(
                "The endpoint must be an http or https URL without a password, "
                "such as http://localhost:8080/v1."
            )
        if not _plain(self.key):
            raise InputError("The endpoint's key may hold only ASCII letters, digits and signs.")

    def reply(self, messages: Messages) -> str:
        """Raises :class:`ModelError` at a refusal, or once the retries are spent."""
        for attempt in range(self.retries + 1):
            wait = 2.0**attempt / 2
            try:
                return self._post(messages)
            except HTTPError as error:
                with error:
                    cause = f"HTTP {error.code} {error.read(300).decode(errors='replace')}"
                if error.code not in _MAY_PASS:
                    break
                asked = error.headers.get("Retry-After", "")
                wait = float(asked) if asked.isdecimal() else wait
            except (OSError, HTTPException) as error:
                cause = str(error)
            if attempt < self.retries:
                time.sleep(min(wait, _LONGEST_WAIT))
        cause = cause.replace(self.key, "[key]") if self.key else cause
        raise ModelError(f"{self.endpoint} gave no answer: {cause.strip()}")

    def _post(self, messages: Messages) -> str:
        parts = urlsplit(self.endpoint)
        path = parts.path.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
        body = {"model": self.model, "messages": messages, "temperature": 0}
        headers = {"Content-Type": "application/json"}
        if self.key:
            headers["Authorization"] = f"Bearer {self.key}"
        url = parts._replace(path=path).geturl()
        request = urllib.request.Request(url, json.dumps(body).encode(), headers)
        with urllib.request.build_opener(_NoRedirects).open(request, None, self.timeout) as answer:
            received = answer.read(_LONGEST_REPLY)
        try:
            choice = json.loads(received)["choices"][0]
            content, cut_off = choice["message"]["content"], choice.get("finish_reason") == "length"
        except ValueError, LookupError, TypeError, RecursionError:
            raise ModelError(f"{self.endpoint} did not answer with a chat completion.") from None
        return content if isinstance(content, str) and not cut_off else ""


def _plain(text: str) -> bool:
    return all("!" <= character <= "~" for character in text)
