"""A JSON Schema from pydantic, narrowed to what both APIs' structured output takes."""

import json
from typing import Any

Schema = dict[str, Any]

_KEPT = ("type", "enum", "description")
_DROPPED = ("title", "default", "discriminator", "additionalProperties", "required", "$schema")


def wire_schema(schema: Schema, *, all_required: bool) -> Schema:
    """Bounds and patterns become words in the description, so answers need local validation.

    OpenAI's strict mode has no optional properties: it needs `all_required`.
    """

    def convert(node: Schema) -> Schema:
        if "$ref" in node:
            return {"$ref": node["$ref"]}
        wire: Schema = {}
        hints = {}
        for word, value in node.items():
            if word in ("properties", "$defs"):
                wire[word] = {name: convert(each) for name, each in value.items()}
            elif word in ("anyOf", "oneOf"):
                wire["anyOf"] = [convert(each) for each in value]
            elif word == "items":
                wire[word] = convert(value)
            elif word == "prefixItems":
                wire["items"] = {"anyOf": [convert(each) for each in value]}
            elif word == "const":
                wire["enum"] = [value]
            elif word in _KEPT:
                wire[word] = value
            elif word not in _DROPPED:
                hints[word] = value
        if hints:
            wire["description"] = f"{wire.get('description', '')} {json.dumps(hints)}".strip()
        if wire.get("type") == "object":
            names = list(wire.setdefault("properties", {}))
            wire["required"] = names if all_required else node.get("required", [])
            wire["additionalProperties"] = False
        return wire

    # Both APIs want an object at the root, where pydantic may put a reference.
    root = schema["$defs"][schema["$ref"].rpartition("/")[2]] if "$ref" in schema else {}
    return convert({word: value for word, value in (schema | root).items() if word != "$ref"})
