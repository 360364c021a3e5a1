"""What to write in place of a quotation that matches nowhere."""

import re
from collections.abc import Sequence

from rapidfuzz import fuzz

from validator.claims.working.lines import HOLE, Quotation
from validator.claims.working.quoting import Finder, TooManyTries, as_compared, squeezed
from validator.model import FieldPath, quote
from validator.text.figures import figures_in
from validator.text.whole_figures import whole_figure

_LEAST_LIKENESS, _LONGEST_TEXT, _LONGEST_QUOTATION = 60, 300_000, 300
_MARK = "\ue000"


def _with_marks(text: str) -> tuple[str, list[str]]:
    """Each figure is one character."""
    parts, figures, copied = [], [], 0
    for figure in figures_in(text):
        parts += [text[copied : figure.start], _MARK]
        figures.append(text[figure.start : figure.end])
        copied = figure.end
    return "".join(parts) + text[copied:], figures


def no_figure(quotation: Quotation, texts: Sequence[tuple[FieldPath | None, str]]) -> str:
    """Where the words match but what stands in a hole is no figure, says which."""
    text = "\0".join(" ".join(as_compared(each).split()) for _, each in texts)[:_LONGEST_TEXT]
    words = [" ?".join(map(re.escape, squeezed(piece))) for piece in quotation.pieces]
    gaps = (r"(?>([^\0]{1,40}?) ?" + after + ")" if after else r"([^\0 ]+)" for after in words[1:])
    found = re.search(f"{words[0]} ?" + " ?".join(gaps), text) if words[0] else None
    for gap, taken in zip(quotation.gaps, found.groups(), strict=True) if found else ():
        if not whole_figure(taken.strip(" .,;:)")):
            return f"`{{{gap.name}}}` would take {quote(taken)}, which is not one figure; move the rest into the quotation"
    return ""


def nearest_text(
    line: str, quotation: Quotation, texts: Sequence[tuple[FieldPath | None, str]]
) -> tuple[str, str]:
    """The text as it stands, and the quotation of it, if that matches in one place and has as many holes."""
    text, figures = _with_marks(
        "\0".join(" ".join(each.replace("**", "").split()) for _, each in texts)[:_LONGEST_TEXT]
    )
    wanted = _with_marks(" ".join(_MARK.join(quotation.pieces).replace("**", "").split()))[0][
        :_LONGEST_QUOTATION
    ]
    found = fuzz.partial_ratio_alignment(wanted, text, score_cutoff=_LEAST_LIKENESS)
    if not found:
        return "", ""
    start, end = found.dest_start, found.dest_end
    while start and text[start - 1] not in " \0":
        start -= 1
    while end < len(text) and text[end] not in " \0":
        end += 1
    near = max(text[start:end].split("\0"), key=len)
    rest = iter(figures[text.count(_MARK, 0, text.index(near, start)) :])
    shown, pieces = re.sub(_MARK, lambda _: next(rest, ""), near).strip(), near.strip(" .,;:").split(_MARK)
    holes = [hole[0] for hole in HOLE.finditer(line)]
    try:
        fits = len(pieces) == len(holes) + 1 and len(Finder(texts, pieces).places(pieces)) == 1
    except TooManyTries:
        fits = False
    return shown, '"' + "".join(map(str.__add__, pieces, [*holes, '"'])) if fits else ""
