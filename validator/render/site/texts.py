"""Works out what is marked in each text of an item, and what choosing a figure there shows."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from validator.claims.places import Places, place_set
from validator.model import FieldPath, Place, Span
from validator.query.site import SiteData
from validator.query.site.figures import Figure, Statement
from validator.query.site.pages import Follower, ItemPage, Note
from validator.refs.uses import FILE_LINK, WIKILINK, Use
from validator.render.site.links import Links, anchor
from validator.render.site.marking import Mark, MarkedText, replaced_figures, shown
from validator.render.site.prose import Markdown, web_address, write_as_it_stands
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


class _Text(NamedTuple):
    """A text as it is written, and the same with its markup left out."""

    source: str
    readable: str

    def label(self, span: Span) -> str:
        return shown(self.readable[slice(*span)])


def _link_mark(use: Use, text: str, link: str) -> Mark:
    """Returns the mark of a reference. A wikilink is shown by its label, without its brackets."""
    start, end = use.place.span or (0, len(text))
    rest = _REST_OF_WIKILINK.match(text, end) if use.via == WIKILINK else None
    if not rest:
        return Mark((start, end), link=link, label=text[start:end])
    return Mark((text.rfind("[[", 0, start), rest.end()), link=link, label=rest[1] or text[start:end])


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

    def _choosable(self, place: Place, figure: Figure | None, inputs: list[Place], text: _Text) -> Mark:
        """`inputs` are the places at which other figures read this one. Each reader may cut it differently."""
        span, follower = place.span or (0, len(text.source)), self._entry.followers.get(place)
        readers = {each.place: each for read in inputs for each in self._readers[read]}
        conditions = {each.place: each for each in self._conditions.at(place)}
        anchors = [anchor(each) for each in dict.fromkeys((place, *inputs))]
        words = text.label(span)
        self.choices.append(
            Choice(anchors[0], words, figure, follower, list(readers.values()), list(conditions.values()))
        )
        mark = Mark(span, figure.state if figure else INPUT, anchors, label=words)
        if follower and follower.is_outdated:
            return mark._replace(new=follower.new, is_outdated=True)
        return mark

    def _marks(self, text: _Text, at: FieldPath | None) -> Iterator[Mark]:
        inputs = self._inputs.get(at, [])
        by_overlap, taken = place_set(inputs), set()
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
                yield _link_mark(use, text.source, self._links.to_page(use.target.address))

    def _marked(
        self, html: Html, text: _Text, at: FieldPath | None, old: object, notes: list[Note]
    ) -> MarkedText:
        marks = list(self._marks(text, at))
        if isinstance(old, str) and old != text.source:
            replaced = replaced_figures(old, text.source)
            by_place = Places((Place("", None, span), was) for span, was in replaced.items())
            for index, mark in enumerate(marks):
                if mark.state and (olds := by_place.at(Place("", None, mark.span))):
                    marks[index] = mark._replace(was=olds[0])
            marks += (Mark(span, was=was, label=text.label(span)) for span, was in replaced.items())
        return MarkedText(html, text.source, marks, notes)

    def _write_markdown(
        self, html: Html, text: str, at: FieldPath | None, old: object, notes: list[Note]
    ) -> None:
        pages = {}
        for use in self._uses.get(at, ()):
            if use.target and use.via == FILE_LINK:
                pages[decoded(use.value)] = self._links.to_page(use.target.address)
        views = [each for each in self._entry.statements if each.place.at == at]
        markdown = Markdown(text, is_field=at is not None)
        markdown.write(self._marked(html, _Text(text, markdown.readable()), at, old, notes), pages, views)

    def write_short(self, html: Html, text: str, at: FieldPath, notes: list[Note]) -> None:
        """Writes a value within a line. Its findings are underlined, and are for the caller to write."""
        if notes or at in self._figures or at in self._inputs or at in self._uses:
            whole = [
                note._replace(place=note.place._replace(span=note.place.span or (0, len(text))))
                for note in notes
            ]
            self._marked(html, _Text(text, text), at, None, whole).write(0, len(text))
        elif address := web_address(text):
            html.element("a", text, href=address, rel="noreferrer")
        else:
            html.text(text)

    def write_long(self, html: Html, text: str, at: FieldPath, old: object, notes: list[Note]) -> None:
        """Writes a field of prose, with its findings. `old` is what it held before a change."""
        if has_markup(text) or "**" in text:
            self._write_markdown(html, text, at, old, notes)
        else:
            write_as_it_stands(self._marked(html, _Text(text, text), at, old, notes), "p")

    def write_body(self, html: Html, text: str, notes: list[Note]) -> None:
        """Writes a document, a working file, or the raw text of a file that cannot be read."""
        item, old = self._entry.item, self._entry.old_text
        if item.readable and item.path.lower().endswith(MARKDOWN_SUFFIXES):
            self._write_markdown(html, text, None, old, notes)
        else:
            write_as_it_stands(self._marked(html, _Text(text, text), None, old, notes), "pre")
