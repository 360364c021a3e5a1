"""The figures of one item that repeat a field, or that stand in a table about records or under a formula."""

import bisect
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache, lru_cache

from validator.claims.claim import Evidence, Result
from validator.claims.copies.cells import account_for, with_followers
from validator.claims.copies.names import is_title, names_of
from validator.claims.copies.options import Named
from validator.claims.copies.prose import ProseJudge
from validator.claims.copies.slots import Slot, slots_of
from validator.claims.copies.stated import StatedFormulas, unreadable
from validator.claims.copies.tables import TableJudge, named_rows
from validator.claims.tables.cells import FittedCell
from validator.claims.tables.comments import formulas_by_table
from validator.claims.tables.formulas import MIN_ROWS, Budget
from validator.claims.tables.grid import Grid, grids
from validator.claims.tables.reader import fitted
from validator.claims.tables.totals import total_cells
from validator.items import Item, Record
from validator.kb.snapshot import Snapshot
from validator.kb.subjects import Subject, Subjects
from validator.kb.text_limits import Pages
from validator.model import Place
from validator.text.page import CELL, Block, Page


class _Subjects(Mapping[str, Named]):
    """The records that each name stands for. A record is loaded only once its figures are wanted."""

    def __init__(
        self, names: Mapping[str, Subject], load: Callable[[str], tuple[Record, list[Slot]]]
    ) -> None:
        self._names, self._load = names, load
        self._named: dict[object, Named] = {}
        self.sizes = {name: subject.size for name, subject in names.items()}

    def __getitem__(self, name: str) -> Named:
        addresses, is_exact, _ = self._names[name]
        if (key := (*addresses, is_exact)) not in self._named:
            self._named[key] = Named([self._load(address) for address in addresses], is_exact)
        return self._named[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def _homes(page: Page, tables: list[TableJudge]) -> dict[Block, Named | None]:
    """Returns, for each cell in a record's row, that record; or None if the cell is one figure."""
    blocks = [block for block in page.blocks if block.kind == CELL]
    starts = [block.start for block in blocks]
    found: dict[Block, Named | None] = {}
    for table in tables:
        for row, cells in enumerate((table.grid.header, *table.grid.rows), -1):
            for cell in cells:
                inside = blocks[
                    bisect.bisect_left(starts, cell.span[0]) : bisect.bisect_left(starts, cell.span[1])
                ]
                if row in table.rows:
                    found.update(dict.fromkeys(inside, None if cell.figure else table.rows[row].subject))
    return found


def _is_about_records(table: TableJudge) -> bool:
    return len(table.rows) >= MIN_ROWS or 0 < len(table.grid.rows) <= 2 * len(table.rows)


class Copies:
    """Judges items against one snapshot. `versions` stand in for some of its records, by address."""

    def __init__(self, kb: Snapshot, versions: Mapping[str, Record] = {}) -> None:
        self._kb, self._versions = kb, versions
        self._slots = lru_cache(maxsize=1024)(self._load_slots)

    def _record(self, item: Item) -> Record:
        return self._versions.get(item.address) or self._kb.record(item)

    def _load_slots(self, address: str) -> tuple[Record, list[Slot]]:
        record = self._record(self._kb.by_address[address])
        return record, slots_of(record)

    def _with_slots(self, address: str) -> tuple[Record, list[Slot]]:
        self._kb.item(address)  # it is read, even if its slots are known already
        return self._slots(address)

    def _table(
        self, text: Place, grid: Grid, subjects: _Subjects, *, may_turn: bool
    ) -> tuple[TableJudge, int]:
        """Returns a table with its records, turned if they are named along its header, and the column that names them."""
        column, rows = named_rows(grid, subjects, subjects.sizes)
        turned = grid.turned()
        first, across = named_rows(turned, subjects, subjects.sizes)
        if may_turn and len(across) > len(rows) and first == 0:
            return TableJudge(text, turned, across), 0
        return TableJudge(text, grid, rows), column

    def _cells(
        self,
        table: TableJudge,
        skipped: set[int],
        grid: Grid,
        stated: list[Result],
        budget: Budget,
        wanted: Collection[str],
    ) -> list[Result]:
        @cache
        def following() -> dict[int, FittedCell]:
            cells = [*total_cells(table.text, grid), *fitted(table.text, grid, budget).cells()]
            return {cell.calculation.figure.start: cell for cell in cells}

        found = [*stated, *account_for(table, skipped, budget, lambda start: start in following())]
        return with_followers(found, list(following().values()), wanted) if wanted else found

    def _pages(self, item: Item, pages: Pages) -> Iterator[tuple[Place, Page]]:
        kind = self._kb.config.types.get(item.type)
        return ((Place(item.address, at), page) for at, page in pages if not is_title(kind, at))

    def results(
        self, item: Item, pages: Pages, names: Mapping[str, Subject], wanted: Collection[str] = ()
    ) -> Iterator[Result]:
        """Yields the result of each copy, and of each cell under a stated formula. `names` are those that mean records.

        For the `wanted` records, it also takes in what only its value or its table ties to them.
        """
        subjects, budget = _Subjects(names, self._with_slots), Budget()
        own = Named([self._with_slots(item.address)], True) if item.type else None
        generic = self._kb.config.names.generic_words
        for text, page in self._pages(item, pages):
            formulas, tables = formulas_by_table(page), []
            for number, grid in enumerate(grids(page)):
                table, name_column = self._table(text, grid, subjects, may_turn=number not in formulas)
                tables.append(table)
                stated = StatedFormulas(table, self._kb, self._record)
                found = list(stated.results(page, formulas.get(number, [])))
                if table.rows:
                    found = self._cells(table, {name_column, *stated.columns}, grid, found, budget, wanted)
                yield from found
            for span in formulas.get(-1, ()):
                yield unreadable(text._replace(span=span), "no table follows it")
            judge = ProseJudge(text, page, subjects, subjects.sizes, own, generic, is_thorough=bool(wanted))
            yield from judge.results(_homes(page, tables) if tables else {})

    def prose_judges(self, item: Item, pages: Pages, names: Mapping[str, Subject]) -> Iterator[ProseJudge]:
        """Yields a thorough judge for each of an item's pages."""
        subjects = _Subjects(names, self._with_slots)
        own = Named([self._with_slots(item.address)], True) if item.type else None
        generic = self._kb.config.names.generic_words
        for at, page in pages:
            yield ProseJudge(
                Place(item.address, at), page, subjects, subjects.sizes, own, generic, is_thorough=True
            )

    def fitted_results(self, item: Item, pages: Pages, names: Mapping[str, Subject]) -> Iterator[Result]:
        """Yields the result of each cell that follows from other cells, in the tables that are about records."""
        subjects, budget = _Subjects(names, self._with_slots), Budget()
        for text, page in self._pages(item, pages):
            for grid in grids(page):
                if _is_about_records(self._table(text, grid, subjects, may_turn=True)[0]):
                    found = fitted(text, grid, budget)
                    # A column that is headed `Total` is judged in any table.
                    yield from (
                        cell.result for cell in found.cells() if cell.result.claim.evidence is Evidence.COPY
                    )
                    yield from found.unexplained(budget)

    def tied_to(self, item: Item, wanted: Collection[str]) -> list[Result]:
        """Returns all that may be tied to the wanted records, with no limit. An item that names none of them has nothing."""
        source = self._kb.source(item)
        if not source.pages:
            return []
        names = self._kb.shared(Subjects).among(source.shared(names_of))
        named = {address for subject in names.values() for address in subject.addresses}
        if self._kb.ties(item).may_have_comments:
            for *_, reference in self._kb.facts(item).formula_reads:
                named.update(record.address for record in self._kb.resolve_anywhere(reference).records)
        if item.address not in wanted and named.isdisjoint(wanted):
            return []
        return list(self.results(item, source.pages, names, wanted))
