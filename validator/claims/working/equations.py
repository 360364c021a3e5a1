"""Works out the names of working files, each after all that it reads."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from validator.calc.dimensions import without_counts
from validator.calc.evaluate import evaluate
from validator.calc.exact import CalcError
from validator.calc.parser import parse
from validator.calc.quantity import Quantity
from validator.calc.values import Value, as_quantities
from validator.claims.claim import Input, Result, unchecked
from validator.claims.compare import compare_sides
from validator.claims.solve import Solver
from validator.claims.working import inputs
from validator.claims.working.judging import Judged, Refused, claim_of, judge, require_dependence
from validator.claims.working.lines import Broken, Equation
from validator.claims.working.operands import (
    FigureOperand,
    Key,
    NoValue,
    Operand,
    Run,
    Step,
    Way,
    WorkingScope,
    names_read,
)
from validator.claims.working.sheet import Hole, Name, Sheet, sheet_of
from validator.claims.working.wording import shown
from validator.items import WORKING
from validator.kb.known_fields import require_known_fields
from validator.kb.scopes import Unresolved
from validator.kb.snapshot import Snapshot
from validator.model import FAILS, HOLDS, path_of, quote
from validator.refs.names import ID

_TRY_IT = "`kbcheck calc --record PATH EXPRESSION` tries one out among these names"
_CYCLE = "this equation is part of a cycle"


class Solved(NamedTuple):
    """What a name stands for. `judged` are its holes by its equations, and `checks` by its sources and each other."""

    operand: Operand
    judged: Sequence[Judged] = ()
    checks: Sequence[Result] = ()
    broken: Sequence[Broken] = ()


def _broken(equation: Equation, error: CalcError) -> Broken:
    if isinstance(error, Refused):
        return Broken(equation.span, error.message, error.help)
    return Broken(equation.span, f"this equation cannot be evaluated: {error.message}", error.help or _TRY_IT)


def _unjudged(name: Name, equation: Equation, reason: str) -> list[Judged]:
    return [Judged(hole, equation, unchecked(claim_of(name.name, hole), reason)) for hole in name.holes]


def _unequal(name: Name, steps: list[Step]) -> Iterator[Broken]:
    """Each equation of a step must give what its first does."""
    if len(steps) != len(name.equations):
        return
    for equation, step in zip(name.equations[1:], steps[1:], strict=True):
        first, other = steps[0].values[0], step.values[0]
        if (
            without_counts(other.dimension) != without_counts(first.dimension)
            or compare_sides(other, first) == FAILS
        ):
            here, there = shown(step.values), shown(steps[0].values)
            message = f"{quote(name.name)} comes to {here} here, but to {there} by its first equation"
            yield Broken(equation.span, message, "correct one of them, or give this one another name")


def _figure_operand(key: Key, name: Name, hole: Hole, judged: list[Judged]) -> Operand:
    figure = hole.figure
    own = next((each for each in judged if each.hole is hole and each.equation is name.equations[0]), None)
    if own and own.result.verdict == FAILS and not own.values:
        return NoValue(f"{quote(name.name)} is in the wrong kind of unit")
    operand = FigureOperand(key, hole, inputs.described(name, hole))
    if own and own.values:
        operand.computed, operand.reading = own.values, own.result.reading
        operand.is_failing = own.result.verdict == FAILS
        operand.rests_on_all = own.result.rests_on_all
    holding = (each.result for each in judged if each.hole is hole and each.result.verdict == HOLDS)
    if pinning := next((result for result in holding if result.decided & figure.flags), None):
        if own and own.result is not pinning:
            operand.computed = ()
        operand.reading, operand.pinned = pinning.reading, pinning.decided & figure.flags
    if len(name.holes) > 1:
        agreeing = [each.figure for each in name.holes if inputs.agree(each, hole)]
        operand.rival = next((each.figure for each in name.holes if each.figure not in agreeing), None)
        alike = (each for each in agreeing if each.unit is figure.unit and each.suffix == figure.suffix)
        operand.roundings = [
            each.number for each in alike if not (each.upper or figure.upper or each.is_spelled)
        ]
    return operand


class Workings:
    """The names of all the working files of one snapshot. Each is worked out once, when it is first asked for."""

    def __init__(self, kb: Snapshot) -> None:
        self._kb = kb
        self._solver: Solver[Key, Solved] = Solver(self._needs, self._solve, self._refuse)
        self._steps_by_way: dict[Way, Solver[Key, Sequence[Quantity]]] = {}

    def solved(self, sheet: Sheet) -> dict[str, Solved]:
        """Returns each name of a working file, worked out."""
        path = sheet.owner.path
        self._solver.solve((path, name) for name in sheet.names)
        return {name: self._solver.value((path, name)) for name in sheet.names}

    def evaluate(self, address: str, expression: str, way: Way = Way()) -> tuple[Value, Run]:  # noqa: B008
        """Evaluates an expression among the fields and the names of the item at an address."""
        run = Run(self._kb, self, way)
        return evaluate(expression, WorkingScope(run, address, path_of(address))), run

    def operand(self, address: str, name: str) -> Operand | None:
        """Returns what a name stands for in the working of a file, or of one record of it."""
        if key := self._key(address, name):
            return self._solver.value(key).operand
        working, item = self._kb.item(path_of(address) + WORKING), self._kb.item(address)
        if working and not working.readable and item and item.type and name not in self._kb.load(address):
            return NoValue(f"{working.path} cannot be read")
        return None

    def names_in(self, path: str) -> list[str]:
        """Returns the names of a file's working."""
        sheet = sheet_of(self._kb, path)
        return list(sheet.names) if sheet else []

    def step_values(self, step: Step, way: Way) -> Sequence[Quantity]:
        """Returns a step's values with its operands taken in some way. A long chain of steps needs no recursion."""
        if way == Way():
            return step.values
        if way not in self._steps_by_way:
            self._steps_by_way[way] = Solver(
                lambda key: self._step(key).steps,
                lambda key: self._work_out(self._step(key).address, self._step(key).expression, way)[0],
                lambda *_: (),
            )
        return self._steps_by_way[way].value(step.key)

    def _step(self, key: Key) -> Step:
        step = self._solver.value(key).operand
        assert isinstance(step, Step)
        return step

    def _sheet(self, path: str) -> Sheet:
        sheet = sheet_of(self._kb, path)
        assert sheet
        return sheet

    def _key(self, address: str, name: str) -> Key | None:
        """In a file of many records, a name belongs to the record that its figure stands in."""
        path = path_of(address)
        sheet = sheet_of(self._kb, path)
        if sheet and name in sheet.names and address in (path, sheet.home_of(name)):
            return path, name
        return None

    def _needs(self, key: Key) -> Iterator[Key]:
        """A figure that is quoted under two names is one figure, so to read one of them is to read both."""
        for equation in self._sheet(key[0]).names[key[1]].equations:
            for reference, name in names_read(equation.expression):
                address = key[0]
                if reference:
                    kind, records, _ = self._kb.resolve_anywhere(reference)
                    address = records[0].address if kind == ID else ""
                if other := self._key(address, name):
                    yield other
                    yield from ((other[0], alias) for alias in self._sheet(other[0]).aliases.get(name, ()))

    def _refuse(self, key: Key, loop: list[Key]) -> Solved:
        sheet = self._sheet(key[0])
        name = sheet.names[key[1]]
        equation = name.equations[0]
        judged = _unjudged(name, equation, _CYCLE)
        if not loop:
            return Solved(NoValue(_CYCLE), judged)
        message = f"{_CYCLE}: {' -> '.join(each for _, each in loop[:12])}"
        help = "make one of them an input, or drop its equation"
        if (
            len(loop) == 2
            and ("", name.name) not in names_read(equation.expression)
            and name.name in sheet.aliases
        ):
            message = "this equation reads its own figure under another name, and so accounts for nothing"
            help = f"write what the figure follows from, or else `{name.name} assumed`"
        elif len(loop) == 2:
            help = f"write `record.{name.name}` for the field, or give the hole another name"
        return Solved(NoValue(_CYCLE), judged, broken=[Broken(equation.span, message, help)])

    def _work_out(self, address: str, expression: str, way: Way) -> tuple[list[Quantity], Run]:
        value, run = self.evaluate(address, expression, way)
        return as_quantities(value), run

    def _solve(self, key: Key) -> Solved:
        sheet = self._sheet(key[0])
        name, address = sheet.names[key[1]], sheet.home_of(key[1])
        reason = f"the working of {quote(name.name)} is broken"
        if name.is_broken and not name.holes:
            return Solved(NoValue(f"{quote(name.name)} has no value: {reason}"))
        judged, steps, broken = list[Judged](), list[Step](), list[Broken]()
        for equation in name.equations:
            work_out = partial(self._work_out, address, equation.expression)
            try:
                values, run = work_out(Way())
                if run.rests_on_all:
                    names = [name for _, name in names_read(equation.expression)]
                    require_known_fields(self._kb, parse(equation.expression), [*names, *sheet.names])
                elif not run.input_count:
                    raise Refused(
                        "this equation rests on no hole and no field, and so accounts for nothing",
                        f"read it from a source with `printed`, or write `{name.name} assumed`; "
                        "a constant goes in the equation that uses it",
                    )
                if name.holes:
                    require_dependence(equation, work_out, values, run)
                    judged += [judge(sheet, hole, equation, work_out, values, run) for hole in name.holes]
                else:
                    as_input = Input(
                        sheet.place(equation.span), f"{name.name} is {shown(values)}", run.all_inputs()
                    )
                    steps.append(
                        Step(key, address, equation.expression, values, as_input, run.uses, run.steps)
                    )
            except CalcError as error:
                reason = error.message
                judged += _unjudged(name, equation, reason)
                if not isinstance(error, Unresolved):
                    broken.append(_broken(equation, error))
        if not name.holes:
            operand = steps[0] if steps else NoValue(f"{quote(name.name)} has no value: {reason}"[:300])
            return Solved(operand, broken=[*broken, *_unequal(name, steps)])
        failing = {each.hole.place for each in judged if each.result.verdict == FAILS}
        hole = inputs.operand_among(name, failing)
        checks = list(inputs.checks(self._kb, sheet, name, hole, failing))
        return Solved(_figure_operand(key, name, hole, judged), judged, checks, broken)
