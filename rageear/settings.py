"""Every setting and limit, with its default. ``RAGEEAR_<NAME>`` in the environment sets one."""

import os
from pathlib import Path
from typing import NamedTuple

from rageear.errors import InputError, LimitError
from rageear.messages import message

DEFAULT_PORT = 8000
DEFAULT_BASE_IRI = f"http://localhost:{DEFAULT_PORT}/"


class Setting(NamedTuple):
    default: int
    help: str


NUMBERS = {
    "threads": Setting(0, "Threads that work on one question; 0 takes the cores, up to four"),
    "keep_versions": Setting(10, "Versions of the store that are kept for rollback"),
    "audit_days": Setting(365, "Days for which the audit log is kept; 0 switches it off"),
    "sign_in_hours": Setting(8, "How long a sign-in lasts"),
    "max_question_characters": Setting(4_000, "Length of a question"),
    "max_searches": Setting(16, "Searches in one query"),
    "max_chunks": Setting(10_000, "Chunks that one search retrieves"),
    "max_top": Setting(100, "Courses in one recommendation, and passages for each"),
    "max_sparql_characters": Setting(64_000_000, "Length of a query or update"),
    "max_nesting": Setting(100, "Depth of brackets in a query, an update or an RDF file"),
    "max_sparql_tokens": Setting(5_000, "Words and signs in a query, not counting its data"),
    "max_sparql_rereads": Setting(1_000_000, "Words and signs that nesting makes Oxigraph reread"),
    "max_chain_triples": Setting(100_000, "Triples that follow from a transitive property's links"),
    "max_file_megabytes": Setting(64, "Size of a table or a transcript"),
    "max_rdf_megabytes": Setting(4_096, "Size of an RDF file"),
    "workers": Setting(0, "Reads of each kind that the server runs at once; 0 takes the cores"),
    "max_seconds": Setting(30, "Time that a read may run on the server, and may wait to start"),
    "max_write_seconds": Setting(600, "The same for a write"),
    "max_memory_megabytes": Setting(1_024, "Memory that a read may take on the server"),
    "max_write_memory_megabytes": Setting(8_192, "The same for a write"),
    "max_slow_reads": Setting(8, "Long reads that go on at low priority while others wait"),
    "max_body_kilobytes": Setting(1_024, "Size of a request's body"),
    "max_write_megabytes": Setting(64, "The same with the token that opens writes"),
    "max_result_megabytes": Setting(128, "Size of an answer over HTTP"),
}

TEXTS = {
    "store": "The store's folder; by default `./rageear-store`",
    "cache": "Where exported models and sign-ins are kept; by default the user's cache folder",
    "allowed_hosts": "Hosts that `SERVICE` and `LOAD` may reach, as in `a.example,b.example:81`",
    "token": "Opens writes and student records over HTTP",
    "adviser_token": "Opens student records over HTTP, for reading",
    "trusted_proxies": "Addresses whose headers count; by default loopback",
    "oidc_issuer": "The address of the OpenID Connect provider",
    "oidc_client_id": "This site's name at the provider",
    "oidc_client_secret": "Its secret",
    "oidc_scopes": "The scopes to ask for; by default `openid profile`",
    "student_claim": "The claim with a student's id; by default `student_id`",
    "groups_claim": "The claim with a user's groups; by default `groups`",
    "user_header": "The header in which a trusted proxy names the user",
    "student_header": "The one with a student's id",
    "groups_header": "The one with the user's groups",
    "sign_out_url": "Where the proxy signs a user out",
    "student_pattern": "A regular expression whose group is the id within that claim or header",
    "member_groups": "The groups of members; by default, all who sign in are members",
    "student_groups": "The groups of students; by default, any member with a student's id is one",
    "adviser_groups": "The groups of advisers",
    "steward_groups": "The groups of stewards",
    "theme": "A folder with the site's name, logo, colours and links",
    "frame_ancestors": "The sites that may show the pages in a frame",
    "judge_key": "The API key that `rageear judge` sends to its endpoint",
}


def variable(name: str) -> str:
    return f"RAGEEAR_{name.upper()}"


def get(name: str) -> int:
    """The value in force for one of :data:`NUMBERS`."""
    value = os.environ.get(variable(name), "").strip()
    if not value:
        return NUMBERS[name].default
    if not value.isdecimal():
        raise InputError(f'{variable(name)} is "{value}", but must be a whole number.')
    return int(value)


def text(name: str) -> str:
    """The value of one of :data:`TEXTS`, or an empty string."""
    assert name in TEXTS, name
    return os.environ.get(variable(name), "").strip()


def check(name: str, amount: float, subject: str) -> None:
    """Raise :class:`LimitError` if ``amount`` is past the limit called ``name``."""
    if amount > get(name):
        raise LimitError(
            message(
                "%(subject)s is %(amount)s, past the limit of %(limit)s (%(setting)s).",
                subject=subject,
                amount=round(amount),
                limit=get(name),
                setting=variable(name),
            )
        )


def store_folder(given: str | os.PathLike[str] | None = None) -> Path:
    return Path(given or text("store") or "rageear-store").expanduser()


def cache_folder() -> Path:
    import platformdirs

    return Path(text("cache") or platformdirs.user_cache_dir("rageear"))


def cores() -> int:
    """The cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def threads() -> int:
    """The threads that work on one question."""
    return get("threads") or min(4, cores())
