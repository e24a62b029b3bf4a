"""Turns the OpenAPI document into what its page shows."""

import json
from collections.abc import Mapping
from typing import Any

from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

Node = Mapping[str, Any]


def operations(document: Node) -> list[Node]:
    return [
        _operation(method, path, operation)
        for path, methods in document["paths"].items()
        for method, operation in methods.items()
    ]


def shapes(document: Node) -> list[Node]:
    return [_shape(name, schema) for name, schema in document["components"]["schemas"].items()]


def _operation(method: str, path: str, operation: Node) -> Node:
    body = operation.get("requestBody")
    return {
        "id": operation["operationId"],
        "method": method.upper(),
        "path": path,
        "summary": operation["summary"],
        "description": _with_code(operation.get("description", "")),
        "needs_token": bool(operation.get("security")),
        "parameters": [
            _field(each["name"], each["schema"], each["required"]) for each in operation["parameters"]
        ],
        "body": body and _shape("Body", _json_schema(body)),
        "replies": [
            {"status": status, "description": _with_code(reply["description"]), **_type(_json_schema(reply))}
            for status, reply in operation["responses"].items()
        ],
    }


def _json_schema(message: Node) -> Any:
    return message["content"]["application/json"]["schema"]


def _shape(name: str, schema: Node) -> Node:
    required = schema.get("required", ())
    return {
        "name": name,
        "fields": [_field(key, value, key in required) for key, value in schema["properties"].items()],
        "examples": [json.dumps(example, indent=2) for example in schema.get("examples", ())],
    }


def _field(name: str, schema: Node, is_required: bool) -> Node:
    notes = [schema.get("description", "")]
    for option in schema.get("anyOf", [schema]):
        if "enum" in option:
            notes.append(f"One of {', '.join(f'`{value}`' for value in option['enum'])}.")
    if "maximum" in schema:
        notes.append(f"From {schema['minimum']:g} to {schema['maximum']:g}.")
    if "maxItems" in schema:
        notes.append(f"Up to {schema['maxItems']} items.")
    if schema.get("default", "") != "":
        notes.append(f"By default `{json.dumps(schema['default'])}`.")
    return {
        "name": name,
        "is_required": is_required,
        "description": _with_code(" ".join(notes)),
        **_type(schema),
    }


def _type(schema: Node) -> Node:
    """Its name in words, and the shape to link to, if any."""
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        return {"type": name, "link": name}
    if "anyOf" in schema:
        return {"type": " or ".join(_type(option)["type"] for option in schema["anyOf"])}
    if schema["type"] == "array":
        item = _type(schema["items"])
        return {**item, "type": f"{item['type']}[]"}
    return {"type": schema["type"]}


def _with_code(text: str) -> SafeString:
    pieces = escape(text).split("`")
    return mark_safe("".join(f"<code>{piece}</code>" if at % 2 else piece for at, piece in enumerate(pieces)))
