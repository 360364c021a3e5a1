"""Rewrites a draft 3 schema as the draft 4 schema that means the same."""

from typing import Any

_SCHEMA_MAPS = ("properties", "patternProperties", "definitions")
_SCHEMA_VALUES = ("items", "additionalItems", "additionalProperties")
_FORMATS = {"ip-address": "ipv4", "host-name": "hostname"}


def is_draft3(schema: Any) -> bool:
    return isinstance(schema, dict) and "draft-03" in str(schema.get("$schema", ""))


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _any_of(types: Any) -> dict[str, Any]:
    if "any" in _as_list(types):
        return {}
    if all(isinstance(item, str) for item in _as_list(types)):
        return {"type": types}
    return {"anyOf": [{"type": item} if isinstance(item, str) else upgrade(item) for item in _as_list(types)]}


def upgrade(schema: Any) -> Any:
    if isinstance(schema, list):
        return [upgrade(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    result: dict[str, Any] = {}
    for keyword, value in schema.items():
        if keyword in _SCHEMA_MAPS and isinstance(value, dict):
            result[keyword] = {name: upgrade(item) for name, item in value.items()}
        elif keyword in _SCHEMA_VALUES:
            result[keyword] = upgrade(value)
        elif keyword == "dependencies" and isinstance(value, dict):
            result[keyword] = {
                name: [item] if isinstance(item, str) else upgrade(item) for name, item in value.items()
            }
        elif keyword == "type":
            result |= _any_of(value)
        elif keyword == "disallow":
            result["not"] = _any_of(value)
        elif keyword == "extends":
            result["allOf"] = upgrade(_as_list(value))
        elif keyword == "divisibleBy":
            result["multipleOf"] = value
        elif keyword == "format":
            result[keyword] = _FORMATS.get(str(value), value)
        elif keyword == "$schema":
            result[keyword] = "http://json-schema.org/draft-04/schema#"
        elif keyword != "required":
            result[keyword] = value
    if isinstance(properties := schema.get("properties"), dict):
        required = [
            name
            for name, item in properties.items()
            if isinstance(item, dict) and item.get("required") is True
        ]
        result |= {"required": required} if required else {}
    return result
