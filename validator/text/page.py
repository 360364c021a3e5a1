"""A text with its markup understood: what is prose, and how it is laid out."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from validator.model import Span
from validator.text.sentences import sentence_spans

if TYPE_CHECKING:
    from validator.text.views import View

PARAGRAPH, ITEM, HEADING, CELL = "paragraph", "item", "heading", "cell"

_PARAGRAPH = re.compile(r"\S(?:[^\r\n]++|(?:\r\n?+|\n)(?![ \t]*+(?:[\r\n]|[-*•] |[0-9]{1,2}[.)] )))*+")
_BULLET = re.compile(r"(?:[-*•]|[0-9]{1,2}[.)]) +")
# Between two operands, a pair of stars is a power.
_BOLD = re.compile(r"(?<![\w)*])\*\*(?=[^\s*])|(?<=[^\s*])\*\*(?![\w(*])|`")


class Block(NamedTuple):
    """A paragraph, a list item, a heading or a table's cell. `depth` counts the lists around it."""

    kind: str
    start: int
    end: int
    depth: int = 0


class Table(NamedTuple):
    """A table, as its cells' spans, row by row. The first row is the header."""

    rows: list[list[Span]]
    start: int

    @property
    def end(self) -> int:
        """Returns the offset at which the last cell ends."""
        return self.rows[-1][-1][1]


class Link(NamedTuple):
    """A Markdown link or image, whose `span` covers all of it, or the value of an HTML attribute.

    `target` is as the parser decodes it.
    """

    span: Span
    target: str
    is_attribute: bool = False


class Page(NamedTuple):
    """A text, and what its markup says about each part of it.

    `prose` is `source` with markup blanked and LaTeX spelled plainly, at the same offsets. `code` are the code
    spans. They are prose for arithmetic, but hold no links. `hidden` is no prose at all.
    """

    source: str
    prose: str
    blocks: list[Block]
    tables: Sequence[Table] = ()
    code: Sequence[Span] = ()
    hidden: Sequence[Span] = ()
    comments: Sequence[Span] = ()
    links: Sequence[Link] = ()
    quotations: Sequence[Span] = ()
    headings: Sequence[str] = ()  # as they are shown
    html_ids: Sequence[str] = ()
    maths: Sequence[Span] = ()
    views: "Sequence[View]" = ()
    computed: Sequence[Span] = ()  # the cells that the views write
    whole: "Page | None" = None  # the page in which those are still prose

    def up_to(self, offset: int) -> "Page":
        """Returns the page without the sentence or the row that holds an offset, and without all after it."""
        tables = [table for table in self.tables if table.start < offset]
        if tables and offset < tables[-1].end:
            rows, start = tables.pop()
            offset = max((row[0][0] for row in rows[1:] if row[0][0] <= offset), default=start)
            if offset > start:
                tables.append(Table([row for row in rows if row[0][0] < offset], start))
        for block in self.blocks:
            if block.start <= offset < block.end:
                starts = (start for start, _ in sentence_spans(self.prose, block.start, block.end))
                offset = max(start for start in starts if start <= offset)
        return self._replace(
            prose=self.prose[:offset],
            blocks=[b._replace(end=min(b.end, offset)) for b in self.blocks if b.start < offset],
            tables=tables,
            whole=self.whole and self.whole.up_to(offset),
            code=[span for span in self.code if span[1] <= offset],
            comments=[span for span in self.comments if span[1] <= offset],
        )


def blanked(text: str, spans: Iterable[Span]) -> str:
    """Returns the text with spaces in place of these spans, which may overlap."""
    pieces, copied = [], 0
    for start, end in sorted(spans):
        if end > copied:
            pieces += [text[copied:start], " " * (end - max(start, copied))]
            copied = end
    return "".join(pieces) + text[copied:]


def plain_blocks(text: str, start: int, end: int) -> Iterator[Block]:
    """Yields the paragraphs and the list items in a stretch of plain text."""
    for found in _PARAGRAPH.finditer(text, start, end):
        bullet = _BULLET.match(text, found.start())
        yield Block(ITEM, bullet.end(), found.end(), 1) if bullet else Block(PARAGRAPH, *found.span())


def plain_page(text: str) -> Page:
    """Returns the page of a plain text, in which only backticks and the stars of bold text are markup."""
    prose = _BOLD.sub(lambda found: " " * len(found[0]), text) if "**" in text or "`" in text else text
    return Page(text, prose, list(plain_blocks(text, 0, len(text))))
