"""The pages for students, advisers and data stewards, rendered on the server."""

from flask import Flask

from rageear.endpoint.pages import adviser, browse, console, health, rendering, search
from rageear.endpoint.pages.browse import error, ontology, resource

__all__ = ["error", "ontology", "register", "resource"]


def register(app: Flask) -> None:
    for module in (rendering, search, adviser, browse, console, health):
        app.register_blueprint(module.routes)
