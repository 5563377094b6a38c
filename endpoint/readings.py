"""Tell the audit log, from a worker, which students a request has named or reached."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import urljoin

from pyoxigraph import Literal, NamedNode

from rageear.errors import InputError
from rageear.querying.tokens import tokenize
from rageear.querying.values import student_id
from rageear.snapshot import Snapshot
from rageear.store.audit_log import AuditLog
from rageear.store.private_nodes import students_behind


def note_query(snapshot: Snapshot, text: str) -> None:
    """A query that sees the private graphs. Its text is not kept, since it may hold anything."""
    named = students_behind(snapshot.dataset, set(_terms(text, snapshot.manifest.base_iri)))
    AuditLog(snapshot.version.store).record("query", named, "SPARQL")


def note_student(snapshot: Snapshot, student: str, detail: str) -> None:
    """An id that nobody has is not kept, since it may be a forgotten student's."""
    try:
        known = student_id(snapshot.dataset, student)
    except InputError:
        return
    AuditLog(snapshot.version.store).record("read", [known.value], detail)


def note_nodes(snapshot: Snapshot, nodes: Iterable[Any]) -> None:
    """An answer that mentions these."""
    if students := students_behind(snapshot.dataset, nodes):
        AuditLog(snapshot.version.store).record("read", students, "linked data")


def _terms(text: str, base_iri: str) -> Iterator[Literal | NamedNode]:
    for token in tokenize(text):
        with suppress(ValueError):
            if token.kind == "iri":
                yield NamedNode(urljoin(base_iri, token.text[1:-1]))
            elif token.kind == "string":
                yield Literal(token.text.strip("\"'"))
