"""The quotes of one file."""

import bisect
import re
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from validator.calc.units import find_unit
from validator.claims.agreement import Budget
from validator.claims.grid import Cell
from validator.claims.quotes.mentions import HISTORY, OWN, Mention, MentionReader, vocabulary
from validator.claims.quotes.names import Subjects, names_at_a_glance
from validator.claims.quotes.prose import Candidate, Judge
from validator.claims.quotes.quote import Quote, gives
from validator.claims.quotes.sieve import Sieve, TypeWords
from validator.claims.quotes.slots import Slot, slots_of
from validator.claims.quotes.stated import StatedFormulas
from validator.claims.quotes.tables import PlacedTable, TableJudge, name_of, named_rows
from validator.kb.corpus import Corpus
from validator.kb.facts import FileFacts, Record
from validator.kb.source import Source
from validator.kb.spelling import words
from validator.kb.text_limits import Pages, bounded_pages
from validator.model import FAILS, HOLDS, FieldPath, Place
from validator.text.page import CELL, Block, Page

_STATES_FORMULAS = re.compile(r"<!--\s*kbcheck\s*:")
_FORMULA = re.compile(r"[^\s;](?:[^;\n]|\n(?!\s*\[[^\[\]\n]+\]\s*=))*")


def _formulas(page: Page) -> dict[int, list[tuple[int, str]]]:
    """The formulas in comments, by the table that they stand right above. Those above none are under -1."""
    found: dict[int, list[tuple[int, str]]] = {}
    starts = [table.start for table in page.tables]
    for start, end in page.comments:
        if opening := _STATES_FORMULAS.match(page.source, start, end):
            below = bisect.bisect_left(starts, end)
            is_above = below < len(starts) and not page.prose[end : starts[below]].strip()
            parts = [
                (part.start(), part[0].rstrip())
                for part in _FORMULA.finditer(page.source, opening.end(), end - 3)
            ]
            found.setdefault(below if is_above else -1, []).extend(parts or [(start, page.source[start:end])])
    return found


def _tables(
    at: FieldPath | None,
    page: Page,
    formulas: dict[int, list[tuple[int, str]]],
    rows: dict[Block, str | None],
) -> Iterator[PlacedTable]:
    """Also notes in `rows` what each cell's row is about."""
    cells = [block for block in page.blocks if block.kind == CELL]
    starts = [block.start for block in cells]
    for number, table in enumerate(page.tables):
        for row in table.rows:
            name = name_of(Cell(page.prose, row[0]))[0]
            for span in row:
                for block in cells[bisect.bisect_left(starts, span[0]) : bisect.bisect_left(starts, span[1])]:
                    is_figure = Cell(page.prose, span).figure is not None or row is table.rows[0]
                    if is_figure or name:
                        rows[block] = None if is_figure else name
        offset, end = table.start, max(span[1] for span in table.rows[-1])
        spans = [[(start - offset, stop - offset) for start, stop in row] for row in table.rows]
        own = [(start - offset, text) for start, text in formulas.get(number, ())]
        yield PlacedTable(
            at,
            offset,
            page.prose[offset:end],
            spans,
            own,
            any(start <= offset < stop for start, stop in page.quotations),
        )


def _agreed(mentions: list[Mention], slots: list[Slot]) -> list[str]:
    figures = [mention.figure for mention in mentions if not mention.flags & HISTORY]
    return sorted(
        {
            slot.name
            for slot in slots
            for f in figures
            if any(gives(f, (slot.value / scale,) * 2) for scale in slot.scales(f))
        }
    )


def names_of(source: Source) -> list[str]:
    """All that a file may call a record by. Which of them are records is for the corpus to say."""
    cue_words, found = vocabulary(source.config).words, set[str]()
    for _, page in source.pages:
        found.update(name.text for name in names_at_a_glance(page.prose, (0, len(page.prose)), cue_words))
        found.update(
            text
            for span in page.code
            if " " not in (text := page.prose[slice(*span)].strip()) and len(text) < 200
        )
        for table in page.tables:
            spans = (*table.rows[0], *(span for row in table.rows for span in row[:3]))
            found.update(name_of(Cell(page.prose, span))[0] for span in spans)
    return sorted(found - {""})


def states_formulas(source: Source) -> bool:
    return any(
        _STATES_FORMULAS.match(page.source, start) for _, page in source.pages for start, _ in page.comments
    )


class _Read(NamedTuple):
    mentions: list[Mention]
    tables: list[PlacedTable]
    stray_formulas: list[Quote]


def _read(source: Source, pages: Pages, sieve: Sieve | None) -> _Read:
    record = source.record
    names = (
        [source.id, *(str(record.value.get(field) or "") for field in record.type.name_fields)]
        if record
        else []
    )
    own_words = (
        frozenset(word for name in names for word in words(name.partition("(")[0])) if record else None
    )
    reader, found = MentionReader(source.config, own_words, sieve), _Read([], [], [])
    for at, page in pages:
        rows: dict[Block, str | None] = {}
        formulas = _formulas(page) if page.comments else {}
        found.tables.extend(_tables(at, page, formulas, rows) if page.tables else ())
        found.mentions.extend(reader.read(at, page, rows))
        for start, text in formulas.get(-1, ()):
            place, working = (
                Place(source.path, at, (start, start + len(text))),
                "this formula cannot be read: no table follows it",
            )
            found.stray_formulas.append(Quote(place, text, FAILS, working, caution="it is a formula"))
    return found


class Quotes:
    """Judges files against one corpus. `versions` stand in for its records, by path."""

    def __init__(self, corpus: Corpus, versions: dict[str, Record] | None = None) -> None:
        self.corpus = corpus
        self.subjects = corpus.shared(Subjects)
        self._versions = versions or {}
        self._words = {name: TypeWords.of(kind) for name, kind in corpus.config.types.items()}
        self._slots = lru_cache(maxsize=1024)(self._load)
        self._with_computed = True

    def _load(self, path: str, with_computed: bool) -> tuple[Record, list[Slot]]:
        record = self._versions.get(path) or self.corpus.record(self.corpus.by_path[path])
        return record, slots_of(record, with_computed=with_computed)

    def _record(self, facts: FileFacts) -> tuple[Record, list[Slot]]:
        return self._slots(facts.path, self._with_computed)

    def _lookup(self, facts: FileFacts, name: str) -> Candidate | None:
        if name == OWN:
            return Candidate([self._record(facts)], True) if facts.type else None
        subject = self.subjects.of(name)
        if not subject.records and (
            subject.is_codename or name.startswith("[[") or not any(map(str.isdigit, name))
        ):
            return None
        return Candidate([self._record(record) for record in subject.records], subject.is_exact)

    def _table(self, facts: FileFacts, table: PlacedTable, budget: Budget) -> Iterator[Quote]:
        def lookup(name: str) -> Candidate | None:
            return self._lookup(facts, name)

        grid = table.grid()
        (column, rows), across = named_rows(grid, lookup), named_rows(turned := grid.turned(), lookup)
        stated = StatedFormulas(TableJudge(facts.path, table, grid, rows), self.corpus)
        yield from stated.quotes()
        if len(across[1]) > len(rows) and not stated.formulas and across[0] == 0:
            yield from TableJudge(facts.path, table, turned, across[1]).quotes({0}, budget)
        elif rows:
            yield from stated.judge.quotes({column, *stated.formulas}, budget)

    def _judged(self, facts: FileFacts, read: _Read) -> Iterator[Quote]:
        own = (
            [slot for slot in self._record(facts)[1] if not slot.fact.value]
            if facts.type and read.mentions
            else []
        )
        judge = Judge(
            facts.path, lambda name: self._lookup(facts, name), frozenset(_agreed(read.mentions, own))
        )
        yield from judge.quotes(read.mentions)
        budget = Budget()
        for table in read.tables:
            yield from self._table(facts, table, budget)
        yield from read.stray_formulas

    def of(self, facts: FileFacts, names: Iterable[str], *, is_bounded: bool) -> list[Quote]:
        """Reads only the sentences that could quote the file's own record, or one that it names."""
        source = self.corpus.source(facts)
        named = {name: found for name in names if (found := self.subjects.of(name).records)}
        records = {
            record.path: record for found in (*named.values(), [facts] * bool(facts.type)) for record in found
        }
        kinds = [self.corpus.config.types[name] for name in {record.type for record in records.values()}]
        self._with_computed = False
        own = (self._words[facts.type], self._record(facts)[1]) if facts.type else None
        others = {record.type for found in named.values() for record in found if record.path != facts.path}
        pages = source.shared(bounded_pages).pages if is_bounded else source.pages
        read = _read(source, pages, Sieve(own, [self._words[name] for name in others], named))
        # Working out a record's computed figures costs more than all else, and few texts call for one.
        computed = {
            name: find_unit(kind.units.get(name, ""))
            for kind in kinds
            for name, fact in kind.facts.items()
            if fact.value
        }
        dimensions = {unit.dimension for unit in computed.values() if unit}
        self._with_computed = bool(read.tables) or any(
            not computed.keys().isdisjoint(mention.cues) or mention.figure.dimension in dimensions
            for mention in read.mentions
        )
        return list(self._judged(facts, read))

    def all_in(self, facts: FileFacts, wanted: Collection[str] = ()) -> list[Quote]:
        """Reads every figure, and takes in what only its value ties to a field of the `wanted` records."""
        if not facts.readable:
            return []
        source, self._with_computed = self.corpus.source(facts), True
        read = _read(source, source.pages, None)
        found = {quote.place: quote for quote in self._judged(facts, read)}
        named = {facts.path} | {
            record.path for name in names_of(source) for record in self.subjects.of(name).records
        }
        everyone = (
            [
                self._record(self.corpus.by_path[path])
                for path in sorted(named)
                if self.corpus.by_path[path].type
            ]
            if wanted
            else []
        )
        changed = Candidate([item for item in everyone if item[0].path in wanted], True)
        judge = Judge(facts.path, lambda name: self._lookup(facts, name), frozenset())
        for mention in read.mentions if changed.records else ():
            quote = judge.by_value(mention, changed, Candidate(everyone, True))
            if quote and (quote.place not in found or found[quote.place].verdict != HOLDS):
                found[quote.place] = quote
        return list(found.values())
