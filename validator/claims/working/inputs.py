"""What is checked of a figure without an equation: that its holes agree, and that its source may print it."""

from collections.abc import Collection, Iterator

from validator.calc.dimensions import without_counts
from validator.calc.figure import Figure
from validator.calc.readings import readings
from validator.claims.claim import Evidence, Explanation, Input, Result
from validator.claims.compare import allowed
from validator.claims.working.judging import claim_of
from validator.claims.working.lines import InputLine
from validator.claims.working.sheet import Hole, Name, Sheet
from validator.items import SAVED_TEXT
from validator.kb.snapshot import Snapshot
from validator.model import FAILS, HOLDS, UNCHECKED, Place, quote
from validator.refs.names import ID


def _meet(a: Figure, b: Figure, reading: int | None) -> bool:
    """Says whether some value rounds to both figures. Of two that are written alike, neither has its digits cut off."""
    are_alike = a.written.step == b.written.step and a.scale == b.scale and not (a.hedge or b.hedge)
    first, second = (allowed(figure, reading, is_text=not are_alike) for figure in (a, b))
    return first.low < second.high and second.low < first.high


def agree(one: Hole, other: Hole) -> bool:
    """Says whether two holes may be roundings of one value. A bare number may repeat a figure's digits."""
    a, b = one.figure, other.figure
    if a.text == b.text and a.unit is b.unit:
        return True
    if (a.is_bare or b.is_bare) and _meet(a, b, None):
        return True
    if without_counts(a.dimension) != without_counts(b.dimension):
        return False
    return any(_meet(a, b, reading) for reading in readings(a.flags | b.flags))


def operand_among(name: Name, failing: Collection[Place]) -> Hole:
    """Returns the hole that other equations read: the most precise of those that hold, or else of the majority."""
    if len(name.holes) == 1:
        return name.holes[0]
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
    """Returns a name with its figure and its source, as in "price is $2.40/h, from price-list"."""
    figure, own = hole.figure, hole.as_written.unit
    text = figure.text
    if figure.unit:
        text += figure.unit.symbol.removeprefix(own.symbol) if own else f" {figure.unit.symbol}"
    if name.inputs:
        text += f", from {name.inputs[0].source}" if name.inputs[0].source else ", assumed"
    return f"{name.name} is {text}"


def _result(name: Name, hole: Hole, verdict: str, explanation: Explanation, used: Input) -> Result:
    return Result(claim_of(name.name, hole, Evidence.INPUT), verdict, lambda: explanation, lambda: [used])


def _citation(kb: Snapshot, name: Name, hole: Hole, line: InputLine) -> tuple[str, Explanation]:
    """A citation names no place, so it never holds: a rival's figure stands in the same text."""
    from validator.claims.working.citing import numbers_of  # most working cites nothing
    from validator.kb.printed import why_no_text

    cited = f"it is cited from {line.source}"
    kind, records, _ = kb.resolve_anywhere(line.source)
    if kind != ID:
        return UNCHECKED, Explanation(f"{cited}, but no record has that id")
    if not (numbers := kb.remembered(numbers_of, records[0].address)):
        return UNCHECKED, Explanation(f"{cited}, but {why_no_text(kb, records[0])}")
    if numbers.may_hold(hole):
        return UNCHECKED, Explanation(f"{cited} with no place; `{name.name} = printed(…)` would check it")
    help = "correct it, or cite another source; if it is worked out from printed figures, write its equation"
    return FAILS, Explanation(f"{records[0].path}{SAVED_TEXT} does not print {hole.figure.text}", help=help)


def checks(
    kb: Snapshot, sheet: Sheet, name: Name, operand: Hole, failing: Collection[Place]
) -> Iterator[Result]:
    """Sets each hole of a name against its sources, and against the `operand`. `failing` holes have a finding already."""
    unrefuted = []
    for hole in name.holes:
        for line in name.inputs:
            if line.source:
                verdict, explanation = _citation(kb, name, hole, line)
                yield _result(
                    name,
                    hole,
                    verdict,
                    explanation,
                    Input(sheet.place(line.span), f"{name.name} from {line.source}"),
                )
                if verdict != FAILS:
                    unrefuted.append(hole)
    if unrefuted and operand not in unrefuted:
        operand = unrefuted[0]
    for hole in name.holes:
        if hole is operand or hole.place in failing or operand.place in failing:
            continue
        used = Input(operand.place, described(name, operand))
        if not agree(hole, operand):
            message = f"{quote(name.name)} is {hole.figure.text} here, but {operand.figure.text} elsewhere"
            yield _result(
                name,
                hole,
                FAILS,
                Explanation(message, help="correct one of them, or give this hole another name"),
                used,
            )
        elif not name.equations:
            yield _result(name, hole, HOLDS, Explanation(f"it agrees with {operand.figure.text}"), used)
