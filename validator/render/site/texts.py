"""Works out what is marked in each text of an item, and what choosing a figure there shows."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from validator.claims.places import Places
from validator.model import FieldPath, Place, Span
from validator.query.site import SiteData
from validator.query.site.figures import Figure, Statement
from validator.query.site.pages import Follower, ItemPage, Note
from validator.refs.uses import FILE_LINK, WIKILINK, Use
from validator.render.site.links import Links, anchor
from validator.render.site.marking import Mark, MarkedText, replaced_numbers, shown
from validator.render.site.prose import web_address, write_as_it_stands, write_markdown
from validator.render.site.writer import Html
from validator.syntax.formats import MARKDOWN_SUFFIXES
from validator.text.links import decoded
from validator.text.markdown import has_markup

INPUT = "input"
_REST_OF_WIKILINK = re.compile(r"[^\[\]|]*+(?:\|([^\[\]]*+))?\]\]")


class Choice(NamedTuple):
    """What choosing a figure shows. A value that is only an input has no `figure`."""

    anchor: str
    text: str
    figure: Figure | None
    follower: Follower | None
    readers: list[Figure]
    conditions: list[Statement]


def _link_mark(use: Use, text: str, link: str) -> Mark:
    """Returns the mark of a reference. A wikilink is shown by its label, without its brackets."""
    start, end = use.place.span or (0, len(text))
    rest = _REST_OF_WIKILINK.match(text, end) if use.via == WIKILINK else None
    if not rest:
        return Mark((start, end), link=link, label=text[start:end])
    return Mark((text.rfind("[[", 0, start), rest.end()), link=link, label=rest[1] or text[start:end])


def _number_within(span: Span, replaced: dict[int, str]) -> str:
    if not replaced:
        return ""
    return next((replaced[at] for at in range(*span) if at in replaced), "")


class Texts:
    """Writes the texts of one item, and gathers their `choices`."""

    def __init__(self, entry: ItemPage, data: SiteData, links: Links, conditions: list[Statement]) -> None:
        self._entry, self._readers, self._links = entry, data.readers, links
        self._conditions = Places((place, each) for each in conditions for place, _ in each.inputs)
        self.choices: list[Choice] = []
        self._figures: dict[FieldPath | None, list[Figure]] = {}
        self._inputs: dict[FieldPath | None, list[Place]] = {}
        self._uses: dict[FieldPath | None, list[Use]] = {}
        for figure in entry.figures:
            self._figures.setdefault(figure.place.at, []).append(figure)
        for place in links.inputs.get(entry.item.address, ()):
            self._inputs.setdefault(place.at, []).append(place)
        for use in entry.uses:
            if use.target:
                self._uses.setdefault(use.place.at, []).append(use)

    def is_input(self, at: FieldPath) -> bool:
        """Says whether some figure is worked out from a field."""
        return at in self._inputs

    def _choosable(self, place: Place, figure: Figure | None, inputs: list[Place], text: str) -> Mark:
        """`inputs` are the places at which other figures read this one. Each reader may cut it differently."""
        span, follower = place.span or (0, len(text)), self._entry.followers.get(place)
        readers = {each.place: each for read in inputs for each in self._readers[read]}
        conditions = {each.place: each for each in self._conditions.at(place)}
        anchors = [anchor(each) for each in dict.fromkeys((place, *inputs))]
        words = shown(text[slice(*span)])
        self.choices.append(
            Choice(anchors[0], words, figure, follower, list(readers.values()), list(conditions.values()))
        )
        mark = Mark(span, figure.state if figure else INPUT, anchors, label=words)
        if follower and follower.is_outdated:
            return mark._replace(new=follower.new, is_outdated=True)
        return mark

    def _marks(self, text: str, at: FieldPath | None) -> Iterator[Mark]:
        inputs = self._inputs.get(at, [])
        by_overlap, taken = Places((place, place) for place in inputs), set()
        for figure in self._figures.get(at, ()):
            own = [place for place in by_overlap.at(figure.place) if place not in taken]
            taken.update(own)
            yield self._choosable(figure.place, figure, own, text)
        for place in inputs:
            if own := [each for each in by_overlap.at(place) if each not in taken]:
                taken.update(own)
                yield self._choosable(own[0], None, own, text)
        for use in self._uses.get(at, ()):
            if use.target and use.via != FILE_LINK:
                yield _link_mark(use, text, self._links.to_page(use.target.address))

    def _marked(
        self, html: Html, text: str, at: FieldPath | None, old: object, notes: list[Note]
    ) -> MarkedText:
        replaced = replaced_numbers(old, text) if isinstance(old, str) and old != text else {}
        marks = list(self._marks(text, at))
        if replaced:
            marks = [mark._replace(was=_number_within(mark.span, replaced)) for mark in marks]
            marks += (Mark((start, start + 1), was=number) for start, number in replaced.items())
        return MarkedText(html, text, marks, notes)

    def _write_markdown(self, marked: MarkedText, at: FieldPath | None) -> None:
        pages = {}
        for use in self._uses.get(at, ()):
            if use.target and use.via == FILE_LINK:
                pages[decoded(use.value)] = self._links.to_page(use.target.address)
        views = [each for each in self._entry.statements if each.place.at == at]
        write_markdown(marked, pages, views, is_field=at is not None)

    def write_short(self, html: Html, text: str, at: FieldPath, notes: list[Note]) -> None:
        """Writes a value within a line. Its findings are underlined, and are for the caller to write."""
        if notes or at in self._figures or at in self._inputs or at in self._uses:
            whole = [
                note._replace(place=note.place._replace(span=note.place.span or (0, len(text))))
                for note in notes
            ]
            self._marked(html, text, at, None, whole).write(0, len(text))
        elif address := web_address(text):
            html.element("a", text, href=address, rel="noreferrer")
        else:
            html.text(text)

    def write_long(self, html: Html, text: str, at: FieldPath, old: object, notes: list[Note]) -> None:
        """Writes a field of prose, with its findings. `old` is what it held before a change."""
        marked = self._marked(html, text, at, old, notes)
        if has_markup(text) or "**" in text:
            self._write_markdown(marked, at)
        else:
            write_as_it_stands(marked, "p")

    def write_body(self, html: Html, text: str, notes: list[Note]) -> None:
        """Writes a document, a working file, or the raw text of a file that cannot be read."""
        item = self._entry.item
        marked = self._marked(html, text, None, self._entry.old_text, notes)
        if item.readable and item.path.lower().endswith(MARKDOWN_SUFFIXES):
            self._write_markdown(marked, None)
        else:
            write_as_it_stands(marked, "pre")
