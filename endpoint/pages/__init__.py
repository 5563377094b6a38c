"""The pages for students, advisers and data stewards, rendered on the server."""

from flask import Flask

from rageear.endpoint.pages import (
    adviser,
    assets,
    browse,
    console,
    health,
    languages,
    search,
    signing_in,
)
from rageear.endpoint.pages.browse import error, ontology, resource
from rageear.endpoint.pages.theme import Theme, frame_ancestors

__all__ = ["error", "ontology", "register", "resource"]


def register(app: Flask) -> None:
    frame_ancestors()  # a mistyped site stops the start
    app.extensions["rageear.theme"] = Theme.load()
    languages.register(app)
    for module in (assets, search, signing_in, adviser, browse, console, health):
        app.register_blueprint(module.routes)
