"""Where else an old value stands, and what may follow from a corrected copy. Neither is ever a finding."""

import bisect
from collections.abc import Collection, Iterator
from typing import NamedTuple

from validator.calc.figure import Figure
from validator.claims.copies.names import names_in, spelled
from validator.claims.copies.quote import is_distinctive
from validator.claims.copies.slots import Slot, follow, slots_of
from validator.claims.copies.stale import Stale, is_outdated
from validator.claims.copies.subjects import Subjects
from validator.items import Item, Record
from validator.kb.snapshot import Snapshot
from validator.kb.source import Source
from validator.model import Place, Span, quote
from validator.syntax.document import value_at
from validator.text.figures import figures_in
from validator.text.page import CELL, Page

_NEARBY = 30


class Leftover(NamedTuple):
    """`record` is the key of the record that changed."""

    place: Place
    text: str
    record: str
    reason: str


class _Replaced(NamedTuple):
    record: Record
    old: Slot
    new: Slot | None

    def is_given_by(self, figure: Figure, around: str) -> bool:
        """A bare number must be the old value exactly, and a small one needs a word of the field `around` it."""
        if figure.is_bare and figure.value < 100 and figure.value.denominator == 1:
            words = (*self.old.name.rpartition(".")[2].split("_"), *self.old.fact.cues)
            if not any(word in around.lower() for word in words if len(word) > 2):
                return False
        for scale in self.old.scales(figure):
            before = self.old.value / scale
            is_rounded = (
                (figure.precision > 1 or figure.hedge) and not figure.is_bare and figure.rounds_from(before)
            )
            if before == figure.number or is_rounded:
                return not self.new or is_outdated(figure, before, self.new.value / scale)
        return False

    def leftover(self, place: Place, text: str) -> Leftover:
        reason = f"it equals the old {self.old.label} of {self.record.key.partition('/')[2]}"
        return Leftover(place, text, self.record.key, reason)


def _in_texts(
    source: Source, replaced: list[_Replaced], known_ends: set[tuple[object, int]]
) -> Iterator[Leftover]:
    for at, text in source.texts:
        for figure in figures_in(text):
            around = text[max(figure.start - _NEARBY, 0) : figure.end + _NEARBY]
            found = next((each for each in replaced if each.is_given_by(figure, around)), None)
            if found and known_ends.isdisjoint(((at, figure.start), (at, figure.end))):
                yield found.leftover(Place(source.address, at, figure.span), text[slice(*figure.span)])


def _in_fields(record: Record, replaced: list[_Replaced]) -> Iterator[Leftover]:
    for slot in slots_of(record, with_computed=False):
        text = str(value_at(record.value, slot.fields[0]))
        figure = next(figures_in(text), None)
        if figure and (slot.unit.symbol or is_distinctive(figure)):
            figure = figure.in_unit(slot.unit if slot.unit.symbol else None)
            if found := next((each for each in replaced if each.is_given_by(figure, slot.name)), None):
                yield found.leftover(Place(record.address, slot.fields[0]), text)


class OldValues:
    """A plain search, which takes in code blocks and numeric fields too."""

    def __init__(self, kb: Snapshot, earlier: dict[str, Record]) -> None:
        self._kb = kb
        self._replaced: dict[str, list[_Replaced]] = {}
        for address, old in earlier.items():
            record = kb.record(kb.by_address[address])
            pairs = (
                _Replaced(record, slot, follow(slot, record)) for slot in slots_of(old, with_computed=False)
            )
            self._replaced[address] = [
                each for each in pairs if not each.new or each.new.value != each.old.value
            ]

    def _named_in(self, source: Source) -> list[_Replaced]:
        """Any run of a name's words will do, as in `Two MI300X Nodes`."""
        names = set()
        for _, text in source.texts:
            names.update([text] * (len(text) < 200))
            for words in {tuple(spelled(text, span).split()) for span in names_in(text, 0, len(text))}:
                names.update(" ".join(words[a:b]) for b in range(len(words) + 1) for a in range(b))
        names.update(spelled(page.prose, span) for _, page in source.pages for span in page.code)
        named = self._kb.shared(Subjects).among(names).values()
        addresses = {source.address, *(address for subject in named for address in subject.addresses)}
        return [
            each for address in sorted(addresses & self._replaced.keys()) for each in self._replaced[address]
        ]

    def in_file(self, item: Item, known: Collection[Place]) -> Iterator[Leftover]:
        """All but the figures at the `known` places."""
        source = self._kb.source(item)
        if replaced := self._named_in(source):
            yield from _in_texts(
                source, replaced, {(place.at, end) for place in known for end in place.span or ()}
            )
            yield from _in_fields(source.record._replace(value=source.own), replaced) if source.record else ()


def _reach(page: Page, at: int, whole: Span) -> Span:
    """A cell's row, or else a sentence and the rest of its paragraph."""
    for table in page.tables:
        if table.start <= at < table.end:
            row = table.rows[bisect.bisect_right(table.rows, at, key=lambda row: row[0][0]) - 1]
            return row[1][0] if len(row) > 1 else at, row[-1][1]
    block = page.blocks[bisect.bisect_right(page.blocks, at, key=lambda block: block.start) - 1]
    return whole[0], whole[1] if block.kind == CELL else block.end


def followers(source: Source, written: list[Stale], known: Collection[Place]) -> Iterator[Leftover]:
    """The figures around those that were `written` that nothing accounts for."""
    pages, seen = dict(source.pages), {(place.at, place.span[0]) for place in known if place.span}
    for stale in written:
        page = pages[stale.place.at]
        for figure in figures_in(page.prose, *_reach(page, (stale.place.span or (0, 0))[0], stale.whole)):
            place = stale.place._replace(span=figure.span)
            if (place.at, figure.start) not in seen and (figure.precision > 1 or not figure.is_bare):
                seen.add((place.at, figure.start))
                reason = f"it may follow from {quote(' '.join(stale.text.split()))}, which is corrected"
                yield Leftover(place, page.source[slice(*figure.span)], stale.record.key, reason)
