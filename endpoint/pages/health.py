"""The data-health page."""

from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass
from typing import Any, NamedTuple

from flask import Blueprint, Response

from rageear.catalogue.nodes import Link
from rageear.endpoint import context
from rageear.endpoint.access import caller
from rageear.endpoint.pages.rendering import page
from rageear.endpoint.refusal import Refusal
from rageear.messages import joined, message
from rageear.querying import library
from rageear.rdf.vocabulary import Graph, Node
from rageear.snapshot import Snapshot, per_version
from rageear.store.dataset import Dataset
from rageear.store.versions import Manifest, Versions
from rageear.text import natural_order
from rageear.writing.problems import explain

routes = Blueprint("health", __name__)

_LISTED = 100
_PATIENCE_SECONDS = 5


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
    doubtful: Listing


@routes.get("/data-health")
def data_health() -> Response:
    if private := caller().sees_students:
        context.note_reading("query", detail="data health")
    findings, health = _findings(private=private), context.read(_health)
    return page("health.html", private=True, findings=findings, health=health)


def _findings(*, private: bool) -> Listing | str:
    """What validation found, or why that cannot be said."""
    try:
        run = context.read_in_background(_validate, private=private)
        return run.result(_PATIENCE_SECONDS)
    except TimeoutError, CancelledError:
        return message("The data is being validated. Load this page again in a moment.")
    except Refusal as refusal:
        failed = message("The server could not validate the data; `rageear validate` can.")
        return joined(" ", [failed, refusal.message])


class _PublicOnly(Dataset):
    """A steward's shape may quote anything that it can see, so filtering results would not do."""

    def __init__(self, seen: Dataset) -> None:
        super().__init__(seen.store)
        self.has_members_text = seen.has_members_text

    def union(self, *, private: bool) -> list[Graph]:
        return super().union(private=False)


def _validate(snapshot: Snapshot, *, private: bool) -> Listing:
    from rageear.validation import validate

    dataset = snapshot.dataset if private else _PublicOnly(snapshot.dataset)
    results = validate(dataset, snapshot.schema).results
    # To a visitor, a lesson for members seems to lack its words.
    results = [
        r
        for r in results
        if not (isinstance(r.focus, Node) and snapshot.dataset.withholds(r.focus))
    ]
    results.sort(key=lambda result: ("Violation", "Warning", "Info").index(result.severity))
    return Listing.of(results, lambda result: (result.severity, explain(result, [dataset], {})))


@per_version
def _listings(snapshot: Snapshot) -> tuple[Listing, Listing, Listing]:
    silent = snapshot.select(library.text("lessons-without-transcripts"))
    external = snapshot.select(library.text("external-prerequisites"))
    doubtful = snapshot.select(library.text("doubtful-rules"))
    doubtful.sort(key=lambda row: natural_order(row["code"].value))
    return (
        Listing.of(silent, lambda r: (r["code"].value, Link(r["lesson"].value, r["title"].value))),
        Listing.of(external, lambda row: [term.value for term in row]),
        Listing.of(doubtful, lambda row: [term.value for term in row]),
    )


def _health(snapshot: Snapshot) -> Health:
    current = snapshot.manifest
    kept = Versions(snapshot.version.store).history()
    earlier = (version for version in kept if current.oldest <= version.number < current.number)
    return Health([current, *earlier], *_listings(snapshot))
