"""Writes a record as a link, in the form that its column has, and a text so that it stays text."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable

from validator.calc.exact import CalcError
from validator.claims.views.reading import CellLink, CellReader
from validator.items import Item
from validator.model import Span
from validator.refs.link_targets import link_text
from validator.refs.names import ID
from validator.text.links import path_in_code

_BY_PATH, _BY_ID = "[{name}]({path})", "[[{id}]]"
_CONTROL = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_MARKUP = re.compile(r"[\\`*\[\]<>|~^]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|\$(?![0-9])|(?<=\S)\$|\{(?=[{%])")
_BARS_A_WIKILINK = re.compile(r"[\[\]|#\\`*<>$~]|^\s|\s$|^\./")


def on_one_line(text: str) -> str:
    """Returns a text with a space for each line break, and a mark for each character that could steer a terminal."""
    return _CONTROL.sub("\ufffd", re.sub(r"\s+", " ", text))


def escaped(text: str) -> str:
    """Returns a text as Markdown in which nothing is markup, and nothing ends a cell or a comment."""
    return _MARKUP.sub(r"\\\g<0>", on_one_line(text))


def _form(reader: CellReader, link: CellLink) -> str:
    """Returns the pattern that a link to a record is written in."""
    assert link.record
    text, record = reader.source[slice(*link.span)], link.record
    if text.startswith("`"):
        return "`{key}`"
    if text.startswith("[["):
        target, bar, _ = text[2:-2].replace("\\|", "|").partition("|")
        name = "{key}" if target == record.key else "{id}"
        return f"[[{name}\\|{{name}}]]" if bar else f"[[{name}]]"
    label, _, target = text[1:].partition("](")
    is_by_id = label.strip("`*") == record.id and (record.names or "`" in label)
    if not is_by_id:
        label = "{name}"
    else:
        label = "`{id}`" if "`" in label else "{id}"
    return f"[{label}]({{{'root_path' if target.startswith('/') else 'path'}}})"


class LinkWriter:
    """Writes the links of one column, in the form that most of its `cells` have."""

    def __init__(self, reader: CellReader, cells: Iterable[Span]) -> None:
        self._kb, self._host = reader.kb, reader.item
        forms = Counter(_form(reader, link) for cell in cells for link in reader.links(cell) if link.record)
        self._form = max(forms, key=forms.__getitem__, default=_BY_PATH)

    def _is_wikilink_to(self, target: str, record: Item) -> bool:
        found = self._kb.links.wikilink(target, self._host.path)
        is_it = found.kind == ID and [each.address for each in found.records] == [record.address]
        return is_it and not _BARS_A_WIKILINK.search(target)

    def _written(self, form: str, record: Item) -> str:
        """Returns a link in one form, or "" if that cannot name this record."""
        name, key = on_one_line("".join(record.names[:1])).strip() or record.id, record.key or ""
        if form.startswith("[["):
            target = key if "{key}" in form else record.id
            has_label = "{name}" in form and escaped(name) == name
            if not self._is_wikilink_to(target, record):
                return ""
            return f"[[{target}\\|{name}]]" if has_label else f"[[{target}]]"
        if form.startswith("`"):
            return f"`{key}`" if path_in_code(f"`{key}`") else ""
        if record.is_one_of_many or ("`" in form and escaped(record.id) != record.id):
            return ""
        path = posixpath.relpath("/" + record.path, "/" + posixpath.dirname(self._host.path))
        path, root_path = (link_text(each).replace("|", "%7C") for each in (path, "/" + record.path))
        return form.format(name=escaped(name), id=escaped(record.id), path=path, root_path=root_path)

    def link(self, record: Item) -> str:
        """Returns a link to a record. Raises `CalcError` if there can be none."""
        forms = (self._form, "[[{key}]]") if self._form.startswith("[[") else (self._form,)
        for form in (*forms, _BY_PATH, _BY_ID, "[[{key}]]"):
            if record.id and (text := self._written(form, record)):
                return text
        raise CalcError(
            f"no link can name just this record of {record.path}", help="show one of its fields instead"
        )
