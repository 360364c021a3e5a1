"""What the page of one record or document shows."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from validator.items import WORKING
from validator.model import FieldPath, Place, format_field
from validator.query.site_data import Figure, ItemPage, Note, SiteData
from validator.render.site.links import Links, anchor
from validator.render.site.marking import Block, Mark, Marker, replaced_numbers
from validator.syntax.document import value_at
from validator.syntax.layout import as_json
from validator.text.page import Page

_MOST_READERS, _MOST_COLUMNS, _SHORT = 50, 8, 60


class Value(NamedTuple):
    """A field's value, as a page shows it.

    A `leaf` has `blocks`. A `mapping`, a `list` and a `table` have `children`, each with its name.
    """

    kind: str
    anchor: str
    notes: list[Note]
    children: "list[tuple[str, Value]]" = []  # noqa: RUF012 - never mutated
    blocks: list[Block] = []  # noqa: RUF012
    unit: str = ""
    was: str | None = None
    holder: str = ""


class Choice(NamedTuple):
    """What choosing a figure shows. A field that is only an input has no `figure`."""

    anchor: str
    text: str
    figure: Figure | None
    readers: list[Figure]
    more_readers: int


def _shown(value: object) -> str:
    return value if isinstance(value, str) else as_json(value)


def _has(value: object, at: FieldPath) -> bool:
    try:
        value_at(value, at)
    except (LookupError, TypeError):
        return False
    return True


def _is_a_table(rows: list[Any]) -> bool:
    if not all(isinstance(row, dict) for row in rows):
        return False
    cells = (cell for row in rows for cell in row.values())
    is_flat = not any(isinstance(cell, dict | list) or len(str(cell)) > _SHORT for cell in cells)
    return is_flat and 0 < len(rows[0]) <= _MOST_COLUMNS and all(list(row) == list(rows[0]) for row in rows)


class PageOf:
    """The content of one item's page, ready for its template: its `fields`, `body`, `notes` and `choices`."""

    def __init__(self, entry: ItemPage, data: SiteData, links: Links) -> None:
        kb, item = data.kb, entry.item
        self._entry, self._readers, self._links, self._kb = entry, data.readers, links, kb
        self._source = kb.source(item)
        self._pages = dict(self._source.pages)
        self.choices: dict[str, Choice] = {}
        self._marks: dict[FieldPath | None, list[tuple[Place, Figure | None, str]]] = {}
        self._notes: dict[FieldPath | None, list[Note]] = {}
        for note in entry.notes:
            self._notes.setdefault(self._nearest(note.place), []).append(note)
        targets = ((use.place, None, links.to_page(use.target.address)) for use in entry.uses if use.target)
        inputs = ((place, None, "") for place in links.inputs.get(item.address, ()))
        for place, figure, link in (*((each.place, each, "") for each in entry.figures), *inputs, *targets):
            self._marks.setdefault(place.at, []).append((place, figure, link))
        record, text = self._source.record, self._source.text
        self.fields = self._value(record.value, ()) if record and record.value else None
        self.body = self._blocks(text, None) if text.strip() else []
        self.notes = [note for notes in self._notes.values() for note in notes]
        self.working = links.to_page(item.path + WORKING)
        self.subject = links.to_page(item.subject) if item.is_working else ""

    def _mark(self, place: Place, figure: Figure | None, link: str, text: str, was: dict[int, str]) -> Mark:
        span, name = place.span or (0, len(text)), anchor(place)
        if link or not (figure or place in self._readers):
            return Mark(span, link=link)
        readers = self._readers.get(place, [])
        choice = Choice(
            name, text[slice(*span)], figure, readers[:_MOST_READERS], len(readers[_MOST_READERS:])
        )
        self.choices.setdefault(name, choice)
        return Mark(span, name, figure, was=next((was[at] for at in range(*span) if at in was), ""))

    def _blocks(self, text: str, at: FieldPath | None) -> list[Block]:
        old = self._entry.earlier.get(at)
        was = replaced_numbers(old, text) if isinstance(old, str) and old != text else {}
        marks = [self._mark(*each, text, was) for each in self._marks.get(at, ())]
        marks += (Mark((start, start + 1), was=number) for start, number in was.items())
        notes = self._notes.pop(at, [])
        is_code = self._source.error or self._entry.item.is_working
        lines = [found.span() for found in re.finditer(r"(?s)\S.*\n", text + "\n")] if is_code else []
        page = self._pages.get(at) or Page(text, text, [], hidden=[(start, end - 1) for start, end in lines])
        return list(Marker(page, marks, notes, is_wrapped=at is None).blocks())

    def _nearest(self, place: Place) -> FieldPath | None:
        """Returns where a finding is shown: a missing field's by its parent, and a whole file's at the top."""
        at = place.at if place.span or place.at else ()
        while at and not _has(self._source.record and self._source.record.value, at):
            at = at[:-1]
        return at

    def _children(self, value: Any, at: FieldPath) -> Iterator[tuple[str, Value]]:
        steps = value if isinstance(value, dict) else range(len(value))
        return ((str(step), self._value(value[step], (*at, step))) for step in steps)

    def _value(self, value: Any, at: FieldPath) -> Value:
        place = Place(self._source.address, at)
        holder = self._kb.held(place).address
        is_taken = holder != place.address and self._kb.held(place._replace(at=at[:-1])).address != holder
        found = Value("leaf", anchor(place), [], holder=holder if is_taken else "")
        if isinstance(value, dict | list) and value:
            kind = "mapping"
            if isinstance(value, list):
                kind = "table" if _is_a_table(value) else "list"
            notes = self._notes.pop(at, []) if at else []
            return found._replace(kind=kind, notes=notes, children=list(self._children(value, at)))
        text, earlier, record = _shown(value), self._entry.earlier, self._source.record
        is_number = not isinstance(value, str | bool | None | list | dict)
        unit = record.type.units.get(format_field(at, indices=False), "") if record and is_number else ""
        has_earlier_fields = any(field is not None for field in earlier)
        was = _shown(earlier.get(at, "not given")) if has_earlier_fields else text
        blocks = self._blocks(text, at)
        name = "" if found.anchor in self.choices else found.anchor
        return found._replace(anchor=name, blocks=blocks, unit=unit, was=None if was == text else was)
