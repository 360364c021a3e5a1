"""Gives each figure of a record or a document its state: what vouches for it, if anything does."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from validator.calc.figure import Figure
from validator.claims.claim import Evidence, Result
from validator.claims.compare import rounds_to
from validator.claims.copies.names import is_title, names_of_page
from validator.claims.copies.slots import slots_of
from validator.claims.evidence import checks_of_fields, fields_needing_evidence
from validator.claims.places import Places, place_set
from validator.claims.results import text_results
from validator.claims.tables.grid import cell_figures, grids
from validator.claims.working.sheet import Hole, Name, sheet_of
from validator.items import Item, Record, strings
from validator.kb.snapshot import Snapshot
from validator.kb.source import Source
from validator.kb.text_limits import bounded_pages
from validator.model import (
    ASSUMED,
    CITED,
    COMPUTED,
    FAILS,
    HOLDS,
    PRINTED,
    UNACCOUNTED,
    UNCHECKED,
    WRONG,
    Place,
)
from validator.text.figures import figures_in
from validator.text.page import Page

_SETTING = re.compile(r"(?:[^\W\d]\w*=|--[\w-]+[ =]|@ ?)\Z")
_THEN_A_NAME = re.compile(r" ?(?:\[\[|[A-Z0-9])")
_WORD_OF_SCALE = re.compile(r"(?:thousand|[mb]illion|trillion|bn)\b", re.IGNORECASE)
_NUMERAL = re.compile(r"[0-9]+")
_PARTS_OF_NAMES = ("b", "nm")  # as in `llama-7b`, section 3.7b and a 4 nm process
_LONGEST_VALUE = 40


class Account(NamedTuple):
    """A figure with its state. `name` is that of its hole, if it has one, and `results` are all that judge it, worst first."""

    place: Place
    text: str
    state: str
    name: str
    figure: Figure
    results: Sequence[Result] = ()

    @property
    def digits(self) -> Place:
        """Where its digits stand, or its field."""
        return _digits(self.place, self.figure)

    @property
    def calculation(self) -> str:
        """How it was checked, or "" if it was not."""
        return self.results[0].explain().calculation if self.results else ""


def _is_a_figure(figure: Figure, prose: str) -> bool:
    """A setting, a count of named parts as in `8x H100`, and an adjective such as `4-bit` are none."""
    if figure.is_adjective or not (figure.unit or figure.is_factor or _WORD_OF_SCALE.search(figure.text)):
        return False
    if figure.unit and figure.unit.symbol in _PARTS_OF_NAMES:
        return False
    is_count = figure.is_factor and not figure.written.is_decimal and _THEN_A_NAME.match(prose, figure.end)
    return not is_count and not _SETTING.search(prose, max(figure.start - 40, 0), figure.start)


def _figures_of_page(text: Place, page: Page) -> Iterator[Figure]:
    """Yields those that need accounting for. A cell has the unit of its header."""
    with_units = {figure.start: figure for figure in cell_figures(page)}
    found = (figure for block in page.blocks for figure in figures_in(page.prose, block.start, block.end))
    figures = [
        each for figure in found if _is_a_figure(each := with_units.get(figure.start, figure), page.prose)
    ]
    if not figures:
        return
    headers = (cell.span for grid in grids(page) for cell in grid.header)
    skipped = place_set(text._replace(span=span) for span in (*page.code, *headers, *names_of_page(page)))
    yield from (figure for figure in figures if text._replace(span=figure.digits) not in skipped)


def _repeats_its_record(figure: Figure, item: Item, record: Record) -> bool:
    """Says whether a figure in a record's name only repeats its id or one of its fields."""
    own = "-".join(_NUMERAL.findall(figure.text))
    if f"-{own}-" in f"-{'-'.join(_NUMERAL.findall(item.id))}-":
        return True
    for slot in slots_of(record, with_computed=False):
        if any(rounds_to(slot.value / scale, figure) for scale in slot.scales(figure)):
            return True
    values = (
        text
        for at, text in strings(record.value)
        if len(text) <= _LONGEST_VALUE and not is_title(record.type, at)
    )
    return any(other.text == figure.text for text in values for other in figures_in(text))


def _demanded(item: Item, source: Source) -> Iterator[tuple[Place, Figure]]:
    """Yields the figures that need accounting for, whether or not anything judges them."""
    record = source.record
    for at, page in source.shared(bounded_pages).pages:
        if record and at and at[0] in record.type.alias_fields:
            continue
        is_a_name = record is not None and is_title(record.type, at)
        for figure in _figures_of_page(Place(item.address, at), page):
            if not (record and is_a_name and _repeats_its_record(figure, item, record)):
                yield Place(item.address, at, figure.span), figure


def _weight(result: Result) -> int:
    """Orders results by what they say of a figure. One that is read unaided and is unchecked says nothing."""
    if result.verdict == FAILS:
        return 0
    if result.claim.evidence is Evidence.INPUT:
        return 3
    if result.verdict == HOLDS:
        return 1
    return 2 if result.claim.evidence is Evidence.DECLARED else 4


def _order(result: Result) -> tuple[int, bool]:
    return _weight(result), not result.is_printed


def _account(
    source: Source, place: Place, figure: Figure, name: Name | None, judging: Iterable[Result]
) -> Account:
    results = sorted((result for result in judging if _weight(result) < 4), key=_order)
    if results and _weight(results[0]) < 3:
        state = (WRONG, COMPUTED, UNCHECKED)[_weight(results[0])]
        if state == COMPUTED and results[0].is_printed:
            state = PRINTED
    elif name and name.inputs:
        state = CITED if any(line.source for line in name.inputs) else ASSUMED
    else:
        state = UNACCOUNTED
    text = source.text_at(place)[slice(*place.span)] if place.span else figure.text
    return Account(place, text, state, name.name if name else "", figure, results)


def _holes_by_item(kb: Snapshot, path: str) -> dict[str, list[tuple[Name, Hole]]]:
    found: dict[str, list[tuple[Name, Hole]]] = {}
    if sheet := sheet_of(kb, path):
        for name in sheet.names.values():
            for hole in name.holes:
                found.setdefault(hole.place.address, []).append((name, hole))
    return found


def _digits(place: Place, figure: Figure) -> Place:
    """However two readers cut a figure, they agree on where its digits are."""
    return place._replace(span=figure.digits) if place.span else place


def accounts(kb: Snapshot, item: Item) -> list[Account]:
    """Returns an item's figures in the order of its text, each with the state that its own results give it.

    `states.figures` then marks those that rest on wrong ones.
    """
    if not item.readable or item.subject != item.path:
        return []
    holes = kb.remembered(_holes_by_item, item.path).get(item.address, [])
    source = kb.source(item)
    pages = source.shared(bounded_pages).pages
    judged = [(each, each.claim.stated) for each in text_results(kb, item, pages) if each.claim.stated]
    fields = list(fields_needing_evidence(source))
    judging = [(_digits(result.claim.figure_place, figure), result) for result, figure in judged]
    if fields:
        judging += ((result.claim.place, result) for result in checks_of_fields(kb, item))
    results = Places(judging)
    names = Places((_digits(hole.place, hole.figure), name) for name, hole in holes)

    # A hole that nothing is said of, and a number that nothing decides, need not be figures at all.
    figures = [(hole.place, hole.figure) for name, hole in holes if name.equations or name.inputs]
    figures += (*fields, *_demanded(item, source))
    figures += ((result.claim.figure_place, figure) for result, figure in judged if _weight(result) < 3)
    found: dict[Place, Account] = {}
    for place, figure in figures:
        if (digits := _digits(place, figure)) not in found:
            name = max(
                names.at(digits), key=lambda name: (len(name.equations), len(name.inputs)), default=None
            )
            found[digits] = _account(source, place, figure, name, results.at(digits))
    order = {at: number for number, (at, _) in enumerate(pages)}
    return sorted(found.values(), key=lambda each: (order.get(each.place.at, -1), each.place.span or (0, 0)))
