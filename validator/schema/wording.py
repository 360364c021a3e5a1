"""Words a schema violation for a curator, naming the cause where it is a familiar one."""

import json
import re
from decimal import Decimal
from typing import Any

from validator.model import FieldPath, format_field, join_words, nearest, quote, shorten

_TYPES = {
    "string": "a string",
    "number": "a number",
    "integer": "a whole number",
    "boolean": "true or false",
    "array": "a list",
    "object": "a mapping",
    "null": "null",
}
_LIMITS = {
    "minimum": "must be at least {}",
    "maximum": "must be at most {}",
    "exclusiveMinimum": "must be more than {}",
    "exclusiveMaximum": "must be less than {}",
    "multipleOf": "must be a multiple of {}",
    "minLength": "must have at least {} character(s)",
    "maxLength": "must have at most {} character(s)",
    "minItems": "must have at least {} item(s)",
    "maxItems": "must have at most {} item(s)",
    "minProperties": "must have at least {} field(s)",
    "maxProperties": "must have at most {} field(s)",
}
_OTHERS = {
    "uniqueItems": "holds the same item twice",
    "oneOf": "fits more than one of the schema's alternatives",
    "contains": "lacks an item of the kind that the schema requires",
    "not": "is a value that the schema rules out",
    "falseSchema": "is not allowed here",
}
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()


def show(value: Any) -> str:
    """Returns a value as a message shows it: a scalar as shortened JSON, and a list or a mapping by its kind."""
    if isinstance(value, dict | list):
        return "a mapping" if isinstance(value, dict) else "a list"
    return shorten(str(value) if isinstance(value, Decimal) else json.dumps(value, ensure_ascii=False), 60)


def explain(
    keyword: str, details: dict[str, Any], at: FieldPath, value: Any, fallback: str
) -> tuple[str, str, tuple[str, ...]]:
    """Returns the message for a broken keyword, its help, and the values that may have been meant."""
    field = quote(format_field(at, indices=False)) if at else "the record"
    if at and isinstance(at[-1], int):
        field = f"an item of {field}"
    if "Error executing regex" in fallback:
        return (
            f"{field} could not be checked: the schema's pattern backtracks past the limit",
            "simplify the pattern",
            (),
        )
    if keyword == "type":
        wanted = join_words((_TYPES[name] for name in sorted(details["types"], key="null".__eq__)), "or")
        return f"{field} must be {wanted}, not {show(value)}", _type_help(details["types"], value), ()
    if keyword in ("enum", "const"):
        options = details["options"]
        meant = (
            nearest(value, [item for item in options if isinstance(item, str)])
            if isinstance(value, str)
            else None
        )
        listed = f"write {join_words(map(show, options), 'or', 20)}"
        help = f"did you mean {quote(meant)}?" if meant else listed
        return f"{show(value)} is not an allowed value of {field}", help, (meant,) if meant else ()
    if keyword in ("pattern", "format"):
        wanted = str(next(iter(details.values())))
        if wanted == "date" or re.fullmatch(r"\^?(\\d|\[0-9\])\{4\}(-(\\d|\[0-9\])\{2\}){2}\$?", wanted):
            return f"{field} must be a date written YYYY-MM-DD, not {show(value)}", _date_help(str(value)), ()
        demand = f"match the pattern {quote(wanted)}" if keyword == "pattern" else f"be a valid {wanted}"
        return f"{field} must {demand}, which {show(value)} does not", _text_help(str(value)), ()
    if keyword in _LIMITS:
        actual = len(value) if isinstance(value, str | list | dict) else show(value)
        return f"{field} {_LIMITS[keyword].format(next(iter(details.values())))}, not {actual}", "", ()
    if keyword == "requiredOne":
        return f"{field} needs one of the fields {join_words(map(quote, details['names']), 'or')}", "", ()
    if keyword in _OTHERS:
        return f"{field} {_OTHERS[keyword]}", "", ()
    return f"{field}: {shorten(fallback, 200)}", "", ()


def _type_help(types: list[str], value: Any) -> str:
    if not isinstance(value, str):
        if "string" in types and not isinstance(value, dict | list) and value is not None:
            return "put it in quotes to keep it as text"
        return "write it as a list of one item" if "array" in types and value is not None else ""
    text = value.strip()
    if {"number", "integer"} & set(types):
        if re.fullmatch(r"[-+]?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?", text):
            return "remove the quotes"
        if re.fullmatch(r"[-+−]?[0-9][0-9.]*([,_ \u00a0\u202f'][0-9.]+)+", text):
            return "a comma or a separator makes it text; use a decimal point, and no thousands separator"
        if match := re.fullmatch(r"[~$]?([-+]?[0-9][0-9.,]*)\s*([^\d\s.,].*)", text[:60]):
            return (
                f"the unit {quote(match[2])} makes it text; write the number alone, in the field's own unit"
            )
    if "boolean" in types and text.lower() in ("yes", "no", "on", "off", "y", "n", "true", "false"):
        return "write true or false, without quotes"
    if "null" in types and text.lower() in ("", "n/a", "na", "none", "null", "unknown", "-", "?"):
        return "write null for an unknown value"
    return "write it as a list of one item" if "array" in types else ""


def _date_help(text: str) -> str:
    """Returns help for a miswritten date. It suggests the date only where its spelling leaves one reading."""
    numbers = [int(part) for part in re.findall(r"[0-9]{1,4}", text[:40])]
    month = next((index for index, name in enumerate(_MONTHS, 1) if name in text.lower()), None)
    if month and len(numbers) == 2:
        numbers = [max(numbers), month, min(numbers)]
    elif len(numbers) == 3 and numbers[2] > 31:
        if max(numbers[:2]) <= 12 and numbers[0] != numbers[1]:
            return "day and month could be either way round here; write year, month, day"
        numbers = [numbers[2], min(numbers[:2]), max(numbers[:2])]
    if len(numbers) < 3 or numbers[0] < 1000:
        return _text_help(text)
    date = f"{numbers[0]:04}-{numbers[1]:02}-{numbers[2]:02}"
    return "there is no such day" if date == text or numbers[1] > 12 or numbers[2] > 31 else f"write {date}"


def _text_help(text: str) -> str:
    if text != text.strip():
        return "remove the space or line break around it"
    odd = next((char for char in text if not char.isascii()), None)
    return f"it holds the character U+{ord(odd):04X}, which may only look like the one meant" if odd else ""
