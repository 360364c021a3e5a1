"""Carries a corrected field or input through each figure that held before."""

from collections.abc import Iterator
from typing import NamedTuple

from validator.calc.exact import CalcError, Fraction
from validator.calc.judging import gives, scale_of
from validator.claims.working.inputs import agree
from validator.claims.working.results import Result, rewritten
from validator.claims.working.sheet import Hole, Name
from validator.claims.working.solver import Key, Solver, sheet_of
from validator.kb.snapshot import Snapshot
from validator.model import HOLDS, Place

_Results = dict[Key, list[Result]]


class Carried(NamedTuple):
    """`new` is "" if the figure cannot be written in the same form."""

    place: Place
    old: str
    new: str


def _first_equations(solver: Solver, paths: list[str]) -> _Results:
    """For each hole of a name, what its first equation says."""
    found: _Results = {}
    for path in paths:
        sheet = sheet_of(solver.kb, path)
        for result in solver.outcome(path)[0]:
            if sheet and result.equation and result.equation is sheet.names[result.name].equations[0]:
                found.setdefault((path, result.name), []).append(result)
    return found


def _is_same_working(old: list[Result], new: list[Result]) -> bool:
    expressions = {"".join(each.equation.expression.split()) for each in (*old, *new) if each.equation}
    return len(old) == len(new) and len(expressions) == 1


def _corrected_hole(old: Name | None, new: Name) -> int | None:
    """Of an input's several holes, one that the change corrected, if those that it did all agree."""
    if not old or new.equations or not 1 < len(old.holes) == len(new.holes):
        return None
    edited = [
        index for index, hole in enumerate(new.holes) if hole.figure.text != old.holes[index].figure.text
    ]
    edited.sort(key=lambda index: -new.holes[index].figure.precision)
    agreed = all(agree(hole, old.holes[0]) for hole in old.holes)
    return (
        edited[0]
        if edited and agreed and all(agree(new.holes[i], new.holes[edited[0]]) for i in edited)
        else None
    )


def _is_off(hole: Hole, numbers: list[Fraction]) -> bool:
    """Whether other digits would be nearer."""
    figure = hole.figure
    ends = figure.ends if len(numbers) > 1 else figure.ends[:1]
    return any(
        abs(n - end.number) * end.suffix > end.written.step / 2 for end, n in zip(ends, numbers, strict=True)
    )


def _is_outdated(was: Result | None, now: Result) -> bool:
    """Both have the values that the inputs alone give. A figure that was loosely rounded stays while it is fair."""
    is_fair = gives(now.values, now.hole.figure, now.reading[1])
    if was is None or (now.hole.figure.upper and len(now.numbers) == 1):
        return not is_fair
    is_same = [value.value for value in was.values] == [value.value for value in now.values]
    return not is_same and _is_off(now.hole, now.numbers) and not (is_fair and _is_off(was.hole, was.numbers))


class Carrier:
    """`before` is the knowledge base that the change started from."""

    def __init__(self, before: Snapshot, kb: Snapshot, paths: list[str]) -> None:
        self._before, self._kb, self._paths = before, kb, paths
        self._chosen: dict[Key, int] = {}
        for path in paths:
            old, new = sheet_of(before, path), sheet_of(kb, path)
            for name in new.names.values() if old and new else ():
                if old and (index := _corrected_hole(old.names.get(name.name), name)) is not None:
                    self._chosen[path, name.name] = index

    def _carried(self, hole: Hole, numbers: list[Fraction]) -> Carried:
        place, kb = hole.place, self._kb
        whole = kb.text_at(place)
        return Carried(place, whole[slice(*place.span or (None,))], rewritten(whole, hole, numbers))

    def _repeats(self) -> Iterator[Carried]:
        for (path, name), index in self._chosen.items():
            sheet = sheet_of(self._kb, path)
            assert sheet
            holes = sheet.names[name].holes
            for hole in (hole for hole in holes if not agree(hole, holes[index])):
                ends, is_bare = holes[index].figure.ends, hole.figure.is_bare or holes[index].figure.is_bare
                yield self._carried(
                    hole, [end.number if is_bare else end.value / scale_of(hole.figure, 0) for end in ends]
                )

    def carried(self) -> Iterator[Carried]:
        """A figure is recomputed if it held before the change, or is new and holds."""
        was, now = (_first_equations(kb.shared(Solver), self._paths) for kb in (self._before, self._kb))
        was = {key: results for key, results in was.items() if _is_same_working(results, now.get(key, []))}
        held = {
            key: [each.verdict == HOLDS for each in was.get(key, results)] for key, results in now.items()
        }
        readings = {
            key: was.get(key, now[key])[flags.index(True)].reading
            for key, flags in held.items()
            if any(flags)
        }
        old = _first_equations(Solver(self._before, readings), self._paths)
        new = _first_equations(Solver(self._kb, readings, self._chosen), self._paths)
        yield from self._repeats()
        for key in readings:
            for index, result in enumerate(new.get(key, ())):
                before = old[key][index] if key in was else None
                try:
                    if held[key][index] and result.values and _is_outdated(before, result):
                        yield self._carried(result.hole, result.numbers)
                except CalcError:
                    continue  # its own finding says why
