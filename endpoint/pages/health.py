"""The data-health page."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, NamedTuple

from flask import Blueprint, Response, current_app

from rageear.endpoint import context
from rageear.endpoint.pages import session
from rageear.endpoint.pages.catalogue import Link
from rageear.endpoint.pages.rendering import page
from rageear.endpoint.refusal import Refusal
from rageear.querying import library
from rageear.rdf.vocabulary import Graph
from rageear.snapshot import Snapshot
from rageear.store.dataset import Dataset
from rageear.store.versions import Manifest, Versions
from rageear.writing.problems import explain

routes = Blueprint("health", __name__)

_LISTED = 100
_PATIENCE_SECONDS = 5
_RETRY_SECONDS = 600


class Listing(NamedTuple):
    rows: list[Any]
    total: int

    @classmethod
    def of(cls, rows: Sequence[Any], show: Callable[[Any], Any]) -> Listing:
        return cls([show(row) for row in rows[:_LISTED]], len(rows))


@dataclass(frozen=True)
class Health:
    versions: list[Manifest]
    """Newest first."""
    silent: Listing
    external: Listing


class Validations:
    """Validating everything is slow, so it is done once for each version and audience.

    It runs apart from any request, so a caller who hangs up neither stops nor repeats it, and one
    that failed is not soon tried again.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._thread = ThreadPoolExecutor(1, "rageear-validation")
        self._latest: dict[bool, tuple[str, float, Future[Listing]]] = {}

    def of(self, version: str, start: Callable[[], Listing], *, private: bool) -> Future[Listing]:
        with self._lock:
            if private in self._latest:
                known, started, run = self._latest[private]
                failed = run.done() and run.exception()
                retry = failed and time.monotonic() - started > _RETRY_SECONDS
                if known == version and not retry:
                    return run
                run.cancel()
            run = self._thread.submit(start)
            self._latest[private] = version, time.monotonic(), run
            return run


_validations = Validations()


@routes.get("/data-health")
def data_health() -> Response:
    private = session.signed_in()
    findings, health = _findings(private=private), context.read(_health)
    return page("health.html", private=True, signed_in=private, findings=findings, health=health)


def _findings(*, private: bool) -> Listing | str:
    """What validation found, or why that cannot be said."""
    detached = current_app.test_request_context()

    def start() -> Listing:
        with detached:
            return context.read_open(_validate, private=private)

    try:
        run = _validations.of(context.manifest().id, start, private=private)
        return run.result(_PATIENCE_SECONDS)
    except (TimeoutError, CancelledError):
        return "The data is being validated. Load this page again in a moment."
    except Refusal as refusal:
        return f"The server could not validate the data; `rageear validate` can. {refusal}"


class _PublicOnly(Dataset):
    """A steward's shape may quote anything that it can see, so filtering results would not do."""

    def union(self, *, private: bool) -> list[Graph]:
        return super().union(private=False)


def _validate(snapshot: Snapshot, *, private: bool) -> Listing:
    from rageear.validation import validate

    dataset = snapshot.dataset if private else _PublicOnly(snapshot.dataset.store)
    results = validate(dataset, snapshot.schema).results
    results.sort(key=lambda result: ("Violation", "Warning", "Info").index(result.severity))
    return Listing.of(results, lambda result: (result.severity, explain(result, [dataset], {})))


def _health(snapshot: Snapshot) -> Health:
    def listed(query: str, show: Callable[[Any], Any]) -> Listing:
        return snapshot.remember(
            f"pages.{query}", lambda: Listing.of(snapshot.select(library.text(query)), show)
        )

    current = snapshot.manifest
    kept = Versions(snapshot.version.folder.parents[1]).history()
    return Health(
        versions=[current, *(v for v in kept if current.oldest <= v.number < current.number)],
        silent=listed(
            "lessons-without-transcripts",
            lambda row: (row["code"].value, Link(row["lesson"].value, row["title"].value)),
        ),
        external=listed("external-prerequisites", lambda row: [term.value for term in row]),
    )
