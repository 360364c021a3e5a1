"""The quotes of one file: what can be gathered from it alone, and then what the corpus makes of that."""

import bisect
import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from validator.claims.grid import Cell
from validator.claims.quotes.mentions import HISTORY, OWN, Mention, MentionReader
from validator.claims.quotes.names import Subjects
from validator.claims.quotes.prose import Candidate, Judge
from validator.claims.quotes.quote import Quote, figure_in, gives
from validator.claims.quotes.slots import Slot, slots_of
from validator.claims.quotes.stated import StatedFormulas
from validator.claims.quotes.tables import StoredTable, TableJudge, name_of, named_rows
from validator.kb.corpus import Corpus
from validator.kb.facts import FileFacts, Record
from validator.kb.source import Source
from validator.kb.spelling import words
from validator.model import FAILS, HOLDS, FieldPath, Place
from validator.text.page import CELL, Block, Page

_STATES_FORMULAS = re.compile(r"<!--\s*kbcheck\s*:")
_FORMULA = re.compile(r"[^\s;](?:[^;\n]|\n(?!\s*\[[^\[\]\n]+\]\s*=))*")
_MOST_VARIANTS = 40


class Gathered(NamedTuple):
    """Plain data. `names` are all that the file may speak of, and `agreed` the own fields that its text repeats."""

    mentions: Sequence[Any]
    tables: Sequence[Any]
    names: Sequence[str]
    agreed: Sequence[str]
    stray_formulas: Sequence[Any]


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
) -> Iterator[StoredTable]:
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
        yield StoredTable(
            at,
            offset,
            page.prose[offset:end],
            spans,
            own,
            any(start <= offset < stop for start, stop in page.quotations),
        )


def _agreed(mentions: list[Mention], slots: list[Slot]) -> list[str]:
    figures = [
        figure for mention in mentions if not mention.flags & HISTORY and (figure := figure_in(mention.text))
    ]
    return sorted(
        {
            slot.name
            for slot in slots
            for f in figures
            if any(gives(f, (slot.value / scale,) * 2) for scale in slot.scales(f))
        }
    )


def gather(source: Source, *, thorough: bool = False) -> Gathered:
    record = source.record
    names = (
        [source.id, *(str(record.value.get(field) or "") for field in record.type.name_fields)]
        if record
        else []
    )
    reader = MentionReader(
        source.config,
        frozenset(word for name in names for word in words(re.sub(r"\(.*", "", name))) if record else None,
        thorough=thorough,
    )
    mentions: list[Mention] = []
    tables, strays = list[StoredTable](), []
    for at, page in source.pages:
        rows: dict[Block, str | None] = {}
        formulas = _formulas(page) if page.comments else {}
        tables += _tables(at, page, formulas, rows) if page.tables else ()
        strays += [(at, *formula) for formula in formulas.get(-1, ())]
        mentions += reader.read(at, page, rows)
        reader.names |= dict.fromkeys(
            name
            for table in page.tables
            for span in (*table.rows[0], *(span for row in table.rows for span in row[:3]))
            if (name := name_of(Cell(page.prose, span))[0])
        )
    agreed = _agreed(mentions, slots_of(record, with_computed=False)) if record and mentions else []
    return Gathered(mentions, tables, [name for name in reader.names if name], agreed, strays)


def own_quotes(record: Record, gathered: Gathered) -> tuple[list[Quote], Gathered]:
    """Settles the spec lists that name nothing but the record itself, and returns what is left for the corpus."""
    open_runs = {
        mention.run for mention in gathered.mentions if any(text != OWN for text, _ in mention.names)
    }
    own = [mention for mention in gathered.mentions if mention.run not in open_runs]
    candidate = Candidate([(record, slots_of(record))] if own else [], True)
    found = list(Judge(record.path, lambda _: candidate, frozenset(gathered.agreed)).quotes(own))
    return found, gathered._replace(
        mentions=[mention for mention in gathered.mentions if mention.run in open_runs]
    )


class Quotes:
    """Judges files against one corpus. `versions` stand in for its records, by path."""

    def __init__(self, corpus: Corpus, versions: dict[str, Record] | None = None) -> None:
        self.corpus = corpus
        self.subjects = corpus.shared(Subjects)
        self._versions = versions or {}
        self._records: dict[str, tuple[Record, list[Slot]]] = {}

    def _record(self, facts: FileFacts) -> tuple[Record, list[Slot]]:
        if facts.path not in self._records:
            record = self._versions.get(facts.path) or self.corpus.record(facts)
            self._records[facts.path] = record, slots_of(record)
        return self._records[facts.path]

    def _lookup(self, facts: FileFacts, name: str) -> Candidate | None:
        if name == OWN:
            return Candidate([self._record(facts)], True) if facts.type else None
        subject = self.subjects.of(name)
        if not subject.records and (
            subject.is_codename or name.startswith("[[") or not any(map(str.isdigit, name))
        ):
            return None
        return Candidate(
            [self._record(record) for record in subject.records[:_MOST_VARIANTS]], subject.is_exact
        )

    def _table(self, facts: FileFacts, table: StoredTable) -> Iterator[Quote]:
        def lookup(name: str) -> Candidate | None:
            return self._lookup(facts, name)

        grid = table.grid()
        (column, rows), across = named_rows(grid, lookup), named_rows(turned := grid.turned(), lookup)
        stated = StatedFormulas(TableJudge(facts.path, table, grid, rows), self.corpus)
        yield from stated.quotes()
        if len(across[1]) > len(rows) and not stated.formulas and across[0] == 0:
            yield from TableJudge(facts.path, table, turned, across[1]).quotes({0})
        elif rows:
            yield from stated.judge.quotes({column, *stated.formulas})

    def all_in(self, facts: FileFacts, wanted: Collection[str] = ()) -> list[Quote]:
        """Reads the file again, and takes in what only its value ties to a field of the `wanted` records."""
        if not facts.readable:
            return []
        gathered = gather(self.corpus.source(facts), thorough=True)
        found = {quote.place: quote for quote in self.of(facts, gathered)}
        named = {facts.path} | {
            record.path for name in gathered.names for record in self.subjects.of(name).records
        }
        everyone = [
            self._record(self.corpus.by_path[path])
            for path in sorted(named)
            if self.corpus.by_path[path].type
        ]
        changed = Candidate([item for item in everyone if item[0].path in wanted], True)
        judge = Judge(facts.path, lambda name: self._lookup(facts, name), frozenset())
        for mention in gathered.mentions if changed.records else ():
            quote = judge.by_value(mention, changed, Candidate(everyone, True))
            if quote and (quote.place not in found or found[quote.place].verdict != HOLDS):
                found[quote.place] = quote
        return list(found.values())

    def of(self, facts: FileFacts, gathered: Gathered) -> Iterator[Quote]:
        judge = Judge(facts.path, lambda name: self._lookup(facts, name), frozenset(gathered.agreed))
        yield from judge.quotes([Mention(*mention) for mention in gathered.mentions])
        for table in gathered.tables:
            yield from self._table(facts, StoredTable(*table))
        for at, start, text in gathered.stray_formulas:
            place = Place(facts.path, None if at is None else tuple(at), (start, start + len(text)))
            yield Quote(
                place,
                text,
                FAILS,
                "this formula cannot be read: no table follows it",
                caution="it is a formula",
            )
