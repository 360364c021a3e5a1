"""Writes a record's fields, with each finding at its field or its row, and with what a change did to them."""

from decimal import Decimal
from typing import Any

from validator.items import Record
from validator.kb.snapshot import Snapshot
from validator.model import FieldPath, Place, format_field
from validator.query.site.pages import ItemPage, Note
from validator.render.site.links import Links, anchor
from validator.render.site.texts import Texts
from validator.render.site.writer import Html
from validator.syntax.layout import as_json

_MOST_COLUMNS, _SHORT, _LONGEST_CELL = 10, 60, 400


def _shown(value: object) -> str:
    if isinstance(value, str) or type(value) in (int, Decimal):
        return str(value)
    return as_json(value, ensure_ascii=False)


def _columns(rows: list[Any]) -> list[str]:
    """Returns the columns of a list that can be set as a table, and none for any other."""
    names: dict[str, None] = {}
    for row in rows:
        if not isinstance(row, dict):
            return []
        for name, cell in row.items():
            if isinstance(cell, dict | list) or (isinstance(cell, str) and len(cell) > _LONGEST_CELL):
                return []
            names[name] = None
    return list(names) if len(names) <= _MOST_COLUMNS else []


def _is_prose(value: object) -> bool:
    return isinstance(value, str) and (
        "\n" in value or "`" in value or (len(value) > _SHORT and " " in value)
    )


class Fields:
    """Writes the fields of one record. It takes each finding that it writes out of `notes`, which go by field."""

    def __init__(
        self,
        entry: ItemPage,
        kb: Snapshot,
        links: Links,
        texts: Texts,
        notes: dict[FieldPath | None, list[Note]],
    ) -> None:
        self._address, self._differences = entry.item.address, entry.differences
        self._kb, self._links, self._texts, self._notes = kb, links, texts, notes
        self._is_heir = bool(entry.item.inherited)
        self._units = kb.config.types[entry.item.type].units
        self.html = Html()

    def write(self, record: Record) -> None:
        """Writes all the fields."""
        self._mapping(record.value, ())

    def _added(self, at: FieldPath) -> str:
        return "added" if at in self._differences.added else ""

    def _removed(self, tag: str, value: object) -> None:
        self.html.open(tag, "removed")
        self.html.element("del", _shown(value))
        self.html.close()

    def _short(self, value: Any, at: FieldPath, notes: list[Note]) -> None:
        html = self.html
        if at in self._differences.replaced:
            html.element("del", _shown(self._differences.replaced[at]))
            html.text(" → ")
        self._texts.write_short(html, _shown(value), at, notes)
        is_number = not isinstance(value, str | bool | None | list | dict)
        if is_number and (unit := self._units.get(format_field(at, indices=False))):
            html.element("span", f"\xa0{unit}", "quiet")

    def _prose(self, text: str, at: FieldPath) -> None:
        self._texts.write_long(
            self.html, text, at, self._differences.replaced.get(at), self._notes.pop(at, [])
        )
        if at in self._differences.replaced:
            self._before("Before the change", self._differences.replaced[at])

    def _before(self, title: str, old: object) -> None:
        self.html.open("details", "more")
        self.html.element("summary", title)
        self.html.element("p", _shown(old), "written")
        self.html.close()

    def _mapping(self, value: dict[str, Any], at: FieldPath) -> None:
        html = self.html
        html.open("dl")
        for name, item in value.items():
            html.element("dt", name, self._added((*at, name)))
            html.open("dd")
            self._value(item, (*at, name))
            html.close()
        for old_name, item in self._differences.removed.get(at, {}).items():
            html.element("dt", str(old_name), "removed")
            html.open("dd")
            html.element("del", _shown(item))
            html.close()
        html.close()

    def _list(self, items: list[Any], at: FieldPath) -> None:
        self.html.open("ul")
        for index, item in enumerate(items):
            self.html.open("li", self._added((*at, index)))
            self._value(item, (*at, index))
            self.html.close()
        for item in self._differences.removed.get(at, {}).values():
            self._removed("li", item)
        self.html.close()

    def _row(self, row: dict[str, Any], at: FieldPath, columns: list[str]) -> None:
        html, lost = self.html, self._differences.removed.get(at, {})
        by_column = {name: self._notes.pop((*at, name), []) for name in columns}
        notes = [*self._notes.pop(at, []), *(note for own in by_column.values() for note in own)]
        style = self._added(at)
        if notes:
            style += " has-finding"
        html.open("tr", style, id=self._anchor(at))
        for name in columns:
            if name in lost:
                self._removed("td", lost[name])
                continue
            style = self._added((*at, name))
            if " " not in _shown(row.get(name, "")):
                style += " whole"
            html.open("td", style)
            if name in row:
                self._short(row[name], (*at, name), by_column[name])
            html.close()
        html.close()
        html.notes_in_row(notes, len(columns))

    def _table(self, rows: list[Any], at: FieldPath, columns: list[str]) -> None:
        html = self.html
        for index in range(len(rows)):
            lost = self._differences.removed.get((*at, index), {})
            columns += (str(name) for name in lost if name not in columns)
        html.open_table()
        html.open("tr")
        for name in columns:
            html.element("th", name)
        html.close()
        for index, row in enumerate(rows):
            self._row(row, (*at, index), columns)
        for row in self._differences.removed.get(at, {}).values():
            html.open("tr", "removed")
            for name in columns:
                html.open("td")
                html.element("del", _shown(row.get(name, "")))
                html.close()
            html.close()
        html.close(2)

    def _anchor(self, at: FieldPath) -> str:
        return anchor(Place(self._address, at)) if self._texts.is_input(at) else ""

    def _holder(self, at: FieldPath) -> None:
        """Says where a field is inherited from, unless that was said of the mapping around it."""
        own, around = (self._kb.held(Place(self._address, path)).address for path in (at, at[:-1]))
        if own not in (self._address, around):
            self.html.open("p", "quiet")
            self.html.text("inherited from ")
            self.html.link(self._links.to_page(own), self._links.title(own))
            self.html.close()

    def _value(self, value: Any, at: FieldPath) -> None:
        html, lost = self.html, self._differences.removed.get(at, {})
        if _is_prose(value):
            self._prose(value, at)
        elif isinstance(value, dict | list) and (value or lost):
            if at in self._differences.replaced:
                html.element("del", _shown(self._differences.replaced[at]))
            html.open("div", id=self._anchor(at))
            if isinstance(value, dict):
                self._mapping(value, at)
            elif columns := _columns([*value, *lost.values()]):
                self._table(value, at, columns)
            else:
                self._list(value, at)
            html.close()
            if at in self._differences.reordered:
                self._before("The order has changed", self._differences.reordered[at])
        else:
            self._short(value, at, self._notes.get(at, []))
        if self._is_heir:
            self._holder(at)
        html.notes(self._notes.pop(at, []))
