"""The OpenAPI description, with its answers' schemas read from the classes that make them."""

from annotationlib import Format
from dataclasses import is_dataclass
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

from rageear import __version__, settings
from rageear.catalogue.courses import Course
from rageear.endpoint.negotiation import RDF
from rageear.fields import FieldKind, Filter
from rageear.recommending.answer import Answer, json_fields
from rageear.retrieval.search import DEFAULT_METHOD, METHODS
from rageear.snapshot import Snapshot

Json = dict[str, Any]

_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", NoneType: "null"}
_KINDS = {FieldKind.NUMBER: "number", FieldKind.BOOLEAN: "boolean"}
_ERRORS = {
    "400": "A parameter is unknown, malformed or past a limit",
    "401": "The token is wrong, or `student` is given without one",
    "403": "The caller may not see this student",
    "406": "None of the formats in Accept is on offer",
    "413": "The body is past the limit",
    "422": "The answer is past the size limit",
    "503": "The server is busy, or the request was stopped at a limit",
}


def filters_of(snapshot: Snapshot) -> list[Filter]:
    return list(snapshot.schema.fields.filters().values())


def document(server_url: str, filters: list[Filter]) -> Json:
    error = _json({"type": "object", "properties": {"error": {"type": "string"}}})
    answer: Json = _json(_schema(Answer)) | {
        media_type: {} for media_type in RDF if media_type != "application/json"
    }
    recommend = {
        "summary": "The courses that best match a question, with passages as evidence",
        "security": [{}, {"bearer": []}, {"basic": []}],
        "responses": {
            "200": {"description": "The recommendations, best first", "content": answer},
            "304": {"description": "The answer in If-None-Match still holds"},
            **{code: {"description": text, "content": error} for code, text in _ERRORS.items()},
        },
    }
    fields = _parameters(filters)
    form = {"type": "object", "required": ["q"], "properties": fields}
    parameters = [
        {
            "name": name,
            "in": "query",
            "required": name == "q",
            "description": schema["description"],
            "schema": schema,
        }
        for name, schema in fields.items()
    ]
    body = {"required": True, "content": {"application/x-www-form-urlencoded": {"schema": form}}}
    health = {
        "operationId": "health",
        "summary": "Whether a worker can read the store",
        "responses": {
            "200": {"description": "It can", "content": _json({"type": "object"})},
            "401": {"description": "The token is wrong"},
            "503": {"description": "It cannot"},
        },
    }
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "RAGEAR",
            "version": __version__,
            "description": "SPARQL is at /sparql and the Graph Store Protocol at /store.",
        },
        "servers": [{"url": server_url}],
        "paths": {
            "/recommend": {
                "get": {"operationId": "recommend", "parameters": parameters, **recommend},
                "post": {"operationId": "recommendByForm", "requestBody": body, **recommend},
            },
            "/health": {"get": health},
        },
        "components": {
            "securitySchemes": {
                scheme: {"type": "http", "scheme": scheme} for scheme in ("bearer", "basic")
            }
        },
    }


def _parameters(filters: list[Filter]) -> dict[str, Json]:
    def field(kind: str, description: str, **rest: Any) -> Json:
        return {"type": kind, "description": description, **rest}

    def several(description: str, kind: str = "string") -> Json:
        return field("array", description, items={"type": kind})

    def of_filter(filter: Filter) -> Json:
        kind = _KINDS.get(filter.field.kind, "string")
        if filter.bound or kind == "boolean":
            return field(kind, filter.description)
        return several(f"{filter.description} A course needs one of these values.".lstrip(), kind)

    most, longest = settings.get("max_top"), settings.get("max_question_characters")
    return {
        "q": field("string", "What the student wants to learn", minLength=1, maxLength=longest),
        "method": field("string", "How to rank", enum=list(METHODS), default=DEFAULT_METHOD),
        "top": field("integer", "How many courses", minimum=1, maximum=most, default=5),
        "passages": field("integer", "Passages for each", minimum=0, maximum=most, default=3),
        **{filter.name: of_filter(filter) for filter in filters},
        "student": field(
            "string", "Recommend what this student may take. Needs a token or a sign-in"
        ),
        "passed": several("Recommend what someone who has passed these course codes may take"),
        "outside_plan": field("boolean", "Also look outside the student's plan", default=False),
        "format": field("string", "Overrides Accept", enum=["json", *dict.fromkeys(RDF.values())]),
    }


def _json(schema: Json) -> Json:
    return {"application/json": {"schema": schema}}


def _facts() -> dict[str, Any]:
    """The type of each fact of a course, which the parts of an answer pass on."""
    getters = {
        name: value.fget for name, value in vars(Course).items() if isinstance(value, property)
    }
    return get_type_hints(Course) | {n: get_type_hints(get)["return"] for n, get in getters.items()}


def _schema(kind: Any) -> Json:
    if isinstance(kind, type) and is_dataclass(kind):
        hints = _facts() | get_type_hints(kind, format=Format.FORWARDREF)
        properties = {name: _schema(hints[name]) for name in json_fields(kind)}
        return {"type": "object", "required": list(properties), "properties": properties}
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is UnionType:
        return {"anyOf": [_schema(argument) for argument in arguments]}
    if origin is list:
        return {"type": "array", "items": _schema(arguments[0])}
    if origin is dict:
        return {"type": "object", "additionalProperties": _schema(arguments[1])}
    return {"type": _TYPES[kind]}
