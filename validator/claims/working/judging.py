"""Judges one hole against one equation."""

import itertools
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from validator.calc import tree
from validator.calc.dimensions import without_counts
from validator.calc.exact import CalcError, Fraction
from validator.calc.figure import ABOVE, BELOW, Figure
from validator.calc.parser import parse
from validator.calc.quantity import Quantity
from validator.calc.readings import AS_WRITTEN, BINARY, readings
from validator.calc.units import base_unit
from validator.claims.claim import (
    WORKING,
    Carried,
    Claim,
    Evidence,
    Explanation,
    Input,
    Result,
    flattened,
    unchecked,
)
from validator.claims.compare import (
    Fit,
    OtherKind,
    UnknownUnit,
    best_fit,
    compare_values,
    in_kind,
    numbers_of,
    rounds_to,
)
from validator.claims.working import wording
from validator.claims.working.lines import Equation
from validator.claims.working.operands import Probe, Run, Uses, Way
from validator.claims.working.sheet import Hole, Sheet
from validator.kb.scopes import Printing
from validator.model import FAILS, HOLDS, UNCHECKED, Place, quote

# Works one equation out, with its operands taken in some way. Raises `CalcError`.
WorkOut = Callable[[Way], tuple[list[Quantity], Run]]
_PROBE_FACTORS = (Fraction(1009), Fraction(1, 1009))
_MOST_PROBED = 6
_COUNTING = ("len", "size", "has")


class Refused(CalcError):
    """An equation can be worked out, but vouches for nothing."""

    def __init__(self, message: str, help: str) -> None:
        super().__init__(message, help=help)


class Judged(NamedTuple):
    """A hole's result by one equation. `values` are what the equation gives, and `uses` what it has read."""

    hole: Hole
    equation: Equation
    result: Result
    values: Sequence[Quantity] = ()
    uses: Uses | None = None
    way: Way = Way()  # how its operands were taken
    recompute_in: Callable[[Way, Carried], Sequence[Fraction]] | None = None
    rests_on: Callable[[Place], bool] = lambda _: (
        False
    )  # whether it would fail with another value at an input's place


def claim_of(name: str, hole: Hole, evidence: Evidence = Evidence.DECLARED) -> Claim:
    """Returns the claim that a hole's figure is what its working says."""
    return Claim(WORKING, hole.place, hole.figure, evidence, name)


def _is_one_read(node: tree.Expression) -> bool:
    """Says whether an expression only reads a name or a field, perhaps of a row that it picks."""
    while isinstance(node, tree.Member | tree.Select):
        node = node.owner if isinstance(node, tree.Member) else node.rows
    return isinstance(node, tree.Name | tree.Record)


def _surely_depends(expression: str, run: Run) -> bool:
    """Says whether an equation counts items, or is plain arithmetic in which nothing can cancel."""
    nodes = list(tree.walk(parse(expression)))
    if any(isinstance(node, tree.Call) and node.function in _COUNTING for node in nodes):
        return True
    reads = 0
    for node in nodes:
        if isinstance(node, tree.Chain):
            # A difference inside a product may be zero.
            symbols = ("+", "-", "*", "/") if node is nodes[0] else ("+", "*", "/")
            is_plain = all(symbol in symbols for symbol, _ in node.rest)
        elif isinstance(node, tree.Number):
            is_plain = bool(node.written.value)
        else:
            is_plain = isinstance(node, tree.Name | tree.Record | tree.Member)
            reads += isinstance(node, tree.Name | tree.Record)
        if not is_plain:
            return False
    return not run.steps and reads == run.input_count


def require_dependence(equation: Equation, work_out: WorkOut, values: list[Quantity], run: Run) -> None:
    """Raises `Refused` if an equation gives the same value whatever its inputs are."""
    if _surely_depends(equation.expression, run):
        return
    places = [None, *(each.place for each in itertools.islice(flattened(run.all_inputs()), _MOST_PROBED))]
    for place, factor in itertools.product(places, _PROBE_FACTORS):
        try:
            moved, _ = work_out(Way(probe=Probe(factor, place)))
        except CalcError:
            return
        if [value.value for value in moved] != [value.value for value in values]:
            return
    raise Refused(
        "this equation gives the same value whatever its inputs are, and so accounts for nothing",
        f"write what the figure follows from, or else `{equation.name} assumed`",
    )


def _open_readings(uses: Uses, figure: Figure) -> tuple[list[int], int]:
    """Returns the readings that are open to a figure, and the flags on which its operands disagree.

    An operand whose reading is decided passes that on to a figure in the same unit.
    """
    binary = decimal = 0
    for operand in uses.binary.values():
        binary |= operand.pinned & operand.reading
        decimal |= operand.pinned & ~operand.reading
    disputed = binary & decimal
    forced = (binary | decimal) & figure.flags & ~disputed
    ways = [reading for reading in readings(uses.flags | figure.flags) if reading & forced == binary & forced]
    return ways or [AS_WRITTEN], disputed


def _fit(figure: Figure, work_out: WorkOut, plain: list[Quantity], uses: Uses) -> tuple[Fit, Way]:
    """Tries the operands as they are written, and then as they are computed."""
    open_readings, disputed = _open_readings(uses, figure)
    tries = [(Way(), open_readings)]
    if disputed:  # a sum of GB and GiB is read as the writer added it
        tries.append((Way(ignores_pins=True), list(readings(uses.flags | figure.flags | disputed))))
    if uses.can_be_recomputed:
        tries.append((Way(is_recomputed=True), open_readings))

    def values_in(way: Way, reading: int) -> list[Quantity]:
        way = way._replace(reading=reading)
        return plain if way == Way() else work_out(way)[0]

    found = []
    for way, ways in tries:
        fit = best_fit(partial(values_in, way), figure, ways)
        found.append((fit, way._replace(reading=fit.reading)))
        if fit.verdict == HOLDS:
            return found[-1]
    if rough := next((each for each in found if each[0].verdict == UNCHECKED), None):
        return rough
    fit, way = found[0]
    if uses.has_failing:  # what follows may have been worked out from either
        mended = found[-1][0].values
        fit = fit._replace(values=[mended[0].spanning(fit.values[0].low, fit.values[0].high), *mended[1:]])
    return fit, way


def _of_other_kind(
    claim: Claim, hole: Hole, values: list[Quantity], error: OtherKind, uses: Uses
) -> Explanation:
    """With a unit on each side, the text may be at fault. With none, the working has left one out."""
    name, figure, value = claim.name, hole.figure, values[0]
    if not without_counts(figure.dimension):
        unit = base_unit(without_counts(value.dimension)).symbol
        if hole.place.span:
            advice = f"give the hole a unit, as in `{{{name} {unit}}}`"
        else:
            advice = f"the field has no unit, so divide by one, as in `/ (1 {unit})`"
        raise Refused(error.message, f"{advice}; or else an operand lacks its unit")
    missing = base_unit(without_counts(figure.dimension - value.dimension)).symbol
    help = f"a factor in {missing} is missing: give a hole its unit, as in `{{n GB}}`, or a number, as in `* 2 B`"
    if uses.printings and figure.unit and not without_counts(value.dimension):
        one = Quantity.of(1, figure.unit).format()
        help = (
            f"the source prints a bare number there, so give it the source's unit, as in `printed(…) * {one}`, "
            "or leave the unit out of the quoted words"
        )
    elif uses.printings:
        help = f"the source {next(iter(uses.printings.values())).note}; that unit comes with the figure"
    if not without_counts(value.dimension):
        raise Refused(error.message, help)
    return Explanation(
        f"{quote(name)} comes to {wording.shown(values)}, not {figure.text}", error.message, help
    )


def _recompute(figure: Figure, work_out: WorkOut, way: Way, carried: Carried) -> Sequence[Fraction]:
    """Returns a figure's digits once corrections are carried into its operands."""
    try:
        values, _ = work_out(Way(way.reading, ignores_pins=way.ignores_pins, carried=carried))
        return numbers_of(values, figure, way.reading)
    except CalcError:
        return ()  # its own finding says why


def _rests_on(figure: Figure, work_out: WorkOut, way: Way, place: Place) -> bool:
    for factor in _PROBE_FACTORS:
        try:
            moved, _ = work_out(way._replace(probe=Probe(factor, place)))
            if compare_values(moved, figure, way.reading) != HOLDS:
                return True
        except CalcError:
            return True
    return False


def _against_source(figure: Figure, printings: Sequence[Printing]) -> Figure:
    """Returns a figure as it is set against what a source prints. There, `up to 96 GB` must give the source's number."""
    is_strict = figure.hedge in (ABOVE, BELOW) and all(
        each.figure.hedge != figure.hedge for each in printings
    )
    return figure.replace(hedge="") if figure.is_bound and not is_strict else figure


def judge(
    sheet: Sheet, hole: Hole, equation: Equation, work_out: WorkOut, values: list[Quantity], run: Run
) -> Judged:
    """Judges a hole by an equation that, as written, gave these `values` in this `run`. Raises `CalcError`."""
    figure, claim = hole.figure, claim_of(equation.name, hole)
    claim.is_copy, claim.equation = _is_one_read(parse(equation.expression)), equation.expression
    printings = list(run.uses.printings.values())
    is_printed = bool(printings) and not run.uses.has_unprinted
    if is_printed:
        figure = _against_source(figure, printings)
    if run.uses.rests_on_all and figure.is_bare and not (figure.hedge or figure.written.is_decimal):
        figure = claim.stated = figure.replace(is_count=True)
    if hole.place in run.inputs:
        raise Refused(
            "this equation reads its own figure, and so accounts for nothing",
            f"write what the figure follows from, or else `{equation.name} assumed`",
        )

    def inputs() -> list[Input]:
        return [Input(sheet.place(equation.span), sheet.line(equation.span)), *run.all_inputs()]

    try:
        fit, way = _fit(figure, work_out, values, run.uses)
    except UnknownUnit as error:
        return Judged(hole, equation, unchecked(claim, error.message))
    except OtherKind as error:
        explanation = _of_other_kind(claim, hole, values, error, run.uses)
        result = Result(claim, FAILS, lambda: explanation, inputs, printings=printings, is_printed=is_printed)
        return Judged(hole, equation, result)
    numbers = numbers_of(fit.values, figure, fit.reading)
    is_mended = way.is_recomputed and run.uses.has_failing
    explain = partial(wording.explain, equation, figure, fit, is_mended)
    if is_printed:
        explain = partial(wording.explain_printed, equation, figure, fit, printings)
    result = Result(claim, fit.verdict, explain, inputs, numbers, fit.reading, fit.decided & BINARY)
    result.printings, result.is_printed = printings, is_printed
    result.rests_on_all = run.uses.rests_on_all
    if (
        fit.verdict == FAILS
        and claim.is_copy
        and figure.hedge in (ABOVE, BELOW)
        and rounds_to(numbers[0], figure)
    ):
        result.verdict = UNCHECKED
        result.explain = lambda: Explanation(
            f"{quote(equation.name)} is the very limit that the words set, and not within it"
        )
    recompute_in = partial(_recompute, figure, work_out)
    result.recompute = partial(recompute_in, way)
    values = [in_kind(value, figure) for value in fit.values]
    rests_on = partial(_rests_on, figure, work_out, way)
    return Judged(hole, equation, result, values, run.uses, way, recompute_in, rests_on)
