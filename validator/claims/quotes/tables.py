"""Ties the columns of a table to the fields of the records that its rows name.

A column is tied by a formula that its author states, by its header, or because most of its rows agree with
a field, a multiple of one, or a product or ratio of two.
"""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cached_property, partial
from typing import NamedTuple

from validator.calc.exact import Fraction, format_number
from validator.calc.rounding import Written
from validator.claims.agreement import MIN_ROWS, Budget, Column, Explanation, Search
from validator.claims.figure import Figure
from validator.claims.grid import Cell, Grid
from validator.claims.lexicon import CLASSES, NUMBER_FORMAT
from validator.claims.quotes.prose import Candidate, Lookup, expected_digits
from validator.claims.quotes.quote import Expected, Quote, gives
from validator.claims.quotes.slots import Slot, follow
from validator.kb.facts import Record
from validator.model import FAILS, HOLDS, UNCHECKED, FieldPath, Place, Span, quote

_NAME = re.compile(r"(\[\[[^\[\]]+\]\]|[^\[\]()*†‡]*[^\[\]()*†‡\s])\s*[*†‡]*\s*(\(.*\))?(.*)")
_HEADER_WORD = re.compile(r"[^\W_]+(?:_[^\W_]+)*")
_NEAR = Fraction(1, 100)
_Key = tuple[str, tuple[str, ...]]


class PlacedTable(NamedTuple):
    """A table's prose, with its cells' spans in that. It starts at `offset` in its text."""

    at: FieldPath | None
    offset: int
    prose: str
    rows: Sequence[Sequence[Span]]
    formulas: Sequence[tuple[int, str]]
    is_quoted: bool

    def grid(self) -> Grid:
        header, *rows = ([Cell(self.prose, (start, end)) for start, end in row] for row in self.rows)
        return Grid(header, rows)

    def place(self, path: str, span: Span) -> Place:
        return Place(path, self.at, (span[0] + self.offset, span[1] + self.offset))


def name_of(cell: Cell) -> tuple[str, bool]:
    """What a cell names, and whether it adds a remark that may change the figures."""
    found = _NAME.fullmatch(cell.text) if len(cell.text) < 200 else None
    is_name = found and (not cell.figure or cell.figure.is_label) and any(map(str.isalnum, found[1]))
    return (found[1], bool(found[2] or found[3])) if found and is_name else ("", False)


class Row(NamedTuple):
    candidate: Candidate
    has_remark: bool


def named_rows(grid: Grid, lookup: Lookup) -> tuple[int, dict[int, Row]]:
    """The column, of the first few, that names most records, and those records by row."""
    best: tuple[int, dict[int, Row]] = (0, {})
    for column in range(min(grid.width, 3)):
        names = {row: name_of(cells[column]) for row, cells in enumerate(grid.rows)}
        found = {
            row: Row(candidate, remark)
            for row, (name, remark) in names.items()
            if name and (candidate := lookup(name)) and candidate.records
        }
        best = max(best, (column, found), key=lambda item: len(item[1]))
    return best


def _digits(figure: Figure, value: Fraction) -> str:
    return format_number(value, max(len(str((figure.written.value / figure.written.step).numerator)), 3))


def _rounded(number: float, digits: int) -> Fraction:
    return Fraction(Decimal(f"{number:.{digits}g}"))


def _nicest(low: float, high: float) -> Fraction | None:
    """The round constant in an interval, if there is one: a short decimal times a power of two."""
    for digits in (1, 2):
        for power in (0, *range(-30, 31, 10), *range(-20, 21)):
            short = _rounded((low + high) / 2 / 2.0**power, digits) * Fraction(2) ** power
            if low <= short <= high and (not power or (high - low) < abs(high) / 2000):
                return short
    return None


def _recomputed(
    found: Explanation, row: int, inputs: list[Slot | None], scale: Fraction, as_written: bool, record: Record
) -> Expected | None:
    values = []
    for index, slot in zip(found.inputs, inputs, strict=True):
        if slot and not (now := follow(slot, record)):
            return None
        cell = found.columns[index].inputs[row]
        values.append(
            (float(now.value),) * 2 if slot and now else (sum(cell) / 2,) * 2 if as_written else cell
        )
    nice = _nicest(*found.constant)
    low, high = found.with_constant(
        found.form.compute(*values), (float(nice),) * 2 if nice else found.constant
    )
    return (_rounded(low, 13) / scale, _rounded(high, 13) / scale) if low <= high else None


def _noting_cut_digits(cells: list[Quote]) -> list[Quote]:
    """A column whose cells all lie below their values, some by over half a digit, was cut off and not rounded."""
    shortfalls = [
        (sum(expected) / 2 * figure.suffix - figure.written.value) / figure.written.step
        for cell in cells
        if cell.verdict == HOLDS and (figure := cell.figure) and cell.record and cell.expected
        if (expected := cell.expected(cell.record))
        and (expected[1] - expected[0]) * figure.suffix < figure.written.step / 10
    ]
    for cell in cells if shortfalls and min(shortfalls) >= 0 and 0.55 < max(shortfalls) < 1 else ():
        cell.is_cut_off = True
    return cells


class TableJudge:
    def __init__(self, path: str, table: PlacedTable, grid: Grid, rows: dict[int, Row]) -> None:
        self.path, self.table, self.grid, self.rows = path, table, grid, rows
        self.corrections: dict[int, Fraction] = {}
        self.slots: dict[_Key, dict[int, list[tuple[Record, Slot]]]] = {}
        for row, (candidate, _) in rows.items():
            for record, slots in candidate.records:
                for slot in slots:
                    self.slots.setdefault(slot.key, {}).setdefault(row, []).append((record, slot))
        subjects = [row.candidate.records[0][0].path for row in rows.values()]
        self.repeats_subjects = len(set(subjects)) < len(subjects)

    def quote(
        self,
        figure: Figure,
        verdict: str,
        working: str,
        record: Record | None = None,
        fields: tuple[FieldPath, ...] = (),
    ) -> Quote:
        place, digits = (
            self.table.place(self.path, span) for span in ((figure.start, figure.end), figure.digits)
        )
        text, caution = (
            self.table.prose[figure.start : figure.end],
            "it is in a quotation" if self.table.is_quoted else "",
        )
        return Quote(
            place,
            text,
            verdict,
            working,
            figure,
            digits.span or (0, 0),
            record,
            fields,
            caution=caution,
            corrections=self.corrections,
        )

    def _fitting(self, key: _Key, row: int, figure: Figure) -> list[tuple[Record, Slot, Fraction]]:
        pairs = self.slots[key].get(row, ())
        return [
            (record, slot, scale)
            for record, slot in pairs
            for scale in slot.scales(figure)
            if gives(figure, (slot.value / scale,) * 2)
        ]

    def _header_tie(self, header: Cell, key: _Key) -> int:
        """0 if the header does not name the field, 1 if it does, and 2 if it says nothing else."""
        slot = next(iter(self.slots[key].values()))[0][1]
        text, named = header.text.lower(), slot.name.rpartition(".")[2]
        words = set(_HEADER_WORD.findall(text))
        cues = [
            cue
            for cue in (
                named,
                named.replace("_", " "),
                *(cue.replace("#", "").strip() for cue in slot.fact.cues),
            )
            if re.search(rf"(?<!\w){re.escape(cue)}(?!\w)", text)
        ]
        others = {word for other in self.slots if other[0] == slot.name for word in other[1]} - set(slot.row)
        is_other_row = not others.isdisjoint(words) or any(
            NUMBER_FORMAT.fullmatch(word) and word not in slot.row for word in words if slot.row
        )
        is_by_unit = (
            slot.fact.by_unit
            and header.unit
            and header.unit.dimension == slot.unit.dimension
            and slot.row
            and slot.row[0] in words
        )
        if not (cues or is_by_unit) or is_other_row or (slot.row and slot.row[0] not in words):
            return 0
        known = {
            *slot.row,
            *CLASSES["SPEC"],
            *_HEADER_WORD.findall(" ".join([*cues, header.unit.symbol.lower() if header.unit else ""])),
        }
        return 2 if all(word in known or len(word) == 1 for word in words) else 1

    def _copied(self, header: Cell, figures: dict[int, Figure]) -> Iterator[Quote]:
        """A column that repeats one field."""
        ranked = []
        for key, holders in self.slots.items():
            rows = [
                row
                for row, figure in figures.items()
                if any(slot.scales(figure) for _, slot in holders.get(row, ()))
            ]
            agreeing, tie = (
                [row for row in rows if self._fitting(key, row, figures[row])],
                self._header_tie(header, key) if rows else 0,
            )
            values = {figures[row].value for row in agreeing}
            has_unit = any(figures[row].unit for row in rows)
            is_most = len(agreeing) * 2 > len(rows)
            is_agreed = (
                is_most
                and len(agreeing) >= MIN_ROWS - (has_unit or tie > 0)
                and (len(values) > 1 or has_unit or tie > 0)
            )
            is_headed = (
                tie == 2
                and not self.repeats_subjects
                and (len(rows) < MIN_ROWS or len(agreeing) * 2 >= len(rows))
            )
            if is_agreed or is_headed or (tie and agreeing):
                is_sure = is_headed or (
                    is_agreed
                    and (
                        tie
                        or (has_unit and len(values) == len(rows))
                        or (len(agreeing) >= MIN_ROWS and len(agreeing) >= 2 * (len(rows) - len(agreeing)))
                    )
                )
                ranked.append(
                    (len(agreeing) + min(tie, 1) * 1.5, tie, "sparse" not in key[1], key, rows, is_sure)
                )
        if not ranked:
            return
        score, *_, key, rows, is_sure = max(ranked, key=lambda item: item[:3])
        rivals = [
            item[3] for item in ranked if item[0] == score and item[3] != key and "sparse" not in item[3][1]
        ]
        for row in rows:
            figure = figures[row]
            if fitting := [fit for other in (key, *rivals) for fit in self._fitting(other, row, figure)[:1]]:
                first, *twins = (self._cell(figure, *fit, HOLDS) for fit in fitting)
                first.twins, first.is_guess = twins, not is_sure
                yield first
                continue
            record, slot = min(self.slots[key][row], key=lambda pair: abs(pair[1].value - figure.value))
            scale = (slot.scales(figure) or [slot.unit.scale])[0]
            doubt = "" if is_sure else "the column may be another figure"
            doubt = (
                "its row is a special case"
                if self.rows[row].has_remark or "(" in self.grid.sentence_of(figure).words
                else doubt
            )
            doubt = (
                "it is close"
                if abs(slot.value / scale * figure.suffix - figure.written.value)
                <= figure.written.value * _NEAR
                and figure.written.is_decimal
                else doubt
            )
            yield self._cell(figure, record, slot, scale, UNCHECKED if doubt else FAILS, doubt)

    def _cell(
        self, figure: Figure, record: Record, slot: Slot, scale: Fraction, verdict: str, doubt: str = ""
    ) -> Quote:
        working = f"{record.key} has {slot.label} = {slot.shown}" + (f", but {doubt}" if doubt else "")
        found = self.quote(
            figure,
            verdict,
            f"the cell says {quote(figure.text)}, but {working}" if verdict == FAILS else working,
            record,
            slot.fields,
        )
        found.expected, found.is_computed = partial(expected_digits, slot, scale), bool(slot.fact.value)
        return found

    @cached_property
    def _field_columns(self) -> tuple[list[Column], list[dict[int, tuple[Record, Slot]]]]:
        columns, sources, seen = [], [], set()
        for holders in sorted(
            self.slots.values(),
            key=lambda holders: (-len(holders), not next(iter(holders.values()))[0][1].unit.symbol),
        ):
            single = {
                row: pairs[0]
                for row, pairs in holders.items()
                if len({slot.value for _, slot in pairs}) == 1 and pairs[0][1].value > 0
            }
            values = tuple((row, slot.value) for row, (_, slot) in single.items())
            if len(single) >= MIN_ROWS and len({value for _, value in values}) > 1 and values not in seen:
                seen.add(values)
                figures = {row: _as_figure(slot) for row, (_, slot) in single.items()}
                columns.append(
                    Column(next(iter(single.values()))[1].label.strip("`"), [], figures, is_exact=True)
                )
                sources.append(single)
        return columns, sources

    def _computed(
        self, header: Cell, figures: dict[int, Figure], cells: list[Column], budget: Budget
    ) -> Iterator[Quote]:
        """A column that follows from fields, perhaps together with another of the table's."""
        if len(figures) < MIN_ROWS or len({figure.kind for figure in figures.values()}) > 1:
            return
        fields, sources = self._field_columns
        target = Column(header.text, [], figures)
        searches = (
            Search([target, *fields], budget, of_fields=len(fields)),
            Search([target, *fields, *cells], budget, of_fields=len(fields)),
        )
        found = next(filter(None, (search.explain(0, set()) for search in searches[: 1 + bool(cells)])), None)
        if not found:
            return
        differing = set(found.differing)
        for row in sorted((*found.agreeing, *differing)):
            inputs = [sources[index - 1][row] if index <= len(fields) else None for index in found.inputs]
            record, slots = (
                next(pair[0] for pair in inputs if pair),
                [pair[1] if pair else None for pair in inputs],
            )
            figure, doubt = (
                figures[row],
                (
                    "its row is a special case"
                    if self.rows[row].has_remark
                    else found.doubt(row, has_settings=False)
                )
                if row in differing
                else "",
            )
            scale = (figure.unit.scale if figure.unit else 1) * Fraction(figure.suffix)
            verdict = HOLDS if row not in differing else UNCHECKED if doubt else FAILS
            result = _digits(figure, Fraction(sum(found.computed(row)) / 2) / scale)
            working = f"in the other rows it is {found.description}, which for {record.key} gives {result}"
            working = (
                f"the cell says {quote(figure.text)}, but {working}"
                if verdict == FAILS
                else working + (f"; but {doubt}" if doubt else "")
            )
            cell = self.quote(
                figure, verdict, working, record, tuple(at for slot in slots if slot for at in slot.fields)
            )
            # Where the other cells' own digits give this one, its author worked from those.
            exact = _recomputed(found, row, slots, scale, True, record) if None in slots else None
            as_written = bool(exact and gives(figure, exact))
            cell.expected, cell.is_computed = partial(_recomputed, found, row, slots, scale, as_written), True
            yield cell

    def quotes(self, skipped: set[int], budget: Budget) -> Iterator[Quote]:
        """A cell of a record's row that nothing accounts for is unchecked."""
        waiting, free = [], list[Column]()
        for column in (column for column in range(self.grid.width) if column not in skipped):
            figures = {
                row: f
                for row in self.rows
                if ((f := self.grid.figure(row, column)) and not f.is_label) or (f and f.unit)
            }
            copies = list(self._copied(self.grid.header[column], figures))
            yield from _noting_cut_digits(copies)
            done = {copy.figure for copy in copies}
            waiting.append(
                (column, {row: figure for row, figure in figures.items() if figure not in done}, bool(copies))
            )
        for column, figures, is_copy in waiting:
            header = self.grid.header[column]
            computed = [] if is_copy else list(self._computed(header, figures, free[-4:], budget))
            yield from _noting_cut_digits(computed)
            done = {cell.figure for cell in computed}
            reason = budget.excuse or f"no field of the row's record accounts for {quote(header.text)}"
            yield from (
                self.quote(figure, UNCHECKED, reason) for figure in figures.values() if figure not in done
            )
            if not (is_copy or computed) and len(figures) >= MIN_ROWS:
                free.append(Column(header.text, [], figures))


def _as_figure(slot: Slot) -> Figure:
    value = slot.value / slot.unit.scale
    digits = format_number(value, 6).replace(",", "")
    figure = Figure(
        Written(value, Fraction(1, 10 ** len(digits.partition(".")[2].partition("e")[0])), "." in digits),
        (0, 0),
    )
    figure.written = Written(
        Fraction(round(value / figure.written.step)) * figure.written.step if slot.fact.value else value,
        figure.written.step,
        "." in digits,
    )
    figure.unit, figure.text = slot.unit if slot.unit.symbol else None, slot.shown
    return figure
