"""The body of an answer. It is sent only once it is whole, so none is ever cut short."""

import io
import os
import tempfile
from collections.abc import Callable, Iterable, Sequence
from typing import IO, Any, NamedTuple, cast

from flask import Response, request
from pyoxigraph import Triple
from werkzeug.wsgi import wrap_file

from rageear import settings
from rageear.endpoint.negotiation import RDF
from rageear.endpoint.refusal import Refusal
from rageear.querying.results import RDF_FORMATS
from rageear.rdf.serializing import write_rdf

_SHORT = 2**17
"""A longer answer goes to a file, which passes from a worker to the server without a copy."""


class Body(NamedTuple):
    content: bytes | IO[bytes]
    """A file has no name, is at its start, and is closed by whoever sends it on."""
    media_type: str

    def response(self) -> Response:
        if isinstance(self.content, bytes):
            return Response(self.content, mimetype=self.media_type)
        return Response(
            wrap_file(request.environ, self.content, _SHORT),
            headers={"Content-Length": str(os.fstat(self.content.fileno()).st_size)},
            mimetype=self.media_type,
            direct_passthrough=True,
        )


def written(write: Callable[[IO[bytes]], object], media_type: str) -> Body:
    """What ``write`` puts in the file that it is given, unless that is past the size limit."""
    output = _Output()
    try:
        write(cast(IO[bytes], output))
        output.file.seek(0)
    except BaseException:
        output.file.close()
        raise
    return Body(output.file.read() if output.size <= _SHORT else output.file, media_type)


def rdf_body(triples: Iterable[Triple], media_type: str) -> Body:
    format = RDF_FORMATS[RDF[media_type]]
    return written(lambda file: write_rdf(triples, file, format), media_type)


def after_write(notes: Sequence[str], *, created: bool = False) -> Response:
    """The answer to a write, which is empty unless there is something to tell the steward."""
    text = "".join(f"{note}\n" for note in notes)
    return Response(text, 201 if created else 200 if notes else 204, mimetype="text/plain")


class _Output:
    def __init__(self) -> None:
        self.file: IO[bytes] = io.BytesIO()
        self.size = 0
        self._most = settings.get("max_result_megabytes")

    def write(self, data: Any, /) -> int:
        self.size += len(data)
        if self.size > self._most * 2**20:
            raise Refusal(
                422,
                f"The answer is past the limit of {self._most:,} MB "
                f"({settings.variable('max_result_megabytes')}). Ask for less, as with LIMIT.",
            )
        if self.size > _SHORT and isinstance(self.file, io.BytesIO):
            start, self.file = self.file, tempfile.TemporaryFile(buffering=_SHORT)  # noqa: SIM115
            self.file.write(start.getvalue())
        return self.file.write(data)

    def flush(self) -> None:
        """Oxigraph calls it."""
