"""What to write in place of a quotation that matches nowhere."""

import re
from collections.abc import Sequence

from rapidfuzz import fuzz

from validator.claims.working.lines import HOLE, Quotation
from validator.claims.working.quoting import Finder, TooManyTries
from validator.model import FieldPath, quote
from validator.text.figures import figures_in
from validator.text.squeezing import as_compared, squeezed
from validator.text.whole_figures import whole_figure

_LEAST_LIKENESS, _LONGEST_TEXT, _LONGEST_QUOTATION = 60, 300_000, 300
_SENTENCE_END = re.compile(r"[.!?] [A-Z]")
_MARK = "\ue000"


def _with_marks(text: str) -> tuple[str, list[str]]:
    """Returns the text with one character in place of each figure, and the figures that were taken out."""
    parts, figures, copied = [], [], 0
    for figure in figures_in(text):
        parts += [text[copied : figure.start], _MARK]
        figures.append(text[figure.start : figure.end])
        copied = figure.end
    return "".join(parts) + text[copied:], figures


def no_figure(quotation: Quotation, texts: Sequence[tuple[FieldPath | None, str]]) -> str:
    """Returns help for a quotation whose words match, but one of whose holes would take no figure; or else ""."""
    text = "\0".join(" ".join(as_compared(each).split()) for _, each in texts)[:_LONGEST_TEXT]
    words = [" ?".join(map(re.escape, squeezed(piece))) for piece in quotation.pieces]
    gaps = (r"(?>([^\0]{1,40}?) ?" + after + ")" if after else r"([^\0 ]+)" for after in words[1:])
    found = re.search(f"{words[0]} ?" + " ?".join(gaps), text) if words[0] else None
    if not found:
        return ""
    for gap, taken in zip(quotation.gaps, found.groups(), strict=True):
        if not whole_figure(taken.strip(" .,;:)")):
            return f"`{{{gap.name}}}` would take {quote(taken)}, which is not one figure; move the rest into the quotation"
    return ""


def nearest_text(
    line: str, quotation: Quotation, texts: Sequence[tuple[FieldPath | None, str]]
) -> tuple[str, str]:
    """Returns the text that is most like a quotation, as it stands, and a new quotation of that text.

    The new quotation is "" unless it matches in one place and has as many holes. Both are "" if nothing is
    near.
    """
    text, figures = _with_marks(
        "\0".join(" ".join(each.replace("**", "").split()) for _, each in texts)[:_LONGEST_TEXT]
    )
    wanted, _ = _with_marks(" ".join(_MARK.join(quotation.pieces).replace("**", "").split()))
    found = fuzz.partial_ratio_alignment(wanted[:_LONGEST_QUOTATION], text, score_cutoff=_LEAST_LIKENESS)
    if not found:
        return "", ""
    start, end = found.dest_start, found.dest_end
    while start and text[start - 1] not in " \0":
        start -= 1
    while end < len(text) and text[end] not in " \0":
        end += 1
    near = max(text[start:end].split("\0"), key=len)
    rest = iter(figures[text.count(_MARK, 0, text.index(near, start)) :])
    shown = re.sub(_MARK, lambda _: next(rest, ""), near).strip()
    pieces = near.strip(" .,;:").split(_MARK)
    holes = [hole[0] for hole in HOLE.finditer(line)]
    try:
        fits = len(pieces) == len(holes) + 1 and len(Finder(texts, pieces).places(pieces)) == 1
    except TooManyTries:
        fits = False
    # Text that runs on from another sentence would put a hole on that sentence's figure.
    if not fits or (_SENTENCE_END.search(near.strip()) and not _SENTENCE_END.search(wanted)):
        return shown, ""
    inside = "".join(piece + hole for piece, hole in zip(pieces, [*holes, ""], strict=True))
    return shown, f'"{inside}"'
