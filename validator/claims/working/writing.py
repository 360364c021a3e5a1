"""Writes a quotation of a stretch of text, and proves that it matches there alone."""

import re
from collections.abc import Sequence

from validator.claims.working.lines import FIELD, HOLE, MAX_HOLES, MAX_LENGTH
from validator.claims.working.quoting import Finder, Found, TooManyTries
from validator.model import Span

_BOLD = re.compile(r"(?<![0-9)])\*\*|\*\*(?![0-9(])")
_BRACES = re.compile(r"\{[^{}]*\}")
_LONGEST_HOLE, _MOST_CONTEXT = 60, 120


def wider(text: str, span: Span) -> Span:
    """Returns a span that is wider by some words on each side."""
    start, end = max(span[0] - _MOST_CONTEXT, 0), span[1] + _MOST_CONTEXT
    first = text.find(" ", start, span[0]) + 1 if start else 0
    last = max(text.rfind(" ", span[1], end), span[1]) if end < len(text) else len(text)
    return first, last


def pieces_of(text: str, span: Span, holes: Sequence[Span]) -> list[str]:
    """Returns the texts around the holes of a stretch, as a quotation writes them."""
    edges = [span[0], *(end for hole in holes for end in hole), span[1]]
    pieces = [
        _BOLD.sub("", text[a:b]).replace("\n>", " ") for a, b in zip(edges[::2], edges[1::2], strict=True)
    ]
    pieces[0] = _BRACES.split(pieces[0])[-1].lstrip()
    pieces[-1] = _BRACES.split(pieces[-1])[0].rstrip()
    return [re.sub(r"\s+", " ", piece) for piece in pieces]


def sole_match(finder: Finder, pieces: list[str], field: str, digits: Sequence[Span]) -> Found | None:
    """Returns the one place that a quotation matches, if each hole takes the figure that has these digits."""
    is_too_long = len(digits) > MAX_HOLES or sum(map(len, pieces)) + _LONGEST_HOLE * len(digits) > MAX_LENGTH
    if is_too_long or any(map(HOLE.search, pieces)) or not re.fullmatch(FIELD, field):
        return None
    try:
        found = finder.places(pieces, field)
    except TooManyTries:
        return None
    is_sole = len(found) == 1 and [figure.digits for figure in found[0].figures] == list(digits)
    return found[0] if is_sole else None


def quotation_line(field: str, pieces: Sequence[str], gaps: Sequence[str]) -> str:
    """Returns the line of a quotation, with a gap such as `{name}` between each two pieces."""
    inside = "".join(piece + gap for piece, gap in zip(pieces, [*gaps, ""], strict=True))
    return f'{field} "{inside}"'.lstrip()
