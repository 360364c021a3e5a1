"""Sets each mention against the records that it may be about.

A figure holds against any likely subject and field. It fails only where both are certain.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from validator.calc.exact import Fraction
from validator.calc.quantity import Quantity
from validator.calc.verdict import familiar_slip
from validator.claims.figure import Figure
from validator.claims.lexicon import NUMBER_FORMAT
from validator.claims.quotes import mentions as m
from validator.claims.quotes.mentions import Mention
from validator.claims.quotes.quote import Expected, Quote, gives
from validator.claims.quotes.slots import Slot, follow
from validator.kb.facts import Record
from validator.model import FAILS, HOLDS, UNCHECKED, Place, quote

# Vendors quote one part's figure a little differently from place to place, and name models loosely.
_CLOSE_MEASURE, _CLOSE_BILLIONS = Fraction(4, 100), Fraction(10, 100)
_MIN_SERIES = 3


class Candidate(NamedTuple):
    """The records that one name stands for, each with its slots. None of them means that it has no record."""

    records: Sequence[tuple[Record, list[Slot]]]
    is_exact: bool


# None for a name that is no subject at all, such as a codename.
Lookup = Callable[[str], Candidate | None]


class _Option(NamedTuple):
    record: Record
    slot: Slot
    scale: Fraction

    def fits(self, figure: Figure) -> bool:
        return gives(figure, (self.slot.value / self.scale,) * 2)


def expected_digits(slot: Slot, scale: Fraction, record: Record) -> Expected | None:
    found = follow(slot, record)
    return (found.value / scale,) * 2 if found else None


def is_distinctive(figure: Figure) -> bool:
    """Whether a bare number is unlikely to equal a field by chance."""
    digits = str((figure.written.value / figure.written.step).numerator)
    return (
        len(digits.rstrip("0")) >= 3
        and (len(digits) > 3 or figure.written.is_decimal or int(digits) % 32 > 0)
    ) or (len(digits) > 3 and int(digits) % 1000 > 0)


def _in_rows(slots: list[Slot], words: Sequence[str], every: list[Slot]) -> tuple[list[Slot], bool]:
    """The rows that the words pick, and whether they say enough to be wrong about one."""
    touching = words[: words.index("|")]
    known = [
        {slot.row[place] for slot in every if len(slot.row) > place}
        for place in range(max(len(slot.row) for slot in slots))
    ]
    formats = {word for word in touching if NUMBER_FORMAT.fullmatch(word)}
    is_said = len(formats) <= 1 and all(len(choices.intersection(touching)) == 1 for choices in known)
    picked = [
        slot
        for slot in slots
        if all(
            word in touching or choices.isdisjoint(touching)
            for word, choices in zip(slot.row, known, strict=False)
        )
    ]
    is_missing = bool(formats) and known and all(formats.isdisjoint(choices) for choices in known)
    return ([] if is_missing else picked if len(formats) <= 1 else slots), is_said


def _is_in_its_basis(mention: Mention, slot: Slot) -> bool:
    """The text of `memory_bandwidth_basis` is about `memory_bandwidth_gbps`."""
    stem = slot.name.rpartition("_")[0]
    return (
        bool(stem and mention.at)
        and str((mention.at or [""])[-1]).startswith(stem + "_")
        and not mention.flags & m.ARGUES
    )


class _Reading:
    """One mention against one of its names."""

    def __init__(self, mention: Mention, figure: Figure, candidate: Candidate, tie: int) -> None:
        self.mention, self.figure, self.candidate, self.tie = mention, figure, candidate, tie
        self.options: list[_Option] = []
        self.strength, self.is_row_said = 0, True
        for record, slots in candidate.records:
            suited = [slot for slot in slots if slot.scales(figure)]
            cued = [
                slot
                for slot in suited
                if slot.name in mention.cues or slot.name.rpartition(".")[2] in mention.cues
            ]
            self.strength = max(mention.cues.values()) if cued else self.strength
            # A cue for some other field, or a computed figure with none, is no tie at all.
            chosen = cued or [
                slot
                for slot in suited
                if not (slot.fact.value and not figure.unit)
                and (figure.unit or (slot.fields[0][1:] == () and not mention.cues))
            ]
            if rows := [slot for slot in chosen if slot.row]:
                picked, self.is_row_said = _in_rows(rows, mention.words, slots)
                chosen = [slot for slot in chosen if not slot.row] + picked
            self.options += (_Option(record, slot, scale) for slot in chosen for scale in slot.scales(figure))
        watched = set(mention.words)
        self.is_ruled_out = not self.strength and all(
            not watched.isdisjoint(option.slot.fact.unless) for option in self.options
        )
        self.fitting: list[_Option] = [option for option in self.options if option.fits(figure)]
        if not (figure.unit or self.strength or is_distinctive(figure)):
            self.fitting = []

    @property
    def is_named_by_unit(self) -> bool:
        plain = [
            option
            for option in self.options
            if option.slot.fact.by_unit and Fraction(1, 1100) < option.scale / option.slot.unit.scale < 1100
        ]
        return (
            bool(self.figure.unit and plain)
            and not self.mention.flags & m.HAS_OTHER_NOUN
            and not self.is_ruled_out
        )

    @property
    def nearest(self) -> _Option:
        if len(self.options) == 1:
            return self.options[0]
        preferred = [
            option for option in self.options if self.strength or option.slot.fact.by_unit
        ] or self.options
        plainest: list[_Option] = list({id(option.slot): option for option in reversed(preferred)}.values())
        return min(
            plainest,
            key=lambda option: abs(
                option.slot.value / option.scale * self.figure.suffix - self.figure.written.value
            ),
        )

    def is_close(self) -> bool:
        figure = self.figure
        slack = (
            _CLOSE_BILLIONS
            if self.nearest.slot.unit.symbol == "billion"
            else _CLOSE_MEASURE
            if figure.unit
            else 0
        )
        return any(
            abs(o.slot.value / o.scale * figure.suffix - figure.written.value) <= figure.written.value * slack
            for o in self.options
        )


class Judge:
    """`agreed` names the fields of the record that holds the text which some figure in that text agrees with."""

    def __init__(self, path: str, lookup: Lookup, agreed: frozenset[str]) -> None:
        self._path, self._lookup, self._agreed = path, lookup, agreed

    def _readings(self, mention: Mention, figure: Figure) -> list[_Reading]:
        """The likeliest subject, and then any that the words leave as likely."""
        found: list[_Reading] = []
        limit = m.TIED
        for text, tie in mention.names:
            if (candidate := self._lookup(text)) is None:
                continue
            if not candidate.records and not found and tie > m.LOOSE + (m.BY_NAME in mention.cues.values()):
                return []  # it is about a product that has no record
            reading = _Reading(mention, figure, candidate, min(tie, limit))
            if reading.options:
                found.append(reading)
                if reading.tie == m.TIED:
                    break
            if tie == m.TIED and any(slots[1:] for _, slots in candidate.records):
                break
            limit = (
                m.LOOSE if (candidate.records and not text.startswith("[[")) or found else min(limit, m.NEAR)
            )
        return found

    def _doubt(self, reading: _Reading, others: list[_Reading], is_among_specs: bool, series: str) -> str:
        mention, slot = reading.mention, reading.nearest.slot
        is_own = reading.nearest.record.path == self._path
        is_unconfirmed = is_own and slot.name not in self._agreed
        if (
            is_unconfirmed
            and reading.strength == m.BY_NAME
            and mention.flags & m.IS_STATED
            and not (others or slot.row)
        ):
            return "it is close" if reading.is_close() else ""
        if mention.flags & m.QUALIFIED or (
            not set(mention.words).isdisjoint(slot.fact.unless) and reading.strength < m.SPELLED_OUT
        ):
            return "the words may make it another figure"
        is_bare = slot.unit.symbol and not reading.figure.unit and reading.figure.suffix == 1
        is_count = slot.unit.symbol == "billion" or mention.flags & m.HAS_OTHER_NOUN
        if is_bare and is_count and reading.strength < m.BY_NAME:
            return "it may count something else"
        if reading.is_close():
            return "it is close"
        if mention.flags & m.IS_TAG or (not reading.candidate.is_exact and reading.tie < m.TIED):
            return "it may be about a variant that has no record"
        if slot.row and not reading.is_row_said and not (slot.fact.value and reading.tie == m.TIED):
            return "the words do not say which row is meant"
        if series == slot.name:
            return ""
        strength = (
            m.SPELLED_OUT
            if slot.row and reading.is_row_said and reading.is_named_by_unit
            else reading.strength
        )
        if not (strength or reading.is_named_by_unit):
            return "it may be another figure of the record"
        is_alone = all(other.tie == m.LOOSE for other in others)
        is_certain = (
            reading.tie == m.TIED
            or is_among_specs
            or (
                reading.tie == m.NEAR
                and is_alone
                and strength >= m.SPELLED_OUT
                and not (
                    is_own and slot.name in self._agreed and reading.strength < m.BY_NAME and not slot.row
                )
            )
        )
        is_certain |= (
            is_unconfirmed
            and reading.tie == m.NEAR
            and bool(strength or slot.is_telling_unit or _is_in_its_basis(mention, slot))
        )
        return "" if is_certain else "the sentence may be about something else"

    def _quote(
        self, mention: Mention, figure: Figure, option: _Option, verdict: str, reason: str = ""
    ) -> Quote:
        record, slot, scale = option
        place = Place(self._path, mention.at, (figure.start, figure.end))
        working = f"{record.key} has {slot.label} = {slot.shown}"
        if verdict == FAILS:
            working = f"the text says {quote(figure.text)}, but {working}"
        caution = (
            "it quotes a source"
            if mention.flags & m.QUOTED
            else "its sentence compares or calculates"
            if mention.flags & m.ARGUES
            else "its sentence speaks of the past"
            if mention.flags & m.IS_PAST
            else ""
        )
        stated = Quantity(figure.written.value / figure.suffix * scale, slot.unit.dimension, unit=figure.unit)
        return Quote(
            *(place, mention.text, verdict, f"{working}, but {reason}" if reason else working, figure),
            *(figure.digits, record, slot.fields),
            expected=partial(expected_digits, slot, scale),
            is_computed=bool(slot.fact.value),
            caution=caution,
            hint=familiar_slip(Quantity(slot.value, slot.unit.dimension), stated) if verdict == FAILS else "",
        )

    def quotes(self, mentions: Sequence[Mention]) -> Iterator[Quote]:
        read = [
            (mention, mention.figure, found)
            for mention in mentions
            if not mention.flags & m.HISTORY and (found := self._readings(mention, mention.figure))
        ]
        # Agreement is evidence: of the subject, within one spec list, and of the field, within a series of `name (figure)`.
        specs = Counter(
            (mention.run, found[0].fitting[0].record.path)
            for mention, _, found in read
            if found[0].fitting and not mention.flags & m.QUALIFIED
        )
        series: dict[int, Counter[str]] = {}
        for mention, _, found in read:
            if mention.flags & m.IN_SERIES:
                series.setdefault(mention.block, Counter()).update(
                    {option.slot.name for option in found[0].fitting}
                )
        for mention, figure, (first, *others) in read:
            field, count = (series.get(mention.block, Counter()).most_common(1) or [("", 0)])[0]
            field = (
                field if count >= _MIN_SERIES and mention.flags & m.IN_SERIES and not first.fitting else ""
            )
            if field and (same := [option for option in first.options if option.slot.name == field]):
                first.options = same
            is_among_specs = specs[mention.run, first.nearest.record.path] > 0
            doubt = "" if first.fitting else self._doubt(first, others, is_among_specs, field)
            rivals = others if doubt or (first.tie < m.TIED and not first.strength) else ()
            holding = next((reading for reading in (first, *rivals) if reading.fitting), None)
            if holding:
                yield from self._holding(
                    holding,
                    others if holding is first else [first],
                    is_among_specs=specs[mention.run, holding.fitting[0].record.path] > 1,
                )
            elif not doubt:
                yield self._quote(mention, figure, first.nearest, FAILS)
            elif first.strength or (
                first.is_named_by_unit and first.tie > m.LOOSE and first.nearest.record.path != self._path
            ):
                yield self._quote(mention, figure, first.nearest, UNCHECKED, doubt)

    def by_value(self, mention: Mention, changed: Candidate, rivals: Candidate) -> Quote | None:
        """A figure that the words tie to nothing, but that only a changed record has, of all that the file names."""
        if mention.flags & m.HISTORY:
            return None
        figure = mention.figure

        def fitting(candidate: Candidate) -> list[_Option]:
            options = (
                _Option(r, s, scale)
                for r, slots in candidate.records
                for s in slots
                for scale in s.scales(figure)
            )
            return [
                o
                for o in options
                if abs(o.slot.value / o.scale * figure.suffix - figure.written.value)
                <= figure.written.step / 2
            ]

        is_telling = is_distinctive(figure) or (
            figure.unit
            and figure.written.value / figure.written.step > 16
            and not mention.flags & m.HAS_OTHER_NOUN
        )
        if not is_telling or not (
            own := [o for o in fitting(changed) if figure.unit or not o.slot.fact.value]
        ):
            return None
        record, slot, _ = own[0]
        subjects = [(self._lookup(text), tie) for text, tie in mention.names]
        is_about = [
            bool(found and any(r.path == record.path for r, _ in found.records)) for found, _ in subjects
        ]
        is_likeliest = is_about[0] and subjects[0][1] > m.LOOSE
        is_anothers = subjects[0][1] > m.LOOSE and mention.names[0][0] != m.OWN and not is_about[0]
        is_named = any(is_about) or (
            mention.at is not None and (is_distinctive(figure) or bool(mention.flags & m.IS_COMPARED))
        )
        is_other_field = (
            mention.cues and slot.name.rpartition(".")[2] not in str(mention.cues) and not slot.row
        ) or (not is_distinctive(figure) and not set(mention.words).isdisjoint(slot.fact.unless))
        if (
            (is_anothers and not mention.flags & m.IS_COMPARED)
            or not is_named
            or is_other_field
            or (not is_likeliest and any(o.record.path != record.path for o in fitting(rivals)))
        ):
            return None
        found, *twins = (self._quote(mention, figure, option, HOLDS) for option in own)
        found.twins, found.caution = twins, found.caution or "only its value ties it to the field"
        return found

    def _holding(self, reading: _Reading, rivals: list[_Reading], *, is_among_specs: bool) -> Iterator[Quote]:
        """One figure may equal several fields, or those of several records. It repeats each only if that is all."""
        mention, figure = reading.mention, reading.figure
        is_named = bool(reading.strength) or reading.is_named_by_unit
        if not is_named and (
            reading.is_ruled_out
            or not (
                is_distinctive(figure)
                or (figure.unit and reading.tie > m.LOOSE and not mention.flags & m.HAS_OTHER_NOUN)
            )
        ):
            return
        if reading.tie == m.LOOSE and not (reading.strength or is_distinctive(figure) or is_among_specs):
            return
        found = self._quote(mention, figure, reading.fitting[0], HOLDS)
        options = list({id(option.slot): option for option in reversed(reading.fitting)}.values())[::-1]
        options += [
            option
            for rival in rivals
            if reading.tie == m.LOOSE or rival.tie > m.LOOSE
            for option in rival.fitting[:1]
            if option.record.path != options[0].record.path
        ]
        found.twins = [self._quote(mention, figure, option, HOLDS) for option in options[1:]]
        found.is_guess = not (
            is_among_specs
            or (is_named and reading.tie > m.LOOSE)
            or (reading.tie == m.TIED and is_distinctive(figure))
        )
        found.is_guess |= not reading.candidate.is_exact and reading.tie < m.TIED
        found.is_tied = reading.tie == m.TIED
        for twin in found.twins:
            twin.is_guess = found.is_guess
        yield found
