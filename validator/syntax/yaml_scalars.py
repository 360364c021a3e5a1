"""The YAML 1.2 core schema: what a plain or tagged scalar means."""

import re
from typing import Any

from validator.syntax import errors
from validator.syntax.errors import MAX_DIGITS, ReadError

CORE = "tag:yaml.org,2002:"
_WORDS = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_NUMBER = re.compile(
    r"(?P<int>[-+]?[0-9]+)|(?P<based>0o[0-7]+|0x[0-9a-fA-F]+)"
    r"|(?P<float>[-+]?(?:\.[0-9]+|[0-9]++(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?)"
    r"|(?P<infinite>[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))"
)
_TAG_TYPES = {"null": ("NoneType",), "bool": ("bool",), "int": ("int",), "float": ("int", "Decimal")}


def resolve_plain(text: str, start: int = 0) -> Any:
    """Returns what an unquoted scalar means: None, a boolean, a number, or else the text itself."""
    if text in _WORDS:
        return _WORDS[text]
    match = _NUMBER.fullmatch(text) if text[0] in "0123456789+-." else None
    if match is None:
        return text
    if match.lastgroup == "infinite":
        raise errors.not_finite(text, start, start + len(text))
    if match.lastgroup == "float":
        return errors.bounded_decimal(text, start)
    if len(text) > MAX_DIGITS:
        raise errors.too_many_digits(start, start + len(text))
    return int(text, 10 if match.lastgroup == "int" else 0)


def resolve_tagged(tag: str, text: str, start: int) -> Any:
    """Returns what a tagged scalar means. Raises `ReadError` unless the tag is a core one that fits it."""
    if tag in ("!", CORE + "str"):
        return text
    name = tag.removeprefix(CORE)
    if not tag.startswith(CORE) or name not in _TAG_TYPES:
        raise foreign_tag(tag, start)
    value = resolve_plain(text, start)
    if type(value).__name__ not in _TAG_TYPES[name]:
        raise ReadError(f"`{text[:40]}` is not a valid !!{name}", start)
    return value


def foreign_tag(tag: str, start: int) -> ReadError:
    """Returns the error for a tag that the core schema does not have for this value."""
    return ReadError(
        f"`{tag.replace(CORE, '!!')[:80]}` is not a YAML core tag for this value",
        start,
        help="remove the tag: a record holds only what JSON can",
    )


def repair_surrogates(text: str, start: int, end: int) -> str:
    """Returns the text with its surrogate pairs joined, which JSON writers escape and YAML 1.2 allows.

    Raises `ReadError` for half of a pair.
    """
    try:
        return text.encode("utf-16", "surrogatepass").decode("utf-16")
    except UnicodeError:
        raise errors.lone_surrogate(start, end) from None
