"""Where else an old value stands, and what may follow from a corrected copy. Neither is ever a finding."""

import bisect
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from validator.calc.exact import Fraction
from validator.calc.figure import Figure
from validator.calc.units import PLAIN
from validator.claims.cautions import Correction
from validator.claims.claim import WORKING
from validator.claims.compare import rounds_to
from validator.claims.copies.names import names_in, spelled
from validator.claims.copies.options import is_distinctive
from validator.claims.copies.slots import Slot, changed_figures, follow, slots_of
from validator.claims.copies.stale import held_copies
from validator.claims.correct import is_outdated, source_of
from validator.claims.places import Places, place_set
from validator.claims.search import has_any, items_that_may_name, words_for
from validator.claims.sentences import Setting
from validator.claims.working.history import edited_inputs
from validator.claims.working.results import working_of
from validator.claims.working.sheet import sheet_of
from validator.config.definitions import Fact
from validator.items import Record
from validator.kb.change import Change
from validator.kb.snapshot import Snapshot
from validator.kb.source import Source
from validator.kb.subjects import Subjects
from validator.model import Place, Span, quote
from validator.syntax.document import value_at
from validator.text.figures import figures_in
from validator.text.page import blanked

_NEARBY = 30


class Leftover(NamedTuple):
    """A place for a person to look at. `record` is the key of the record that changed, or the path of a document."""

    place: Place
    text: str
    record: str
    reason: str


class _Replaced(NamedTuple):
    """A value that has been replaced. `new` is in base units, and None if the value is gone."""

    owner: str
    label: str
    old: Slot
    new: Fraction | None

    def is_given_by(self, figure: Figure, around: str) -> bool:
        """A bare number must be the old value exactly, and a small one needs a word of the field `around` it."""
        if figure.is_bare and figure.value < 100 and figure.value.denominator == 1:
            words = (*self.old.name.rpartition(".")[2].split("_"), *self.old.fact.cues)
            if not any(word in around.lower() for word in words if len(word) > 2):
                return False
        for scale in self.old.scales(figure):
            before = self.old.value / scale
            is_rounded = (
                (figure.precision > 1 or figure.hedge) and not figure.is_bare and rounds_to(before, figure)
            )
            if before == figure.number or is_rounded:
                return self.new is None or is_outdated(figure.ends[0], [before], [self.new / scale])
        return False

    def leftover(self, place: Place, text: str) -> Leftover:
        return Leftover(place, text, self.owner, f"it equals the old {self.label}")


def _in_texts(source: Source, replaced: list[_Replaced]) -> Iterator[Leftover]:
    computed = {at: page.computed for at, page in source.pages}
    for at, text in source.texts:
        for figure in figures_in(blanked(text, computed.get(at, ()))):
            around = text[max(figure.start - _NEARBY, 0) : figure.end + _NEARBY]
            if found := next((each for each in replaced if each.is_given_by(figure, around)), None):
                yield found.leftover(Place(source.address, at, figure.span), text[slice(*figure.span)])


def _in_fields(record: Record, replaced: list[_Replaced]) -> Iterator[Leftover]:
    for slot in slots_of(record, with_computed=False):
        text = str(value_at(record.value, slot.fields[0]))
        figure = next(figures_in(text), None)
        if figure and (slot.unit.symbol or is_distinctive(figure)):
            figure = figure.in_unit(slot.unit if slot.unit.symbol else None)
            if found := next((each for each in replaced if each.is_given_by(figure, slot.name)), None):
                yield found.leftover(Place(record.address, slot.fields[0]), text)


def _replaced_fields(change: Change) -> Iterator[tuple[str, _Replaced]]:
    kb = change.after
    for address, old in change.shared(changed_figures).items():
        record = kb.record(kb.by_address[address])
        for slot in slots_of(old, with_computed=False):
            new = follow(slot, record)
            if not new or new.value != slot.value:
                label = f"{slot.label} of {record.key.partition('/')[2]}"
                yield address, _Replaced(record.key, label, slot, new.value if new else None)


def _replaced_figure(
    kb: Snapshot, place: Place, name: str, old: Figure, new: Fraction
) -> tuple[str, _Replaced]:
    slot = Slot(name, (), old.value, old.unit or PLAIN, (), Fact())
    return place.address, _Replaced(
        kb.node_of(kb.by_address[place.address]), f"value of {quote(name)}", slot, new
    )


def _replaced_figures(change: Change, corrections: Iterable[Correction]) -> Iterator[tuple[str, _Replaced]]:
    """Yields the worked figures that are out of date, and the inputs that the change itself has corrected."""
    kb = change.after
    for each in corrections:
        if each.result.claim.rule == WORKING and each.place.span and not each.figure.is_bound:
            yield _replaced_figure(
                kb,
                each.place,
                each.result.claim.name,
                each.figure,
                each.result.numbers[0] * each.figure.scale,
            )
    for path in change.files:
        for name, old, new in edited_inputs(change, path):
            if new.place.span:
                yield _replaced_figure(kb, new.place, name.name, old.figure, new.figure.value)


def _named_in(kb: Snapshot, source: Source, wanted: set[bytes]) -> set[str]:
    """Returns the addresses of the records that a source may name by a `wanted` word.

    Any run of a name's words will do.
    """
    names = set()
    for _, text in source.texts:
        if not has_any(text, wanted):
            continue
        if len(text) < 200:
            names.add(text)
        for words in {tuple(spelled(text, span).split()) for span in names_in(text, 0, len(text))}:
            names.update(" ".join(words[start:end]) for end in range(len(words) + 1) for start in range(end))
    if any("`" in text or "<" in text for _, text in source.texts):
        names.update(spelled(page.prose, span) for _, page in source.pages for span in page.code)
    return {address for subject in kb.shared(Subjects).among(names).values() for address in subject.addresses}


def _has_an_equation(kb: Snapshot, path: str) -> Places[Place]:
    return place_set(each.hole.place for each in working_of(kb, path).judged)


def _holes_with_working(kb: Snapshot, path: str) -> Places[Place]:
    sheet = sheet_of(kb, path)
    names = [name for name in sheet.names.values() if name.equations or name.inputs] if sheet else []
    return place_set(hole.place for name in names for hole in name.holes)


class Leftovers:
    """What some `corrections` do not account for. It is a plain search, which takes in code blocks and numeric fields."""

    def __init__(self, change: Change, corrections: Sequence[Correction]) -> None:
        self._change, self._kb, self._corrections = change, change.after, corrections
        self._known = place_set((*(each.place for each in corrections), *change.shared(held_copies).settled))

    def _is_known(self, place: Place) -> bool:
        return place in self._known or place in self._kb.remembered(_has_an_equation, place.path)

    @cached_property
    def old_values(self) -> list[Leftover]:
        """The other places where a replaced value stands: in its own record or document, or in one that names that record."""
        kb = self._kb
        replaced: dict[str, list[_Replaced]] = {}
        for address, each in (
            *_replaced_fields(self._change),
            *_replaced_figures(self._change, self._corrections),
        ):
            replaced.setdefault(address, []).append(each)
        found: list[Leftover] = []
        wanted = words_for(kb, replaced)
        for item in items_that_may_name(kb, replaced):
            source = kb.source(item)
            own = [
                each
                for address in sorted(replaced.keys() & {item.address, *_named_in(kb, source, wanted)})
                for each in replaced[address]
            ]
            if fields := [each for each in own if each.old.fields]:
                found += _in_texts(source, fields)
            if fields and source.record:
                found += _in_fields(source.record._replace(value=source.own), fields)
            if figures := [each for each in own if not each.old.fields]:
                has_working = kb.remembered(_holes_with_working, item.path)
                found += (each for each in _in_texts(source, figures) if each.place not in has_working)
        found = list({each.place: each for each in reversed(found)}.values())[::-1]
        return [each for each in found if not self._is_known(each.place)]

    def followers(self, written: Iterable[Correction]) -> list[Leftover]:
        """Returns the figures that may follow from a copy that is written: in its row, or later in its paragraph."""
        listed = place_set(each.place for each in self.old_values)
        found: dict[Place, Leftover] = {}
        for correction in written:
            if correction.result.claim.rule == WORKING or not (setting := correction.setting):
                continue  # what follows from a worked figure is said in its working
            reason = f"it may follow from {quote(' '.join(correction.old.split()))}, which is corrected"
            reach = _reach(setting, correction.figure.start)
            names = place_set(
                setting.text._replace(span=span) for span in names_in(setting.page.prose, *reach)
            )
            for figure in figures_in(setting.page.prose, *reach):
                place = setting.text._replace(span=figure.span)
                if (
                    (figure.precision > 1 or not figure.is_bare)
                    and not self._is_known(place)
                    and place not in listed
                    and not (figure.is_bare and place in names)
                ):
                    text = setting.page.source[slice(*figure.span)]
                    found.setdefault(
                        place, Leftover(place, text, source_of(self._change, correction), reason)
                    )
        return list(found.values())


def _reach(setting: Setting, at: int) -> Span:
    """Returns a cell's row, or else a sentence and the rest of its paragraph."""
    for table in setting.page.tables:
        if table.start <= at < table.end:
            row = table.rows[bisect.bisect_right(table.rows, at, key=lambda row: row[0][0]) - 1]
            return row[1][0] if len(row) > 1 else at, row[-1][1]
    return setting.span[0], setting.block.end
