"""The quotes of one file."""

import bisect
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import lru_cache, partial

from validator.calc.exact import Fraction
from validator.calc.figure import figures_of
from validator.copies.computed import ComputedColumns
from validator.copies.names import names_of
from validator.copies.prose import ProseJudge
from validator.copies.quote import IN_QUOTATION, Named, Quote
from validator.copies.slots import Slot, slots_of
from validator.copies.stated import StatedFormulas, formulas_by_table, unreadable
from validator.copies.subjects import Subject, Subjects
from validator.copies.tables import TableJudge, named_rows
from validator.kb.corpus import Corpus
from validator.kb.facts import FileFacts, Record
from validator.kb.text_limits import Pages
from validator.model import HOLDS, UNCHECKED, Place, quote
from validator.tables.cells import WorkedCell
from validator.tables.formulas import Budget
from validator.tables.grid import Grid, grids
from validator.tables.reader import worked_cells
from validator.text.page import CELL, Block, Page

_MOST_STEPS = 5  # a cell may follow from a cell that follows from another


class _Subjects(Mapping[str, Named]):
    """A record is loaded only once its figures are wanted."""

    def __init__(
        self, names: Mapping[str, Subject], load: Callable[[str], tuple[Record, list[Slot]]]
    ) -> None:
        self._names, self._load, self._named = names, load, dict[object, Named]()
        self.sizes = {name: subject.size for name, subject in names.items()}

    def __getitem__(self, name: str) -> Named:
        paths, is_exact, _ = self._names[name]
        if (key := (*paths, is_exact)) not in self._named:
            self._named[key] = Named([self._load(path) for path in paths], is_exact)
        return self._named[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def _note_cut_digits(cells: list[Quote]) -> None:
    """A column whose cells all lie below their values, some by over half a digit, was cut off and not rounded."""
    shortfalls = [
        (expected - figure.number) * figure.suffix / figure.written.step
        for cell in cells
        if cell.verdict == HOLDS and (figure := cell.figure) and cell.record and cell.expected
        if (expected := cell.expected(cell.record)) is not None
    ]
    for cell in cells if shortfalls and min(shortfalls) >= 0 and 0.55 < max(shortfalls) < 1 else ():
        cell.is_cut_off = True


def _columns(
    table: TableJudge, skipped: set[int], budget: Budget, is_worked: Callable[[int], bool]
) -> Iterator[Quote]:
    """A cell of a record's row that nothing accounts for is unchecked."""
    computed = ComputedColumns(table, budget)
    for column in (column for column in range(table.grid.width) if column not in skipped):
        cells, figures = list(table.copies(column)), table.figures(column).values()
        if not cells and figures and all(is_worked(figure.start) for figure in figures):
            continue
        cells = cells or computed.quotes(column)
        _note_cut_digits(cells)
        done = {cell.place.span for cell in cells}
        reason = (
            budget.excuse
            or f"no field of the row's record accounts for {quote(table.grid.header[column].text)}"
        )
        yield from cells
        yield from (table.unchecked(figure, reason) for figure in figures if figure.span not in done)


def _worked_out(cell: WorkedCell, corrections: dict[int, Fraction], _: Record) -> Fraction | None:
    return cell.number(corrections)


def _following(
    table: TableJudge, quotes: list[Quote], worked: list[WorkedCell], wanted: Collection[str]
) -> list[Quote]:
    """Adds the cells that their table works out from a copy of a wanted record."""
    found = {each.figure.start: each for each in quotes if each.figure}
    for _ in range(_MOST_STEPS):
        for cell in worked:
            reads = (
                tuple(figure.start for figure in figures_of(cell.tree))
                if cell.tree and cell.is_fitting
                else ()
            )
            inputs = (found[start] for start in reads if start in found and found[start].verdict == HOLDS)
            causes = [each for each in inputs if each.record and each.record.path in wanted]
            known = found.get(cell.figure.start)
            if causes and not (
                known
                and known.verdict != UNCHECKED
                and (not known.caution or not cell.is_certain or known.reads)
            ):
                fields = tuple(
                    dict.fromkeys(
                        at for each in causes if each.record is causes[0].record for at in each.fields
                    )
                )
                found[cell.figure.start] = Quote(
                    *(
                        table.text._replace(span=cell.figure.span),
                        HOLDS,
                        cell.judgement.describe()[0],
                        cell.figure,
                    ),
                    *(causes[0].record, fields, partial(_worked_out, cell, table.corrections), True),
                    caution="" if cell.is_certain else "too few rows fit its formula; state the formula",
                    reads=reads,
                )
    return [*found.values(), *(each for each in quotes if not each.figure)]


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
    """Judges files against one corpus. `versions` stand in for its records, by path."""

    def __init__(self, corpus: Corpus, versions: Mapping[str, Record] = {}) -> None:
        self.corpus, self._versions = corpus, versions
        self._slots = lru_cache(maxsize=1024)(self._load)

    def _load(self, path: str) -> tuple[Record, list[Slot]]:
        record = self._versions.get(path) or self.corpus.record(self.corpus.by_path[path])
        return record, slots_of(record)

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
        stated = StatedFormulas(table, self.corpus)
        found = list(stated.quotes(page, formulas))
        if table.rows:
            worked = lru_cache(
                lambda: {cell.figure.start: cell for cell in worked_cells(grid, budget) if cell.tree}
            )
            found += _columns(
                table, {0 if is_turned else column, *stated.formulas}, budget, lambda at: at in worked()
            )
            found = _following(table, found, list(worked().values()), wanted) if wanted else found
        is_quoted = any(start <= grid.span[0] < end for start, end in page.quotations)
        for each in found:
            each.whole, each.corrections = grid.span, table.corrections
            each.caution = IN_QUOTATION if is_quoted else each.caution
        return table, found

    def of(
        self, facts: FileFacts, pages: Pages, names: Mapping[str, Subject], wanted: Collection[str] = ()
    ) -> Iterator[Quote]:
        """It reads no record but the file's own, those of `names`, and those that a stated formula reads.

        For the `wanted` records, it also takes in what only its value or its table ties to them.
        """
        subjects, budget = _Subjects(names, self._slots), Budget()
        own = Named([self._slots(facts.path)], True) if facts.type else None
        generic = self.corpus.config.names.generic_words
        for at, page in pages:
            text, formulas, tables = Place(facts.path, at), formulas_by_table(page), []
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

    def all_in(self, facts: FileFacts, wanted: Collection[str]) -> list[Quote]:
        """With no limit. A file that does not name a wanted record has none."""
        source = self.corpus.source(facts)
        names = self.corpus.shared(Subjects).among(source.shared(names_of))
        is_about = facts.path in wanted or any(
            path in wanted for subject in names.values() for path in subject.paths
        )
        return list(self.of(facts, source.pages, names, wanted)) if is_about else []
