"""The style of the text around a value, so that what is added looks like its neighbours."""

import json
import re
from typing import Any

from validator.model import Span
from validator.syntax.encoding import LINE_END

# A stretch of a text, and what to write in its place.
Splice = tuple[Span, str]


def line_start(text: str, offset: int) -> int:
    """Returns the offset at which the line that holds `offset` starts."""
    feed = text.rfind("\n", 0, offset)
    return max(feed, text.rfind("\r", feed + 1, offset)) + 1


def line_end(text: str, offset: int) -> int:
    """Returns the offset at which the line that holds `offset` ends, before its line break."""
    end = len(text)
    for mark in "\n\r":  # on a file of one long line, this is far quicker than a pattern
        if (found := text.find(mark, offset, end)) >= 0:
            end = found
    return end


def blanks_start(text: str, offset: int, blanks: str = " \t") -> int:
    """Returns the offset at which the blanks that directly precede `offset` start."""
    while offset and text[offset - 1] in blanks:
        offset -= 1
    return offset


def blanks_end(text: str, offset: int) -> int:
    """Returns the offset past the blanks that directly follow `offset` on its line."""
    while text[offset : offset + 1] in (" ", "\t"):
        offset += 1
    return offset


def line_after(text: str, offset: int, line: str) -> Splice:
    """Returns the splice that adds a line after the one that holds `offset`."""
    end = line_end(text, offset)
    return (end, end), newline_near(text, offset) + line


def newline_near(text: str, offset: int) -> str:
    """Returns the first line break from `offset` on, or else the text's first, or else a line feed."""
    match = LINE_END.search(text, offset) or LINE_END.search(text)
    return match.group() if match else "\n"


def starts_line(text: str, offset: int) -> bool:
    """Says whether only blanks precede `offset` on its line."""
    start = blanks_start(text, offset)
    return start == 0 or text[start - 1] in "\r\n"


def indent_at(text: str, offset: int) -> str:
    """Returns blanks as wide as whatever precedes `offset` on its line."""
    return re.sub(r"[^\t]", " ", text[line_start(text, offset) : offset])


def trailing_comment(text: str, offset: int) -> str:
    """Returns the comment that directly follows `offset` on its line, with the blanks before it, or ""."""
    return text[offset : line_end(text, offset)] if text.startswith("#", blanks_end(text, offset)) else ""


def as_json(value: Any, **layout: Any) -> str:
    """Returns a value as JSON, with each decimal in the digits that it was written with."""
    text = json.dumps(value, default=lambda number: f"\0{number}\0", **layout)
    return re.sub(r'"\\u0000([-+.0-9E]+)\\u0000"', r"\1", text)


def flow_separator(text: str, members: list[tuple[int, int]], document_is_tight: bool) -> str:
    """Returns what goes before one more member of a collection in brackets, given its members' offsets."""
    last_start = members[-1][0]
    if starts_line(text, last_start):
        return "," + newline_near(text, last_start) + indent_at(text, last_start)
    if len(members) > 1 and re.fullmatch(r" *, *", gap := text[members[-2][1] : last_start]):
        return gap
    return "," if document_is_tight else ", "
