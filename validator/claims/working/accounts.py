"""What vouches for each figure of a file's text: its working, what kbcheck confirms unaided, or nothing."""

import bisect
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from validator.calc.figure import Figure
from validator.claims.copies.files import Quotes
from validator.claims.copies.names import is_title, names_of, names_of_page
from validator.claims.copies.subjects import Subjects
from validator.claims.prose.reader import read_claims
from validator.claims.tables.formulas import Budget
from validator.claims.tables.grid import grids
from validator.claims.tables.reader import worked_cells
from validator.claims.working.results import Result
from validator.claims.working.sheet import Hole, Name
from validator.claims.working.solver import Solver, sheet_of
from validator.items import Item
from validator.kb.snapshot import Snapshot
from validator.kb.source import Source
from validator.kb.source_file import SourceFile
from validator.kb.text_limits import Pages, bounded_pages
from validator.kb.worked import Worked
from validator.model import (
    ASSUMED,
    CITED,
    COMPUTED,
    FAILS,
    HOLDS,
    UNACCOUNTED,
    WRONG,
    Judgement,
    Place,
    Span,
    format_field,
)
from validator.text.figures import figures_in
from validator.text.page import Page

_SETTING = re.compile(r"(?:[^\W\d]\w*=|--[\w-]+[ =]|@ ?)\Z")
_THEN_A_NAME = re.compile(r" ?(?:\[\[|[A-Z0-9])")


class Account(NamedTuple):
    """`name` is its hole's, if it has one. `inputs` are what it follows from."""

    place: Place
    text: str
    state: str
    name: str
    figure: Figure
    working: str = ""
    inputs: tuple[tuple[Place, str], ...] = ()


def _is_a_figure(figure: Figure, prose: str) -> bool:
    """A setting, a count of named parts as in `8x H100`, and an adjective such as `4-bit` are none."""
    if not (figure.unit or figure.is_factor or figure.foreign in tuple("€£¥")) or figure.is_adjective:
        return False
    if figure.unit and figure.unit.symbol == "b":  # `llama-7b`, and section 3.7b
        return False
    is_count = figure.is_factor and not figure.written.is_decimal and _THEN_A_NAME.match(prose, figure.end)
    return not is_count and not _SETTING.search(prose, max(figure.start - 40, 0), figure.start)


def figures_of_page(text: Place, page: Page) -> Iterator[Figure]:
    """Those that need accounting for. A cell has the unit of its header."""
    tables = list(grids(page))
    headers = (cell.span for grid in tables for cell in grid.header)
    skipped = Worked(text._replace(span=span) for span in (*page.code, *headers))
    names = Worked(text._replace(span=span) for span in names_of_page(page))
    cells = (
        grid.figure(row, column)
        for grid in tables
        for row in range(len(grid.rows))
        for column in range(grid.width)
    )
    with_units = {figure.start: figure for figure in cells if figure}
    for figure in (
        figure for block in page.blocks for figure in figures_in(page.prose, block.start, block.end)
    ):
        figure, place = with_units.get(figure.start, figure), text._replace(span=figure.digits)
        if _is_a_figure(figure, page.prose) and place not in skipped and place not in names:
            yield figure


def _unaided(
    kb: Snapshot, item: Item, source: Source, pages: Pages
) -> Iterator[tuple[Place, str, str, tuple[tuple[Place, str], ...]]]:
    budget = Budget()
    for at, page in pages:
        cells = (cell.judgement for grid in grids(page) for cell in worked_cells(grid, budget))
        for each in (each for each in (*read_claims(page), *cells) if isinstance(each, Judgement)):
            if each.verdict in (HOLDS, FAILS):
                text, (first, last) = Place(item.address, at), each.result
                figures = figures_in(page.prose, *each.span)
                operands = (one for one in figures if one.end <= first or one.start >= last)
                inputs = tuple((text._replace(span=one.span), one.text) for one in operands)
                yield text._replace(span=each.result), each.verdict, each.describe()[0], inputs
    names = kb.shared(Subjects).among(source.shared(names_of))
    for found in kb.shared(Quotes).of(item, pages, names):
        if found.verdict in (HOLDS, FAILS) and found.figure:
            inputs = tuple(
                (Place(found.record.address, at), format_field(at)) for at in found.fields if found.record
            )
            yield found.place, found.verdict, found.working, inputs


def _state(name: Name, results: list[Result]) -> str:
    if any(each.verdict == FAILS for each in results):
        return WRONG
    if name.equations:
        return COMPUTED if any(each.verdict == HOLDS and each.equation for each in results) else UNACCOUNTED
    if name.inputs:
        return CITED if any(each.source for each in name.inputs) else ASSUMED
    return UNACCOUNTED


def _of_hole(name: Name, hole: Hole, results: list[Result], source: SourceFile) -> Account:
    result = min(results, key=lambda each: each.verdict != FAILS, default=None)
    text = source.text_at(hole.place)[slice(*hole.place.span)] if hole.place.span else hole.figure.text
    return Account(
        hole.place,
        text,
        _state(name, results),
        name.name,
        hole.figure,
        *((result.working, result.inputs) if result else ("", ())),
    )


def _by_file(_: Snapshot) -> dict[str, dict[str, list[tuple[Account, bool]]]]:
    return {}


def _worked(kb: Snapshot, item: Item) -> list[tuple[Account, bool]]:
    """Each with whether the working says anything of it."""
    known = kb.shared(_by_file)
    kb.seen.add(item.path)
    if item.path not in known and (sheet := sheet_of(kb, item.path)):
        found = known[item.path] = {}
        by_hole: dict[tuple[str, Place], list[Result]] = {}
        for result in kb.shared(Solver).outcome(item.path)[0]:
            by_hole.setdefault((result.name, result.hole.place), []).append(result)
        for name in sheet.names.values():
            for hole in name.holes:
                account = _of_hole(name, hole, by_hole.get((name.name, hole.place), []), sheet.owner)
                is_said = bool(name.equations or name.inputs or account.state == WRONG)
                found.setdefault(hole.place.address, []).append((account, is_said))
    return known.get(item.path, {}).get(item.address, [])


class _Nearest:
    """Accounts by where their figures' digits stand."""

    def __init__(self) -> None:
        self._starts: dict[object, list[tuple[Span, int]]] = {}
        self.items: list[Account] = []

    def add(self, account: Account) -> None:
        self._starts.setdefault(account.place[:2], []).append((account.place.span or (0, 0), len(self.items)))
        self.items.append(account)

    def sort(self) -> None:
        for spans in self._starts.values():
            spans.sort()

    def over(self, place: Place) -> int | None:
        spans, (start, end) = self._starts.get(place[:2], []), place.span or (0, 0)
        before = bisect.bisect_left(spans, ((end, 0), 0))
        return spans[before - 1][1] if before and spans[before - 1][0][1] > start else None


def accounts(kb: Snapshot, item: Item) -> list[Account]:
    """In the order of the text."""
    if not item.readable or item.subject != item.path:
        return []
    worked, source = _worked(kb, item), kb.source(item)
    pages = [
        each
        for each in source.shared(bounded_pages).pages
        if not is_title(kb.config.types.get(item.type), each[0])
    ]
    said = {account.place: account for account, is_said in worked if is_said}
    taken, names, open_figures = Worked(said), _Nearest(), _Nearest()
    for account, _ in worked:
        names.add(account)
    names.sort()
    for at, page in pages:
        for figure in figures_of_page(Place(item.address, at), page):
            if (place := Place(item.address, at, figure.span)) not in taken:
                name = "" if (index := names.over(place)) is None else names.items[index].name
                open_figures.add(Account(place, page.source[slice(*figure.span)], UNACCOUNTED, name, figure))
    open_figures.sort()
    for place, verdict, working, inputs in _unaided(kb, item, source, pages):
        if (index := open_figures.over(place)) is None and verdict == FAILS and place not in taken:
            # A bare number needs no accounting for, but may still be wrong.
            text = source.text_at(place)
            for figure in itertools.islice(figures_in(text, *place.span or (0, 0)), 1):
                said[place] = Account(
                    place, text[slice(*place.span or (0, 0))], WRONG, "", figure, working, inputs
                )
        elif index is not None and open_figures.items[index].state != WRONG:
            state = COMPUTED if verdict == HOLDS else WRONG
            open_figures.items[index] = open_figures.items[index]._replace(
                state=state, working=working, inputs=inputs
            )
    order = {at: number for number, (at, _) in enumerate(pages)}
    return sorted(
        (*said.values(), *open_figures.items),
        key=lambda each: (order.get(each.place.at, -1), each.place.span or (0, 0)),
    )
