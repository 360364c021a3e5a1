"""What is checked of a figure without an equation: that its holes agree, and that its source prints it."""

from collections.abc import Iterator

from validator.calc.judging import flags_of, span_of
from validator.calc.units import without_counts
from validator.claims.working.lines import Input
from validator.claims.working.printed import Printed
from validator.claims.working.results import Result
from validator.claims.working.sheet import Hole, Name, Sheet
from validator.items import SAVED_TEXT, Item
from validator.kb.snapshot import Snapshot
from validator.model import FAILS, HOLDS, UNCHECKED, quote
from validator.refs.names import ID


def agree(one: Hole, other: Hole) -> bool:
    """A bare number may repeat a figure's digits."""
    a, b = one.figure, other.figure
    if a.text == b.text and a.unit is b.unit:
        return True
    if (a.is_bare or b.is_bare) and a.as_result(None).overlaps(b.as_result(None)):
        return True
    is_alike = without_counts(a.dimension) == without_counts(b.dimension)
    return is_alike and any(
        span_of(a, x).overlaps(span_of(b, y)) for x in {0, flags_of(a)} for y in {0, flags_of(b)}
    )


def operand_among(name: Name, results: list[Result]) -> Hole:
    """The most precise of those that follow from its equation, or else of the majority."""
    if len(name.holes) == 1:
        return name.holes[0]
    failing = {result.hole.place for result in results if result.verdict == FAILS}
    distinct = {hole.figure.text: hole for hole in name.holes}
    votes = {text: sum(agree(hole, other) for other in name.holes) for text, hole in distinct.items()}

    def rank(hole: Hole) -> tuple[bool, int, bool, bool, int]:
        figure = hole.figure
        return (
            hole.place not in failing,
            votes[figure.text],
            not figure.is_bare,
            not figure.hedge,
            figure.precision,
        )

    return max(name.holes, key=rank)


def described(name: Name, hole: Hole) -> str:
    figure, own = hole.figure, hole.as_written.unit
    unit = (
        figure.unit.symbol.removeprefix(own.symbol)
        if figure.unit and own
        else f" {figure.unit.symbol}"
        if figure.unit
        else ""
    )
    origin = "".join(f", from {each.source}" if each.source else ", assumed" for each in name.inputs[:1])
    return f"{name.name} is {figure.text}{unit}{origin}"


def _saved_texts(_: Snapshot) -> dict[str, Printed]:
    return {}


def saved_text(kb: Snapshot, line: Input) -> Item | None:
    if not line.source or (found := kb.resolve_anywhere(line.source)).kind != ID:
        return None
    return kb.by_address.get(found.records[0].address + SAVED_TEXT)


def _cited(kb: Snapshot, sheet: Sheet, name: Name, hole: Hole, line: Input) -> Result:
    kind, saved = kb.resolve_anywhere(line.source).kind, saved_text(kb, line)
    found = Result(
        name.name, hole, UNCHECKED, "", inputs=((sheet.place(line.span), f"{name.name} from {line.source}"),)
    )
    if kind != ID:
        return found._replace(working=f"it is cited from {line.source}, but no record has that id")
    if not (saved and saved.readable):
        return found._replace(working=f"it is cited from {line.source}, whose text is not saved beside it")
    if saved.path not in (known := kb.shared(_saved_texts)):
        known[saved.path] = Printed(kb.source(saved).text)
    if known[saved.path].has(hole):
        return found._replace(verdict=HOLDS, working=f"{saved.path} prints it")
    help = "correct it, or cite another source; if it is worked out from printed figures, write its equation"
    return found._replace(verdict=FAILS, working=f"{saved.path} does not print {hole.figure.text}", help=help)


def judged(kb: Snapshot, sheet: Sheet, name: Name, operand: Hole, results: list[Result]) -> Iterator[Result]:
    """`results` are those of its equations."""
    failing = {result.hole.place for result in results if result.verdict == FAILS}
    cited = {
        hole.place: [_cited(kb, sheet, name, hole, line) for line in name.inputs if line.source]
        for hole in name.holes
    }
    printed = [hole for hole in name.holes if any(each.verdict == HOLDS for each in cited[hole.place])]
    operand = operand if not printed or operand in printed else printed[0]
    for hole in name.holes:
        yield from cited[hole.place]
        inputs = ((operand.place, described(name, operand)),)
        if hole is operand or not failing.isdisjoint((hole.place, operand.place)):
            continue
        if not agree(hole, operand):
            working = f"{quote(name.name)} is {hole.figure.text} here, but {operand.figure.text} elsewhere"
            yield Result(
                name.name,
                hole,
                FAILS,
                working,
                help="correct one of them, or give this hole another name",
                inputs=inputs,
            )
        elif not name.equations:
            yield Result(name.name, hole, HOLDS, f"it agrees with {operand.figure.text}", inputs=inputs)
