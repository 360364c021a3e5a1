"""Cuts a text into blocks, and those into pieces that are figures, links, findings or plain."""

import bisect
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from validator.model import Span
from validator.query.site_data import Figure, Note
from validator.text.page import Page

_CHUNK = re.compile(r"[ \t]*+\S(?:[^\r\n]++|(?:\r\n?+|\n)(?![ \t]*+(?:[\r\n]|#{1,6} )))*+")
_HEADING = re.compile(r"(#{1,6}) ++([^\r\n]*+)")
_BOLD = re.compile(r"(?<![\w*])\*\*(?=\S)[^*]{1,400}+(?<=\S)\*\*(?![\w*])")
_TOKEN = re.compile(r"[0-9]++(?:[,.][0-9]++)*+|[^\W0-9]++|\S")
_SOFT_BREAK = re.compile(r"\r?\n[ \t]*+(?![-*+>|] |[0-9]++[.)] )")
_GONE = "\uffff"  # keeps the offsets of what is left out
_MOST_TOKENS = 60_000


class Mark(NamedTuple):
    """A stretch that stays in one piece: a figure, a link, or the place of an input. `was` is a changed figure's text."""

    span: Span
    anchor: str = ""
    figure: Figure | None = None
    link: str = ""
    was: str = ""


class Piece(NamedTuple):
    """A run of text that is shown in one way. `styles` are names such as `bold`, with spaces between them."""

    text: str
    mark: Mark | None
    styles: str


class Block(NamedTuple):
    """A paragraph, heading, table or block of code. A table has `rows` of cells, and anything else one cell."""

    kind: str
    rows: list[list[list[Piece]]]
    notes: list[Note]


def replaced_numbers(old: str, new: str) -> dict[int, str]:
    """Returns the old text of each number that an edit has replaced, by the offset at which it starts now."""
    before, after = _TOKEN.findall(old), list(_TOKEN.finditer(new))
    if max(len(before), len(after)) > _MOST_TOKENS:
        return {}
    steps = Levenshtein.opcodes(before, [token[0] for token in after])
    pairs = (
        pair
        for step in steps
        if step.tag == "replace"
        for pair in zip(
            before[step.src_start : step.src_end], after[step.dest_start : step.dest_end], strict=False
        )
    )
    return {token.start(): was for was, token in pairs if was[0].isdigit() and token[0][0].isdigit()}


def _cut(text: str, start: int, end: int) -> str:
    return text[start:end].replace(_GONE, "")


class Marker:
    """Cuts one text into blocks and marked pieces. Of marks that overlap, the one that is given first is kept."""

    def __init__(self, page: Page, marks: Sequence[Mark], notes: Sequence[Note], *, is_wrapped: bool) -> None:
        self._page, self._text = page, page.source
        self._flowed = (
            _SOFT_BREAK.sub(lambda found: _GONE * (len(found[0]) - 1) + " ", self._text)
            if is_wrapped
            else self._text
        )
        self._notes = sorted(notes, key=lambda note: note.place.span or (0, 0), reverse=True)
        self._marks: list[Mark] = []
        for mark in marks:
            at = bisect.bisect_left(self._marks, mark.span, key=lambda each: each.span)
            near = self._marks[max(at - 1, 0) : at + 1]
            if not any(each.span[0] < mark.span[1] and mark.span[0] < each.span[1] for each in near):
                self._marks.insert(at, mark)
        self._steps = self._styled(notes)

    def _styled(self, notes: Sequence[Note]) -> list[tuple[int, str]]:
        """Returns each offset at which the styles change, with the styles from there on."""
        bold = [found.span() for found in _BOLD.finditer(self._page.source)]
        ticks = [(start, end) for start, end in self._page.code if self._text[start + 1] != "`"]
        spans = [
            *((span, "bold") for span in bold),
            *((span, "code") for span in (*self._page.code, *self._page.comments)),
            *(((at, at + 2), "unseen") for start, end in bold for at in (start, end - 2)),
            *(((at, at + 1), "unseen") for start, end in ticks for at in (start, end - 1)),
            *((note.place.span, "faulty") for note in notes if note.place.span),
        ]
        depth, steps = dict.fromkeys(("bold", "code", "faulty", "unseen"), 0), [(0, "")]
        for offset, step, style in sorted(
            (span[side], 1 - 2 * side, style) for span, style in spans for side in (0, 1)
        ):
            depth[style] += step
            steps.append((offset, " ".join(name for name, count in depth.items() if count > 0)))
        return steps

    def _step_at(self, offset: int) -> int:
        return bisect.bisect_right(self._steps, offset, key=lambda step: step[0]) - 1

    def _plain(self, source: str, start: int, end: int) -> Iterator[Piece]:
        inside = self._steps[self._step_at(start) : self._step_at(end) + 1]
        for (first, styles), (last, _) in itertools.pairwise((*inside, (end, ""))):
            if (text := _cut(source, max(first, start), last)) and "unseen" not in styles:
                yield Piece(text, None, styles)

    def _pieces(self, source: str, start: int, end: int) -> list[Piece]:
        found: list[Piece] = []
        first, last = (
            bisect.bisect_left(self._marks, at, key=lambda mark: mark.span[0]) for at in (start, end)
        )
        for mark in self._marks[first:last]:
            found += self._plain(source, start, mark.span[0])
            start, styles = min(mark.span[1], end), self._steps[self._step_at(mark.span[0])][1]
            found.append(
                Piece(_cut(source, mark.span[0], start).replace("**", ""), mark, styles.replace("unseen", ""))
            )
        return [*found, *self._plain(source, start, end)]

    def _block(self, kind: str, rows: Sequence[Sequence[Span]], end: int) -> Block:
        notes = []
        while self._notes and (self._notes[-1].place.span or (0, 0))[0] < end:
            notes.append(self._notes.pop())
        text = self._flowed if kind == "p" else self._text
        return Block(kind, [[self._pieces(text, *span) for span in row] for row in rows], notes)

    def _prose(self, start: int, end: int) -> Iterator[Block]:
        for chunk in _CHUNK.finditer(self._text, start, end):
            first, last = chunk.span()
            if self._page.headings and (heading := _HEADING.match(self._text, first, last)):
                yield self._block(f"h{min(len(heading[1]) + 1, 6)}", [[heading.span(2)]], heading.end())
                first = last - len(self._text[heading.end() : last].lstrip())
            if first < last:
                yield self._block("p", [[(first, last)]], last)

    def blocks(self) -> Iterator[Block]:
        """Yields the text's blocks. Tables, headings and code are set as such, and the rest as it is written."""
        text, copied = self._text, 0
        code = [(span, None) for span in self._page.hidden if "\n" in text[slice(*span)]]
        tables = [((each.start, each.end), each.rows) for each in self._page.tables]
        for (start, end), rows in sorted((*code, *tables), key=lambda item: item[0]):
            if start >= copied:
                yield from self._prose(copied, start)
                copied = end
                if rows:  # a table takes the rest of its last line too
                    copied += len(text[end : end + 200].partition("\n")[0])
                yield self._block("table" if rows else "pre", rows or [[(start, end)]], copied)
        yield from self._prose(copied, len(text))
        if self._notes:
            yield self._block("p", [], len(text) + 2)
