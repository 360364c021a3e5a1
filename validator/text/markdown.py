"""Reads Markdown into a `Page`. Claims, links and `rename` all see this one reading."""

import bisect
import html
import itertools
import re
from collections.abc import Callable
from typing import Any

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


def _character_offsets(text: str) -> Callable[[int], int]:
    """The parser counts bytes."""
    if text.isascii():
        return int
    ends, extra = [0], [0]
    for found in re.finditer(r"[^\x00-\x7f]", text):
        extra.append(extra[-1] + len(found[0].encode()) - 1)
        ends.append(found.end() + extra[-1])
    return lambda offset: offset - extra[bisect.bisect_right(ends, offset) - 1]


def _variant(value: Any) -> tuple[str, Any]:
    """The parser gives a name alone, or a name with its details."""
    return (value, None) if isinstance(value, str) else next(iter(value.items()))


def _events(text: str, *, with_maths: bool) -> Any:
    import pyromark

    options = pyromark.Options
    wanted = options.ENABLE_TABLES | options.ENABLE_FOOTNOTES | options.ENABLE_STRIKETHROUGH
    return pyromark.events_with_range(text, options=wanted | options.ENABLE_MATH if with_maths else wanted)


def _as_list_items(text: str) -> str:
    """The body of a MkDocs admonition or tab is indented, but no code. In a list item it reads so, at the same offsets."""
    return _ADMONITION.sub(lambda found: found[1] + "*   ".ljust(len(found[2]), "%"), text)


def _events_of_document(text: str, offset: Callable[[int], int]) -> Any:
    """A dollar sign before a digit closes no maths, so in `$5 or $2` both are money, and the text is read again."""
    if any(mark in text for mark in ("!!!", "???", '=== "')):
        text = _as_list_items(text)
    text = _HOLDS_MARKDOWN.sub(lambda found: "%" * len(found[0]), text) if "markdown" in text else text
    for _ in range(_MOST_REREADINGS):
        events = list(_events(text, with_maths=True))
        maths = (where for event, where in (events if "$" in text else ()) if "InlineMath" in event)
        spans = ((offset(where["start"]), offset(where["end"])) for where in maths)
        if not (money := [(start, end) for start, end in spans if text[end : end + 1].isdigit()]):
            break
        text = spliced(text, [((at, at + 1), "%") for start, end in money for at in (start, end - 1)])
    return events


class _Reader:
    """Starts from a blank page, and copies in what is prose."""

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
            self.block_start = start if self.block_start is None else self.block_start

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
            self.comments += [] if found[1] else [span]
        visible = _NOT_PROSE.sub(lambda found: " " * len(found[0]), source)
        self.tags(visible, start)
        self.put_plain(start, _TAG.sub(lambda found: ";".ljust(len(found[0])), visible))

    def tags(self, markup: str, start: int) -> None:
        for tag, name, span, value in attributes(markup, start) if "=" in markup else ():
            self.links += (Link(*each, True) for each in targets(tag, name, span, self.text))
            self.html_ids += [value] * (name in ("id", "name"))

    def inline_html(self, start: int, end: int) -> None:
        tag = self.text[start:end]
        if tag.startswith("<!--"):
            self.hidden.append((start, end))
            self.comments.append((start, end))
        elif not (raw := _RAW_TAG.match(tag)):
            self.tags(tag if self.raw_since is None else "", start)
            self.put(start, _TAG_SPELLINGS.get(tag.lower(), ""))
        elif not raw[1]:
            self.raw_since = start
        elif self.raw_since is not None:
            self.hidden.append((self.raw_since, end))
            self.raw_since = None

    def is_arithmetic(self, start: int, end: int) -> bool:
        """The parser takes the stars of `2*8*128` for emphasis."""
        before, after = self.text[start - 1 : start], self.text[end : end + 1]
        return self.text[start] == "*" and (
            before.isalnum() or before == ")" or after.isalnum() or after == "("
        )

    def start(self, name: str, detail: Any, start: int, end: int) -> None:
        if name in ("Emphasis", "Strong") and self.is_arithmetic(start, end):
            self.put(start, "*" if name == "Emphasis" else "**")
        elif name == "Strikethrough" and self.text.startswith("~~", start):
            self.skipped_until = max(self.skipped_until, end)
        elif name == "Strikethrough":
            self.put(start, "~")
        elif name in ("Link", "Image"):
            self.links.append(
                Link((start, end), "mailto:" * (detail["link_type"] == "Email") + detail["dest_url"])
            )
            self.open_images += name == "Image"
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
        if name in ("Emphasis", "Strong") and self.is_arithmetic(start, end):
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
        """One that groups digits, as in `1&nbsp;200`, must not part them."""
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
        # A lone surrogate cannot be encoded, and the parser ends no line at a lone carriage return.
        text = re.sub(r"\r(?!\n)", "\n", re.sub(r"[\ud800-\udfff]", "?", self.text))
        offset = _character_offsets(text)
        events = _events(text, with_maths=False) if self.is_field else _events_of_document(text, offset)
        for event, where in events:
            start, end = offset(where["start"]), offset(where["end"])
            name, detail = _variant(event)
            if name in ("Start", "End"):
                tag, inner = _variant(detail)
                self.start(tag, inner, start, end) if name == "Start" else self.end(tag, start, end)
            else:
                self.leaf(name, detail, start, end)
        prose = "".join(itertools.chain(self.pieces, " " * (len(text) - self.copied)))
        parts = (self.blocks, self.tables, self.code, self.hidden, self.comments, self.links, self.quotations)
        return Page(self.text, prose, *parts, self.headings, self.html_ids, self.maths)


def document_page(path: str, text: str) -> Page:
    is_markdown = path.lower().endswith(MARKDOWN_SUFFIXES)
    return _Reader(text, is_field=False).read() if is_markdown else plain_page(text)


def field_page(text: str) -> Page:
    """A field is plain text unless it holds markup. Even then, indents are layout and dollars are money."""
    return _Reader(text, is_field=True).read() if _FIELD_MARKUP(text) else plain_page(text)


def without_code(text: str) -> str:
    if "`" not in text and "~~~" not in text:
        return text
    page = field_page(text)
    return blanked(text, (*page.code, *page.hidden))
