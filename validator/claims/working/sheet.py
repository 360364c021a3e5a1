"""A working file, set against the text beside it: each name with its figures, equations and sources."""

import itertools
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from validator.calc.dimensions import without_counts
from validator.calc.exact import CalcError
from validator.calc.figure import Figure
from validator.calc.units import Unit, describe, find_unit
from validator.claims.tables.grid import cell_figures
from validator.claims.working.fields import field_named
from validator.claims.working.lines import Broken, Condition, Equation, Gap, InputLine, Quotation, parse_lines
from validator.claims.working.quoting import MAX_TRIES, Finder, Found, TooManyTries
from validator.items import WORKING
from validator.kb.snapshot import Snapshot
from validator.kb.source import Source
from validator.kb.source_file import SourceFile
from validator.model import FieldPath, Place, Span, did_you_mean, quote

MAX_PLACES = 200
_MOST_OFFERS = 20


class Hole(NamedTuple):
    """A figure of the text, or a numeric field. `gap` is where the working names it."""

    place: Place
    figure: Figure
    gap: Span
    as_written: Figure  # without the unit that the working gives it


@dataclass
class Name:
    """All that a working says of one name. It `is_broken` if a line that would give it a meaning has a finding."""

    name: str
    holes: list[Hole] = field(default_factory=list)
    equations: list[Equation] = field(default_factory=list)
    inputs: list[InputLine] = field(default_factory=list)
    is_broken: bool = False


def _with_unit(figure: Figure, unit: Unit | None) -> Figure:
    """Returns a figure in the unit that its hole gives. `$/h` extends `$`, and the text's own prefix stands."""
    own = figure.unit
    if unit is None or (own and own.dimension == unit.dimension):
        return figure
    if own is None:
        return figure.replace(unit=unit, foreign="")
    parts = unit.symbol.split("/")
    for size in range(len(parts) - 1, 0, -1):
        head = find_unit("/".join(parts[:size]))
        if not parts[0] or (head and without_counts(head.dimension) == without_counts(own.dimension)):
            ratio = own.scale / head.scale if head else own.scale
            symbol = "/".join((own.symbol, *parts[size:]))
            dimension = unit.dimension + (0 if head else own.dimension)
            binary = unit.scale * ratio * own.binary / own.scale
            return figure.replace(
                unit=Unit(symbol, unit.scale * ratio, dimension, binary, own.in_bits, unit.months)
            )
    if without_counts(own.dimension) == without_counts(unit.dimension):
        return figure
    raise CalcError(
        f"{quote(figure.text)} is {describe(own.dimension)}, which {quote(unit.symbol)} does not extend"
    )


def _cells(source: Source) -> dict[tuple[FieldPath | None, Span], Figure]:
    return {(at, figure.digits): figure for at, page in source.pages for figure in cell_figures(page)}


class Sheet:
    """A working file, matched to the text that it quotes.

    `owner` is the file that it stands beside, and `text` is the working's own text.
    """

    def __init__(self, owner: SourceFile, text: str) -> None:
        self.owner, self.text, self.path = owner, text, owner.path + WORKING
        self.names: dict[str, Name] = {}
        self.broken: list[Broken] = []
        self.unnamed: list[Hole] = []
        self.quoted: list[tuple[Quotation, Found]] = []
        self.unmatched: list[Quotation] = []  # those that match no place, or several
        self.conditions: list[Condition] = []
        lines = parse_lines(text)
        self._texts = owner.texts
        quotations = [line for line in lines if isinstance(line, Quotation)]
        finder = Finder(self._texts, (piece for line in quotations for piece in line.pieces), owner.names_of)
        for line in lines:
            if isinstance(line, Quotation):
                self._quote(line, finder)
            elif isinstance(line, Equation):
                self._name(line.name).equations.append(line)
            elif isinstance(line, Condition):
                self.conditions.append(line)
            elif isinstance(line, InputLine):
                self._name(line.name).inputs.append(line)
            else:
                self._break(line)
        for name in self.names.values():
            self._settle(name)

    def home_of(self, name: str) -> str:
        """Returns the address of the record whose fields a name's equations read: that of its figure, or else of all figures."""
        holes = self.names[name].holes if name in self.names else []
        return holes[0].place.address if holes else self._only_home

    @cached_property
    def _only_home(self) -> str:
        homes = {hole.place.address for name in self.names.values() for hole in name.holes}
        return homes.pop() if len(homes) == 1 else self.owner.path

    @cached_property
    def aliases(self) -> dict[str, list[str]]:
        """Returns, for each name, the other names that have an equation for one of its figures."""
        at_digits: dict[object, list[Name]] = {}
        for name in self.names.values():
            for hole in name.holes:
                at_digits.setdefault((hole.place.address, hole.place.at, hole.figure.digits), []).append(name)
        found: dict[str, list[str]] = {}
        for names in at_digits.values():
            for name, other in itertools.permutations(names[:MAX_PLACES], 2):
                found.setdefault(name.name, [])
                if other.equations:
                    found[name.name].append(other.name)
        return found

    def place(self, span: Span) -> Place:
        """Returns a span of the working file as a place."""
        return Place(self.path, None, span)

    def line(self, span: Span) -> str:
        """Returns the working file's text at a span."""
        return self.text[slice(*span)]

    def _name(self, name: str) -> Name:
        return self.names.get(name) or self.names.setdefault(name, Name(name))

    def _break(self, broken: Broken) -> None:
        self.broken.append(broken)
        for name in broken.names:
            self._name(name).is_broken = True

    def _unmatched(self, line: Quotation, found: list[Found]) -> tuple[str, str, tuple[str, ...]]:
        if found:
            fields = ["".join(self.owner.names_of(each.at)[:1]) for each in found]
            where = (
                f', or write its field before it, as in `{fields[0]} "…"`' if fields[0] != fields[1] else ""
            )
            return (
                "this quotation matches more than one place",
                f"quote more of the words around it{where}",
                (),
            )
        help = "copy the text's words exactly; a hole takes one whole figure, with its unit"
        if "\\" in self.line(line.span):
            help = 'write the text as it reads, with no escapes: `"` and `×` stand as they are, and a line break is a space'
        if len(self.broken) >= _MOST_OFFERS:
            return "this quotation matches no place", help, ()
        from validator.claims.working.nearest import nearest_text, no_figure

        shown, offer = nearest_text(self.line(line.inside), line, self._texts)
        help = f'the nearest text is "{shown}"; {help}' if shown else help
        help = no_figure(line, self._texts) or (f"write {offer}" if offer else help)
        return "this quotation matches no place", help, (offer,) if offer else ()

    def _quote(self, line: Quotation, finder: Finder) -> None:
        names = tuple(gap.name for gap in line.gaps if gap.name)
        if line.field and not finder.has_field(line.field):
            fields = (
                [name for at, _ in self._texts[:2000] for name in self.owner.names_of(at)]
                if len(self.broken) < _MOST_OFFERS
                else []
            )
            help = (
                did_you_mean(line.field, fields) or "leave the field out, unless the words stand in several"
            )
            self.unmatched.append(line)
            return self._break(Broken(line.span, f"there is no text in {quote(line.field)}", help, names))
        try:
            found = finder.places(line.pieces, line.field)
        except TooManyTries:
            message = f"the search for quotations has passed the limit of {MAX_TRIES:,} steps"
            return self._break(Broken(line.span, message, "quote words that are rarer in the text", names))
        if len(found) != 1:
            self.unmatched.append(line)
            message, help, offers = self._unmatched(line, found)
            return self._break(Broken(line.span, message, help, names, offers))
        self.quoted.append((line, found[0]))
        for gap, figure in zip(line.gaps, found[0].figures, strict=True):
            self._fill(gap, figure, self.owner.place(found[0].at, figure.span))
        return None

    def _in_cell(self, figure: Figure, place: Place, given: Unit | None) -> Figure:
        """Gives a table's cell the unit of its header, unless the hole gives it one of another kind."""
        source = self.owner.by_address[place.address]
        if figure.unit or "|" not in source.text_at(place):
            return figure
        cell = source.shared(_cells).get((place.at, figure.digits))
        if not (cell and cell.unit) or (
            given and without_counts(given.dimension) != without_counts(cell.dimension)
        ):
            return figure
        return figure.in_unit(cell.unit)

    def _fill(self, gap: Gap, figure: Figure, place: Place) -> None:
        try:
            hole = Hole(place, _with_unit(self._in_cell(figure, place, gap.unit), gap.unit), gap.span, figure)
        except CalcError as error:
            self._break(Broken(gap.span, error.message, f"write `{{{gap.name}}}`, with no unit", (gap.name,)))
            return
        holes = self._name(gap.name).holes if gap.name else self.unnamed
        if gap.name and len(holes) == MAX_PLACES:
            self._break(
                Broken(
                    gap.span,
                    f"{quote(gap.name)} has more than the limit of {MAX_PLACES} holes",
                    "use a second name",
                )
            )
        elif not gap.name or all(other.place != place for other in holes):
            holes.append(hole)

    def _settle(self, name: Name) -> None:
        """Gives a name with no hole the numeric field of that name, and reports one that needs it and has none."""
        lines: list[Equation | InputLine] = [*name.equations, *name.inputs]
        if not (name.holes or name.is_broken) and lines:
            try:
                if found := field_named(self.owner, name.name):
                    name.holes = [Hole(*found, lines[0].span, found[1])]
            except CalcError as error:
                help = error.help or 'write a field of a row as in `flops[precision == "fp8"].tflops`'
                self._break(Broken(lines[0].span, error.message, help, (name.name,)))
                return
        if name.equations and not (name.holes or name.name.isidentifier()):
            help = "name a field that holds a number; a step has a name of letters, digits and `_`"
            self._break(
                Broken(name.equations[0].span, f"{quote(name.name)} is no numeric field", help, (name.name,))
            )
        if name.inputs and not (name.holes or name.is_broken):
            hint = (
                did_you_mean(name.name, (other for other, each in self.names.items() if each.holes))
                if len(self.broken) < _MOST_OFFERS
                else ""
            )
            help = (
                hint
                or f'quote it, as in `"text {{{name.name}}} text"`; a number that the text lacks goes in its equation'
            )
            self._break(
                Broken(
                    name.inputs[0].span,
                    f"{quote(name.name)} is no hole and no numeric field",
                    help,
                    (name.name,),
                )
            )


def _sheet(kb: Snapshot, path: str) -> Sheet | None:
    owner, working = kb.file(path), kb.item(path + WORKING)
    if not (owner and working and owner.readable and working.readable):
        return None
    text = kb.source(working).text
    return Sheet(kb.source_file(path), text)


def sheet_of(kb: Snapshot, path: str) -> Sheet | None:
    """Returns the working beside the file at a path, or None unless both are there and can be read."""
    return kb.remembered(_sheet, path)
