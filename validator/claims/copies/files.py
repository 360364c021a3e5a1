"""The quotes of one file."""

import bisect
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import lru_cache

from validator.claims.copies.cells import account_for, with_followers
from validator.claims.copies.names import is_title, names_of
from validator.claims.copies.prose import ProseJudge
from validator.claims.copies.quote import IN_QUOTATION, Named, Quote
from validator.claims.copies.slots import Slot, slots_of
from validator.claims.copies.stated import StatedFormulas, formulas_by_table, unreadable
from validator.claims.copies.subjects import Subject, Subjects
from validator.claims.copies.tables import TableJudge, named_rows
from validator.claims.tables.formulas import Budget
from validator.claims.tables.grid import Grid, grids
from validator.claims.tables.reader import worked_cells
from validator.items import Item, Record
from validator.kb.snapshot import Snapshot
from validator.kb.text_limits import Pages
from validator.model import Place, path_of
from validator.text.page import CELL, Block, Page


class _Subjects(Mapping[str, Named]):
    """A record is loaded only once its figures are wanted."""

    def __init__(
        self, names: Mapping[str, Subject], load: Callable[[str], tuple[Record, list[Slot]]]
    ) -> None:
        self._names, self._load, self._named = names, load, dict[object, Named]()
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
    """For each cell, None if it is one figure or a header, or else the record of its row."""
    blocks = [block for block in page.blocks if block.kind == CELL]
    starts, found = [block.start for block in blocks], dict[Block, Named | None]()
    for table in tables:
        for row, cells in enumerate((table.grid.header, *table.grid.rows), -1):
            for cell in cells:
                inside = blocks[
                    bisect.bisect_left(starts, cell.span[0]) : bisect.bisect_left(starts, cell.span[1])
                ]
                if row in table.rows:
                    found.update(dict.fromkeys(inside, None if cell.figure else table.rows[row].subject))
    return found


class Quotes:
    """Judges files against one snapshot. `versions` stand in for its records, by address."""

    def __init__(self, kb: Snapshot, versions: Mapping[str, Record] = {}) -> None:
        self.kb, self._versions = kb, versions
        self._slots = lru_cache(maxsize=1024)(self._load)

    def _load(self, address: str) -> tuple[Record, list[Slot]]:
        record = self._versions.get(address) or self.kb.record(self.kb.by_address[address])
        return record, slots_of(record)

    def _with_slots(self, address: str) -> tuple[Record, list[Slot]]:
        self.kb.seen.add(path_of(address))
        return self._slots(address)

    def _table(
        self,
        text: Place,
        page: Page,
        grid: Grid,
        formulas: list[tuple[int, int]],
        subjects: _Subjects,
        budget: Budget,
        wanted: Collection[str],
    ) -> tuple[TableJudge, list[Quote]]:
        column, rows = named_rows(grid, subjects, subjects.sizes)
        first, across = named_rows(turned := grid.turned(), subjects, subjects.sizes)
        is_turned = len(across) > len(rows) and not formulas and first == 0
        table = TableJudge(text, turned, across) if is_turned else TableJudge(text, grid, rows)
        stated = StatedFormulas(table, self.kb)
        found = list(stated.quotes(page, formulas))
        if table.rows:
            worked = lru_cache(
                lambda: {cell.figure.start: cell for cell in worked_cells(grid, budget) if cell.tree}
            )
            found += account_for(
                table, {0 if is_turned else column, *stated.formulas}, budget, lambda at: at in worked()
            )
            found = with_followers(table, found, worked().values(), wanted) if wanted else found
        is_quoted = any(start <= grid.span[0] < end for start, end in page.quotations)
        for each in found:
            each.whole, each.corrections = grid.span, table.corrections
            each.caution = IN_QUOTATION if is_quoted else each.caution
        return table, found

    def of(
        self, item: Item, pages: Pages, names: Mapping[str, Subject], wanted: Collection[str] = ()
    ) -> Iterator[Quote]:
        """It reads no record but the file's own, those of `names`, and those that a stated formula reads.

        For the `wanted` records, it also takes in what only its value or its table ties to them.
        """
        subjects, budget = _Subjects(names, self._with_slots), Budget()
        own = Named([self._with_slots(item.address)], True) if item.type else None
        generic = self.kb.config.names.generic_words
        for at, page in (
            each for each in pages if not is_title(self.kb.config.types.get(item.type), each[0])
        ):
            text, formulas, tables = Place(item.address, at), formulas_by_table(page), []
            for number, grid in enumerate(grids(page)):
                table, found = self._table(
                    text, page, grid, formulas.get(number, []), subjects, budget, wanted
                )
                tables.append(table)
                yield from found
            yield from (
                unreadable(text._replace(span=span), "no table follows it") for span in formulas.get(-1, ())
            )
            judge = ProseJudge(text, page, subjects, subjects.sizes, own, generic, is_thorough=bool(wanted))
            yield from judge.quotes(_homes(page, tables) if tables else {})

    def all_in(self, item: Item, wanted: Collection[str]) -> list[Quote]:
        """With no limit. A file that does not name a wanted record has none."""
        source = self.kb.source(item)
        names = self.kb.shared(Subjects).among(source.shared(names_of))
        is_about = item.address in wanted or any(
            address in wanted for subject in names.values() for address in subject.addresses
        )
        return list(self.of(item, source.pages, names, wanted)) if is_about else []
