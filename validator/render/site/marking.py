"""Writes stretches of one text with its figures, its links and its findings marked."""

import bisect
import re
from collections.abc import Iterable, Iterator, Sequence
from html import unescape
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from validator.model import Span
from validator.query.site.pages import Note
from validator.render.site.writer import Html
from validator.text.figures import figures_in

LEFT_OUT = "\uffff"  # stands for markup, so that the text keeps its offsets
_WORD = re.compile(r"\w++|\S")
_MOST_TOKENS = 60_000


class Mark(NamedTuple):
    """A stretch that stays in one piece. With a `state` it can be chosen, and else it is a link or a changed number.

    Links may lead to any of its `anchors`. `was` is what it replaced, `new` what it would be, and `label` is how
    it reads.
    """

    span: Span
    state: str = ""
    anchors: Sequence[str] = ()
    link: str = ""
    label: str = ""
    was: str = ""
    new: str = ""
    is_outdated: bool = False


def _tokens(text: str) -> Iterator[tuple[str, Span | None]]:
    """Yields the words of a text, of which a figure is one. Only a figure has its span."""
    start = 0
    for figure in figures_in(text):
        yield from ((word, None) for word in _WORD.findall(text, start, figure.start))
        yield figure.text, figure.span
        start = figure.end
    yield from ((word, None) for word in _WORD.findall(text, start))


def replaced_figures(old: str, new: str) -> dict[Span, str]:
    """Returns the old text of each figure that an edit has replaced, by the span of the figure that stands there now."""
    before, after = list(_tokens(old)), list(_tokens(new))
    if max(len(before), len(after)) > _MOST_TOKENS:
        return {}
    found = {}
    for step in Levenshtein.opcodes([word for word, _ in before], [word for word, _ in after]):
        if step.tag != "replace":
            continue
        olds, news = before[step.src_start : step.src_end], after[step.dest_start : step.dest_end]
        for (was, old_span), (_, span) in zip(olds, news, strict=False):
            if old_span and span:
                found[span] = was
    return found


def shown(readable: str) -> str:
    """Returns a figure's text on one line, without the markup that was `LEFT_OUT` of it."""
    return " ".join(unescape(readable.replace(LEFT_OUT, "")).split())


def _apart(marks: Iterable[Mark]) -> list[Mark]:
    """Returns the marks in order. Of those that overlap, the first that is given stays, with the anchors of all."""
    kept: list[Mark] = []
    for mark in marks:
        at = bisect.bisect_left(kept, mark.span, key=lambda each: each.span)
        for index in range(max(at - 1, 0), min(at + 1, len(kept))):
            other = kept[index]
            if other.span[0] < mark.span[1] and mark.span[0] < other.span[1]:
                kept[index] = other._replace(anchors=[*other.anchors, *mark.anchors])
                break
        else:
            kept.insert(at, mark)
    return kept


def _start(note: Note) -> int:
    return note.place.span[0] if note.place.span else 0


class MarkedText:
    """One text, which is written from its start to its end. What no call covers is markup, and is left out."""

    def __init__(self, html: Html, source: str, marks: Iterable[Mark], notes: Sequence[Note]) -> None:
        self.html, self.source = html, source
        self.link = ""  # where the words that are being written lead
        self._marks = _apart(marks)[::-1]
        self._notes = sorted(notes, key=_start)[::-1]
        self._written = 0
        # Findings are underlined from each edge with an even index to the next.
        self._edges: list[int] = []
        for start, end in sorted(note.place.span for note in notes if note.place.span and not note.reason):
            if self._edges and start <= self._edges[-1]:
                self._edges[-1] = max(self._edges[-1], end)
            else:
                self._edges += (start, end)

    def words(self, text: str, at: int) -> None:
        """Writes words that stand for the text at an offset, unless a mark has covered that."""
        if at < self._written or not text:
            return
        style = "faulty" if bisect.bisect_right(self._edges, at) % 2 else ""
        if self.link:
            self.html.element("a", text, style, href=self.link, rel="noreferrer")
        elif style:
            self.html.element("span", text, style)
        else:
            self.html.text(text)

    def _plain(self, start: int, end: int) -> None:
        start = max(start, self._written)
        inside = self._edges[bisect.bisect_right(self._edges, start) : bisect.bisect_left(self._edges, end)]
        for edge in (*inside, end):
            self.words(self.source[start:edge], start)
            start = edge
        self._written = max(self._written, end)

    def _mark(self, mark: Mark) -> None:
        html, text = self.html, mark.label
        if mark.was:
            html.element("del", mark.was)
            html.text(" ")
        anchors = list(dict.fromkeys(mark.anchors))
        if mark.state:
            del anchors[0]  # the figure itself has that one
        for anchor in anchors:
            html.element("span", "", id=anchor)
        if mark.state:
            style = f"figure {mark.state} outdated" if mark.is_outdated else f"figure {mark.state}"
            html.element("a", text, style, id=mark.anchors[0], href=f"#{mark.anchors[0]}", title=mark.state)
            if self.link:
                html.element("a", "↗", href=self.link, rel="noreferrer", title=self.link)
        elif mark.link:
            html.link(mark.link, text)
        else:
            self.words(text, mark.span[0])
        if mark.new:
            html.element("ins", mark.new, title="what it would be")
        self._written = mark.span[1]

    def write(self, start: int, end: int) -> None:
        """Writes a stretch. A mark that starts in it is written whole."""
        while self._marks and self._marks[-1].span[0] < end:
            mark = self._marks.pop()
            if mark.span[1] <= start and not mark.anchors:
                continue  # it stood in markup, such as a link's address
            self._plain(start, mark.span[0])
            self._mark(mark)
        self._plain(start, end)

    def next_note(self) -> int | None:
        """Returns the offset of the first finding that is not written yet, if there is one."""
        return _start(self._notes[-1]) if self._notes else None

    def has_notes_before(self, end: int) -> bool:
        """Says whether a finding that is not written yet starts before an offset."""
        return bool(self._notes) and _start(self._notes[-1]) < end

    def notes_before(self, end: int) -> list[Note]:
        """Takes the findings that start before an offset."""
        taken = []
        while self.has_notes_before(end):
            taken.append(self._notes.pop())
        return taken

    def finish(self) -> None:
        """Writes the marks and the findings that stood in no stretch, so that links to them still lead somewhere."""
        while self._marks:
            if (mark := self._marks.pop()).anchors:
                self._mark(mark)
        self.html.notes(self.notes_before(len(self.source) + 1))
