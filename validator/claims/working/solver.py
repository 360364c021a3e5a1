"""Works out the equations of working files, each after all that it reads."""

import graphlib
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from validator.calc.evaluate import evaluate
from validator.calc.exact import CalcError, Fraction
from validator.calc.figure import Figure
from validator.calc.judging import OtherKind, flags_of, gives, readings, span_of
from validator.calc.quantity import Quantity
from validator.calc.units import base_unit, without_counts
from validator.calc.values import Value, as_quantities
from validator.claims.working import inputs
from validator.claims.working.lines import Broken, Equation
from validator.claims.working.operands import (
    Operand,
    Run,
    WorkingScope,
    as_operand,
    exactly,
    names_read,
    no_value,
)
from validator.claims.working.results import Result, how_it_holds, numbers_of, shown, slip, with_shared_inputs
from validator.claims.working.sheet import Hole, Name, Sheet
from validator.items import WORKING
from validator.kb.graph import cycles
from validator.kb.scopes import Unresolved
from validator.kb.snapshot import Snapshot
from validator.model import FAILS, HOLDS, UNCHECKED, Place, path_of, quote
from validator.refs.names import ID

Key = tuple[str, str]  # the path of a file, and a name of its working
_HELP = "correct the figure, an input or the equation"
_TRY_IT = "`kbcheck calc --record PATH EXPRESSION` tries one out among these names"
_MOST_ROUNDING = Fraction(1, 50)
_CYCLE = "this equation is part of a cycle"


class Solved(NamedTuple):
    operand: Operand
    results: list[Result] = []  # noqa: RUF012 - never mutated
    broken: list[Broken] = []  # noqa: RUF012


class Refused(CalcError):
    def __init__(self, message: str, help: str) -> None:
        super().__init__(message)
        self.help = help


def sheet_of(kb: Snapshot, path: str) -> Sheet | None:
    """That of the file at a path, if both can be read."""
    known = kb.shared(_sheets)
    kb.seen.add(path)
    if path not in known:
        owner, working = kb.files.get(path), kb.by_address.get(path + WORKING)
        is_sound = owner and working and owner.readable and working.readable
        text = kb.source(working).text if working and is_sound else None
        known[path] = Sheet(kb.source_file(path), text) if owner and text is not None else None
    return known[path]


def _sheets(_: Snapshot) -> dict[str, Sheet | None]:
    return {}


class Solver:
    """The names in `recomputed` stand for their equations' values, by those readings, and not for their figures.

    `chosen` says which of an input's holes is the operand.
    """

    def __init__(
        self, kb: Snapshot, recomputed: Mapping[Key, tuple[int, int]] = {}, chosen: Mapping[Key, int] = {}
    ) -> None:
        self.kb, self._recomputed, self._chosen = kb, recomputed, chosen
        self._solved: dict[Key, Solved] = {}
        self._outcomes: dict[str, tuple[list[Result], list[Broken]]] = {}

    def _name(self, key: Key) -> Name | None:
        sheet = sheet_of(self.kb, key[0])
        return sheet.names.get(key[1]) if sheet else None

    def _reads(self, key: Key) -> Iterator[Key]:
        name = self._name(key)
        for reference, read in (
            pair for each in (name.equations if name else ()) for pair in names_read(each.expression)
        ):
            kind, records, _ = self.kb.resolve_anywhere(reference) if reference else ("", (), False)
            other = self._key(records[0].address if kind == ID else "" if reference else key[0], read)
            if other and other not in self._solved:
                yield other

    def _key(self, address: str, name: str) -> Key | None:
        """In a file of many records, a name belongs to the one that its figure stands in."""
        sheet = sheet_of(self.kb, path := path_of(address))
        return (
            (path, name) if sheet and name in sheet.names and address in (path, sheet.home_of(name)) else None
        )

    def solve(self, keys: list[Key]) -> None:
        graph: dict[Key, list[Key]] = {}
        while keys:
            if (key := keys.pop()) not in graph and key not in self._solved:
                graph[key] = list(dict.fromkeys(self._reads(key)))
                keys += graph[key]
        try:
            order = list(graphlib.TopologicalSorter(graph).static_order())
        except graphlib.CycleError:
            self._refuse_cycles(graph)
            order = list(
                graphlib.TopologicalSorter(
                    {k: v for k, v in graph.items() if k not in self._solved}
                ).static_order()
            )
        for key in (key for key in order if key not in self._solved):
            self._solved[key] = Solved(no_value(_CYCLE))  # what `records()` reads is not known beforehand
            self._solved[key] = self._worked(key)

    def _refuse_cycles(self, graph: dict[Key, list[Key]]) -> None:
        loops, tangled = cycles(sorted((key, other) for key, others in graph.items() for other in others))
        firsts = {min(loop): loop for loop in loops}
        for key in tangled:
            name, loop = self._name(key), [read for _, read in firsts.get(key, ())]
            assert name
            help = "make one of them an input, or drop its equation"
            help = (
                f"write `record.{key[1]}` for the field, or give the hole another name"
                if len(loop) == 2
                else help
            )
            broken = Broken(name.equations[0].span, f"{_CYCLE}: {' -> '.join(loop[:12])}", help)
            results = [
                Result(name.name, hole, UNCHECKED, _CYCLE, equation=name.equations[0]) for hole in name.holes
            ]
            self._solved[key] = Solved(no_value(_CYCLE), results, [broken] * bool(loop))

    def operand(self, address: str, name: str) -> Operand | None:
        if not (key := self._key(address, name)):
            return self._unreadable(address, name)
        if key not in self._solved:
            self.solve([key])
        return self._solved[key].operand

    def _unreadable(self, address: str, name: str) -> Operand | None:
        working, item = (
            self.kb.by_address.get(path_of(address) + WORKING),
            self.kb.by_address.get(address),
        )
        is_lost = (
            working and not working.readable and item and item.type and name not in self.kb.load(address)
        )
        return no_value(f"{path_of(address)}{WORKING} cannot be read") if is_lost else None

    def _names(self, path: str) -> list[str]:
        return list(sheet.names) if (sheet := sheet_of(self.kb, path)) else []

    def run(
        self, address: str, expression: str, is_mended: bool = False, reading: int = 0
    ) -> tuple[Value, Run]:
        run = Run(self.kb, self.operand, is_mended, reading)
        return evaluate(expression, WorkingScope(run, address, path_of(address), self._names)), run

    def _values(
        self, path: str, equation: Equation, is_mended: bool = False, reading: int = 0
    ) -> tuple[list[Quantity], Run]:
        sheet = sheet_of(self.kb, path)
        value, run = self.run(
            sheet.home_of(equation.name) if sheet else path, equation.expression, is_mended, reading
        )
        values = as_quantities(value)
        if not run.all_inputs():
            raise Refused(
                "this equation rests on no hole and no field, and so accounts for nothing",
                f"write `{equation.name} assumed` or `{equation.name} from [[id]]`; a constant goes in the equation that uses it",
            )
        return values, run

    def _step(self, sheet: Sheet, equation: Equation) -> Operand:
        """Each way to read it is worked out now, so that a long chain of steps needs no recursion."""
        path = sheet.owner.path
        values, run = self._values(path, equation)
        ways = (
            (is_mended, reading)
            for is_mended in {False, run.is_mendable}
            for reading, _ in readings(run.flags)
        )
        known = {way: self._values(path, equation, *way)[0] if any(way) else values for way in set(ways)}
        inputs = {sheet.place(equation.span): f"{equation.name} is {shown(values)}"} | run.all_inputs()
        return Operand(
            lambda *way: known[way] if len(values) > 1 else known[way][0], run.flags, run.is_mendable, inputs
        )

    def _judged(self, sheet: Sheet, hole: Hole, equation: Equation) -> Result:
        path, figure = sheet.owner.path, hole.figure
        values, run = self._values(path, equation)
        inputs = ((sheet.place(equation.span), sheet.line(equation.span)), *run.all_inputs().items())
        found = Result(equation.name, hole, FAILS, "", "", _HELP, inputs, equation, values)
        ways = [
            (m, reading)
            for m in {False, run.is_mendable}
            for reading in readings(run.flags | flags_of(figure))
        ]
        if (path, equation.name) in self._recomputed:
            reading = self._recomputed[path, equation.name]
            return found._replace(values=self._values(path, equation, False, reading[0])[0], reading=reading)
        try:
            for is_mended, reading in ways:
                tried = (
                    self._values(path, equation, is_mended, reading[0])[0]
                    if is_mended or reading[0]
                    else values
                )
                if gives(tried, figure, reading[1]):
                    working = (
                        f"{quote(equation.name)} comes to {how_it_holds(tried, figure, reading, is_mended)}"
                    )
                    return found._replace(verdict=HOLDS, working=working, values=tried, reading=reading)
        except OtherKind as error:
            return _of_other_kind(found, error)
        if run.is_mendable:  # what follows may have been worked out from either
            mended = self._values(path, equation, True)[0]
            values = [mended[0].spanning(values[0].low, values[0].high), *mended[1:]]
        working = f"{quote(equation.name)} comes to {shown(values, figure)}, not {figure.text}"
        return found._replace(working=working, hint=slip(values, figure, equation.expression), values=values)

    def _worked(self, key: Key) -> Solved:
        sheet = sheet_of(self.kb, key[0])
        assert sheet
        name, results, broken = sheet.names[key[1]], list[Result](), list[Broken]()
        steps, reason = list[Operand](), f"the working of {quote(name.name)} is broken"
        for equation in name.equations if name.holes or not name.is_broken else ():
            try:
                results += [self._judged(sheet, hole, equation) for hole in name.holes]
                steps += [] if name.holes else [self._step(sheet, equation)]
            except CalcError as error:
                reason = error.message
                results += [
                    Result(name.name, hole, UNCHECKED, reason, equation=equation) for hole in name.holes
                ]
                if not isinstance(error, Unresolved):
                    message = (
                        reason
                        if isinstance(error, Refused)
                        else f"this equation cannot be evaluated: {reason}"
                    )
                    broken.append(Broken(equation.span, message, getattr(error, "help", _TRY_IT)))
        if not name.holes:
            return Solved(
                steps[0] if steps else no_value(f"{quote(name.name)} has no value: {reason}"[:300]),
                [],
                broken + list(_unequal(name, steps)),
            )
        hole = name.holes[self._chosen[key]] if key in self._chosen else inputs.operand_among(name, results)
        operand = self._operand(
            key, name, hole, [each for each in results if each.equation is name.equations[0]]
        )
        results += inputs.judged(self.kb, sheet, name, hole, results)
        return Solved(operand, _once_for_each_hole(results), broken)

    def _operand(self, key: Key, name: Name, hole: Hole, results: list[Result]) -> Operand:
        figure, own = hole.figure, next((each for each in results if each.hole is hole and each.values), None)
        if not own and any(each.hole is hole and each.verdict == FAILS for each in results):
            return no_value(f"{quote(name.name)} is in the wrong kind of unit")
        described = {hole.place: inputs.described(name, hole)}
        if own and key in self._recomputed:
            numbers = numbers_of(own.values, figure, own.reading[1])
            return Operand(
                lambda _, reading: exactly(figure, reading, numbers), flags_of(figure), inputs=described
            )
        computed = [value.scaled(1, figure.dimension) for value in own.values] if own else []
        rival = next((each.figure for each in name.holes if not inputs.agree(each, hole)), None)
        is_failing = bool(own and own.verdict == FAILS)
        # The writer may have used any of its roundings.
        twins = (
            each.figure for each in name.holes if each.figure.unit is figure.unit and inputs.agree(each, hole)
        )
        others = [each.value for each in twins if not (each.upper or figure.upper or each.is_spelled)]

        def value(is_mended: bool, reading: int) -> Value:
            if is_mended and is_failing:
                return _recomputed(figure, computed)
            found = as_operand(
                rival if is_mended and rival else figure, reading, [] if is_failing else computed
            )
            is_plain = isinstance(found, Quantity) and found.value == figure.value and len(others) > 1
            return (
                found.spanning(min(others), max(others))
                if is_plain and isinstance(found, Quantity)
                else found
            )

        return Operand(value, flags_of(figure), is_failing or bool(rival and not own), described)

    def outcome(self, path: str) -> tuple[list[Result], list[Broken]]:
        """Of the file at a path."""
        if not (sheet := sheet_of(self.kb, path)):
            return [], []
        if path not in self._outcomes:
            self._outcomes[path] = self._outcome(path, sheet)
        return self._outcomes[path]

    def _outcome(self, path: str, sheet: Sheet) -> tuple[list[Result], list[Broken]]:
        self.solve([(path, name) for name in sheet.names])
        solved = [self._solved[path, name] for name in sheet.names]
        results = with_shared_inputs([result for each in solved for result in each.results])
        return results, [*sheet.broken, *(broken for each in solved for broken in each.broken)]


def _recomputed(figure: Figure, values: list[Quantity]) -> Value:
    """What follows from a wrong figure may have been worked out from the right one, rounded."""
    margin = (
        span_of(figure.replace(hedge="")).high / figure.value - 1
        if figure.value > 0 and not figure.upper
        else 0
    )
    margin = min(margin, _MOST_ROUNDING)
    found = [
        value.spanning(*sorted((value.value * (1 - margin), value.value * (1 + margin)))) for value in values
    ]
    for value in found:
        value.unit = figure.unit
    return found if len(found) > 1 else found[0]


def _of_other_kind(found: Result, error: OtherKind) -> Result:
    """With a unit on each side, the text may be at fault. With none, the working has left one out."""
    name, figure, value = found.name, found.hole.figure, found.values[0]
    if not without_counts(figure.dimension):
        unit = base_unit(without_counts(value.dimension)).symbol
        advice = (
            f"let the hole take the text's unit, or give it one, as in `{{{name} {unit}}}`"
            if found.hole.place.span
            else f"the field has no unit, so divide by one, as in `/ (1 {unit})`"
        )
        raise Refused(error.message, f"{advice}; or else an operand lacks its unit")
    missing = base_unit(without_counts(figure.dimension - value.dimension)).symbol
    help = f"a factor in {missing} is missing: give a hole its unit, as in `{{n GB}}`, or a number, as in `* 2 B`"
    if not without_counts(value.dimension):
        raise Refused(error.message, help)
    return found._replace(
        working=f"{quote(name)} comes to {shown(found.values)}, not {figure.text}",
        hint=error.message,
        help=help,
        values=(),
    )


def _unequal(name: Name, steps: list[Operand]) -> Iterator[Broken]:
    """Each equation of a step must give what its first does."""
    values = (
        [as_quantities(step.value(False, 0)) for step in steps] if len(steps) == len(name.equations) else []
    )
    for equation, other in zip(name.equations[1:], values[1:], strict=False):
        if without_counts(other[0].dimension) != without_counts(values[0][0].dimension) or not other[
            0
        ].overlaps(values[0][0]):
            message = f"{quote(name.name)} comes to {shown(other)} here, but to {shown(values[0])} by its first equation"
            yield Broken(equation.span, message, "correct one of them, or give this one another name")


def _once_for_each_hole(results: list[Result]) -> list[Result]:
    failed: dict[Place, Result] = {}
    return [
        each for each in results if each.verdict != FAILS or failed.setdefault(each.hole.place, each) is each
    ]
