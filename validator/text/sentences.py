"""Cuts a block of prose into sentences."""

import re
from collections.abc import Iterator

from validator.model import Span

QUOTATION = re.compile(
    r""""[^"]{1,600}"|“[^”]{1,600}”|'(?<![\w\])].)(?:[^'’]|(?<=\w)['’](?=\w)){1,400}['’](?!\w)"""
    r"""|‘(?<![\w\])].)(?:[^'’]|(?<=\w)['’](?=\w)){1,400}['’](?!\w)"""
)
_END = re.compile(r"""[.!?。\n](?:(?<=\n)|["'”’)\]]*+\s)""")
_ABBREVIATION = re.compile(
    r"\b(?:e\.g|i\.e|vs|approx|cf|fig|eq|incl|excl|ca|resp|al|avg|est)\Z", re.IGNORECASE
)
_CARRIES_ON = "=≈+*×/÷("
_LONGEST = 3000
_CLAUSE_END = re.compile(r"[;,]\s")
# Never beside an operator, since half a calculation would be judged as a whole one.
_GAP = re.compile(r"(?<=[^\Wx])\s+(?=[^\Wx])")


def _ends_a_calculation(text: str, start: int, at: int, end: int) -> bool:
    """Says whether the line break at `at` parts two equations that no operator joins."""
    following = text[at + 1 : min(at + 200, end)].partition("\n")[0].strip()
    line = text[max(start, at - 200) : at].rpartition("\n")[2].strip()
    is_joined = not line or not following or line[-1] in _CARRIES_ON or following[0] in _CARRIES_ON
    return (
        "=" in line[-25:]
        and "=" in following
        and not (is_joined or line.endswith((" x", ",")) or following[:2] == "x ")
    )


def _pieces(text: str, start: int, end: int) -> Iterator[Span]:
    """Yields a sentence's span, or several if it runs on.

    Readers look all over a sentence, so a long one is cut, where that parts least.
    """
    while end - start > _LONGEST:
        earliest = start + _LONGEST // 2
        cut = _CLAUSE_END.search(text, earliest, start + _LONGEST) or _GAP.search(text, earliest, end)
        if cut is None:
            break
        yield start, cut.end()
        start = cut.end()
    yield start, end


def sentence_spans(text: str, start: int, end: int) -> Iterator[Span]:
    """Yields the span of each sentence in a stretch of prose."""
    for found in _END.finditer(text, start, end):
        at = found.start()
        if found[0] == "\n":
            if not _ends_a_calculation(text, start, at, end):
                continue
        elif _ABBREVIATION.search(text, max(start, at - 7), at):
            continue
        yield from _pieces(text, start, at + (found[0][0] == "!" and text[at - 1 : at].isdigit()))
        start = found.end()
    if start < end:
        yield from _pieces(text, start, end - (text[end - 1] in ".?"))
