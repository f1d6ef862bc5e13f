"""Reduces an outside tool's JSON Schema to the part that every provider accepts.

One keyword that a provider does not know fails the whole request. The result only guides the
model: it may allow more than the original, and the tool's own server checks the arguments.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from bot.llm.backend import Json

_MAX_DEPTH = 12
_MAX_NODES = 500
"""References can repeat, so a short schema can stand for a huge one."""
_TYPES = ("string", "number", "integer", "boolean", "array", "object", "null")
_HINTS = (
    *("default", "format", "pattern", "minLength", "maxLength", "minItems", "maxItems"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"),
)


def portable_schema(schema: Mapping[str, Any]) -> Json:
    """Return an object's schema with no references, and with its constraints as descriptions."""
    root = _Reducer(schema).reduce(schema, 0)
    # No provider takes alternatives at the top, so the fields of each become optional ones.
    properties: Json = {}
    for part in (*root.get("anyOf", ()), root):
        properties |= part.get("properties", {})
    required = {"required": root["required"]} if "required" in root else {}
    return {"type": "object", "properties": properties, **required}


@dataclass(slots=True)
class _Reducer:
    root: Mapping[str, Any]
    nodes_left: int = _MAX_NODES

    def reduce(self, schema: object, depth: int) -> Json:
        node = self._merged(schema, depth)
        kinds = [kind for kind in _TYPES if kind in _as_list(node.get("type"))]
        kinds = kinds or (["object"] if node.get("properties") else [])
        options = [self._of_type(kind, node, depth) for kind in kinds]
        reduced = options.pop() if len(options) == 1 else {}
        alternatives = _as_list(node.get("anyOf") or node.get("oneOf"))
        options = [self.reduce(other, depth + 1) for other in alternatives] or options
        if options and all(options):
            reduced["anyOf"] = options
        hints = {key: node[key] for key in _HINTS if node.get(key) is not None}
        values = [node["const"]] if "const" in node else _as_list(node.get("enum"))
        if values and all(isinstance(value, str) for value in values):
            reduced |= {"type": "string", "enum": values}
        elif values:
            hints["enum"] = values  # Gemini takes only strings here.
        notes = (node.get("description"), hints and json.dumps(hints, ensure_ascii=False))
        description = " ".join(note for note in notes if note and isinstance(note, str))
        return reduced | ({"description": description} if description else {})

    def _of_type(self, kind: str, node: Json, depth: int) -> Json:
        if kind == "array":
            return {"type": kind, "items": self.reduce(node.get("items"), depth + 1)}
        if kind != "object":
            return {"type": kind}
        fields = {name: self.reduce(inner, depth + 1) for name, inner in node["properties"].items()}
        required = [name for name in fields if name in node["required"]]
        return {"type": kind, "properties": fields} | ({"required": required} if required else {})

    def _merged(self, schema: object, depth: int) -> Json:
        """Join a schema with what it refers to, and with the parts of its `allOf`."""
        self.nodes_left -= 1
        if not isinstance(schema, Mapping) or depth > _MAX_DEPTH or self.nodes_left < 0:
            return {}
        parents = [self._target(schema["$ref"])] if "$ref" in schema else []
        parents += _as_list(schema.get("allOf"))
        merged: Json = {}
        properties: Json = {}
        required = []
        for part in (*(self._merged(parent, depth + 1) for parent in parents), schema):
            merged |= part
            properties |= part["properties"] if isinstance(part.get("properties"), dict) else {}
            required += _as_list(part.get("required"))
        return merged | {"properties": properties, "required": required}

    def _target(self, reference: object) -> object:
        """Follow a reference within the schema. One to another document is never fetched."""
        start, *steps = str(reference).split("/")
        target: object = self.root if start == "#" else None
        for step in steps:
            key = step.replace("~1", "/").replace("~0", "~")
            target = target.get(key) if isinstance(target, Mapping) else None
        return target


def _as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]
