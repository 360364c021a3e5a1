"""Keeps quotations matching while the text that they quote is edited."""

import re

from rapidfuzz.distance import Levenshtein

from validator.claims.working.lines import HOLE
from validator.claims.working.quoting import Found
from validator.claims.working.sheet import Sheet
from validator.kb.source_file import SourceFile
from validator.model import Span
from validator.syntax.edits import spliced
from validator.text.squeezing import as_compared

_TOKEN = re.compile(r"[0-9][0-9,.]*[0-9]|\w+|\s+|.", re.DOTALL)


def _lines_around(old: str, new: str, span: Span) -> tuple[Span, Span]:
    """Returns the lines that hold a span, in the old text and in the new.

    Edits add no lines, so only these need comparing. If the number of lines does differ, it returns both
    texts whole.
    """
    if old.count("\n") != new.count("\n"):
        return (0, len(old)), (0, len(new))
    first, last = old.count("\n", 0, span[0]), old.count("\n", 0, span[1])
    spans = []
    for lines in (old.split("\n"), new.split("\n")):
        start = sum(map(len, lines[:first])) + first
        spans.append((start, start + sum(map(len, lines[first : last + 1])) + last - first))
    return spans[0], spans[1]


def _moved(old: str, new: str, offsets: list[int]) -> list[int]:
    """Returns where offsets of the old text are in the new one. They come in pairs: a start, and then an end."""
    (start, end), (new_start, new_end) = _lines_around(old, new, (offsets[0], offsets[-1]))
    before, after = list(_TOKEN.finditer(old, start, end)), list(_TOKEN.finditer(new, new_start, new_end))
    starts, new_starts = [*(t.start() for t in before), end], [*(t.start() for t in after), new_end]
    steps = Levenshtein.opcodes([token[0] for token in before], [token[0] for token in after])
    spans = [
        (s.tag, starts[s.src_start], starts[s.src_end], new_starts[s.dest_start], new_starts[s.dest_end])
        for s in steps
    ]
    found = []
    for number, offset in enumerate(offsets):
        around = [each for each in spans if each[1] <= offset <= each[2]]
        tag, first, last, new_first, new_last = min(around, key=lambda each: each[0] != "equal")
        is_end = offset == last or (offset != first and number % 2)
        if tag == "equal":
            found.append(new_first + offset - first)
        else:
            found.append(new_last if is_end else new_first)
    return found


def _inside(line: str, found: Found, old: str, new: str) -> str:
    edges = _moved(old, new, [found.span[0], *(end for hole in found.holes for end in hole), found.span[1]])
    pieces = (new[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))
    holes = [*(hole[0] for hole in HOLE.finditer(line)), ""]
    return " ".join(
        "".join(as_compared(piece) + hole for piece, hole in zip(pieces, holes, strict=True)).split()
    )


def requoted(before: Sheet, owner: SourceFile) -> str:
    """Returns the working's text, with each quotation that the edited `owner` no longer matches written anew."""
    still = {line.span for line, _ in Sheet(owner, before.text).quoted}
    old, new = dict(before.owner.texts), dict(owner.texts)
    edits = [
        (line.inside, _inside(before.line(line.inside), found, old[found.at], new[found.at]))
        for line, found in before.quoted
        if line.span not in still and found.at in new
    ]
    return spliced(before.text, edits)
