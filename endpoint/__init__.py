"""The linked-data endpoint and its pages."""

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from flask import Flask

__all__ = ["create_app"]


def create_app(
    store: str | os.PathLike[str] | None = None,
    *,
    workers: int | None = None,
    demo_roles: bool = False,
) -> Flask:
    """The WSGI app for a store. Serve it from one process with many threads.

    It starts its own worker processes when first asked; they end with the app or its process.
    ``demo_roles`` lets anyone on this machine sign in as any role, and works on the demo alone.
    """
    from rageear.endpoint.app import build

    return build(store, workers, demo_roles=demo_roles)
