"""Writes a text as Markdown or as it stands, with each finding below its own line, item or row.

Raw HTML is shown as text, and an image as its description, so nothing is run or loaded.
"""

import re
from collections.abc import Mapping, Sequence
from html import unescape

from validator.query.site.figures import Statement
from validator.render.site.marking import LEFT_OUT, MarkedText
from validator.text.markdown import END, START, Event, events, is_arithmetic

_TAGS = {
    "Paragraph": "p",
    "BlockQuote": "blockquote",
    "CodeBlock": "pre",
    "Emphasis": "em",
    "Strong": "strong",
    "Strikethrough": "s",
}
_ENDS_WITH_NOTES = ("Paragraph", "Heading", "CodeBlock", "HtmlBlock")
_WEB_ADDRESS = re.compile(r"https?://[^\s<>\"]+", re.IGNORECASE)
_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\r?\n[\w\"'-]+ ?[:=].*?\n\1[ \t]*(?=[\r\n]|\Z)", re.DOTALL)
_BREAK = re.compile(r"<br\s*/?>", re.IGNORECASE)


def web_address(text: str) -> str:
    """Returns a text that is an address on the web, and "" for any other."""
    return text if _WEB_ADDRESS.fullmatch(text) else ""


def write_as_it_stands(text: MarkedText, tag: str) -> None:
    """Writes a text with its own line breaks. It is cut after each line that has a finding."""
    start, size = 0, len(text.source.rstrip())
    while start < size:
        at = text.next_note()
        end = size
        if at is not None and (line_end := text.source.find("\n", max(at, start), size)) >= 0:
            end = line_end
        text.html.open(tag, "written")
        text.write(start, end)
        text.html.close()
        text.html.notes(text.notes_before(end + 1))
        start = end + 1
    text.finish()


class _Writer:
    def __init__(
        self, text: MarkedText, pages: Mapping[str, str], views: Sequence[Statement], *, is_field: bool
    ) -> None:
        self._text, self._html, self._source = text, text.html, text.source
        self._pages, self._views, self._is_field = pages, views, is_field
        self._opened: list[int] = []  # how many tags each open element has
        self._alignments: Sequence[str] = ()
        self._cell_tag, self._column, self._cells_end = "td", 0, 0
        self._unlinked = ""  # the target of the present link, if the report cannot lead there

    def _signs_to_keep(self, event: Event) -> int:
        """Returns how many signs at each end of what looks like emphasis are meant as text, as in `2*8*128`."""
        if event.name == "Strikethrough":
            return 0 if self._source.startswith("~~", event.start) else 1
        if event.name in ("Emphasis", "Strong"):
            is_a_name = self._is_field and self._source[event.start] == "_"  # as `__init__` is
            if is_a_name or is_arithmetic(self._source, event.start, event.end):
                return 1 if event.name == "Emphasis" else 2
        return 0

    def _faulty(self, event: Event) -> str:
        return "has-finding" if self._text.has_notes_before(event.end) else ""

    def _open_html_block(self, event: Event) -> int:
        html = self._html
        spans = ((view, view.place.span or (0, 0)) for view in self._views)
        view = next((view for view, (start, _) in spans if event.start <= start < event.end), None)
        if view is None:
            html.open("pre", "markup")
            return 1
        html.open("details", f"view {view.verdict}")
        html.open("summary")
        html.element("b", "View")
        html.message(f" {view.working}")
        html.close()
        html.open("pre", "markup")
        return 2

    def _open_table_part(self, event: Event) -> int:
        html = self._html
        if event.name == "Table":
            self._alignments = event.detail
            html.open_table()
            return 2
        if event.name == "TableCell":
            html.open(self._cell_tag, "number" if self._alignments[self._column] == "Right" else "")
            self._column += 1
        else:
            self._cell_tag, self._column = "th" if event.name == "TableHead" else "td", 0
            html.open("tr", self._faulty(event))
        return 1

    def _open(self, event: Event) -> int:
        """Opens an element, and returns the number of tags that this took."""
        html, name = self._html, event.name
        if signs := self._signs_to_keep(event):
            self._text.write(event.start, event.start + signs)
            return 0
        if name.startswith("Table"):
            return self._open_table_part(event)
        if name == "HtmlBlock":
            return self._open_html_block(event)
        if name == "Link":
            target = event.detail["dest_url"]
            self._text.link = self._pages.get(target) or web_address(target)
            self._unlinked = (
                "" if self._text.link or target.startswith("#") or target in self._pages else target
            )
            return 0
        if name == "Heading" and self._is_field:
            html.open("p")  # as in "# of devices"
            written = self._source[event.start : event.end]
            self._text.write(event.start, event.end - len(written.lstrip("# ")))
        elif name == "Heading":
            level = int(event.detail["level"][1]) + 1  # the page's own title is the first
            html.open(f"h{min(level, 6)}")
        elif name == "List":
            html.notes(self._text.notes_before(event.start))  # those of the item that holds this list
            if event.detail is None:
                html.open("ul")
            else:
                html.open("ol", start=str(event.detail))
        elif name == "Item":
            html.open("li")
        elif name == "Image":
            html.open("span", "image")
        elif name == "FootnoteDefinition":
            html.open("div", "footnote")
            html.element("sup", event.detail)
        else:
            html.open(_TAGS.get(name, "div"))
        return 1

    def _close(self, event: Event) -> None:
        html, text, name = self._html, self._text, event.name
        if signs := self._signs_to_keep(event):
            text.write(event.end - signs, event.end)
        elif name == "Link":
            text.link = ""
            if self._unlinked and self._source[event.start] != "<":
                html.element("span", f" ({self._unlinked})", "markup")
        elif name == "TableCell":
            self._cells_end = event.end
        elif name == "TableRow" and self._source[self._cells_end : event.end].strip("| \t\r\n>"):
            self._enclosed("td", "markup", self._cells_end + 1, event.end)  # Markdown drops surplus cells
        elif name == "Item":
            html.notes(text.notes_before(event.end))
        html.close(self._opened.pop())
        if name in ("TableHead", "TableRow"):
            html.notes_in_row(text.notes_before(event.end), len(self._alignments))
        elif name in _ENDS_WITH_NOTES:
            html.notes(text.notes_before(event.end))

    def _enclosed(self, tag: str, style: str, start: int, end: int) -> None:
        self._html.open(tag, style)
        self._text.write(start, end)
        self._html.close()

    def _leaf(self, event: Event) -> None:
        name, start, end = event.name, event.start, event.end
        written = self._source[start:end]
        if name == "Text" and written.startswith("&") and written.endswith(";"):
            self._text.words(unescape(written), start)
        elif name in ("Text", "Html"):
            if self._is_field and self._source[start - 1 : start] == "\\" and written[0] != "|":
                start -= 1  # in a field, a backslash is more often a path's than an escape
            self._text.write(start, end)
        elif name == "Code":
            ticks = len(written) - len(written.lstrip("`"))
            self._enclosed("code", "", start + ticks, end - ticks)
        elif name == "SoftBreak" and not self._is_field:
            self._text.words(" ", start)
        elif name in ("SoftBreak", "HardBreak") or _BREAK.fullmatch(written):
            self._html.empty("br")
        elif name == "Rule":
            self._html.empty("hr")
        elif name == "FootnoteReference":
            self._html.element("sup", event.detail)
        else:
            self._enclosed("span", "markup", start, end)

    def write(self, found: list[Event], front_matter_end: int) -> None:
        if front_matter_end:
            self._enclosed("pre", "markup", 0, front_matter_end)
        for event in found:
            if event.kind == START:
                self._opened.append(self._open(event))
            elif event.kind == END:
                self._close(event)
            else:
                self._leaf(event)
        self._text.finish()


class Markdown:
    """A document or a record's field, parsed."""

    def __init__(self, source: str, *, is_field: bool) -> None:
        self._source, self._is_field = source, is_field
        front_matter = None if is_field else _FRONT_MATTER.match(source)
        self._start = front_matter.end() if front_matter else 0
        body = "\n" * self._start + source[self._start :]
        self._events = list(events(body, is_field=is_field))

    def readable(self) -> str:
        """Returns the text with its markup `LEFT_OUT`, at the same offsets."""
        parts, copied = [self._source[: self._start]], self._start
        for kind, _, _, start, end in self._events:
            if kind not in (START, END, "FootnoteReference", "InlineHtml") and start >= copied:
                parts += [LEFT_OUT * (start - copied), self._source[start:end].replace("`", LEFT_OUT)]
                copied = end
        return "".join(parts).ljust(len(self._source), LEFT_OUT)

    def write(self, text: MarkedText, pages: Mapping[str, str], views: Sequence[Statement]) -> None:
        """Writes it. `pages` gives the report's page for each target of a link that has one."""
        _Writer(text, pages, views, is_field=self._is_field).write(self._events, self._start)
