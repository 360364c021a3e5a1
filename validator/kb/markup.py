"""The Markdown in prose that matters here: code, and wikilinks."""

import re
from collections.abc import Iterator

_FENCE = re.compile(r"[ \t>]*+(?:[-*+] +)?(`{3,}+(?![^`]*`)|~{3,}+)")
_LINE = re.compile(r"[^\r\n]+")
_TICKS_OR_GAP = re.compile(r"`+|\n[ \t\r]*+\n")
_WIKILINK = re.compile(r"(?<!\\)\[\[[ \t]*+([^\[\]|\r\n#]*+)(?:[#|][^\[\]]*+)?\]\](?!\()")
_NOT_A_NAME = re.compile(r"""[,"'$=<>{};]|^[-+]?[0-9.]+$|^[-:!]|^\.(?!\.?/)""")


def without_fences(text: str) -> str:
    """The text with fenced code blanked out, at the same offsets."""
    if "```" not in text and "~~~" not in text:
        return text
    pieces, copied, fence = [], 0, ""
    for line in _LINE.finditer(text):
        marker = _FENCE.match(line.group())
        if marker or fence:
            pieces += [text[copied : line.start()], " " * len(line.group())]
            copied = line.end()
        if marker and not fence:
            fence = marker[1]
        elif marker and marker[1].startswith(fence) and not line.group()[marker.end() :].strip():
            fence = ""
    return "".join(pieces) + text[copied:]


def _without_code_spans(text: str) -> str:
    marks = list(_TICKS_OR_GAP.finditer(text))
    closers: dict[int, int] = {}
    following: dict[str, int] = {}
    for index in reversed(range(len(marks))):
        ticks = marks[index].group()
        if ticks[0] != "`":
            following = {}  # a span ends with its paragraph
            continue
        if ticks in following:
            closers[index] = following[ticks]
        following[ticks] = index
    pieces, copied = [], 0
    for index in sorted(closers):
        start, end = marks[index].start(), marks[closers[index]].end()
        if start >= copied:
            pieces += [text[copied:start], " " * (end - start)]
            copied = end
    return "".join(pieces) + text[copied:]


def wikilinks(text: str) -> Iterator[tuple[int, int, str]]:
    """The offsets and the text of each link's target. `text` has its fences blanked already."""
    if "[[" not in text:
        return
    for link in _WIKILINK.finditer(_without_code_spans(text) if "`" in text else text):
        target = link[1].rstrip().removesuffix("\\")  # a table writes the bar as \|
        if target and not _NOT_A_NAME.search(target):
            yield link.start(1), link.start(1) + len(target), target
