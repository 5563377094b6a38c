"""The pages for students, advisers and data stewards."""

from __future__ import annotations

from flask import Blueprint, Flask, Response
from markupsafe import escape


def register(app: Flask) -> None:
    app.register_blueprint(Blueprint("pages", __name__))


def resource(iri: str) -> Response:
    return _page(iri)


def ontology() -> Response:
    return _page("The ontology")


def error(status: int, message: str) -> Response:
    return _page(message, status)


def _page(text: str, status: int = 200) -> Response:
    return Response(f"<!doctype html><title>RAGEAR</title><p>{escape(text)}", status)
