"""The style of the text around a value, so that what is added looks like its neighbours."""

import json
import re
from typing import Any

from validator.syntax.encoding import LINE_END


def line_start(text: str, offset: int) -> int:
    """Returns the offset at which the line that holds `offset` starts."""
    return max(text.rfind("\n", 0, offset), text.rfind("\r", 0, offset)) + 1


def line_end(text: str, offset: int) -> int:
    """Returns the offset at which the line that holds `offset` ends, before its line break."""
    match = LINE_END.search(text, offset)
    return match.start() if match else len(text)


def newline_near(text: str, offset: int) -> str:
    """Returns the first line break from `offset` on, or else the text's first, or else a line feed."""
    match = LINE_END.search(text, offset) or LINE_END.search(text)
    return match.group() if match else "\n"


def starts_line(text: str, offset: int) -> bool:
    """Says whether only blanks precede `offset` on its line."""
    return not text[line_start(text, offset) : offset].strip()


def indent_at(text: str, offset: int) -> str:
    """Returns blanks as wide as whatever precedes `offset` on its line."""
    return re.sub(r"[^\t]", " ", text[line_start(text, offset) : offset])


def trailing_comment(text: str, offset: int) -> str:
    """Returns the comment that directly follows `offset` on its line, with the blanks before it, or ""."""
    rest = text[offset : line_end(text, offset)]
    return rest if rest.lstrip().startswith("#") else ""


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
