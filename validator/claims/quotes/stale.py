"""Finds the figures that still give a value which a change has replaced, and what each should become.

History is the evidence: a figure is stale if it held against the record as it was, and no longer does.
"""

from collections.abc import Iterator
from typing import NamedTuple

from validator.calc.arithmetic import work_out
from validator.calc.exact import ZERO, CalcError, Fraction
from validator.calc.quantity import Quantity
from validator.calc.tree import Expression
from validator.claims.agreement import Budget
from validator.claims.figure import Figure, figures_of
from validator.claims.judge import Judgement, value_of
from validator.claims.quotes.files import Quotes
from validator.claims.quotes.prose import is_distinctive
from validator.claims.quotes.quote import Expected, Quote, gives
from validator.claims.quotes.respelling import Respelled, respelled
from validator.claims.quotes.slots import Slot, slots_of
from validator.claims.read.table import table_claims
from validator.kb.corpus import Corpus
from validator.kb.facts import FileFacts, Record
from validator.model import HOLDS, FieldPath, Place
from validator.text.page import Page

# A cell may follow from a cell that follows from another.
_MOST_STEPS = 5


class Stale(NamedTuple):
    """`digits` is the number alone. `caution` says why it is not for a machine to write `new` there."""

    place: Place
    text: str
    digits: Place
    new: Respelled | None
    caution: str
    record: Record
    fields: tuple[FieldPath, ...]
    is_computed: bool

    @property
    def corrected(self) -> str:
        """The whole figure, with its new digits."""
        (start, _), (first, last) = self.place.span or (0, 0), self.digits.span or (0, 0)
        return self.text[: first - start] + self.new.text + self.text[last - start :] if self.new else ""


def changed_figures(corpus: Corpus) -> dict[str, Record]:
    """The earlier versions in which some figure has another value."""

    def figures(record: Record) -> set[object]:
        return {(slot.key, slot.value) for slot in slots_of(record, with_computed=False)}

    return {
        path: old
        for path, old in corpus.earlier.items()
        if not figures(old) <= figures(corpus.record(corpus.by_path[path]))
    }


def _signed_digits(figure: Figure) -> Fraction:
    return figure.as_operand(None).value / figure.suffix


def _is_outdated(figure: Figure, before: Expected | None, now: Expected) -> bool:
    """A figure that gave the old value exactly is outdated by any change; a rounded one, once it shows."""
    was_exact = before == (_signed_digits(figure),) * 2 and now[0] == now[1]
    return now != before and (was_exact or not gives(figure, now))


def _distance(figure: Figure, expected: Expected) -> Fraction:
    digits = _signed_digits(figure)
    return max(expected[0] - digits, digits - expected[1], ZERO)


def _respelling(
    source: str, digits: Place, figure: Figure, now: Expected, *, cuts_off: bool = False
) -> tuple[Respelled | None, str]:
    old, sign = source[slice(*digits.span or (0, 0))], -1 if figure.sign == "-" else 1
    new = respelled(old, sign * (now[0] + now[1]) / 2, cuts_off=cuts_off)
    if new is None or figure.upper:
        return None, "its new value cannot be written in the same form"
    is_sure = now[1] - now[0] <= figure.written.step / figure.suffix * 2
    return new._replace(
        value=new.value * sign
    ), "" if is_sure else "the other rows do not fix its formula to the last digit"


def _may_be_own(quote: Quote, own: list[Slot]) -> bool:
    """Whether a figure that is set against another record also fits the one that holds the text."""
    figure = quote.figure
    if quote.is_tied or not (figure and quote.record) or quote.record.path == quote.place.path:
        return False
    return any(gives(figure, (slot.value / scale,) * 2) for slot in own for scale in slot.scales(figure))


class StaleFinder:
    def __init__(self, corpus: Corpus, earlier: dict[str, Record]) -> None:
        self._corpus, self._earlier = corpus, earlier
        self._quotes, self._present = Quotes(corpus, earlier), Quotes(corpus)

    def _now(self, quote: Quote) -> Expected | None:
        if not (quote.record and quote.expected) or not (
            quote.record.path in self._earlier or quote.corrections
        ):
            return None
        return quote.expected(self._corpus.record(self._corpus.by_path[quote.record.path]))

    def _stale(self, quote: Quote, before: Expected | None, present: Quote | None) -> Stale | None:
        """`present` is the figure's reading against the records as they are, if it holds."""
        figure, now = quote.figure, self._now(quote)
        if not (figure and now and quote.record and _is_outdated(figure, before, now)):
            return None
        # The figure may be about another field or part that has it too.
        others = [self._now(twin) for twin in quote.twins]
        if any(other is None or (gives(figure, other) and other != now) for other in others):
            return None
        if quote.is_guess and not (figure.unit or is_distinctive(figure)):
            return None
        digits = quote.place._replace(span=quote.digits)
        source = self._corpus.text_at(quote.place)
        new, caution = _respelling(source, digits, figure, now, cuts_off=quote.is_cut_off)
        # A copy that is corrected already may fit the old record by chance, in another unit or as another field.
        fit = present.expected(present.record) if present and present.expected and present.record else None
        if present and fit and before and fit != now:
            if _distance(figure, fit) < _distance(figure, before):
                return None
            if present.fields != quote.fields and _distance(figure, fit) == _distance(figure, before):
                caution = "it also fits another field as that is now"
        if quote.is_guess or any(other != now for other in others):
            caution = "only its value ties it to the field"
        if new and quote.corrections is not None:
            quote.corrections[figure.start] = new.value
        record, text = (
            self._corpus.record(self._corpus.by_path[quote.record.path]),
            source[slice(*quote.place.span or (0, 0))],
        )
        return Stale(
            quote.place, text, digits, new, quote.caution or caution, record, quote.fields, quote.is_computed
        )

    def of(self, facts: FileFacts) -> list[Stale]:
        held = [quote for quote in self._quotes.all_in(facts, self._earlier) if quote.verdict == HOLDS]
        own = slots_of(self._corpus.record(facts)) if held and facts.type else []
        tables = {quote.place.at for quote in held if quote.corrections is not None}
        changing = [
            (quote, quote.expected(quote.record))
            for quote in held
            if quote.record
            and quote.expected
            and quote.record.path in self._earlier
            and not _may_be_own(quote, own)
        ]
        found: dict[Place, Stale] = {}
        changing = [
            (quote, before)
            for quote, before in changing
            if quote.corrections is not None or self._now(quote) != before
        ]
        present = {q.place: q for q in self._present.all_in(facts) if q.verdict == HOLDS} if changing else {}
        for _ in range(_MOST_STEPS):
            again = {
                quote.place: stale
                for quote, before in changing
                if (stale := self._stale(quote, before, present.get(quote.place)))
            }
            if again == found:
                break
            found = again
        settled = {quote.place for quote in held}
        for at, page in self._corpus.source(facts).pages if found else ():
            if at in tables:
                found |= {s.place: s for s in _following(Place(facts.path, at), page, found, settled)}
        return list(found.values())


def _recomputed(judgement: Judgement, corrected: dict[int, Stale]) -> Fraction | None:
    """The cell's digits, once the cells that it reads are corrected."""

    def leaf(node: Expression) -> Quantity:
        stale = corrected.get(node.digits[0]) if isinstance(node, Figure) else None
        return value_of(
            node.with_digits(stale.new.value) if stale and stale.new and isinstance(node, Figure) else node
        )

    stated = judgement.statement.stated
    assert judgement.reading and judgement.outcome and isinstance(stated, Figure)
    try:
        before, after = value_of(judgement.reading).value, work_out(judgement.reading, leaf).value
    except CalcError:
        return None
    scale = (stated.unit.scale if stated.unit else 1) * stated.suffix
    return (judgement.outcome.computed.value * after / before if before else after) / scale


def _following(text: Place, page: Page, found: dict[Place, Stale], settled: set[Place]) -> Iterator[Stale]:
    """The cells that no field accounts for, but that their table works out from a stale one."""
    corrected = {s.digits.span[0]: s for s in found.values() if s.place.at == text.at and s.digits.span}
    fitting = [
        j
        for j in table_claims(page, Budget())
        if j.reading and j.outcome and j.outcome.computed.overlaps(j.outcome.stated)
    ]
    following: dict[int, Stale] = {}
    for _ in range(_MOST_STEPS):
        for judgement in fitting:
            figure, reading = judgement.statement.stated, judgement.reading
            causes = [
                corrected[f.digits[0]] for f in figures_of(reading or figure) if f.digits[0] in corrected
            ]
            if (
                not causes
                or not isinstance(figure, Figure)
                or (value := _recomputed(judgement, corrected)) is None
            ):
                continue
            place, digits = text._replace(span=(figure.start, figure.end)), text._replace(span=figure.digits)
            is_off = abs(value - _signed_digits(figure)) * figure.suffix > figure.written.step / 2
            if is_off and place not in settled and not (figure.hedge and gives(figure, (value, value))):
                new, caution = _respelling(page.source, digits, figure, (value, value))
                caution = caution or next((cause.caution for cause in causes if cause.caution), "")
                written = page.source[figure.start : figure.end]
                stale = Stale(place, written, digits, new, caution, causes[0].record, causes[0].fields, True)
                corrected[figure.digits[0]] = following[figure.digits[0]] = stale
    yield from following.values()
