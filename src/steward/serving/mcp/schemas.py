"""Input schemas in the plain form that every client and model accepts."""

from typing import Any

from pydantic import BaseModel

Schema = dict[str, Any]

_NULL = {"type": "null"}


def input_schema(model: type[BaseModel]) -> Schema:
    schema = model.model_json_schema()
    schema = _plain(schema, schema.pop("$defs", {}))
    schema.pop("description", None)
    return schema


def _plain(schema: Schema, definitions: dict[str, Schema]) -> Schema:
    """With references inlined, "or null" dropped, and nothing that only costs tokens."""
    schema = dict(schema)
    if reference := schema.pop("$ref", None):
        definition = definitions[reference.rpartition("/")[2]]
        schema = {key: value for key, value in definition.items() if key != "description"} | schema
    if choices := [choice for choice in schema.pop("anyOf", []) if choice != _NULL]:
        # Of several types, the first is the one to ask for. The others are still accepted.
        schema = _plain(choices[0], definitions) | schema
    if "const" in schema:
        schema["enum"] = [schema.pop("const")]
    if "properties" in schema:
        schema["properties"] = {
            name: _plain(part, definitions) for name, part in schema["properties"].items()
        }
    for key in ("items", "additionalProperties"):
        if isinstance(schema.get(key), dict):
            schema[key] = _plain(schema[key], definitions)
    if schema.get("default") in (None, [], {}, ""):
        schema.pop("default", None)
    if schema.get("format") == "binary":
        del schema["format"]
    for key in ("title", "minLength", "maxLength"):
        schema.pop(key, None)
    return schema
