"""The references that a record's fields hold."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from validator.config.definitions import RefField
from validator.model import FieldPath, KbcheckError, Span, quote

PATTERN_SECONDS = 2
_WIKILINK = re.compile(r"\[\[\s*([^\[\]|#]*[^\[\]|#\s])\s*(?:[|#][^\[\]]*)?\]\]")


class Unusable(NamedTuple):
    """Stands for a value of a reference field that cannot be read for references, and says why."""

    value: Any
    message: str
    help: str


def _matches(field: RefField, text: str, path: str) -> list[Span]:
    import regex

    try:
        found = regex.finditer(field.pattern, text, timeout=PATTERN_SECONDS)
        return [span for match in found if (span := match.span(min(match.re.groups, 1)))[0] < span[1]]
    except TimeoutError:
        raise KbcheckError(
            f"{path}: the pattern of {quote(field.name)} has passed the limit of {PATTERN_SECONDS} s on one value",
            "simplify it; a repeat inside a repeat is the usual cause",
        ) from None


def references_in(
    field: RefField, values: list[tuple[FieldPath, Any]], path: str
) -> Iterator[tuple[str, FieldPath, Span | None]]:
    """Yields each reference in a field's values, with its path, and its span if it is only part of a value."""
    for at, value in values:
        if type(value) is str or type(value) is int:
            text = str(value)
            if field.pattern:
                for span in _matches(field, text, path):
                    yield text[slice(*span)], at, None if span == (0, len(text)) else span
            elif text[:2] == "[[" and (link := _WIKILINK.fullmatch(text)):
                yield link[1], at, link.span(1)
            else:
                yield text, at, None


def without_brackets(text: str) -> str:
    """Returns the target of a value that is one wikilink, or else the value."""
    link = _WIKILINK.fullmatch(text)
    return link[1] if link else text


def is_no_reference(field: RefField, value: Any) -> bool:
    """Says whether a value of a reference field is of a kind that can name nothing, such as a mapping."""
    if isinstance(value, Unusable):
        return True
    # At any depth, a field of that name may hold other things too.
    return value is not None and type(value) not in (str, int) and "**" not in field.name


def is_readable_in(field: RefField, before: str, span: Span | None, new: str) -> bool:
    """Says whether `new` would still be read as one reference, if it replaced a span of `before`."""
    start, end = span or (0, len(before))
    text = before[:start] + new + before[end:]
    if not field.pattern:
        return not span or without_brackets(text) == new
    return (start, start + len(new)) in _matches(field, text, field.name)
