"""Finds kbcheck's comments, `<!-- kbcheck: [Total] = [Count] * [Price] -->`, and cuts them into statements."""

import bisect
import re
from collections.abc import Iterator

from validator.model import Span
from validator.text.page import Page

# A mark after a letter or a digit opens no text, as in `[Owner's price]`.
QUOTED = r"""(?<!\w)"[^"]*"|(?<!\w)'[^']*'"""
# The left side of a statement: a header in brackets, or else a name.
LEFT_SIDE = re.compile(r"(?:\[(?P<header>[^\[\]\r\n]+)\]|(?P<name>[^\W\d]\w*+))\s*=(?!=)")
_OPENING = re.compile(r"<!--\s*kbcheck\s*:")
_MARK = re.compile(rf"{QUOTED}|[();]|[\r\n](?=[ \t>]*+{LEFT_SIDE.pattern})")
_INDENT = re.compile(r"[\s>]*+")


def comments(page: Page) -> list[Span]:
    """Returns the spans of a page's comments to kbcheck."""
    return [span for span in page.comments if _OPENING.match(page.source, *span)]


def _cuts(text: str, start: int, end: int) -> Iterator[int]:
    """Inside a call, `size = 2 GB` on a new line is an argument."""
    depth = 0
    for mark in _MARK.finditer(text, start, end):
        if mark[0] in "()":
            depth = max(depth + (1 if mark[0] == "(" else -1), 0)
        elif mark[0] == ";" or (mark[0] in "\r\n" and not depth):
            depth = 0
            yield mark.start()
    yield end


def statements(text: str, comment: Span) -> list[Span]:
    """Returns the spans of a comment's statements. Each ends at `;`, or before a line that opens another."""
    opening = _OPENING.match(text, *comment)
    assert opening
    found, start = [], opening.end()
    for end in _cuts(text, start, comment[1] - len("-->")):
        if (indent := _INDENT.match(text, start, end)) and (body := text[indent.end() : end].rstrip()):
            found.append((indent.end(), indent.end() + len(body)))
        start = end + 1
    return found


def table_below(page: Page, comment: Span) -> int | None:
    """Returns the index of the table that a comment stands right above, if it does."""
    below = bisect.bisect_left(page.tables, comment[1], key=lambda table: table.start)
    if below < len(page.tables) and not page.prose[comment[1] : page.tables[below].start].strip():
        return below
    return None


def _folded(header: str) -> str:
    return " ".join(header.replace("*", "").replace("`", "").split()).casefold()


def columns_named(headers: list[str], name: str) -> list[int]:
    """Returns the columns that have a name as their whole header, or else as all before their unit in brackets."""
    wanted, whole = _folded(name), list(map(_folded, headers))
    found = [column for column, header in enumerate(whole) if header == wanted]
    return found or [column for column, header in enumerate(whole) if header.partition(" (")[0] == wanted]
