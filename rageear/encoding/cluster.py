"""Embed passages on the workers of a Dask cluster, each of which runs the ordinary encoder."""

import logging
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from rageear.errors import InputError, ModelError

if TYPE_CHECKING:
    from rageear.encoding.encoder import Encoder
    from rageear.encoding.onnx_model import Vectors

log = logging.getLogger(__name__)

_BATCH = 64
_BATCHES_AHEAD = 512
"""Enough for a large cluster, yet the scheduler never holds a whole corpus."""
_CONNECT_SECONDS = 10
_PATIENCE_SECONDS = 120
"""How long a cluster may be without workers."""


@contextmanager
def connect(address: str) -> Iterator[Cluster]:
    try:
        import distributed
    except ImportError:
        raise InputError('--cluster needs Dask: pip install "dask[distributed]"') from None
    dask: Any = distributed
    try:
        client = dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(f'No Dask scheduler answers at "{address}": {error}') from error
    try:
        yield Cluster(client)
    finally:
        client.close()


class Cluster:
    def __init__(self, client: Any) -> None:
        self._client = client
        self._gpu_failures = {""}

    def passages(self, encoder: Encoder, texts: Sequence[str]) -> Iterator[Vectors]:
        """The vector of each text, in order, from the workers' copies of ``encoder``.

        A task carries its texts, so the scheduler can give a lost worker's tasks to another.
        """
        running: deque[Any] = deque()
        model = encoder.model, encoder.card.revision, encoder.card.fingerprint
        try:
            for start in range(0, len(texts), _BATCH):
                # Bound, since Dask would take a text that equals a task's key for that task.
                task = partial(_embed, *model, texts[start : start + _BATCH], len(texts))
                running.append(self._client.submit(task, pure=False, retries=2))
                if len(running) > _BATCHES_AHEAD:
                    yield from self._result(running.popleft())
            while running:
                yield from self._result(running.popleft())
        except Exception as error:  # Dask raises whatever the worker did, and its own kinds
            raise ModelError(
                f"The cluster could not embed: {str(error) or type(error).__name__}\n"
                "Nothing was changed. The finished vectors are kept for the next attempt."
            ) from error

    def _result(self, future: Any) -> list[Vectors]:
        staffed, announced = time.monotonic(), False
        while True:
            with suppress(TimeoutError):
                vectors, gpu_failure = future.result(timeout=2)
                if gpu_failure not in self._gpu_failures:  # nobody watches the worker's own log
                    self._gpu_failures.add(gpu_failure)
                    log.warning("A worker cannot use its GPU, so it uses its CPU: %s", gpu_failure)
                return list(vectors)
            if self._client.nthreads():
                staffed, announced = time.monotonic(), False
            elif time.monotonic() > staffed + _PATIENCE_SECONDS:
                raise ModelError(f"it has had no workers for {_PATIENCE_SECONDS} seconds.")
            elif not announced:
                log.info("Waiting for a worker to join the cluster…")
                announced = True


def _embed(
    model: str, revision: str | None, fingerprint: list[float], texts: Sequence[str], job_size: int
) -> tuple[list[Vectors], str]:
    """Runs on a worker, and refuses if its copy of the model is not the store's."""
    from rageear.encoding.encoder import encoder_of

    encoder = encoder_of(model, revision, fingerprint)
    return list(encoder.passages(texts, job_size=job_size)), encoder.gpu_failure
