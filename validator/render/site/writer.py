"""Writes HTML. All text and every attribute's value are escaped here, so that record text stays text."""

from dataclasses import dataclass
from html import escape

from markupsafe import Markup

from validator.model import plural
from validator.query.site.pages import Note
from validator.render.escape import visible


@dataclass
class _FirstNote:
    """A finding in a table. `slot` is the index of the part that says how often it `repeats`."""

    slot: int
    repeats: int = 0


def _start_tag(tag: str, style: str, attributes: dict[str, str]) -> str:
    written = f"<{tag}"
    if style:
        written += f' class="{style.strip()}"'
    for name, value in attributes.items():
        if value:
            written += f' {name.replace("_", "-")}="{escape(visible(value))}"'
    return written + ">"


class Html:
    """A piece of a page. Tags and `style`, which names classes, are always kbcheck's own words."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._open: list[str] = []
        self._in_this_table: dict[object, _FirstNote] = {}

    def open(self, tag: str, style: str = "", **attributes: str) -> None:
        """Opens an element. An attribute with no value is left out."""
        self._parts.append(_start_tag(tag, style, attributes))
        self._open.append(tag)

    def close(self, count: int = 1) -> None:
        """Closes the last elements that were opened."""
        for _ in range(count):
            self._parts.append(f"</{self._open.pop()}>")

    def text(self, text: str) -> None:
        """Writes some text."""
        self._parts.append(escape(visible(text), quote=False))

    def element(self, tag: str, text: str, style: str = "", **attributes: str) -> None:
        """Writes an element that holds only text."""
        self._parts.append(
            f"{_start_tag(tag, style, attributes)}{escape(visible(text), quote=False)}</{tag}>"
        )

    def empty(self, tag: str) -> None:
        """Writes an element that has no end, such as `br`."""
        self._parts.append(f"<{tag}>")

    def link(self, target: str, text: str) -> None:
        """Writes a link, or only its text if there is no target."""
        if target:
            self.element("a", text, href=target)
        else:
            self.text(text)

    def message(self, text: str) -> None:
        """Writes one of kbcheck's messages, with what stands in backticks as code."""
        if text.count("`") % 2:
            self.text(text)
            return
        for index, part in enumerate(text.split("`")):
            if index % 2:
                self.element("code", part)
            else:
                self.text(part)

    def open_table(self) -> None:
        """Opens a table in a box that scrolls. Two elements are then to be closed."""
        self.open("div", "scroll", tabindex="0", role="region", aria_label="Table")
        self.open("table")
        self._in_this_table = {}

    def _open_note(self, note: Note, style: str = "") -> None:
        """Writes a finding, and leaves its box and the last line of that open."""
        finding = note.finding
        self.open("div", f"note {finding.severity} {_standing(note)} {style}", id=note_anchor(note))
        self.open("p")
        self.element("b", "waived" if note.reason else finding.severity)
        self.message(f" {finding.message}")
        if finding.label:
            self.message(f": {finding.label}")
        self.close()
        self.open("p", "quiet")
        self.text(f"{finding.rule}, line {finding.line}")
        if note.reason:
            self.text(f" · The reason: {note.reason}")
        elif note.is_known:
            self.text(", already known")
        if finding.help and not note.reason:
            self.message(f" · {finding.help}")

    def notes(self, notes: list[Note]) -> None:
        """Writes a box for each finding."""
        for note in notes:
            self._open_note(note)
            self.close(2)

    def notes_in_row(self, notes: list[Note], columns: int) -> None:
        """Writes the findings of a table's row below it. One that the table has had shows only when a link leads to it."""
        if not notes:
            return
        self.open("tr", "findings")
        self.open("td", colspan=str(columns))
        for note in notes:
            words = (note.finding.message, note.finding.label, note.is_known, note.reason)
            if first := self._in_this_table.get(words):
                first.repeats += 1
                self._parts[first.slot] = f" · It recurs in {plural(first.repeats, 'more marked place')}."
                self._open_note(note, "repeat")
            else:
                self._open_note(note)
                self._in_this_table[words] = _FirstNote(len(self._parts))
                self._parts.append("")
            self.close(2)
        self.close(2)

    def done(self) -> Markup:
        """Returns all that was written, ready for a template."""
        return Markup("".join(self._parts))


def _standing(note: Note) -> str:
    """Returns "waived" or "known" for a finding that does not count, and else ""."""
    if note.reason:
        return "waived"
    return "known" if note.is_known else ""


def note_anchor(note: Note) -> str:
    """Returns the HTML id of a finding on its page."""
    return f"line-{note.finding.line}-{note.finding.column}-{note.finding.rule}"


def message(text: str) -> Markup:
    """Returns one of kbcheck's messages as HTML."""
    html = Html()
    html.message(text)
    return html.done()


def link(target: str, text: str) -> Markup:
    """Returns a link as HTML, or only its text if there is no target."""
    html = Html()
    html.link(target, text)
    return html.done()
