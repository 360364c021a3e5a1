"""Reads what a view's cells say: their words, their links and their first figure."""

import bisect
import re
from collections.abc import Iterator
from typing import NamedTuple

from validator.calc.figure import Figure
from validator.items import Item
from validator.kb import reads
from validator.kb.snapshot import Snapshot
from validator.model import Span
from validator.refs.names import FORCED, ID, MISSING, Resolution
from validator.refs.uses import SOUND
from validator.text.figures import figures_in
from validator.text.links import path_in_code, whole_wikilinks
from validator.text.page import Page

_DASHES = re.compile(r"[-‐‑‒–—―−]*")
_LONGEST_NAME = 200


class CellLink(NamedTuple):
    """A link in a cell. It leads to a `record`, or else it `is_broken` or leads to something else."""

    span: Span
    record: Item | None
    is_broken: bool


def _link(span: Span, found: Resolution) -> CellLink:
    is_one_record = found.kind in (ID, FORCED) and len(found.records) == 1
    return CellLink(span, found.records[0] if is_one_record else None, found.kind not in (*SOUND, FORCED))


def _links(kb: Snapshot, item: Item, page: Page) -> Iterator[CellLink]:
    for span, target in whole_wikilinks(page):
        yield _link(span, kb.links.wikilink(target, item.path))
    for link in page.links:
        if link.target and "://" not in link.target and not link.is_attribute:
            yield _link(link.span, kb.links.file_link(link.target, item))
    for span in page.code:
        if (path := path_in_code(page.source[slice(*span)])) and (
            found := kb.links.code_span(path)
        ).kind != MISSING:
            yield _link(span, found)


def is_dash(text: str) -> bool:
    """Says whether a text stands for a missing value: any dash, or nothing."""
    return bool(_DASHES.fullmatch(text))


class CellReader:
    """Reads the cells of one page, which stands in an `item`."""

    def __init__(self, kb: Snapshot, item: Item, page: Page) -> None:
        reads.note(*reads.NAMING)
        self.kb, self.item = kb, item
        self.source, self.prose = page.source, (page.whole or page).prose
        self._links: list[CellLink] = []
        for link in sorted(_links(kb, item, page), key=lambda each: (each.span[0], -each.span[1])):
            if not self._links or link.span[0] >= self._links[-1].span[1]:
                self._links.append(link)
        self._starts = [link.span[0] for link in self._links]

    def written(self, cell: Span) -> str:
        """Returns a cell's source, without its padding."""
        return self.source[slice(*cell)].strip()

    def _shown(self, span: Span) -> str:
        source, prose = self.source[slice(*span)], self.prose[slice(*span)]
        if source == prose:
            return source
        return "".join(
            shown for shown, own in zip(prose, source, strict=False) if shown != " " or own.isspace()
        )

    def words(self, cell: Span) -> str:
        """Returns what a reader sees in a cell, without its markup."""
        return " ".join(self._shown(cell).split())

    def links(self, cell: Span) -> list[CellLink]:
        """Returns the links of a cell."""
        return self._links[
            bisect.bisect_left(self._starts, cell[0]) : bisect.bisect_left(self._starts, cell[1])
        ]

    def parts(self, cell: Span) -> Iterator[str | Item]:
        """Yields a cell's words, and the record in place of each link to one."""
        start = cell[0]
        for link in self.links(cell):
            if link.record:
                yield from (self._shown((start, link.span[0])), link.record)
                start = link.span[1]
        yield self._shown((start, cell[1]))

    def linked(self, cell: Span) -> Item | None:
        """Returns the record that a cell links to, if it links to just one."""
        records = {link.record.address: link.record for link in self.links(cell) if link.record}
        return records.popitem()[1] if len(records) == 1 else None

    def named(self, cell: Span) -> Item | None:
        """Returns the record that a cell links to, or that its words can only mean. A remark in brackets may follow."""
        if any(link.record or link.is_broken for link in self.links(cell)):
            return self.linked(cell)
        words = self.words(cell)[:_LONGEST_NAME]
        for name in filter(None, dict.fromkeys((words, words.partition(" (")[0]))):
            if record := _link(cell, self.kb.resolve_anywhere(name)).record:
                return record
        return None

    def figure(self, cell: Span) -> Figure | None:
        """Returns the first figure of a cell."""
        figure = next(figures_in(self.prose, *cell), None)
        return figure and figure.with_symbol()


def meaning(parts: Iterator[str | Item]) -> str:
    """Returns a text that is the same for all ways to write some words and links."""
    return " ".join(
        "".join(part if isinstance(part, str) else f"\0{part.address}\0" for part in parts).split()
    )
