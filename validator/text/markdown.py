"""Reads Markdown into a `Page`. Claims, links and `rename` all see this one reading."""

import bisect
import html
import itertools
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from validator.model import Span
from validator.syntax.edits import spliced
from validator.syntax.formats import MARKDOWN_SUFFIXES
from validator.text.html_tags import attributes, targets
from validator.text.latex import FILLER, spelled_plainly
from validator.text.page import (
    CELL,
    HEADING,
    ITEM,
    PARAGRAPH,
    Block,
    Link,
    Page,
    Table,
    blanked,
    plain_blocks,
    plain_page,
)
from validator.text.views import with_views

_FIELD_MARKUP = re.compile(r"`|~~~|<pre|<!--|\]\(|\|[ :]*---").search
_NOT_PROSE = re.compile(
    r"<!--.*?(?:-->|\Z)|<(pre|code|script|style|textarea)(?=[\s>]).*?(?:</\1\s*>|\Z)",
    re.DOTALL | re.IGNORECASE,
)
_TAG = re.compile(r"</?[A-Za-z][^<>]*>")
_RAW_TAG = re.compile(r"<(/?)(?:pre|code|script|style|textarea)[\s>]", re.IGNORECASE)
_INLINE = frozenset(("Emphasis", "Strong", "Strikethrough", "Link", "Image"))
_ADMONITION = re.compile(r'(?m)^( *+)((?:!!!|\?\?\?\+?) \w|===[+!]? ")')
# MkDocs reads what such a tag holds as Markdown.
_HOLDS_MARKDOWN = re.compile(r"<(?:div|details|figure|section)(?=[^<>\n]*\smarkdown[\s=>])")
_MOST_REREADINGS = 4
_TAG_SPELLINGS = {"<sup>": "^(", "</sup>": ")", "<br>": ";", "<br/>": ";", "<br />": ";"}


START, END = "Start", "End"


class Event(NamedTuple):
    """One step of the parser. Its `kind` is `START` or `END` of the element `name`, or else that of a leaf."""

    kind: str
    name: str
    detail: Any
    start: int
    end: int


def _character_offsets(text: str) -> Callable[[int], int]:
    """Returns a function that turns the parser's offsets, which count bytes, into offsets in characters."""
    if text.isascii():
        return int
    ends, extra = [0], [0]
    for found in re.finditer(r"[^\x00-\x7f]", text):
        extra.append(extra[-1] + len(found[0].encode()) - 1)
        ends.append(found.end() + extra[-1])
    return lambda offset: offset - extra[bisect.bisect_right(ends, offset) - 1]


def _variant(value: Any) -> tuple[str, Any]:
    """Returns the name of a parser's event or tag, and its details, which are None if it has only a name."""
    return (value, None) if isinstance(value, str) else next(iter(value.items()))


def _events(text: str, *, with_maths: bool) -> Any:
    import pyromark

    options = pyromark.Options
    wanted = options.ENABLE_TABLES | options.ENABLE_FOOTNOTES | options.ENABLE_STRIKETHROUGH
    return pyromark.events_with_range(text, options=wanted | options.ENABLE_MATH if with_maths else wanted)


def _as_list_items(text: str) -> str:
    """Returns the text with each MkDocs admonition or tab made a list item, at the same offsets.

    The body of one is indented, but no code, and in a list item it is read so.
    """
    return _ADMONITION.sub(lambda found: found[1] + "*   ".ljust(len(found[2]), "%"), text)


def _events_of_document(text: str, offset: Callable[[int], int]) -> Any:
    """Returns the parser's events for a document, with maths told from money.

    A dollar sign before a digit closes no maths, so in `$5 or $2` both are money, and the text is read again.
    """
    if any(mark in text for mark in ("!!!", "???", '=== "')):
        text = _as_list_items(text)
    if "markdown" in text:
        text = _HOLDS_MARKDOWN.sub(lambda found: "%" * len(found[0]), text)
    for _ in range(_MOST_REREADINGS):
        found = list(_events(text, with_maths=True))
        if "$" not in text:
            break
        maths = (where for event, where in found if "InlineMath" in event)
        spans = ((offset(where["start"]), offset(where["end"])) for where in maths)
        if not (money := [(start, end) for start, end in spans if text[end : end + 1].isdigit()]):
            break
        text = spliced(text, [((at, at + 1), "%") for start, end in money for at in (start, end - 1)])
    return found


def events(text: str, *, is_field: bool) -> Iterator[Event]:
    """Yields the parser's events for a document or for a record's field."""
    # A lone surrogate cannot be encoded, and the parser ends no line at a lone carriage return.
    text = re.sub(r"\r(?!\n)", "\n", re.sub(r"[\ud800-\udfff]", "?", text))
    offset = _character_offsets(text)
    found = _events(text, with_maths=False) if is_field else _events_of_document(text, offset)
    for event, where in found:
        kind, detail = _variant(event)
        name = kind
        if kind in (START, END):
            name, detail = _variant(detail)
        yield Event(kind, name, detail, offset(where["start"]), offset(where["end"]))


def is_arithmetic(text: str, start: int, end: int) -> bool:
    """Says whether what the parser took for emphasis is arithmetic, as the stars of `2*8*128` are."""
    before, after = text[start - 1 : start], text[end : end + 1]
    return text[start] == "*" and (before.isalnum() or before == ")" or after.isalnum() or after == "(")


class _Reader:
    """Builds a `Page` from the parser's events: it starts from blank text, and copies in what is prose."""

    def __init__(self, text: str, *, is_field: bool) -> None:
        self.text, self.is_field = text, is_field
        self.pieces: list[str] = []
        self.copied = 0
        self.blocks: list[Block] = []
        self.tables: list[Table] = []
        self.code: list[Span] = []
        self.hidden: list[Span] = []
        self.comments: list[Span] = []
        self.links: list[Link] = []
        self.quotations: list[Span] = []
        self.headings: list[str] = []
        self.html_ids: list[str] = []
        self.maths: list[Span] = []
        self.open: list[str] = []
        self.open_images = 0
        self.block_start: int | None = None
        self.skipped_until = 0
        self.raw_since: int | None = None

    def put(self, start: int, prose: str) -> None:
        if start >= max(self.copied, self.skipped_until) and self.raw_since is None:
            self.pieces += [" " * (start - self.copied), prose]
            self.copied = start + len(prose)
            if self.block_start is None:
                self.block_start = start

    def close_block(self) -> None:
        self.raw_since = None  # a tag that is never closed hides no more than its own block
        if self.block_start is not None:
            kinds = {"Heading": HEADING, "TableCell": CELL}
            depth = self.open.count("List")
            kind = kinds.get(self.open[-1] if self.open else "", ITEM if depth else PARAGRAPH)
            self.blocks.append(Block(kind, self.block_start, self.copied, depth))
            self.block_start = None

    def put_plain(self, start: int, prose: str) -> None:
        self.put(start, prose)
        self.block_start = None
        self.blocks += (
            b._replace(start=b.start + start, end=b.end + start) for b in plain_blocks(prose, 0, len(prose))
        )

    def html_block(self, start: int, end: int) -> None:
        source = self.text[start:end]
        for found in _NOT_PROSE.finditer(source):
            span = (start + found.start(), start + found.end())
            self.hidden.append(span)
            if not found[1]:
                self.comments.append(span)
        visible = _NOT_PROSE.sub(lambda found: " " * len(found[0]), source)
        self.tags(visible, start)
        self.put_plain(start, _TAG.sub(lambda found: ";".ljust(len(found[0])), visible))

    def tags(self, markup: str, start: int) -> None:
        if "=" not in markup:
            return
        for tag, name, span, value in attributes(markup, start):
            self.links += (Link(*each, True) for each in targets(tag, name, span, self.text))
            if name in ("id", "name"):
                self.html_ids.append(value)

    def inline_html(self, start: int, end: int) -> None:
        tag = self.text[start:end]
        if tag.startswith("<!--"):
            self.hidden.append((start, end))
            self.comments.append((start, end))
        elif not (raw := _RAW_TAG.match(tag)):
            if self.raw_since is None:
                self.tags(tag, start)
            self.put(start, _TAG_SPELLINGS.get(tag.lower(), ""))
        elif not raw[1]:
            self.raw_since = start
        elif self.raw_since is not None:
            self.hidden.append((self.raw_since, end))
            self.raw_since = None

    def start(self, name: str, detail: Any, start: int, end: int) -> None:
        if name in ("Emphasis", "Strong") and is_arithmetic(self.text, start, end):
            self.put(start, "*" if name == "Emphasis" else "**")
        elif name == "Strikethrough" and self.text.startswith("~~", start):
            self.skipped_until = max(self.skipped_until, end)
        elif name == "Strikethrough":
            self.put(start, "~")
        elif name in ("Link", "Image"):
            scheme = "mailto:" if detail["link_type"] == "Email" else ""
            self.links.append(Link((start, end), scheme + detail["dest_url"]))
            if name == "Image":
                self.open_images += 1
        if name in _INLINE:
            return
        self.close_block()
        self.open.append(name)
        if name == "CodeBlock" and self.is_field and detail == "Indented":
            self.put_plain(start, self.text[start:end])
        elif name == "CodeBlock":
            self.hidden.append((start, end))
            self.skipped_until = end
        elif name == "Heading":
            self.headings.append("")
        elif name == "HtmlBlock":
            self.html_block(start, end)
        elif name == "BlockQuote":
            self.quotations.append((start, end))
        elif name == "Table":
            self.tables.append(Table([], start))
        elif name in ("TableHead", "TableRow"):
            self.tables[-1].rows.append([])
        elif name == "TableCell":
            self.tables[-1].rows[-1].append((start, end))

    def end(self, name: str, start: int, end: int) -> None:
        if name in ("Emphasis", "Strong") and is_arithmetic(self.text, start, end):
            stars = "*" if name == "Emphasis" else "**"
            self.put(end - len(stars), stars)
        elif name == "Strikethrough":
            self.put(end - 1, "~")
        elif name == "Image":
            self.open_images -= 1
        elif name not in _INLINE:
            self.close_block()
            self.open.pop()

    def entity(self, start: int, end: int) -> str:
        """Returns an HTML entity decoded, and padded to its length.

        One that groups digits, as in `1&nbsp;200`, must not part them.
        """
        is_in_number = self.text[start - 1 : start].isdigit() and self.text[end : end + 1].isdigit()
        return html.unescape(self.text[start:end]).ljust(end - start, FILLER if is_in_number else " ")

    def leaf(self, name: str, detail: Any, start: int, end: int) -> None:
        source = self.text[start:end]
        if self.open[-1:] == ["Heading"] and not self.open_images and name != "InlineHtml":
            self.headings[-1] += detail if isinstance(detail, str) else " "
        if name == "Text":
            is_entity = source.startswith("&") and source.endswith(";")
            self.put(start, self.entity(start, end) if is_entity else source)
        elif name == "Code":
            self.code.append((start, end))
            self.put(start, source.replace("`", " ").replace("\\|", " |"))
        elif name in ("InlineMath", "DisplayMath"):
            self.maths.append((start, end))
            self.put(start, spelled_plainly(source))
        elif name in ("SoftBreak", "HardBreak"):
            self.put(start, "\n")
        elif name == "InlineHtml":
            self.inline_html(start, end)

    def read(self) -> Page:
        for kind, name, detail, start, end in events(self.text, is_field=self.is_field):
            if kind == START:
                self.start(name, detail, start, end)
            elif kind == END:
                self.end(name, start, end)
            else:
                self.leaf(name, detail, start, end)
        prose = "".join(itertools.chain(self.pieces, " " * (len(self.text) - self.copied)))
        parts = (self.blocks, self.tables, self.code, self.hidden, self.comments, self.links, self.quotations)
        page = Page(self.text, prose, *parts, self.headings, self.html_ids, self.maths)
        return with_views(page) if self.comments else page


def document_page(path: str, text: str) -> Page:
    """Returns the page of a file, which is read as Markdown or as plain text according to its suffix."""
    is_markdown = path.lower().endswith(MARKDOWN_SUFFIXES)
    return _Reader(text, is_field=False).read() if is_markdown else plain_page(text)


def has_markup(text: str) -> bool:
    """Says whether a field's text is read as Markdown."""
    return bool(_FIELD_MARKUP(text))


def field_page(text: str) -> Page:
    """Returns the page of a record's field.

    A field is plain text unless it holds markup. Even then, indents are layout and dollars are money.
    """
    return _Reader(text, is_field=True).read() if has_markup(text) else plain_page(text)


def without_code(text: str) -> str:
    """Returns a field's text with its code, and all else that is no prose, blanked.

    A text with no backtick or `~~~` is returned as it is.
    """
    if "`" not in text and "~~~" not in text:
        return text
    page = field_page(text)
    return blanked(text, (*page.code, *page.hidden))
