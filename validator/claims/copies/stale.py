"""Finds the figures that still give a value which a change has replaced, and what each should become.

History is the evidence: a figure is stale if it held against the record as it was, and no longer does.
"""

from typing import NamedTuple

from validator.calc.exact import Fraction
from validator.calc.figure import Figure
from validator.claims.copies.cells import MOST_STEPS
from validator.claims.copies.files import Quotes
from validator.claims.copies.quote import BY_VALUE, Quote
from validator.claims.copies.respelling import Respelled, respelled
from validator.items import Item, Record
from validator.kb.snapshot import Snapshot
from validator.model import HOLDS, FieldPath, Place, Span

OTHER_FORM = "its new value cannot be written in the same form"


class Stale(NamedTuple):
    """`digits` is the number alone, and `whole` its table or sentence.

    `caution` says why a machine should not write `new` there unasked.
    """

    place: Place
    text: str
    digits: Place
    new: Respelled | None
    caution: str
    record: Record
    fields: tuple[FieldPath, ...]
    is_computed: bool
    whole: Span

    @property
    def corrected(self) -> str:
        """The whole figure, with its new digits."""
        (start, _), (first, last) = self.place.span or (0, 0), self.digits.span or (0, 0)
        return self.text[: first - start] + self.new.text + self.text[last - start :] if self.new else ""


class StaleFile(NamedTuple):
    """`settled` are the places of the figures that hold against the records as they are, or that those read."""

    copies: list[Stale]
    settled: set[Place]


def is_outdated(figure: Figure, before: Fraction | None, now: Fraction) -> bool:
    """A figure that gave the old value exactly is outdated by any change; a rounded one, once it shows."""
    return now != before and (before == figure.number or not figure.rounds_from(now))


def respelling(source: str, figure: Figure, now: Fraction, *, cuts_off: bool = False) -> Respelled | None:
    sign = -1 if figure.sign == "-" else 1
    new = None if figure.upper else respelled(source[slice(*figure.digits)], sign * now, cuts_off=cuts_off)
    return new and new._replace(value=new.value * sign)


class StaleFinder:
    def __init__(self, kb: Snapshot, earlier: dict[str, Record]) -> None:
        self._kb, self._earlier = kb, earlier
        self._before, self._present = Quotes(kb, earlier), Quotes(kb)

    def _current(self, record: Record) -> Record:
        return self._kb.record(self._kb.by_address[record.address])

    def _now(self, quote: Quote) -> Fraction | None:
        return quote.expected(self._current(quote.record)) if quote.record and quote.expected else None

    def _caution(self, quote: Quote, before: Fraction, now: Fraction, present: Quote | None) -> str | None:
        """None if the figure need not be stale at all. `present` is its reading against the records as they are."""
        assert quote.figure
        figure, others = quote.figure, [self._now(twin) for twin in quote.twins]
        if any(other is None or (figure.rounds_from(other) and other != now) for other in others):
            return None
        # A copy that is corrected already may fit the old record by chance, in another unit or as another field.
        if present and (fit := self._now(present)) is not None and fit != now and not present.reads:
            if abs(fit - figure.number) < abs(before - figure.number):
                return None
            if present.fields != quote.fields and abs(fit - figure.number) == abs(before - figure.number):
                return "it also fits another field as that is now"
        return quote.caution or BY_VALUE * any(other != now for other in others)

    def _stale(
        self, quote: Quote, before: Fraction, present: Quote | None, found: dict[Place, Stale]
    ) -> Stale | None:
        figure, now = quote.figure, self._now(quote)
        if not (figure and now is not None and quote.record and is_outdated(figure, before, now)):
            return None
        if (caution := self._caution(quote, before, now, present)) is None:
            return None
        source = self._kb.text_at(quote.place)
        if not (new := respelling(source, figure, now, cuts_off=quote.is_cut_off)):
            caution = OTHER_FORM
        elif quote.corrections is not None:
            # A decimal stands for all that rounds to it, so what follows may take the value itself.
            quote.corrections[figure.start] = now if figure.written.is_decimal else new.value
        record, fields = self._current(quote.record), quote.fields
        for cause in filter(
            None, (found.get(quote.place._replace(span=(start, start))) for start in quote.reads)
        ):
            caution = caution or "it follows from a figure that is left" * bool(cause.caution)
            record, fields = (
                (record, fields)
                if fields and record.address in self._earlier
                else (cause.record, cause.fields)
            )
        digits, text = quote.place._replace(span=figure.digits), source[slice(*figure.span)]
        return Stale(quote.place, text, digits, new, caution, record, fields, quote.is_computed, quote.whole)

    def of(self, item: Item) -> StaleFile:
        held = [
            (quote, before)
            for quote in self._before.all_in(item, self._earlier)
            if quote.verdict == HOLDS and quote.record and quote.expected
            if (quote.reads or quote.record.address in self._earlier)
            and (before := quote.expected(quote.record)) is not None
        ]
        present = {
            each.place: each for each in self._present.all_in(item, self._earlier) if each.verdict == HOLDS
        }
        found: dict[Place, Stale] = {}  # by where each starts
        for _ in range(MOST_STEPS):
            last = found.copy()
            for quote, before in held:
                assert quote.figure
                if stale := self._stale(quote, before, present.get(quote.place), found):
                    found[quote.place._replace(span=(quote.figure.start,) * 2)] = stale
            if found == last:
                break
        inputs = {quote.place._replace(span=(start, start)) for quote, _ in held for start in quote.reads}
        return StaleFile(list(found.values()), inputs.union(present))
