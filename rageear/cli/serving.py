"""The commands that put a store on the web."""

from pathlib import Path

import click

import rageear
from rageear import settings
from rageear.cli.options import store_option
from rageear.cli.output import say

_SHORT_TOKEN = 16


@click.command()
@store_option
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port",
    type=click.IntRange(0, 65_535),
    default=settings.DEFAULT_PORT,
    show_default=True,
    help="0 takes a free one.",
)
@click.option(
    "--workers",
    type=click.IntRange(1, 32),
    help="Reads of each kind that run at once. By default the cores, up to 8.",
)
@click.option(
    "--demo-roles", is_flag=True, help="On the demo, let this machine's users sign in as any role."
)
def serve(store: Path | None, host: str, port: int, workers: int | None, demo_roles: bool) -> None:
    """Serve the pages, the SPARQL endpoint and the linked data.

    RAGEEAR_TOKEN opens writes and student records; RAGEEAR_ADVISER_TOKEN only reads them.
    """
    from rageear.endpoint import create_app
    from rageear.endpoint.server import serve_wsgi

    app = create_app(store, workers=workers, demo_roles=demo_roles)
    service = app.extensions["rageear"]

    def announce(url: str) -> None:
        service.pool.start()
        say(f"Serving at {url} (SPARQL at {url}sparql). Ctrl-C stops it.")
        if demo_roles:
            say(f"Try each role at {url}sign-in.")
        elif not (settings.text("token") or settings.text("steward_groups")):
            say(f"It is read-only. Set {settings.variable('token')} to allow writes.")
        for name in ("token", "adviser_token"):
            if 0 < len(settings.text(name)) < _SHORT_TOKEN:
                say(f"{settings.variable(name)} is easy to guess. Use `openssl rand -hex 24`.")

    try:
        serve_wsgi(app, host=host, port=port, on_ready=announce)
    finally:
        service.close()


@click.command()
@click.argument("base_iri")
@store_option
def rebase(base_iri: str, store: Path | None) -> None:
    """Move the store's IRIs to its public address, such as https://courses.example.edu/."""
    from rageear.maintenance.rebase import extensions_quoting

    university = rageear.open(store)
    old = university.status().base_iri
    outcome = university.rebase(base_iri)
    snapshot = university.snapshot()
    if outcome.version is None:
        say(f"The base IRI is {old} already.")
        return
    say(f"Moved from {old} to {snapshot.manifest.base_iri} in version {outcome.version}.")
    if snapshot.schema.extensions:
        say("Before you next edit an extension, write it out again with `rageear ontology`.")
    for name in extensions_quoting(snapshot.schema, old):
        say(f"The extension {name} has {old} inside a text, such as a pattern. Check it.")
