"""Writes a quotation for each figure that nothing accounts for."""

import bisect
import itertools
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from validator.calc.dimensions import without_counts
from validator.calc.figure import Figure
from validator.claims.copies.names import name_of_cell, names_of_page
from validator.claims.copies.slots import slots_of
from validator.claims.figures import Account
from validator.claims.places import Places, place_set
from validator.claims.tables.grid import grids
from validator.claims.working.naming import Names, identifier, noun_of
from validator.claims.working.quoting import Finder
from validator.claims.working.sheet import Sheet
from validator.claims.working.suggestions import Term, suggestion, term_of
from validator.claims.working.writing import pieces_of, quotation_line, sole_match, wider
from validator.items import Record
from validator.kb.source_file import SourceFile
from validator.model import FieldPath, Place, Span, format_field
from validator.text.figures import figures_in
from validator.text.page import Page
from validator.text.sentences import sentence_spans
from validator.text.tokens import NUMBERED, Sentence

_CLAUSE_END = re.compile(r"[;:,](?=\s)|\s[—–]\s|\s--?\s(?=[A-Za-z])|—")
_COLUMN_GAP = re.compile(r"[^\s.](?: {2,}|\t)\s*\S")
_YEAR = re.compile("(?:199|20[0-3])[0-9]").fullmatch
_FEWEST_LETTERS, _NEARBY, _MOST_TERMS, _MOST_FIELDS = 8, 800, 12, 20


class Quoted(NamedTuple):
    """A figure that has been given a hole. `equation` is a guess at what it follows from, or a field from which it `differs`."""

    place: Place
    text: str
    name: str
    equation: str = ""
    differs: bool = False


class Group(NamedTuple):
    """A new quotation with the comments below it, and where its words stand."""

    lines: list[str]
    at: FieldPath | None
    start: int


class Draft(NamedTuple):
    """The lines to add to a working file. `skipped` are the figures for which no quotation matches just one place."""

    groups: list[Group]
    quoted: list[Quoted]
    skipped: list[Account]


class _Spot(NamedTuple):
    """A figure, with the stretches to quote for it, the shortest first."""

    figure: Figure
    noun: str
    stretches: tuple[Span, ...]
    is_cell: bool = False


def _clause(prose: str, sentence: Span, at: int) -> Span:
    """Returns the clause around an offset. One that is too short to be told from others takes in the one before it."""
    cuts = [
        sentence[0],
        *(end for found in _CLAUSE_END.finditer(prose, *sentence) for end in found.span()),
        sentence[1],
    ]
    index = (bisect.bisect_right(cuts, at) - 1) // 2 * 2
    is_short = sum(map(str.isalpha, prose[cuts[index] : cuts[index + 1]])) < _FEWEST_LETTERS
    first = max(index - 2, 0) if is_short else index
    return cuts[first], cuts[index + 1]


def _aligned_row(prose: str, sentence: Span, at: int) -> Span | None:
    """Returns the line around an offset, if it is a row of a table that is aligned with spaces."""
    start = prose.rfind("\n", sentence[0], at) + 1 or sentence[0]
    line = prose[start : sentence[1]].partition("\n")[0].rstrip()
    return (start + len(line) - len(line.lstrip()), start + len(line)) if _COLUMN_GAP.search(line) else None


def _spots(page: Page) -> dict[int, _Spot]:
    """Returns the figures of a page that may be quoted, by where their digits start."""
    found = {}
    for block in page.blocks:
        for span in sentence_spans(page.prose, block.start, block.end):
            sentence = Sentence(page.prose, *span)
            kinds = zip(sentence.words, sentence.at, strict=True)
            for figure in (
                each
                for kind, each in kinds
                if each and not each.is_spelled and (each.unit or not (kind == NUMBERED or _YEAR(each.text)))
            ):
                stretches = [_clause(page.prose, span, figure.start), span, wider(page.source, span)]
                if line := _aligned_row(page.prose, span, figure.start):
                    stretches = [line, wider(page.source, line), *stretches]
                found[figure.digits[0]] = _Spot(figure, noun_of(figure, sentence), tuple(stretches))
    for grid in grids(page):
        for row, column in ((row, column) for row in range(len(grid.rows)) for column in range(grid.width)):
            if cell := grid.figure(row, column):
                row_name, *_ = name_of_cell(grid.rows[row][0].text)
                label = identifier(row_name.rpartition("/")[2]) if column else ""
                noun = "_".join(filter(None, (identifier(grid.header[column].text.partition("(")[0]), label)))
                last = max(each for each in range(grid.width) if grid.figure(row, each))
                span = grid.rows[row][0].span[0], grid.rows[row][last].span[1]
                found[cell.digits[0]] = _Spot(
                    cell, noun or "cell", (span, grid.span_of(row), wider(page.source, span)), True
                )
    return found


def _fields_of(record: Record | None) -> list[Term]:
    if not record:
        return []
    return [
        Term(format_field(slot.fields[0]), float(slot.value), without_counts(slot.unit.dimension))
        for slot in slots_of(record, with_computed=False)
        if slot.unit.symbol and 0 < slot.value < 1e100
    ][:_MOST_FIELDS]


class _Drafter:
    def __init__(self, source: SourceFile, sheet: Sheet | None) -> None:
        self.source = source
        self.draft = Draft([], [], [])
        self.wanted_names: set[str] = set()  # of the figures that need accounting for
        known = sheet.names if sheet else {}
        self.names = Names(
            (*known, *(name for each in source.sources for name in each.own)),
            may_meet_others=sheet is not None,
        )
        holes = [(name.name, hole) for name in known.values() for hole in name.holes]
        self.held = place_set(hole.place for _, hole in holes)
        self.named: dict[tuple[FieldPath | None, int], tuple[str, Figure]] = {
            (hole.place.in_file, hole.figure.digits[0]): (name, hole.figure)
            for name, hole in holes
            if hole.place.span
        }

    def _holes(
        self,
        at: FieldPath | None,
        page: Page,
        spots: dict[int, _Spot],
        span: Span,
        wanted: set[int],
        names: Places[Place],
    ) -> list[_Spot]:
        """Every figure, so that the quotation holds no digits that may be corrected. Those of a name stay."""
        inside = (spots.get(figure.digits[0]) for figure in figures_in(page.prose, *span))
        return [
            spot
            for spot in inside
            if spot and (spot.figure.digits[0] in wanted or Place("", at, spot.figure.digits) not in names)
        ]

    def _hole(self, at: FieldPath | None, page: Page, spot: _Spot, is_wanted: bool, salt: str) -> str:
        figure = spot.figure
        place = self.source.place(at, figure.span)
        if (
            (at, figure.digits[0]) in self.named
            or place in self.held
            or not (is_wanted or not (figure.unit or spot.is_cell))
        ):
            return "{}"
        name = self.names.new(spot.noun, salt)
        self.named[at, figure.digits[0]] = name, figure
        self.draft.quoted.append(Quoted(place, page.source[slice(*figure.span)], name))
        if is_wanted:
            self.wanted_names.add(name)
        written = next(figures_in(page.prose, *figure.span), figure)
        return f"{{{name} {figure.unit.symbol}}}" if figure.unit and not written.unit else f"{{{name}}}"

    def quote(
        self, at: FieldPath | None, page: Page, open_figures: list[Account]
    ) -> Iterator[tuple[str, int]]:
        """Yields a quotation, with its offset, for each of a page's open figures, unless an earlier one has taken it in."""
        spots, wanted = _spots(page), {each.figure.digits[0] for each in open_figures}
        names = place_set(Place("", at, span) for span in names_of_page(page))
        stretches = {span for start in wanted if start in spots for span in spots[start].stretches}
        holes = {span: self._holes(at, page, spots, span, wanted, names) for span in stretches}
        pieces = {
            span: pieces_of(page.source, span, [hole.figure.span for hole in holes[span]])
            for span in stretches
        }
        digits = {span: [hole.figure.digits for hole in holes[span]] for span in stretches}
        # Among many records, a quotation names its own, so that no other can come to match it.
        fields, is_alone = self.source.names_of(at)[:1], self.source.path in self.source.by_address
        texts = self.source.texts if is_alone or not fields else [(at, page.source)]
        finder = Finder(texts, (piece for each in pieces.values() for piece in each), self.source.names_of)
        fields = list(dict.fromkeys(("", *fields))) if is_alone or not fields else fields
        for account in open_figures:
            if (at, start := account.figure.digits[0]) in self.named:
                continue
            if start not in spots:
                self.draft.skipped.append(account)
                continue
            choices = itertools.product(spots[start].stretches, fields)
            span, field = next(
                ((s, f) for s, f in choices if sole_match(finder, pieces[s], f, digits[s])), (None, "")
            )
            if span is None:
                self.draft.skipped.append(account)
                continue
            salt = "".join(pieces[span])
            gaps = [self._hole(at, page, hole, hole.figure.digits[0] in wanted, salt) for hole in holes[span]]
            yield quotation_line(field, pieces[span], gaps), span[0]

    def suggest(self, differing: Mapping[str, Places[str]]) -> None:
        """Guesses an equation for each figure that was quoted. A field from which it differs comes first."""
        fields = {
            address: _fields_of(self.source.by_address[address].record)
            for address in {quoted.place.address for quoted in self.draft.quoted}
        }
        by_text: dict[FieldPath | None, list[tuple[int, Term]]] = {}
        for (at, start), (name, figure) in sorted(self.named.items(), key=lambda item: item[0][1]):
            by_text.setdefault(at, []).extend((start, term) for term in [term_of(name, figure)] if term)
        figures = dict(self.named.values())
        for index, quoted in enumerate(self.draft.quoted):
            if quoted.name not in self.wanted_names:
                continue
            if offered := differing[quoted.place.address].at(quoted.place):
                self.draft.quoted[index] = quoted._replace(equation=offered[0], differs=True)
                continue
            figure, terms = figures[quoted.name], by_text[quoted.place.in_file]
            here = bisect.bisect_left(terms, figure.digits[0], key=lambda item: item[0])
            nearby = [
                term
                for start, term in reversed(terms[max(here - _MOST_TERMS, 0) : here])
                if figure.start - start < _NEARBY
            ]
            found = suggestion(figure, nearby, fields[quoted.place.address])
            self.draft.quoted[index] = quoted._replace(equation=found)


def _differs(quoted: list[Quoted]) -> bool:
    return any(each.differs for each in quoted)


def draft(
    source: SourceFile, sheet: Sheet | None, open_figures: list[Account], differing: Mapping[str, Places[str]]
) -> Draft:
    """Returns the lines to add to a file's working. `differing` are the fields that its figures may copy, by address."""
    drafter = _Drafter(source, sheet)
    by_text: dict[FieldPath | None, list[Account]] = {}
    for account in open_figures:
        by_text.setdefault(account.place.in_file, []).append(account)
    quotations = []
    ends = [0]  # of each quotation's holes, among all that are quoted
    for each in source.sources:
        for own, page in each.pages:
            at = Place(each.address, own).in_file
            if at not in by_text:
                continue
            for line, offset in drafter.quote(at, page, by_text[at]):
                quotations.append(Group([line], at, offset))
                ends.append(len(drafter.draft.quoted))
    drafter.suggest(differing)
    holes = [drafter.draft.quoted[start:end] for start, end in itertools.pairwise(ends)]
    found = Draft([], [], drafter.draft.skipped)
    for group, quoted in sorted(zip(quotations, holes, strict=True), key=lambda pair: not _differs(pair[1])):
        found.quoted.extend(quoted)
        found.groups.append(group)
        for hole in quoted:
            if hole.equation:
                remark = "  # the figure differs from this field" if hole.differs else ""
                group.lines.append(f"# {hole.name} = {hole.equation}{remark}")
    return found
